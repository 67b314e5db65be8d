"""The protocol of a run, with every default settled, and its outer folds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ensemblr.arrays import Ints
from ensemblr.data import Samples
from ensemblr.errors import InputError
from ensemblr.evaluation.options import RunOptions, check_whole
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.evaluation.resampling.splitter import Splitter

PAPER_REPEATS = 100
MOST_FOLD_ROWS = 50_000_000  # folds × repeats × rows; the plan alone takes 8 bytes for each
# Up to so many rows: folds and repeats. Repeats steady a score most where rows are few.
DEFAULT_FOLDS = [(100, 10, 5), (300, 10, 3), (600, 10, 2), (2000, 10, 1), (50_000, 5, 1)]


@dataclass(frozen=True)
class Protocol:
    """`design` is "stratified", "grouped", "leave-one-out", "time" or "given"."""

    name: str
    folds: int
    repeats: int
    seed: int
    design: str
    stacker: str
    outliers: str
    scaling: str
    log_target: bool
    search_folds: int


def outlier_rule(options: RunOptions) -> str:
    return options.outliers or ("iqr" if options.protocol == "paper" else "none")


def settle(samples: Samples, options: RunOptions) -> tuple[Protocol, Plan]:
    splitter = Splitter(samples.y, int(options.seed), samples.groups, samples.time)
    design, plan = _plan(samples, options, splitter)
    protocol = Protocol(
        options.protocol,
        plan.folds,
        len(plan.repeats),
        splitter.seed,
        design,
        options.stacker,
        outlier_rule(options),
        options.scaling or ("minmax" if options.protocol == "paper" else "none"),
        bool(options.log_target),
        int(options.search_folds),
    )
    return protocol, plan


def _plan(samples: Samples, options: RunOptions, splitter: Splitter) -> tuple[str, Plan]:
    rows, asked = np.arange(len(samples)), options.folds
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

    folds, repeats = next(((k, r) for most, k, r in DEFAULT_FOLDS if len(rows) <= most), (3, 1))
    if options.protocol == "paper":
        folds, repeats = 10, PAPER_REPEATS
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


def _fixed_repeats(options: RunOptions, repeats: int, subject: str) -> None:
    if options.repeats not in (None, repeats):
        noun = "repeat" if repeats == 1 else "repeats"
        raise InputError(f"{subject} {repeats} {noun}, but --repeats is {options.repeats}.")


def _check_size(folds: int, repeats: int, rows: int) -> None:
    if folds * repeats * rows > MOST_FOLD_ROWS:
        raise InputError(
            f"{folds:,} folds × {repeats:,} repeats × {rows:,} rows is past the limit of "
            f"{MOST_FOLD_ROWS:,}. Lower --folds or --repeats."
        )
