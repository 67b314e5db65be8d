"""The protocol of a run, with every default settled, and its outer folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ensemblr.arrays import Ints
from ensemblr.data import Samples
from ensemblr.errors import InputError
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.evaluation.resampling.splitter import Splitter
from ensemblr.options.declaring import check_whole
from ensemblr.options.groups import Options
from ensemblr.task.classification import Classification
from ensemblr.task.regression import Regression
from ensemblr.task.task import Task

MOST_FOLD_ROWS = 50_000_000  # folds × repeats × rows


@dataclass(frozen=True)
class Protocol:
    """How models are tuned and scored. A preset sets the first fields, and `settle` the rest."""

    name: str
    nested: bool  # each outer fold is tuned and weighted without its held-out rows
    whole_table: bool  # preprocessing and outlier removal see all rows, and nothing is clipped
    recipes: bool  # learners follow their published recipe, tuned by one CV of its own
    default_folds: Sequence[tuple[float, int, int]]  # up to so many rows: folds and repeats
    outliers: str
    scaling: str
    caution: str = ""  # what a reader of its scores must know

    folds: int = 0
    repeats: int = 0
    seed: int = 0
    design: str = ""  # "stratified", "grouped", "leave-one-out", "time" or "given"
    stacker: str = ""
    log_target: bool = False
    search_folds: int = 0

    def to_dict(self) -> dict[str, Any]:
        keys = "name folds repeats seed design stacker outliers scaling log_target search_folds"
        return {key: getattr(self, key) for key in keys.split()}


PRESETS = {
    "nested": Protocol(
        "nested",
        nested=True,
        whole_table=False,
        recipes=False,
        # Repeats steady a score most where rows are few.
        default_folds=[
            (100, 10, 5),
            (300, 10, 3),
            (600, 10, 2),
            (2000, 10, 1),
            (50_000, 5, 1),
            (np.inf, 3, 1),
        ],
        outliers="none",
        scaling="none",
    ),
    "paper": Protocol(
        "paper",
        nested=False,
        whole_table=True,
        recipes=True,
        default_folds=[(np.inf, 10, 100)],
        outliers="iqr",
        scaling="minmax",
        caution="These scores are optimistic: preprocessing, tuning and weights saw the held-out "
        "rows. Use them to compare with published caret results; report --protocol nested.",
    ),
}


def splitter_for(samples: Samples, options: Options) -> Splitter:
    return Splitter(
        samples.y, int(options.seed), samples.groups, samples.time, _task(samples, options)
    )


def _task(samples: Samples, options: Options) -> Task:
    if samples.classes:
        for keyword in ("log_target", "bounds", "formula"):
            if getattr(options, keyword):
                raise InputError(
                    f"--{keyword.replace('_', '-')} is for a numeric target, and {samples.target} "
                    "holds classes. --task regression treats two values as numbers."
                )
        return Classification(samples.classes)
    if options.log_target and samples.y.min() <= 0:
        raise InputError(
            f"--log-target needs targets above 0, and {samples.target} goes down to "
            f"{samples.y.min():g}."
        )
    guarded = not PRESETS[options.protocol].whole_table
    return Regression(bool(options.log_target), guarded, options.bounds)


def settle(samples: Samples, options: Options, stacker: str) -> tuple[Protocol, Plan]:
    preset, splitter = PRESETS[options.protocol], splitter_for(samples, options)
    splitter.task.bounds(samples.y)  # a slip in them shows before any fit
    design, plan = _plan(samples, options, splitter, preset)
    protocol = replace(
        preset,
        outliers=options.outliers or preset.outliers,
        scaling=options.scaling or preset.scaling,
        folds=plan.folds,
        repeats=len(plan.repeats),
        seed=splitter.seed,
        design=design,
        stacker=stacker,
        log_target=bool(options.log_target),
        search_folds=int(options.search_folds),
    )
    return protocol, plan


def _plan(
    samples: Samples, options: Options, splitter: Splitter, preset: Protocol
) -> tuple[str, Plan]:
    rows = np.arange(len(samples))
    asked: Any = options.folds
    labelled = samples.fold_labels is not None or np.ndim(asked) > 0
    leave_one_out = isinstance(asked, str) and asked.lower() == "loo"
    if samples.time is not None and (labelled or leave_one_out):
        raise InputError("--time sets the folds itself. Give --folds a number, and no fold labels.")
    if labelled:
        labels = _given_labels(samples, asked)
        _fixed_repeats(options, len(labels), "The fold labels give")
        return "given", Plan.of_labels(splitter, labels)
    units = splitter.units(rows)
    if leave_one_out:
        _fixed_repeats(options, 1, "Leave-one-out has")
        _check_size(units, 1, len(rows))
        labels = rows if samples.groups is None else samples.groups
        return "leave-one-out", Plan.of_labels(splitter, labels[None])

    folds, repeats = next((k, r) for most, k, r in preset.default_folds if len(rows) <= most)
    folds = min(folds, units) if asked is None else check_whole("folds", asked, 2)
    if units < max(folds, 3):
        noun = "rows" if samples.groups is None else "groups"
        if samples.groups is not None and not samples.group_columns:
            noun = "different rows (identical ones share a fold; see --replicates)"
        if units < 3:
            raise InputError(f"At least 3 {noun} are needed; there are {units}.")
        raise InputError(f"{folds} folds need at least {folds} {noun}; there are {units}.")
    if samples.time is not None:
        _fixed_repeats(options, 1, "A time order has")
        splits = splitter.split(rows, folds, "outer")
        if len(splits) < (2 if asked is None else folds):
            raise InputError(
                f"The times in {samples.time_column} allow only {len(splits)} of the {folds} folds."
            )
        return "time", Plan(splitter, [splits])
    repeats = options.repeats or repeats
    _check_size(folds, repeats, len(rows))
    plan = Plan.of_labels(splitter, splitter.labels(rows, folds, "outer", repeats))
    return "grouped" if samples.group_columns else "stratified", plan


def _given_labels(samples: Samples, asked: Any) -> Ints:
    if samples.fold_labels is not None and asked is not None:
        raise InputError("Give --folds or --fold-column, not both.")
    given = np.array(samples.fold_labels if asked is None else asked, ndmin=2)
    if given.ndim != 2 or given.shape[1] != len(samples):
        raise InputError(
            f"folds needs one label for each of the {len(samples)} rows; got shape {given.shape}."
        )
    labels = np.array([pd.factorize(repeat, sort=True)[0] for repeat in given], np.int64)
    if labels.min() < 0 or labels.max(axis=1).min() < 1:
        raise InputError("Fold labels must name at least 2 folds, and none may be empty.")
    if samples.group_columns:
        for repeat in labels:
            if pd.Series(repeat).groupby(samples.groups).nunique().max() > 1:
                columns = ", ".join(samples.group_columns)
                raise InputError(f"The fold labels split a group of {columns} between folds.")
    _check_size(int(labels.max()) + 1, *labels.shape)
    return labels


def _fixed_repeats(options: Options, repeats: int, subject: str) -> None:
    if options.repeats not in (None, repeats):
        noun = "repeat" if repeats == 1 else "repeats"
        raise InputError(f"{subject} {repeats} {noun}, but --repeats is {options.repeats}.")


def _check_size(folds: int, repeats: int, rows: int) -> None:
    if folds * repeats * rows > MOST_FOLD_ROWS:
        raise InputError(
            f"{folds:,} folds × {repeats:,} repeats × {rows:,} rows is past the limit of "
            f"{MOST_FOLD_ROWS:,}. Lower --folds or --repeats."
        )
