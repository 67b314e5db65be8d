"""The options that several commands share. None means the default for the table and protocol."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from ensemblr.errors import InputError
from ensemblr.options import parsing
from ensemblr.options.declaring import OptionGroup, option

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike, NDArray

    from ensemblr.plugin.learner import Learner

# One name, a comma-separated string with ranges (`a,c:f`), or a list of such strings.
Names: TypeAlias = str | Sequence[str] | None
PluginFiles: TypeAlias = str | Path | Sequence[str | Path] | None
Equations: TypeAlias = str | Sequence[str] | Mapping[str, str] | None
GivenBounds: TypeAlias = str | Sequence[Any] | Mapping[str, str | Sequence[Any]] | None
Data: TypeAlias = "str | Path | pd.DataFrame | NDArray[Any]"
Given = TypeVar("Given")

SEVERAL = list[str]  # an option that may be repeated
REPLICATE_MODES = ("auto", "together", "apart")

# fmt: off


@dataclass(frozen=True, eq=False)
class OnData(OptionGroup, Generic[Given]):
    """Last among a command's bases, which makes `data` its first parameter."""

    data: Given


@dataclass(frozen=True, eq=False, kw_only=True)
class ReadOptions(OptionGroup):
    """The defaults work everything out, and stop where a file is ambiguous."""

    title = "Reading a file"
    sheet: str | int | None = option(None, "NAME", "The workbook's sheet.")
    header_row: int | None = option(None, "N", "The row that holds the column names.", int)
    na: str | float | Sequence[str | float] | None = option(
        (), "MARK", "One more mark for a missing value, such as --na=-200.", SEVERAL)
    odd_cells: str = option(
        "stop", "RULE", "Cells like <0.01: stop (default), missing or estimate.",
        choices=("stop", "missing", "estimate"))
    text: Names = option(None, "COLUMNS", "Read these as categories.", SEVERAL)
    decimal: str | None = option(
        None, "MARK", "point or comma.", choices=("point", "comma", ".", ","))
    date_order: str | None = option(None, "ORDER", "dmy or mdy.", choices=("dmy", "mdy"))
    delimiter: str | None = option(None, "CHAR", "What separates the fields.")
    encoding: str | None = option(None, "NAME", "The text's encoding, such as cp1252.")


@dataclass(frozen=True, eq=False)
class Selection(OptionGroup):
    """Which rows and columns of a table are the samples, and which rows belong together."""

    title = "Rows and columns"
    target: Names | ArrayLike = option(
        None, "COLUMNS", "The column to predict, or several: yield,HHV. Required for a file.",
        SEVERAL)
    _: KW_ONLY
    task: str | None = option(
        None, "NAME", "regression or classification. Default: classes for text or two values.",
        choices=("regression", "classification"))
    features: Names = option(None, "COLUMNS", "Use only these, such as C,H,temp:time.", SEVERAL)
    drop: Names = option(None, "COLUMNS", "Leave these out.", SEVERAL)
    derive: Equations = option(
        None, "NAME=EXPR", "Add a feature computed from others, such as ratio=H/C.", SEVERAL)
    where: str | Sequence[str] | None = option(
        None, "CONDITION", 'Keep only rows such as agent=air or "T>=500".', SEVERAL)
    missing: str = option(
        "impute", "RULE", "Rows with empty features: impute (default) or drop.",
        choices=("impute", "drop"))
    group: Names | ArrayLike = option(
        None, "COLUMNS", "Rows with the same label are never split between folds.", SEVERAL)
    fill_down: Names = option(None, "COLUMNS", "A blank cell takes the label above it.", SEVERAL)
    replicates: str = option(
        "auto", "RULE", "Rows with the same features: auto (default), together or apart.",
        choices=REPLICATE_MODES)
    time: str | None = option(None, "COLUMN", "Train only on earlier rows, by this column.")
    fold_column: str | None = option(None, "COLUMN", "Take the folds from this column.")
    by: str | None = option(None, "COLUMN", "Also score within each category of this column.")


@dataclass(frozen=True, eq=False, kw_only=True)
class PluginOptions(OptionGroup):
    title = "Plugins"
    plugin: PluginFiles = option(None, "FILE", "Load a single-file plugin.", SEVERAL, is_input=True)


