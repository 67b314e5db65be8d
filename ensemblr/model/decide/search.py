"""Finding the best setting: in a list, or in a region by SciPy's differential evolution."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.optimize import differential_evolution

from ensemblr.arrays import Floats
from ensemblr.display.document import number
from ensemblr.model.decide.goals import ROUNDED, Requirement, Values
from ensemblr.model.decide.region import Region

# Of settings and their values. Lower is better, and infinity rules a setting out.
Cost: TypeAlias = Callable[[Floats, Values], Floats]

FIRST_LOOK = 2000  # settings
POPULATION = 48
OVERHANG = 0.1  # the search reaches past each end, so that it can land exactly on it
_UNMET = 1000.0  # above the arcsinh of any cost


class Pool:
    """Settings `X`, with the `values` that `measure` gives them."""

    tolerance = ROUNDED  # of equations

    def __init__(self, X: Floats, values: Values) -> None:
        self.X, self.values = X, values
        self._scales: dict[str, float] = {}

    def best(self, cost: Cost, limits: Sequence[Requirement], generations: int = 0) -> int | None:
        """The position of the cheapest setting that meets the limits, if any does."""
        ranks = self._ranks(self.X, self.values, cost, limits)
        return int(ranks.argmin()) if ranks.min() < _UNMET else None

    def _ranks(
        self, X: Floats, values: Values, cost: Cost, limits: Sequence[Requirement]
    ) -> Floats:
        """Settings that meet the limits come first, by cost; then the rest, by how far off."""
        costs, breach = cost(X, values), np.zeros(len(X))
        for each in limits:
            if each.text not in self._scales:
                excess = each.excess(self.values)
                known = excess[np.isfinite(excess)]
                self._scales[each.text] = (len(known) and float(known.std())) or 1.0
            own = each.breach(values, self.tolerance) / self._scales[each.text]
            breach += np.nan_to_num(own, nan=1e6)
        breach += np.where(np.isfinite(costs), 0, 1e6)
        return np.where(breach > 0, _UNMET + np.arcsinh(breach), np.arcsinh(costs))


class Search(Pool):
    """A pool that grows: it starts as a look over the region and round the runs, and each search
    adds the settings that it ends with."""

    tolerance = 1e-7

    def __init__(
        self, region: Region, measure: Callable[[Floats], Values], runs: Floats, seed: int
    ) -> None:
        self.region, self._measure, self._rng = region, measure, np.random.default_rng(seed)
        positions = self._rng.uniform(-OVERHANG, 1 + OVERHANG, (FIRST_LOOK, len(region.free)))
        if len(runs):  # where the runs fill a thin slice of the region, chance would never hit it
            known = region.positions(runs[self._rng.permutation(len(runs))[: FIRST_LOOK // 4]])
            one, other = self._rng.choice(known, (2, FIRST_LOOK // 4))
            between = one + self._rng.uniform(0, 0.5, (len(one), 1)) * (other - one)
            positions = np.vstack([positions[len(known) + len(between) :], known, between])
        self._positions = positions
        super().__init__(X := region.settings(positions), measure(X))

    def best(self, cost: Cost, limits: Sequence[Requirement], generations: int = 0) -> int | None:
        if generations:
            self._evolve(cost, limits, generations)
        return super().best(cost, limits)

    def _evolve(self, cost: Cost, limits: Sequence[Requirement], generations: int) -> None:
        def rank(positions: Floats) -> Floats:
            X = self.region.settings(positions.T)
            return self._ranks(X, self._measure(X), cost, limits)

        # Earlier searches ended in tight clusters, so most of the start is from the first look.
        order = np.argsort(self._ranks(self.X, self.values, cost, limits), kind="stable")
        start = np.r_[order[:2], order[2:][order[2:] < FIRST_LOOK][: POPULATION - 2]]
        count = len(self.region.free)
        found = differential_evolution(
            rank,
            [(-OVERHANG, 1 + OVERHANG)] * count,
            init=self._positions[start],
            maxiter=generations,
            recombination=1 - min(0.2, 1 / count),
            tol=0,
            polish=False,
            vectorized=True,
            updating="deferred",
            seed=self._rng,
        )
        kept = found.population[np.argsort(found.population_energies)[:4]]
        values = self._measure(X := self.region.settings(kept))
        self._positions, self.X = np.vstack([self._positions, kept]), np.vstack([self.X, X])
        self.values = {name: np.r_[own, values[name]] for name, own in self.values.items()}


@dataclass(frozen=True)
class Obstacle:
    """A requirement that cannot be met beside `others`, and the closest that its sides come."""

    requirement: Requirement
    others: list[Requirement]
    left: float
    right: float

    def text(self, where: str) -> str:
        limit, others = self.requirement, " and ".join(each.text for each in self.others)
        how = " over its whole interval" * bool(limit.cautious)
        first = f"{limit.text} cannot be met{how} {f'together with {others}' if others else where}."
        if np.isnan(self.left):
            return f"{first} It cannot be computed there."
        sides = ((limit.left, self.left), (limit.right, self.right))
        closest = " with ".join(f"{side.text} = {number(at)}" for side, at in sides if side.names)
        return f"{first} The closest is {closest}."


def find_obstacle(
    pool: Pool, limits: Sequence[Requirement], generations: int, kept: int = 0
) -> Obstacle | None:
    """The first of the limits that makes them impossible. The first `kept` always hold."""

    def closest(limit: Requirement, others: Sequence[Requirement]) -> int | None:
        def breach(_: Floats, values: Values) -> Floats:
            return limit.breach(values, pool.tolerance)

        return pool.best(breach, others, generations)

    def possible(limit: Requirement, others: Sequence[Requirement]) -> bool:
        def met() -> bool:
            return pool.best(lambda X, _: np.zeros(len(X)), [*others, limit]) is not None

        return met() or (closest(limit, others) is not None and met())

    if pool.best(lambda X, _: np.zeros(len(X)), limits) is not None:
        return None
    for at, limit in enumerate(limits):
        if possible(limit, others := list(limits[:at])):
            continue
        for other in limits[kept:at]:
            if not possible(limit, fewer := [each for each in others if each is not other]):
                others = fewer
        found = closest(limit, others)
        sides = [
            np.nan if found is None else side(pool.values)[found]
            for side in (limit.left, limit.right)
        ]
        return Obstacle(limit, others, *sides)
    return None
