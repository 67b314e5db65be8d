"""The options of `optimise` and `suggest`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ensemblr.options.commands import OnModel
from ensemblr.options.declaring import OptionGroup, option
from ensemblr.options.groups import (
    SEVERAL,
    Data,
    IntervalOptions,
    Names,
    OnData,
    OverwriteOptions,
    PluginOptions,
    ReadOptions,
    SeedOptions,
    TrustOptions,
)

if TYPE_CHECKING:
    import pandas as pd

Assignments: TypeAlias = str | Sequence[str] | Mapping[str, Any] | None

# fmt: off


@dataclass(frozen=True, eq=False, kw_only=True)
class GoalOptions(OptionGroup):
    title = "Aims and limits"
    maximise: Names = option(
        None, "NAMES", "What to make as high as possible.", SEVERAL,
        flags=("--maximise", "--maximize"))
    minimise: Names = option(
        None, "NAMES", "What to make as low as possible.", SEVERAL,
        flags=("--minimise", "--minimize"))
    maximize: Names = option(None, None, "The same as maximise.", None)
    minimize: Names = option(None, None, "The same as minimise.", None)
    require: Names = option(
        None, "LIMIT", 'A limit, such as "impurity<=1" or "a+b+c=100".', SEVERAL)
    vary: Assignments = option(
        None, "FEATURES", 'What may change: time, temp=150..300, temp=150..300:10 for steps of 10, '
        'or "feed=straw|wood". Default: all that is not fixed.', SEVERAL)
    fix: Assignments = option(None, "NAME=VALUE", "Hold a feature at this value.", SEVERAL)


@dataclass(frozen=True, eq=False, kw_only=True)
class DecisionOptions(OverwriteOptions, SeedOptions, ReadOptions, IntervalOptions, GoalOptions):
    title = "Output"
    out: str | Path | None = option(None, "FILE", "Write a .csv or .xlsx file for the lab.")


@dataclass(frozen=True, eq=False, kw_only=True)
class OptimumOptions(GoalOptions):
    title = "Optimising"
    for_each: str | Path | pd.DataFrame | None = option(
        None, "FILE", "Optimise for each row of this file, with its columns fixed.", is_input=True)
    top: int | None = option(
        None, "N", "The most settings to give. Default: 5; 21 with several aims; 1 for each row of "
        "--for-each.", int, least=1)
    cautious: bool = option(
        False, None, "A target's whole interval must meet --require, not just its prediction.",
        bool)
    extrapolate: bool = option(False, None, "Allow settings unlike the training rows.", bool)
    figure: str | Path | None = option(
        None, "FILE", "Draw the trade-off between several aims, as .png or .svg. Default: a .png "
        "beside --out.")


@dataclass(frozen=True, eq=False, kw_only=True)
class BatchOptions(GoalOptions):
    title = "Suggesting"
    batch: int = option(5, "N", "How many experiments to propose. Default: 5.", int, least=1)
    candidates: str | Path | pd.DataFrame | None = option(
        None, "FILE", "Choose among the rows of this file.", is_input=True)
    features: Names = option(
        None, "COLUMNS", "The inputs. Default: the candidates' columns, or those varied and fixed.",
        SEVERAL)
    drop: Names = option(None, "COLUMNS", "These are not inputs.", SEVERAL)
    where: Names = option(None, "CONDITION", "Learn only from runs such as agent=air.", SEVERAL)
    task: str | None = option(
        None, "NAME", "regression, for an output that has shown only two values so far.",
        choices=("regression",))


@dataclass(frozen=True, eq=False)
class OptimiseOptions(TrustOptions, DecisionOptions, OptimumOptions, OnModel):
    pass


@dataclass(frozen=True, eq=False)
class SuggestOptions(PluginOptions, DecisionOptions, BatchOptions, OnData[Data]):
    pass
