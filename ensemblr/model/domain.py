"""Where the training rows lie, so that a row unlike any of them can be told.

A row is unlike them if it is far from the nearest one, or if it breaks a linear relation that they
keep, such as a sum of 100%. Each limit is set by how far the training rows stray from each other.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ensemblr.arrays import Bools, Floats, Ints

# Lengths are in standard deviations of the features.
SAME_ROW = 0.1  # rows closer than this are replicates
LEAST_RADIUS = 0.5  # in each feature; however dense the table, nothing nearer is unusual
ROUNDING = 0.02  # even an exact relation may be missed by a few times this
LEAST_BREACH = 3.0  # in standard deviations of a relation's own scatter
RELATED = 0.3  # a feature is tied to the others if they leave less than this share unexplained
USUAL_SHARE = 0.985  # of the training rows, under each of the two limits

MOST_ROWS = 20_000
MOST_LANDMARKS = 400
MOST_FACTORS = 100  # a table with more is neither a design nor a mixture
MOST_LEVEL_AXES = 16
BLOCK_ROWS = 512


@dataclass(frozen=True, eq=False)
class Space:
    """Turns encoded rows into points: standardised numbers first, then axes for each category."""

    centre: Floats
    spread: Floats  # 0 for a category, or a constant
    levels: Ints  # 0 for a number

    @classmethod
    def fit(cls, X: Floats, categorical: ArrayLike) -> Self:
        centre, spread, levels = np.zeros((3, X.shape[1]))
        for at, (column, is_category) in enumerate(zip(X.T, np.asarray(categorical), strict=True)):
            known = column[np.isfinite(column)]
            if is_category:
                levels[at] = known.max(initial=-1) + 1
            elif len(known) and np.ptp(known) > 1e-9 * np.abs(known).max():
                # One mistyped cell must not shrink every other difference to nothing.
                tamed = np.clip(known, *np.quantile(known, [0.025, 0.975], method="nearest"))
                usable = tamed if np.ptp(tamed) > 1e-9 * np.abs(tamed).max() else known
                centre[at], spread[at] = usable.mean(), usable.std()
        return cls(centre, spread, levels.astype(np.int64))

    @cached_property
    def numbers(self) -> Ints:
        return np.flatnonzero(self.spread)

    @cached_property
    def _level_points(self) -> dict[int, Floats]:
        """Two levels lie 2 apart, like those of a two-level number; about so if there are many.
        The last point of each category is for a cell that is empty or unknown."""
        found = {}
        for at in np.flatnonzero(self.levels).tolist():
            count = self.levels[at]
            points = np.eye(min(count, MOST_LEVEL_AXES))
            if count > MOST_LEVEL_AXES:  # RandomState's stream is frozen, so files stay valid
                points = np.random.RandomState(0).normal(size=(count, MOST_LEVEL_AXES))
            points *= np.sqrt(2) / np.linalg.norm(points, axis=1, keepdims=True)
            found[at] = np.vstack([points, np.full(points.shape[1], np.nan)])
        return found

    def unknown(self, X: Floats) -> Bools:
        """The cells that are empty, or hold a level that no training row had."""
        return np.asarray(np.isnan(X) | ((self.levels > 0) & ((X < 0) | (self.levels <= X))))

    def points(self, X: Floats) -> Floats:
        """Empty cells stay NaN."""
        at = self.numbers
        with np.errstate(over="ignore"):
            parts = [np.clip((X[:, at] - self.centre[at]) / self.spread[at], -1e6, 1e6)]
        for column, points in self._level_points.items():
            codes = X[:, column]
            known = (codes >= 0) & (codes < self.levels[column])
            parts.append(points[np.where(known, codes, -1).astype(np.int64)])
        return np.hstack(parts)


@dataclass(frozen=True, eq=False)
class Domain:
    """`landmarks` are training rows as points of `space`: all the distinct ones, up to a limit."""

    space: Space
    landmarks: Floats
    rows: Ints  # the landmarks' positions among the training rows
    radius: float
    gaps: Floats  # axis, from, to: the stretches between the set levels of a design
    relations: Floats  # one row of weights on the numbers for each; 1 is the limit of the product
    offsets: Floats
    leeway: float  # that limit for a row with empty cells, as those may come from other sources

    @classmethod
    def fit(cls, X: Floats, categorical: ArrayLike, groups: Ints | None = None) -> Self:
        """With `groups`, a new group is ordinary if it is like the known ones."""
        kept = np.random.default_rng(0).permutation(len(X))[:MOST_ROWS]
        space = Space.fit(X[kept], categorical)
        points, units = space.points(X[kept]), kept if groups is None else groups[kept]
        numbers, filled = points[:, : len(space.numbers)], np.nan_to_num(points)
        chosen, landmark_of = spread_out(filled, MOST_LANDMARKS)
        # Replicates count once, so the spacing of a replicated design is that of its points.
        apart = squared_distances(filled[chosen], filled[chosen])
        apart[units[chosen, None] == units[chosen]] = np.inf
        spacing = np.sqrt(apart.min(axis=1))[landmark_of]
        least = LEAST_RADIUS * np.sqrt(max(1, len(space.numbers)))
        radius = _limit(spacing[np.isfinite(spacing)], least)
        weights, offsets = _relations(numbers, units)
        leeway = _limit(_breach(numbers[_lacking(numbers, weights)], weights, offsets), 1.0)
        relations = weights, offsets, leeway
        return cls(space, filled[chosen], kept[chosen], radius, _gaps(numbers), *relations)

    def novelty(self, X: Floats) -> Floats:
        """0 for a training row, and above 1 for a row unlike any. Empty cells are passed over."""
        return self.locate(X)[1]

    def locate(self, X: Floats) -> tuple[Floats, Floats]:
        """Each row's distance from the nearest training row, and its novelty."""
        distance, novelty = np.empty((2, len(X)))
        for first in range(0, len(X), BLOCK_ROWS):
            block = slice(first, first + BLOCK_ROWS)
            points = self.space.points(X[block])
            distance[block] = near = nearest_distance(points, self.landmarks)
            # Lying between two set levels is no novelty, so that part of the distance is free.
            values = points[:, self.gaps[:, 0].astype(np.int64)]
            free = np.fmax(np.minimum(values - self.gaps[:, 1], self.gaps[:, 2] - values), 0)
            far = np.sqrt(np.maximum(near**2 - np.sum(free**2, axis=1), 0)) / self.radius
            numbers = points[:, : len(self.space.numbers)]
            breach = _breach(numbers, self.relations, self.offsets)
            breach[_lacking(numbers, self.relations)] /= self.leeway
            # A training row that breaks a relation is still like itself.
            novelty[block] = np.maximum(far, np.minimum(breach, near / SAME_ROW))
        return distance, novelty


