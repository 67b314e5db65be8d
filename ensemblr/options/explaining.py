"""The options of `explain`."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from ensemblr.options.commands import OnModel
from ensemblr.options.declaring import option
from ensemblr.options.groups import (
    SEVERAL,
    Data,
    Names,
    OverwriteOptions,
    ReadOptions,
    SeedOptions,
    TrustOptions,
)


@dataclass(frozen=True, eq=False)
class ExplainOptions(OverwriteOptions, SeedOptions, TrustOptions, ReadOptions, OnModel):
    title = "Explaining"
    data: Data | None = option(
        None, "DATA", "A file or dataset, for SHAP and partial dependence.", is_input=True
    )
    _: KW_ONLY
    features: Names = option(None, "COLUMNS", "Explain only these features.", SEVERAL)
    shap_rows: int | None = option(
        None, "N", "Rows to give SHAP values. Default: by the model's size.", int, least=1
    )
    out: str | Path | None = option(None, "DIR", "Write the tables and figures here.")
