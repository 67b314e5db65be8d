"""Search strategies: how candidates are drawn from a space."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ensemblr.plugin.space import Candidate, Space, candidate_key, distinct

Proposals = Generator[list[Candidate], Sequence[float], None]
Trial = tuple[Candidate, float]


@dataclass(frozen=True)
class Search:
    """A search strategy.

    `propose(space, budget, rng)` is a generator. It yields a list of candidates and is sent their
    costs, until it returns. One that is not `adaptive` yields once and never looks at costs.
    `budget` is the default number of candidates; None leaves that to the strategy.
    `default_for` makes it the usual strategy for spaces that list their values, or for those with
    ranges.
    """

    name: str
    propose: Callable[[Space, int | None, np.random.Generator], Proposals]
    adaptive: bool = False
    budget: int | None = None
    description: str = ""
    default_for: Literal["lists", "ranges"] | None = None


def run_search(
    proposals: Proposals, cost: Callable[[list[Candidate]], Sequence[float]]
) -> list[Trial]:
    """Drive a strategy to its end and list its trials. A repeated candidate is costed once."""
    known: dict[str, float] = {}
    trials: list[Trial] = []
    batch = next(proposals)
    while True:
        fresh = distinct(c for c in batch if candidate_key(c) not in known)
        if fresh:
            known.update(zip(map(candidate_key, fresh), map(float, cost(fresh)), strict=True))
        costs = [known[candidate_key(candidate)] for candidate in batch]
        trials += zip(batch, costs, strict=True)
        try:
            batch = proposals.send(costs)
        except StopIteration:
            return trials


def best_trial(trials: Sequence[Trial]) -> Trial:
    """The first trial with the lowest cost."""
    return min(trials, key=lambda trial: trial[1])
