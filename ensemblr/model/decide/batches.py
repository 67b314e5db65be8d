"""Choosing a batch of experiments, one after another.

A gain is the setting with the best prediction. An exploration is the one with the highest expected
improvement, given those chosen before it. A region has one gain; a list has as many as
are promising.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.special import erfcx, log_ndtr, ndtr

from ensemblr.arrays import Floats, Ints
from ensemblr.model.decide.goals import Aim, Requirement, Values
from ensemblr.model.decide.process import Process
from ensemblr.model.decide.search import Pool, Search
from ensemblr.model.domain import spread_out

GENERATIONS = 20
DRAWS = 32
EXPLORE_EVERY = 5  # of so many experiments, at least one explores, unless the list is short
LEADERS, FAIR_CHANCE = 10, 0.25
# Shares of a feature's range.
ALIKE = 0.1  # a gain closer than this to another choice is a repeat of it
REPEAT = 0.02  # the same, for a setting that has been run
# Standard deviations of the output. A model that has found one peak would spend its batches on
# negligible improvements round it, so then it aims past that peak by the margin.
NEGLIGIBLE, MARGIN = 0.01, 0.5
NEAR_BEST = 0.1
SHORTLIST = 1500


class Pick(NamedTuple):
    position: int  # in the pool
    gains: bool


@dataclass(eq=False)
class Planner:
    """`limits` are on the inputs, and always hold; `hopes` mention outputs, and are only likely.
    `rivals` are the runs that a new one has to beat."""

    pool: Pool
    processes: dict[str, Process]
    aims: Sequence[Aim]
    limits: Sequence[Requirement]
    hopes: Sequence[Requirement]
    runs: Floats
    rivals: Floats
    apart: Callable[[Floats, Floats], Floats]
    spacing: float  # the least distance between two picks, if there is room; 0 in a short list
    picks: list[Pick] = field(default_factory=list)

    def choose(self, count: int) -> list[Pick]:
        """Fewer if the pool runs out of different settings."""
        fitted = self.processes
        for at, weights in enumerate(_weights(len(self.aims), count)):
            # Single runs take their purposes in turn, from one call to the next.
            is_last = at == count - 1 and (count > 1 or len(self.runs) % 2 == 1)
            must_explore = self.spacing > 0 and (is_last or (at + 1) % EXPLORE_EVERY == 0)
            if (pick := self._next(weights, must_explore)) is None:
                break
            self.picks.append(pick)
            chosen = self.pool.X[[pick.position]]
            self.processes = {name: p.planning(chosen) for name, p in self.processes.items()}
        self.processes = fitted
        return self.picks

    def shortlist(self) -> Ints:
        """Of a long list, the settings that could be chosen: the most promising, and a sample."""
        X, values = self.pool.X, self.pool.values
        allowed = np.ones(len(X), bool)
        for limit in self.limits:
            allowed &= limit.breach(values, self.pool.tolerance) == 0
        if allowed.sum() <= 3 * SHORTLIST:
            return np.flatnonzero(allowed)
        mean, deviation = self._worth(X, _weights(len(self.aims), 1)[0])
        unlikely = np.minimum(self.log_chance(X, values) - np.log(0.5), 0)
        scores = [mean + unlikely, mean + 2 * deviation + unlikely]
        scores.append(np.random.default_rng(0).random(len(X)))
        return np.unique([np.argsort(np.where(allowed, -s, np.inf))[:SHORTLIST] for s in scores])

    def _next(self, weights: Floats, must_explore: bool) -> Pick | None:
        chosen = self.pool.X[[pick.position for pick in self.picks]]
        taken = {row.tobytes() for row in chosen} | self._done

        def crowding(X: Floats) -> Floats:
            """It outweighs any merit, so settings come closer only where the room runs out."""
            lack = self.spacing - self._nearest(X, chosen)
            repeats = [row.tobytes() in taken for row in X]
            return np.where(repeats, np.inf, np.where(lack > 0, 1e7 * (1 + lack), 0))

        def greed(X: Floats, values: Values) -> Floats:
            likely = self.log_chance(X, values) >= np.log(0.5)
            return np.where(likely, crowding(X) - self._worth(X, weights)[0], np.inf)

        # In a region, one aim has one best prediction; the second best is only next to it.
        is_region, best = isinstance(self.pool, Search), None
        if not (is_region and self.picks and len(self.aims) == 1):
            best = self.pool.best(greed, self.limits, GENERATIONS)
        setting = self.pool.X[[] if best is None else [best]]
        if best is not None and not must_explore and self._is_gain(setting, chosen, weights):
            return Pick(best, True)
        in_hand = np.vstack([self.rivals, chosen[[pick.gains for pick in self.picks]], setting])
        bar = self._worth(in_hand, weights)[0].max(initial=-np.inf)

        def promise(margin: float, X: Floats, values: Values) -> Floats:
            gain = log_improvement(*self._worth(X, weights), bar + margin) if len(in_hand) else 0
            return crowding(X) - gain - self.log_chance(X, values)

        for margin in (0, MARGIN):
            if (best := self.pool.best(partial(promise, margin), self.limits, GENERATIONS)) is None:
                return None
            mean, deviation = self._worth(self.pool.X[[best]], weights)
            # Where the best prediction has been run, the first choice may still be close to it.
            pick = Pick(best, bool(len(setting) and not self.picks and mean > bar - NEAR_BEST))
            if not len(in_hand) or log_improvement(mean, deviation, bar) > np.log(NEGLIGIBLE):
                break
        return pick

    def _is_gain(self, setting: Floats, chosen: Floats, weights: Floats) -> bool:
        """In a region, if it is a new experiment. In a list, if it could join the leading runs."""
        if isinstance(self.pool, Search):
            is_other = self._nearest(setting, chosen) > ALIKE
            return bool(is_other and self._nearest(setting, self.rivals) > REPEAT)
        if not self.picks or len(self.rivals) < LEADERS:
            return True
        mean, deviation = self._worth(setting, weights)
        noise = weights**2 @ [self.processes[aim.name].noise for aim in self.aims]
        last = np.sort(self._worth(self.rivals, weights)[0])[-LEADERS]
        return bool(ndtr((mean - last) / np.sqrt(deviation**2 + noise)) >= FAIR_CHANCE)

    @cached_property
    def _done(self) -> set[bytes]:
        return {row.tobytes() for row in self.runs}

    def _nearest(self, X: Floats, others: Floats) -> Floats:
        return np.asarray(self.apart(X, others).min(axis=1, initial=np.inf))

    def _worth(self, X: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The mean and standard deviation of the weighted aims."""
        means, deviations = np.stack([self.processes[aim.name].predict(X) for aim in self.aims], 2)
        signs = np.array([aim.sign for aim in self.aims])
        return means @ (signs * weights), np.sqrt(deviations**2 @ weights**2)

    def log_chance(self, X: Floats, values: Values) -> Floats:
        """Of meeting the hopes, from the mean and the scatter of each one's excess."""
        found = np.zeros(len(X))
        for hope in self.hopes:
            draws = np.random.default_rng(0).normal(size=(len(hope.names), DRAWS // 2))
            draws = np.hstack([draws, -draws]) / np.sqrt(np.mean(draws**2, axis=1, keepdims=True))
            drawn = {}
            for name, own in zip(hope.names, draws, strict=True):
                if process := self.processes.get(name):
                    mean, deviation = process.predict(X)
                    drawn[name] = process.warp.undo(mean + own[:, None] * deviation).ravel()
                else:
                    drawn[name] = np.tile(values[name], DRAWS)
            excess = hope.excess(drawn).reshape(DRAWS, len(X))
            low, middle, high = np.quantile(excess, [0.16, 0.5, 0.84], axis=0)
            score = np.nan_to_num(-2 * middle / (high - low + 1e-100), nan=-1e3)
            found += log_ndtr(score.clip(-1e3, 1e3))
        return found


def log_improvement(mean: Floats, deviation: Floats, bar: float) -> Floats:
    """The logarithm of the expected improvement, which stays finite far below the bar."""
    score = np.maximum((mean - bar) / deviation, -1e3)
    below, above = np.minimum(score, 0), np.maximum(score, 0)
    tail = np.log1p(below * np.sqrt(np.pi / 2) * erfcx(-below / np.sqrt(2))) - below**2 / 2
    rest = np.log(np.exp(-(above**2) / 2) + np.sqrt(2 * np.pi) * above * ndtr(above))
    return np.asarray(np.log(deviation / np.sqrt(2 * np.pi)) + tail + rest)


def _weights(aims: int, count: int) -> Floats:
    """Each experiment strikes another balance between the aims, starting with an even one."""
    if aims == 1:
        return np.ones((count, 1))
    points = np.random.default_rng(0).dirichlet(np.ones(aims), 50 * count)
    points[0] = 1 / aims
    return points[spread_out(1e3 * points, count)[0]]