def squared_distances(points: Floats, others: Floats) -> Floats:
    """Points × others, over the axes that each point has. `others` have them all."""
    empty = np.isnan(points)
    filled = np.where(empty, 0, points)
    left = np.column_stack([filled, np.sum(filled**2, axis=1), np.ones(len(points))])
    right = np.column_stack([-2 * others, np.ones(len(others)), np.sum(others**2, axis=1)])
    squares: Floats = left @ right.T
    if empty.any():
        squares -= empty @ (others**2).T
    return squares


def nearest_distance(points: Floats, others: Floats) -> Floats:
    # Measured again, since the quick way rounds differently with other rows in the block.
    nearest = others[squared_distances(points, others).argmin(axis=1)]
    distance: Floats = np.sqrt(np.nansum((points - nearest) ** 2, axis=1))
    return distance


def spread_out(points: Floats, most: int) -> tuple[Ints, Ints]:
    """Distinct points, each the farthest from those before, and the nearest of them to each."""
    chosen: list[int] = []
    nearest, least = np.zeros(len(points), np.int64), np.full(len(points), np.inf)
    lengths = np.sum(points**2, axis=1)
    while len(chosen) < most and least[at := int(least.argmax())] > SAME_ROW**2:
        squares = lengths - 2 * (points @ points[at]) + lengths[at]
        nearest[squares < least] = len(chosen)
        least = np.minimum(least, squares)
        chosen.append(at)
    return np.array(chosen), nearest


