"""The options of `explain`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class ExplainOptions(OverwriteOptions, SeedOptions, TrustOptions, ReadOptions, OnModel):
    title = "Explaining"
    data: Data | None = option(
        None, "DATA", "Explain over these rows. Default: the training rows.", is_input=True
    )
    _: KW_ONLY
    features: Names = option(None, "COLUMNS", "Explain only these features.", SEVERAL)
    target: Names = option(None, "COLUMNS", "Of several targets, explain only these.", SEVERAL)
    sample: Mapping[str, Any] | pd.Series | pd.DataFrame | None = option(
        None, None, "One sample, whose prediction to break down: a dict or a table's row.", None
    )
    row: int | None = option(
        None,
        "N",
        "Break down the prediction for this row of --data, numbered as in the spreadsheet.",
        int,
        least=1,
    )
    shap_rows: int | None = option(
        None, "N", "Rows to give SHAP values. Default: all, or 400 of a large table.", int, least=1
    )
    out: str | Path | None = option(None, "DIR", "Write the tables and figures here.")
