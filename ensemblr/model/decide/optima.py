"""Several good settings from one search: distinct optima of one aim, or a Pareto front."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from math import comb

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.model.decide.goals import Aim, Requirement, Values
from ensemblr.model.decide.search import Search

DISTINCT = 0.15  # of its range: how far some feature must differ for a setting to be another one
TIE_BREAK = 1e-3  # keeps out a setting that only equals another in one aim, and loses in the rest


def effort(search: Search) -> int:
    """Generations for a thorough search."""
    return min(20 + 8 * len(search.region.free), 120)


def distinct_optima(
    search: Search,
    aim: Aim,
    limits: Sequence[Requirement],
    apart: Callable[[Floats, Floats], Floats],
    count: int,
) -> list[int]:
    """Positions in the search's pool: the best, then the best unlike it, and so on."""

    def cost(chosen: Floats, X: Floats, values: Values) -> Floats:
        return np.where((apart(X, chosen) >= DISTINCT).all(axis=1), aim.cost(values), np.inf)

    found: list[int] = []
    for generations in (effort(search), 0):  # a later search may have beaten an earlier one
        found = []
        while len(found) < count:
            own = generations // 3 if found else generations
            if (best := search.best(partial(cost, search.X[found]), limits, own)) is None:
                break
            found.append(best)
    return found


def pareto_front(
    search: Search, aims: Sequence[Aim], limits: Sequence[Requirement], count: int
) -> list[int]:
    """Each setting is the first that is met on a line from a point between the aims' own optima
    (Wierzbicki's achievement function), which also reaches the hollows of a front."""

    def costs(values: Values) -> Floats:
        return np.column_stack([aim.cost(values) for aim in aims])

    def alone(aim: Aim, _: Floats, values: Values) -> Floats:
        return aim.cost(values)

    ends = [search.best(partial(alone, aim), limits, effort(search)) for aim in aims]
    if None in ends:
        return []
    corners = costs(search.values)[np.array(ends)]
    scatter = np.nanstd(costs(search.values), axis=0)
    span = np.maximum(np.ptp(corners, axis=0), 0.01 * scatter + 1e-100)

    def shortfall(mix: Floats, _: Floats, values: Values) -> Floats:
        misses = (costs(values) - corners.min(axis=0)) / span - (1 - mix)
        worst = misses @ mix if mix.max() == 1 else misses.max(axis=1)
        return np.asarray(worst + TIE_BREAK * misses.sum(axis=1))

    lines = [partial(shortfall, mix) for mix in _mixes(len(aims), count)]
    for line in lines:
        search.best(line, limits, effort(search) // 4)
    found = np.unique([best for line in lines if (best := search.best(line, limits)) is not None])
    # Sorted by the first aim, with one setting for each outcome.
    return [int(at) for at in found[np.unique(costs(search.values)[found], True, axis=0)[1]]]


def _mixes(aims: int, count: int) -> Floats:
    """The finest even lattice of shares that has at most `count` points."""
    parts = sum(comb(each + aims - 1, aims - 1) <= count for each in range(1, count))
    if not parts:
        return np.full((1, aims), 1 / aims)
    firsts = [each for each in product(range(parts + 1), repeat=aims - 1) if sum(each) <= parts]
    return np.array([[*each, parts - sum(each)] for each in firsts], np.float64) / parts
