"""The slime mould algorithm of Li et al. (2020), freed of its origin and of the cost's units.

The published moves shrink a mould's coordinates towards 0 and choose between moves by
tanh |cost gap|. Here coordinates are measured from the best point so far, and gaps in units of the
population's median gap, so that shifting the optimum or rescaling the cost changes nothing.
"""

import math

import numpy as np

from ensemblr import Floats, Proposals, Search, Space

REDRAW = 0.03  # the paper's z


def slime_mould(
    space: Space, moulds: int, steps: int, patience: int, rng: np.random.Generator
) -> Proposals:
    """Up to `steps` generations of `moulds` candidates; fewer after `patience` without gain."""
    points = rng.random((moulds, space.dimensions))
    best_point, best_cost, last_gain = points[0], math.inf, 0
    for step in range(1, steps + 1):
        costs = np.array((yield [space.at(point) for point in points]))
        if costs.min() < best_cost:
            best_point, best_cost, last_gain = points[costs.argmin()], costs.min(), step
        if step == steps or step - last_gain >= patience:
            return
        offsets = _move(points - best_point, costs - best_cost, 1 - step / steps, rng)
        points = np.clip(best_point + offsets, 0, 1)
        redrawn = rng.random(moulds) < REDRAW
        points[redrawn] = rng.random((redrawn.sum(), space.dimensions))


def _move(offsets: Floats, gaps: Floats, remaining: float, rng: np.random.Generator) -> Floats:
    moulds, dimensions = shape = offsets.shape
    spread = np.log10(1 + (gaps - gaps.min()) / (np.ptp(gaps) or 1.0))
    better_half = np.argsort(np.argsort(gaps, kind="stable")) < moulds / 2
    weights = 1 + np.where(better_half, spread, -spread)[:, None] * rng.random(shape)
    first, second = offsets[rng.integers(moulds, size=(2, *shape)), np.arange(dimensions)]
    approach = math.atanh(remaining) * rng.uniform(-1, 1, shape) * (weights * first - second)
    contract = remaining * rng.uniform(-1, 1, shape) * offsets
    # The best mould would contract onto itself and waste an evaluation, so it approaches.
    chance = np.where(gaps > 0, np.tanh(gaps / (np.median(gaps) or 1.0)), 1.0)
    return np.where(rng.random(shape) < chance[:, None], approach, contract)


def _within_budget(space: Space, budget: int | None, rng: np.random.Generator) -> Proposals:
    """40 candidates are 8 moulds × 5 steps; 600 are 30 × 20."""
    budget = budget or 1
    moulds = min(budget, 30, max(2, round(1.25 * math.sqrt(budget))))
    steps = budget // moulds
    return slime_mould(space, moulds, steps, max(5, steps // 2), rng)


SMA = Search("sma", _within_budget, adaptive=True, budget=40, description="Slime mould algorithm")
