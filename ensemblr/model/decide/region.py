"""The settings that may be tried, as the image of a unit cube."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.data import Schema
from ensemblr.model.decide.goals import Requirement, Values
from ensemblr.model.decide.variables import Variable, tidy

MOST_PASSES = 12
BLOCK_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class Region:
    """A variable for each feature. `named` gives the values that `equations` may mention."""

    variables: Sequence[Variable]
    equations: Sequence[Requirement]
    named: Callable[[Floats], Values]

    @cached_property
    def free(self) -> list[int]:
        return [at for at, each in enumerate(self.variables) if each.varies]

    def settings(self, positions: Floats) -> Floats:
        """Rows of features, on their steps, that meet the equations wherever they can."""
        X = np.tile([each.low for each in self.variables], (len(positions), 1))
        for at, column in zip(self.free, np.clip(positions, 0, 1).T, strict=True):
            X[:, at] = self.variables[at].at(column)
        movable = [at for at in self._coarsest_first if any(at in own for own in self._terms)]
        for at in self._coarsest_first:
            variable, in_equation = self.variables[at], at in movable
            if in_equation:
                self._balance(X, movable)
                movable.remove(at)
            # The last term of an equation takes up what rounding the others has left over.
            last = any(at in own and own.isdisjoint(movable) for own in self._terms)
            X[:, at] = tidy(X[:, at]) if last and not variable.step else variable.rounded(X[:, at])
        return X

    def positions(self, X: Floats) -> Floats:
        found = np.column_stack([self.variables[at].position(X[:, at]) for at in self.free])
        return np.nan_to_num(found, nan=0.5)

    @cached_property
    def _coarsest_first(self) -> list[int]:
        ranges = {at: each for at in self.free if not (each := self.variables[at]).choices}
        return sorted(ranges, key=lambda at: (-ranges[at].step, ranges[at].low - ranges[at].high))

    @cached_property
    def _terms(self) -> list[set[int]]:
        """For each equation, the features that it depends on, through derived columns too."""
        X = np.tile([(v.low + v.high) / 2 for v in self.variables], (len(self.variables), 1))
        np.fill_diagonal(X, np.nan)
        return [
            set(np.flatnonzero(np.isnan(each.excess(self.named(X)))).tolist())
            for each in self.equations
        ]

    def _balance(self, X: Floats, movable: list[int]) -> None:
        """Newton's method, in which each feature moves in proportion to the room that it has."""
        low, high = np.array(
            [(self.variables[at].low, self.variables[at].high) for at in movable]
        ).T
        nudges = np.zeros((len(movable) + 1, 1, X.shape[1]))
        nudges[np.arange(1, len(nudges)), 0, movable] = lengths = 1e-4 * (high - low)
        for _ in range(MOST_PASSES):
            before = X[:, movable]
            for equation in self.equations:
                excess = equation.excess(self.named(np.concatenate(X + nudges))).reshape(
                    len(nudges), -1
                )
                slopes = np.nan_to_num((excess[1:] - excess[0]).T / lengths)
                miss, values = np.nan_to_num(excess[0])[:, None], X[:, movable]
                room = np.where(slopes * miss > 0, low - values, high - values) * (slopes != 0)
                reach = np.abs(np.sum(room * slopes, axis=1, keepdims=True))
                X[:, movable] += room * np.abs(miss) / np.maximum(reach, np.abs(miss) + 1e-300)
            if (np.abs(X[:, movable] - before) <= 1e-10 * (high - low)).all():
                return


def differences(schema: Schema, X: Floats, others: Floats, spans: Floats) -> Floats:
    """Rows × others: the largest difference in any feature, as a share of its span. Another
    category counts as 1, and a feature with no span or no value as 0."""
    used = np.flatnonzero(spans > 0)
    is_category = np.array([bool(schema.features[at].levels) for at in used], bool)
    found, size = np.zeros((len(X), len(others))), max(1, BLOCK_CELLS // (X.size or 1))
    for first in range(0, len(others), size):
        apart = np.abs(X[:, None, used] - others[first : first + size, used])
        shares = np.where(is_category, apart > 0, apart / spans[used])
        found[:, first : first + size] = np.fmax.reduce(shares, axis=2, initial=0)
    return found
