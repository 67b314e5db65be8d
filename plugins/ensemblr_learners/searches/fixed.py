"""Grid and random search, which choose all their candidates before any is scored."""

import numpy as np

from ensemblr import Proposals, Search, Space


def _grid(space: Space, budget: int | None, rng: np.random.Generator) -> Proposals:
    """Every combination, or as many as the budget allows, chosen at random."""
    points = 3 if budget is None else max(2, int(budget ** (1 / max(1, len(space.names)))))
    candidates = space.grid(points)
    kept = np.sort(rng.permutation(len(candidates))[:budget])
    yield [candidates[position] for position in kept]


def _random(space: Space, budget: int | None, rng: np.random.Generator) -> Proposals:
    yield [space.at(point) for point in rng.random((budget or 1, space.dimensions))]


GRID = Search(
    "grid", _grid, description="Every combination of the listed values", default_for="lists"
)
RANDOM = Search(
    "random", _random, budget=6, description="Independent uniform draws", default_for="ranges"
)