@dataclass(frozen=True, eq=False, kw_only=True)
class LearnerOptions(PluginOptions):
    title = "Learners"
    learners: str | Learner | Sequence[str | Learner] | None = option(
        None, "NAMES", "Such as rf,svr. Default: all that suit the table.", SEVERAL)
    settings: Mapping[str, Mapping[str, Any]] | None = option(
        None, "NAME.KEY=VALUE", "Fix a setting, as rf.mtry=2, or tune over a list: rf.mtry=2,4,6.",
        SEVERAL, parse=parsing.settings, flags=("--set",))
    search: str | Mapping[str, str] | None = option(
        None, "STRATEGY", "How to tune, such as random; for one learner, svr=sma.", SEVERAL,
        parse=parsing.by_learner)
    budget: int | Mapping[str, int] | None = option(
        None, "N", "How many settings to try; for one learner, svr=30.", SEVERAL,
        parse=parsing.by_learner)
    search_folds: int = option(3, "N", "Folds inside an adaptive search. Default: 3.", int, least=2)
    stacker: str | None = option(
        None, "NAME", "How to weight the ensemble, such as linear or mean. Default: greedy.")
    formula: Equations = option(
        None, "NAME=EXPR", "Score a fixed equation beside the models.", SEVERAL)


@dataclass(frozen=True, eq=False, kw_only=True)
class SeedOptions(OptionGroup):
    title = "Running"
    seed: int = option(0, "N", "The same seed gives the same numbers. Default: 0.", int, least=0)


@dataclass(frozen=True, eq=False, kw_only=True)
class BoundOptions(OptionGroup):
    title = "Predictions"
    bounds: GivenBounds = option(
        None, "LOW,HIGH", "Keep predictions within these, such as 0,100; for one of several "
        "targets, yield=0,100. A target that was never negative is kept at 0 or above, unless you "
        "give another lower limit, or a comma alone for no limits.", SEVERAL,
        parse=parsing.by_target)


@dataclass(frozen=True, eq=False, kw_only=True)
class ProtocolOptions(OptionGroup):
    title = "Cross-validation"
    protocol: str = option(
        "nested", "NAME", "nested (default), or paper to compare with caret.",
        choices=("nested", "paper"))
    folds: int | str | ArrayLike | None = option(
        None, "N", "A number, or loo for leave-one-out. Default: by the table's size.",
        parse=parsing.value)
    repeats: int | None = option(None, "N", "Default: by the table's size.", int, least=1)
    outliers: str | None = option(
        None, "RULE", "none or iqr. Default: iqr under paper only.", choices=("none", "iqr"))
    scaling: str | None = option(
        None, "RULE", "none, minmax or standard. Default: minmax under paper only.",
        choices=("none", "minmax", "standard"))
    log_target: bool = option(
        False, None, "Fit on the logarithm, score in the original units.", bool)
    holdout: float | None = option(
        None, "FRACTION", "Set this share of the rows aside as a test.", float)
    test: str | Path | pd.DataFrame | None = option(
        None, "FILE", "Also score on this file.", is_input=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.holdout is not None:
            if not (isinstance(self.holdout, Real) and 0 < float(self.holdout) < 1):
                raise InputError(f"--holdout must lie between 0 and 1; got {self.holdout!r}.")
            if self.test is not None:
                raise InputError("Give --test or --holdout, not both.")


@dataclass(frozen=True, eq=False, kw_only=True)
class OverwriteOptions(OptionGroup):
    title = "Output"
    overwrite: bool = option(False, None, "Replace what is at --out, unless it is an input.", bool)


@dataclass(frozen=True, eq=False, kw_only=True)
class WorkerOptions(OptionGroup):
    title = "Running"
    jobs: int | None = option(
        None, "N", "Worker processes. Default: every core for a long run.", int)
    scheduler: str | None = option(None, "ADDRESS", "Run on this Dask scheduler.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.jobs is not None and (not isinstance(self.jobs, Integral) or self.jobs == 0):
            raise InputError(f"--jobs must be 1 or more, or -1 for every core; got {self.jobs!r}.")


@dataclass(frozen=True, eq=False, kw_only=True)
class Options(
    OverwriteOptions, WorkerOptions, SeedOptions, ReadOptions, BoundOptions, ProtocolOptions,
    LearnerOptions, Selection,
):
    """All that shapes a cross-validated run."""

    title = "Output"
    out: str | Path | None = option(None, "DIR", "Write the report here, and save work as it goes.")


@dataclass(frozen=True, eq=False, kw_only=True)
class TrustOptions(PluginOptions):
    title = "Plugins"
    trust: str | Sequence[str] | None = option(
        None, "TYPE", "Allow this third-party type in the model file.", SEVERAL)


@dataclass(frozen=True, eq=False, kw_only=True)
class IntervalOptions(BoundOptions):
    title = "Predictions"
    level: float = option(
        0.9, "RATE", "The share of new values that the intervals should hold. Default: 0.9.", float)
