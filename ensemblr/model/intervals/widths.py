"""How far each row's interval reaches, learnt from the errors on held-out rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ensemblr.arrays import Bools, Floats, Ints
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.evaluation.statistics import independent_units
from ensemblr.model.domain import BLOCK_ROWS, Domain, nearest_distance
from ensemblr.model.intervals.conformal import Calibration
from ensemblr.model.intervals.forest import Forest
from ensemblr.task.task import mean_by

MOST_REPEATS, MOST_RESIDUALS = 3, 4000
MOST_AXES = 10  # of the features, beside the prediction, the distance and the disagreement
MOST_GROWTH = 4.0  # of an interval, for a row farther out than any held-out row was
FLOOR = 0.07  # of the usual error; no row is expected to have none
TAIL = 1.5  # the trees average this power of the errors, since the large ones set the width
SHARED = 0.8  # a feature tells the groups apart if this much of its variance lies between them
TRIAL_ROWS, MOST_TRIALS = 200, 64
OFTEN_EMPTY = 20  # rows; the held-out errors then show what an empty cell costs


class Errors(NamedTuple):
    """For each of a plan's held-out rows. All are of logarithms if the intervals are."""

    plan: Plan
    predicted: Floats
    disagreement: Floats
    sizes: Floats


@dataclass(frozen=True, eq=False)
class Scale:
    """A row's expected error, as a multiple of the usual one."""

    axes: Ints
    forest: Forest
    power: float
    farthest: float

    @classmethod
    def fit(
        cls, errors: Errors, X: Floats, domain: Domain, on_logs: bool
    ) -> tuple[Self, Calibration]:
        """With the errors that remain when each is divided by its scale."""
        plan, groups = errors.plan, errors.plan.splitter.groups
        kept = _some_held_out(plan)
        rows, predicted, sizes = (
            plan.held_out_rows[kept],
            errors.predicted[kept],
            errors.sizes[kept],
        )
        points = domain.space.points(X[rows])
        distance = _held_out_distance(plan, kept, points, domain.landmarks, domain.rows)
        axes = _telling_axes(np.nan_to_num(points), predicted)
        units = rows if groups is None else groups[rows]
        weights, samples = 1 / np.bincount(units)[units], len(np.unique(rows))
        forest, expected = Forest.fit(
            _columns(points, axes, predicted, errors.disagreement[kept], distance),
            (sizes / (np.average(sizes, weights=weights) or 1)) ** TAIL,
            weights,
            independent_units(plan)[kept],
            len(rows) / samples,
        )
        farthest = max(float(np.quantile(distance, 0.98)), domain.radius / 2)
        power = _best_power(sizes, expected ** (1 / TAIL) + FLOOR, weights, samples)
        scale = cls(axes, forest, power, farthest)
        count = plan.splitter.units(np.unique(plan.held_out_rows))
        return scale, Calibration.of(
            sizes / scale._grown(expected, distance), weights, count, on_logs
        )

    def of(
        self, points: Floats, predicted: Floats, disagreement: Floats, distance: Floats
    ) -> Floats:
        columns = _columns(points, self.axes, predicted, disagreement, distance)
        return self._grown(self.forest.predict(columns), distance)

    def _grown(self, expected: Floats, distance: Floats) -> Floats:
        growth = np.clip(distance / self.farthest, 1, MOST_GROWTH)
        scale: Floats = (expected ** (1 / TAIL) + FLOOR) ** self.power * growth
        return scale


