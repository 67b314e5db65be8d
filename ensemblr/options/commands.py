"""The options of the commands that compare, fit and predict."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from ensemblr.options.declaring import OptionGroup, option
from ensemblr.options.groups import (
    Data,
    IntervalOptions,
    OnData,
    Options,
    OverwriteOptions,
    PluginOptions,
    ReadOptions,
    Selection,
    TrustOptions,
)

if TYPE_CHECKING:
    from ensemblr.evaluation.describing.result import Result  # noqa: F401 (named in a string)
    from ensemblr.model.estimators import EnsembleEstimator
    from ensemblr.model.model import Model, NewRows

AnyModel: TypeAlias = "Model | EnsembleEstimator | str | Path"


@dataclass(frozen=True, eq=False)
class OnModel(OptionGroup):
    """Last among a command's bases, which makes `model` its first parameter."""

    model: AnyModel


@dataclass(frozen=True, eq=False, kw_only=True)
class EvaluateOptions(Options, OnData[Data]):
    title = "Output"
    full: bool = option(False, None, "Show every table, not only the summary.", bool)


@dataclass(frozen=True, eq=False)
class InspectOptions(PluginOptions, ReadOptions, Selection, OnData[Data]):
    pass


@dataclass(frozen=True, eq=False, kw_only=True)
class FitOptions(Options, OnData["Data | Result"]):
    title = "Output"
    refused = ("formula",)
    model: str | None = option(None, "NAME", "Keep this model instead of the default ensemble.")
    out: str | Path | None = option(None, "FILE", "The model file to write.")


@dataclass(frozen=True, eq=False)
class PredictOptions(OverwriteOptions, TrustOptions, ReadOptions, IntervalOptions, OnModel):
    title = "Output"
    data: NewRows
    _: KW_ONLY
    out: str | Path | None = option(None, "FILE", "Write a .csv or .xlsx file for a spreadsheet.")
