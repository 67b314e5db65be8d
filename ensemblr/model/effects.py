"""How the features move an ensemble and its members: importance and partial dependence.

Importance needs the folds of the run, so `fit` measures it, and the model file keeps it. `predict`
loads this module, so it imports nothing heavy.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data import Feature, Schema
from ensemblr.task.task import Task

MOST_SHUFFLED = 40  # features; a wider table is screened first
SHUFFLED_ROWS = 2000  # predictions for each feature: few rows are shuffled more often
MOST_SHUFFLES = 10
MOST_CURVES = 12
CURVE_POINTS = 15
CURVE_ROWS = 100
SCREENING_CELLS = 4_000_000

# From rows to rows × models, for the models that stand side by side. Classes add a third axis.
Predict = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Importance:
    """The rise in held-out error when a feature is shuffled: features × models, largest first."""

    features: list[str]
    rise: list[list[float]]
    sd: list[list[float]]  # between shuffles
    rmse: list[float]  # before any shuffle
    rows: int
    folds: int
    shuffles: int


@dataclass(frozen=True)
class Curve:
    """Partial dependence on one feature: points × models, with a third axis for classes. A
    category's points are level codes."""

    feature: str
    points: list[float]
    means: list[list[Any]]


@dataclass(frozen=True)
class Effects:
    importance: Importance | None = None
    curves: list[Curve] = field(default_factory=list)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        def read(record: Any, given: Mapping[str, Any]) -> Any:
            return record(**{each.name: given[each.name] for each in fields(record)})

        importance = saved.get("importance")
        return cls(
            importance and read(Importance, importance),
            [read(Curve, curve) for curve in saved.get("curves", ())],
        )

    def is_sound(self, features: Collection[str], models: int) -> bool:
        """Whether stored effects can be those of a predictor with these features and models."""
        tables = [(each.means, (len(each.points), models)) for each in self.curves]
        named = {each.feature for each in self.curves}
        if found := self.importance:
            shape = (len(found.features), models)
            tables += [(found.rise, shape), (found.sd, shape), (found.rmse, (models,))]
            named.update(found.features)
        return named <= set(features) and all(
            np.array(table, float).shape == shape for table, shape in tables
        )


def some_rows(count: int, most: int, seed: int) -> Ints:
    """Positions of at most so many rows, in order."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def influential(predict: Predict, X: Floats, seed: int) -> Ints:
    """The columns worth shuffling: all, or on a wide table those that move predictions most."""
    width = X.shape[1]
    if width <= MOST_SHUFFLED:
        return np.arange(width)
    rng = np.random.default_rng(seed)
    count = int(np.clip(SCREENING_CELLS // width**2, 4, 64))
    rows, donors = X[rng.integers(len(X), size=(2, count))]
    before, moves = predict(rows)[:, 0], []
    for columns in np.array_split(np.arange(width), 1 + count * width**2 // SCREENING_CELLS):
        swapped = (columns[:, None] == np.arange(width))[:, None, :]
        after = predict(np.where(swapped, donors, rows).reshape(-1, width))[:, 0]
        moves.append(np.abs(after.reshape(len(columns), -1) - before.ravel()).mean(axis=1))
    return np.sort(np.argsort(-np.concatenate(moves), kind="stable")[:MOST_SHUFFLED])


def shuffle_importance(
    by_fold: Sequence[tuple[Predict, Ints]],
    X: Floats,
    y: Floats,
    task: Task,
    names: Mapping[int, str],
    seed: int,
) -> Importance:
    """Each fold's models predict only its held-out rows. `names` are the columns to shuffle.

    Values are shuffled across all the folds. Within one, a single row or a single group would
    have nothing to swap with.
    """
    held_out = np.concatenate([rows for _, rows in by_fold])
    shuffles = int(np.clip(SHUFFLED_ROWS // len(held_out), 2, MOST_SHUFFLES))
    donors = np.random.default_rng(seed).permuted(np.tile(held_out, (shuffles, 1)), axis=1)
    ends = np.cumsum([len(rows) for _, rows in by_fold])

    def errors(column: int | None, donors: Ints) -> Floats:
        """Shuffles × models. One call to a fold's models serves all the shuffles."""
        losses = []
        for (predict, rows), own in zip(by_fold, np.split(donors, ends[:-1], axis=1), strict=True):
            copies = np.tile(rows, len(donors))
            shuffled = X[copies]
            if column is not None:
                shuffled[:, column] = X[own.ravel(), column]
            loss = task.loss(y[copies], np.moveaxis(predict(shuffled), 1, 0))
            losses.append(loss.reshape(len(loss), *own.shape).sum(axis=2).T)
        found: Floats = task.error_of(sum(losses) / len(held_out))
        return found

    before = errors(None, held_out[None])[0]
    rises = np.array([errors(column, donors) for column in names]) - before
    mean, sd = rises.mean(axis=1), rises.std(axis=1, ddof=1)
    order = np.argsort(-mean[:, 0], kind="stable")
    return Importance(
        [list(names.values())[at] for at in order],
        mean[order].tolist(),
        sd[order].tolist(),
        before.tolist(),
        len(held_out),
        len(by_fold),
        shuffles,
    )


def dependence(
    predict: Predict, schema: Schema, X: Floats, names: Sequence[str], seed: int
) -> list[Curve]:
    """Each model's mean prediction over rows of X, as one feature is set to a series of values."""
    background, curves = X[some_rows(len(X), CURVE_ROWS, seed)], []
    for name in names:
        at = schema.names.index(name)
        points = _points(schema.features[at], X[:, at])
        means = mean_predictions(predict, background, [at], points[:, None])
        curves.append(Curve(name, points.tolist(), means.tolist()))
    return curves


def mean_predictions(
    predict: Predict, background: Floats, columns: Sequence[int], points: Floats
) -> Floats:
    """For each row of `points`, the mean over the background with `columns` set to its values."""
    rows = np.tile(background, (len(points), 1))
    rows[:, columns] = np.repeat(points, len(background), axis=0)
    predicted = predict(rows)
    means: Floats = predicted.reshape(len(points), -1, *predicted.shape[1:]).mean(axis=1)
    return means


def _points(feature: Feature, column: Floats) -> Floats:
    if feature.levels:
        counts = np.bincount(column[column >= 0].astype(int), minlength=len(feature.levels))
        return np.sort(np.argsort(-counts, kind="stable")[:CURVE_POINTS]).astype(np.float64)
    known = column[~np.isnan(column)]
    levels: Floats = np.unique(known)
    if 1 < len(levels) <= min(CURVE_POINTS, len(known) // 2):  # the settings of an experiment
        return levels
    low, high = np.quantile(known, [0.05, 0.95]) if len(known) >= CURVE_POINTS else (0.0, 0.0)
    if low == high:
        low, high = feature.low or 0.0, feature.high or 0.0
    return np.unique(np.linspace(low, high, CURVE_POINTS))