@dataclass(frozen=True, eq=False)
class Apart:
    """The errors with whole groups, or later dates, held out. They apply to a row that is more
    than `threshold` from every training row, along the `axes` that tell groups or dates apart."""

    axes: Ints
    threshold: float
    scale: Scale
    calibration: Calibration

    @classmethod
    def fit(cls, errors: Errors, usual: Plan, X: Floats, domain: Domain, on_logs: bool) -> Self:
        def points_of(plan: Plan) -> Floats:
            return np.nan_to_num(domain.space.points(X[plan.held_out_rows[_some_held_out(plan)]]))

        def distances(plan: Plan) -> Floats:
            points, known = points_of(plan)[:, axes], domain.landmarks[:, axes]
            return np.sort(
                _held_out_distance(plan, _some_held_out(plan), points, known, domain.rows)
            )

        plan = errors.plan
        axes = _shared_axes(points_of(plan), independent_units(plan)[_some_held_out(plan)])
        near, far = distances(usual), distances(plan)
        # The cut that best separates the two, while most of the usual rows stay near.
        cuts = near[len(near) * 2 // 3 :] + 1e-6
        gain = np.searchsorted(near, cuts) / len(near) - np.searchsorted(far, cuts) / len(far)
        return cls(axes, float(cuts[gain.argmax()]), *Scale.fit(errors, X, domain, on_logs))

    def applies(self, points: Floats, domain: Domain) -> Ints:
        own = np.nan_to_num(points[:, self.axes])  # so that an unknown label is a new group
        return np.flatnonzero(
            nearest_distance(own, domain.landmarks[:, self.axes]) > self.threshold
        )


@dataclass(frozen=True, eq=False)
class Widths:
    """`shifts` is features × trial rows: how a prediction moves when that cell is emptied."""

    scale: Scale
    apart: tuple[Apart, ...]
    shifts: Floats

    @classmethod
    def fit(
        cls,
        errors: Errors,
        apart: Sequence[Errors],
        X: Floats,
        domain: Domain,
        predict: Callable[[Floats], Floats],
        on_logs: bool,
    ) -> tuple[Self, Calibration]:
        scale, calibration = Scale.fit(errors, X, domain, on_logs)
        others = tuple(Apart.fit(each, errors.plan, X, domain, on_logs) for each in apart)
        return cls(scale, others, _shifts(X, predict)), calibration

    def reach(
        self,
        X: Floats,
        predicted: Floats,
        disagreement: Floats,
        distance: Floats,
        domain: Domain,
        calibration: Calibration,
        level: float,
    ) -> Floats:
        """Half of each interval's width."""
        found = np.empty(len(X))
        for first in range(0, len(X), size := 8 * BLOCK_ROWS):
            block = slice(first, first + size)
            points = domain.space.points(X[block])
            about = points, predicted[block], disagreement[block], distance[block]
            usual = calibration.reach(level) * self.scale.of(*about)
            reach = np.hypot(usual, self._for_empty_cells(domain.space.unknown(X[block]), level))
            for each in self.apart:
                if len(rows := each.applies(points, domain)):
                    own = each.calibration.reach(level) * each.scale.of(*(a[rows] for a in about))
                    reach[rows] = np.maximum(reach[rows], own)
            found[block] = reach
        return found

    def _for_empty_cells(self, empty: Bools, level: float) -> Floats:
        found, rows, trials = np.zeros(len(empty)), empty.any(axis=1), self.shifts.shape[1]
        moves = np.sort(np.abs(empty[rows] @ self.shifts), axis=1)
        found[rows] = moves[:, min(trials - 1, int(level * (trials + 1)))]
        return 1.1 * found  # shifts have short tails, so adding squares alone would fall short


def _columns(
    points: Floats, axes: Ints, predicted: Floats, disagreement: Floats, distance: Floats
) -> Floats:
    """The prediction stands twice, so that the trees try it more often than any one feature."""
    empty = np.isnan(points).sum(axis=1)
    own = [predicted, predicted, distance, disagreement, empty]
    return np.nan_to_num(np.column_stack([*own, points[:, axes]]))


def _best_power(sizes: Floats, expected: Floats, weights: Floats, samples: int) -> float:
    """Below 1 evens out widths that follow mere chance, and above 1 sharpens them. It maximises
    the likelihood of Laplace errors, with a pull towards 1."""
    powers, logs = np.linspace(0.3, 1.8, 16), np.log(expected)
    scales = np.exp(np.outer(powers, logs - np.average(logs, weights=weights)))
    misfit = samples * np.log((sizes / scales) @ weights + np.finfo(float).tiny)
    return float(powers[np.argmin(misfit + 5 * (powers - 1) ** 2)])


def _some_held_out(plan: Plan) -> Ints:
    """Ascending positions among the plan's held-out rows."""
    early = np.flatnonzero(plan.held_out_repeats < MOST_REPEATS)
    return np.sort(np.random.default_rng(0).permutation(early)[:MOST_RESIDUALS])


def _held_out_distance(
    plan: Plan, kept: Ints, points: Floats, landmarks: Floats, landmark_rows: Ints
) -> Floats:
    """From each kept held-out row to the nearest landmark that its model was trained on."""
    splits, firsts = np.unique(plan.held_out_splits[kept], return_index=True)
    found = []
    for split, own in zip(splits, np.split(points, firsts[1:]), strict=True):
        known = np.isin(landmark_rows, plan.outer[split].train)
        found.append(nearest_distance(own, landmarks[known] if known.any() else landmarks))
    return np.concatenate(found)


def _telling_axes(points: Floats, predicted: Floats) -> Ints:
    """Those that go most with the prediction. Choosing by the errors would flatter the forest."""
    centred = points - points.mean(axis=0)
    agreement = np.abs(predicted @ centred) / (np.linalg.norm(centred, axis=0) + 1e-9)
    return np.sort(np.argsort(-agreement, kind="stable")[:MOST_AXES])


def _shared_axes(points: Floats, units: Ints) -> Ints:
    """Those along which a unit's rows lie together, or else all."""
    units = np.unique(units, return_inverse=True)[1]
    between = np.array([mean_by(units, axis)[units].var() for axis in points.T])
    shared = between > SHARED * points.var(axis=0) + 1e-12
    return np.flatnonzero(shared) if shared.any() else np.arange(points.shape[1])


def _shifts(X: Floats, predict: Callable[[Floats], Floats]) -> Floats:
    """A wide table's features are emptied a few at a time, and share the shift."""
    rows = np.random.default_rng(0).permutation(len(X))[:TRIAL_ROWS]
    shifts, whole = np.zeros((X.shape[1], len(rows))), predict(X[rows])
    seldom_empty = np.flatnonzero(np.isnan(X).sum(axis=0) < OFTEN_EMPTY)
    for columns in filter(len, np.array_split(seldom_empty, MOST_TRIALS)):
        emptied = X[rows]
        emptied[:, columns] = np.nan
        shifts[columns] = np.nan_to_num(predict(emptied) - whole, posinf=0, neginf=0) / len(columns)
    return shifts
