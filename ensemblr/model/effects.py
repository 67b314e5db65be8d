"""How the features move an ensemble and its members, by scikit-learn's inspection tools.

Both measures need rows, and a model file holds none for them. So `fit` measures and stores them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from ensemblr.arrays import Floats, Ints
from ensemblr.data import Feature, Schema

MOST_SHUFFLED = 40  # features; a wider table is screened first
SHUFFLED_ROWS = 2000  # predictions for each feature: few rows are shuffled more often
MOST_SHUFFLES = 10
MOST_CURVES = 12
CURVE_POINTS = 15
CURVE_ROWS = 100
SCREENING_CELLS = 4_000_000

# From rows to one column of predictions for each of the models that stand side by side.
Predict = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Importance:
    """The rise in held-out RMSE when a feature is shuffled: features × models, largest first."""

    features: list[str]
    rise: list[list[float]]
    sd: list[list[float]]  # between shuffles
    rmse: list[float]  # before any shuffle
    rows: int
    folds: int
    shuffles: int


@dataclass(frozen=True)
class Curve:
    """Partial dependence on one feature: points × models. A category's points are level codes."""

    feature: str
    points: list[float]
    means: list[list[float]]


@dataclass(frozen=True)
class Effects:
    importance: Importance | None = None
    curves: list[Curve] = field(default_factory=list)


class _Fitted(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A function, in the form that scikit-learn's tools accept."""

    def __init__(self, function: Predict) -> None:
        self.function = function

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, X: Floats, y: Floats) -> Self:
        return self

    def predict(self, X: Floats) -> Floats:
        return self.function(X)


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
        moves.append(np.abs(after.reshape(len(columns), count) - before).mean(axis=1))
    return np.sort(np.argsort(-np.concatenate(moves), kind="stable")[:MOST_SHUFFLED])


def shuffle_importance(
    by_fold: Sequence[tuple[Predict, Ints]],
    X: Floats,
    y: Floats,
    names: Mapping[int, str],
    seed: int,
) -> Importance:
    """Each fold's models predict only its held-out rows. `names` are the columns to shuffle.

    Values are shuffled across all the folds. Within one, a single row or a single group would
    have nothing to swap with.
    """
    from sklearn.inspection import permutation_importance  # slow to import

    held_out = np.concatenate([rows for _, rows in by_fold])
    shuffles = int(np.clip(SHUFFLED_ROWS // len(held_out), 2, MOST_SHUFFLES))
    # Each shuffle gets its own copy of the rows, so that one call to a model serves them all.
    copies = np.tile(held_out, shuffles)
    folds = np.tile(np.repeat(range(len(by_fold)), [len(rows) for _, rows in by_fold]), shuffles)
    columns, whole, back = list(names), X[copies], np.argsort(np.argsort(folds, kind="stable"))

    def predict(shuffled: Floats) -> Floats:
        whole[:, columns] = shuffled
        return np.vstack([own(whole[folds == at]) for at, (own, _) in enumerate(by_fold)])[back]

    def rmse(predicted: Floats) -> Floats:
        squares = (predicted - y[copies, None]) ** 2
        errors: Floats = np.sqrt(squares.reshape(shuffles, len(held_out), -1).mean(axis=1))
        return errors

    def scorer(estimator: _Fitted, rows: Floats, _: Floats) -> dict[int, float]:
        return dict(enumerate(-rmse(estimator.predict(rows)).ravel()))

    part = whole[:, columns]
    before = rmse(predict(part))[0]
    found = permutation_importance(
        _Fitted(predict), part, y[copies], scoring=scorer, n_repeats=1, n_jobs=1, random_state=seed
    )
    rises = np.array([each.importances_mean for each in found.values()])
    rises = rises.reshape(shuffles, len(before), len(columns))
    mean, sd = rises.mean(axis=0).T, rises.std(axis=0, ddof=1).T
    order = np.argsort(-mean[:, 0], kind="stable")
    return Importance(
        [names[columns[at]] for at in order],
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
    from sklearn.inspection import partial_dependence

    background, curves = X[some_rows(len(X), CURVE_ROWS, seed)], []
    for name in names:
        at = schema.names.index(name)
        points = _points(schema.features[at], X[:, at])
        # scikit-learn overwrites this column, and takes a categorical one's values as its grid.
        rows = np.tile(background, (-(-len(points) // len(background)), 1))
        rows[:, at] = np.resize(points, len(rows))
        found = partial_dependence(
            _Fitted(predict), rows, [at], categorical_features=[at], method="brute"
        )
        curves.append(Curve(name, points.tolist(), found["average"].T.tolist()))
    return curves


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