def _limit(scores: Floats, least: float) -> float:
    """What few new scores will pass, with more room if there are few to judge from."""
    if not len(scores):
        return least
    most, usual = np.quantile(scores, [0.9, USUAL_SHARE], method="higher")
    return float(max(least, min(usual, 4 * most) * (1 + 5 / len(scores))))


def _gaps(numbers: Floats) -> Floats:
    """A feature has set levels if wide gaps between its values make up most of its range."""
    found = [np.empty((0, 3))]
    for axis, column in enumerate(numbers.T[:MOST_FACTORS]):
        values = np.unique(column[~np.isnan(column)])
        widths = np.diff(values) / np.ptp(values)
        if widths[wide := widths > 0.04].sum() > 0.85:
            ends = [values[:-1][wide], values[1:][wide]]
            found.append(np.column_stack([np.full(wide.sum(), axis), *ends]))
    return np.vstack(found)


def _relations(numbers: Floats, units: Ints) -> tuple[Floats, Floats]:
    """The regression of each feature on the others, where that explains most of it."""
    axes, rows = _complete_part(numbers)
    values, units = numbers[np.ix_(rows, axes)], np.unique(units[rows], return_inverse=True)[1]
    if not 2 <= len(axes) <= MOST_FACTORS or len(values) < len(axes) + 2 or not units.any():
        return np.empty((0, numbers.shape[1])), np.empty(0)
    folds, usual = units % 10, np.ones(len(values), bool)
    for unexplained in (np.inf, RELATED):  # first find the odd rows, which would hide a relation
        weights, offsets = _regressions(values[usual])
        tied, scores = np.diag(weights) ** -2.0 < unexplained, np.empty(len(values))
        for fold in np.unique(folds):
            others = usual & (folds != fold)
            own = _regressions(values[others if others.any() else usual])
            scores[folds == fold] = _breach(values[folds == fold], own[0][tied], own[1][tied])
        limit = _limit(scores, LEAST_BREACH)
        usual = scores <= limit
    relations = np.zeros((tied.sum(), numbers.shape[1]))
    relations[:, axes] = weights[tied] / limit
    return relations, offsets[tied] / limit


def _complete_part(numbers: Floats) -> tuple[Ints, Ints]:
    """As many axes as leave half of the rows without an empty cell, and those rows."""
    empty = np.isnan(numbers)
    order = np.argsort(empty.sum(axis=0), kind="stable")
    axes = order[np.logical_or.accumulate(empty[:, order], axis=1).mean(axis=0) <= 0.5]
    return axes, np.flatnonzero(~empty[:, axes].any(axis=1))


def _regressions(values: Floats) -> tuple[Floats, Floats]:
    """Weights and offsets that give each feature's residual, in its standard deviations."""
    scatter = np.cov(values.T, ddof=0) + ROUNDING**2 * np.eye(values.shape[1])
    precision = np.linalg.inv(scatter)
    weights = precision / np.sqrt(np.diag(precision))[:, None]
    return weights, weights @ values.mean(axis=0)


def _lacking(numbers: Floats, weights: Floats) -> Bools:
    return np.asarray(np.isnan(numbers[:, weights.any(axis=0)]).any(axis=1))


def _breach(numbers: Floats, weights: Floats, offsets: Floats) -> Floats:
    """The largest residual. An empty cell could hold any usual value, and excuses that much."""
    empty = np.isnan(numbers)
    residuals = np.abs(np.where(empty, 0, numbers) @ weights.T - offsets)
    if empty.any():
        residuals /= np.sqrt(1 + LEAST_BREACH**2 * (empty @ weights.T**2))
    largest: Floats = residuals.max(axis=1, initial=0)
    return largest
