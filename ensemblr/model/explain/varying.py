"""Asking a model "what if?": the columns that can be varied, and predictions for varied rows."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data import Feature, Schema
from ensemblr.data.derived import Inputs
from ensemblr.model.predictor import Predictor

BATCH_CELLS = 2_000_000

# From rows of features to rows × models, with a third axis for classes.
Predict = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Variables:
    """A predictor's features, then any columns that only its derived features are made from.
    In this package, `rows` have a column for each of them."""

    predictor: Predictor

    @cached_property
    def schema(self) -> Schema:
        own, supplied = self.predictor.schema, self.predictor.inputs.schema
        names = set(own.names)
        return Schema((*own.features, *(f for f in supplied.features if f.name not in names)))

    @cached_property
    def column(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.schema.names)}

    def __getitem__(self, name: str) -> Feature:
        return self.schema.features[self.column[name]]

    def columns(self, names: Iterable[str]) -> Ints:
        return np.array([self.column[name] for name in names], np.int64)

    def rows_from(self, supplied: Floats) -> Floats:
        """From the columns that users supply."""
        inputs = self.predictor.inputs
        return Inputs(inputs.schema, self.schema.names, inputs.derived).expand(supplied)

    def varied(self, rows: Floats, names: Sequence[str] = (), values: Any = 0) -> Floats:
        """The features, with these variables set. Derived ones follow, unless they are set."""
        changed, features = rows.copy(), self.predictor.schema.features
        changed[:, self.columns(names)] = values
        derived = self.predictor.inputs.derived
        if following := {name: each for name, each in derived.items() if name not in names}:
            changed = Inputs(self.schema, self.schema.names, following).expand(changed)
        return changed[:, : len(features)]

    def predict(self, X: Floats) -> Floats:
        """Rows × models × outputs: one for a number, and one for each class."""
        predicted = self.predictor.predict_each(X)
        return predicted.reshape(*predicted.shape[:2], -1)


def predict_tables(predict: Predict, tables: Iterable[Floats]) -> Floats:
    """Tables × rows × models (× classes), for tables of one shape. A call to a model has a cost of
    its own, so small tables share one."""
    found, waiting = [], iter(tables)
    for first in waiting:
        batch = [first, *itertools.islice(waiting, BATCH_CELLS // first.size)]
        predicted = predict(np.concatenate(batch))
        found.append(predicted.reshape(len(batch), len(first), *predicted.shape[1:]))
    return np.concatenate(found)


def some_rows(count: int, most: int, seed: int) -> Ints:
    """Positions of at most so many rows, in order."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def typical_rows(rows: Floats, most: int, seed: int) -> Floats:
    """A few rows to stand for all: of many random samples, the one whose columns have the means
    and spreads nearest to the table's."""
    if len(rows) <= most:
        return rows
    with np.errstate(all="ignore"):
        centre = np.nansum(rows, axis=0) / (~np.isnan(rows)).sum(axis=0)
        shifted = np.nan_to_num(rows - centre)
        scores = np.nan_to_num(shifted / shifted.std(axis=0))
    moments = np.hstack([scores, (scores**2 - (scores**2).mean(axis=0)) / 2])
    rng = np.random.default_rng(seed)
    draws = (rng.choice(len(rows), most, replace=False) for _ in range(500))
    return rows[np.sort(min(draws, key=lambda draw: (moments[draw].sum(axis=0) ** 2).sum()))]
