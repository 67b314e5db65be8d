"""Holds each feature near its training range, so that no value can make a prediction explode."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ensemblr.arrays import Bools, Floats

REACH = 0.5  # of a feature's range: how far past it a trend is followed
STRAY = 20  # a value this many ranges beyond the others is a slip, and counts as the range's end
ROUNDING = 1e-12  # a column that varies by less than this share of its size is constant
FEWEST_ROWS = 10  # to call a training value stray


@dataclass(frozen=True)
class Limits:
    """Each column's training range, without strays. A category's is infinite."""

    low: Floats
    high: Floats

    @classmethod
    def fit(cls, X: Floats, categorical: Sequence[bool], truth: Floats) -> "Limits":
        ordered, columns = np.sort(X, axis=0), np.arange(X.shape[1])  # empty cells sort last
        counts = np.count_nonzero(~np.isnan(X), axis=0)
        ends = np.where(counts >= FEWEST_ROWS, 1 + counts // 200, 0)
        first, last = ordered[ends, columns], ordered[counts - 1 - ends, columns]
        # A column that is constant but for a few rows may be a rare treatment, and stays whole.
        room = np.where(_varies(first, last), STRAY * (last - first), np.inf)
        stray = (first - room > X) | (last + room < X)
        usual = np.where(stray & ~_borne_out(stray, truth), np.nan, X) if stray.any() else X
        # A column with no training value is filled with 0, and is constant at that.
        low, high = (np.where(counts > 0, end.reduce(usual), 0.0) for end in (np.fmin, np.fmax))
        high = np.where(_varies(low, high), high, low)
        return cls(np.where(categorical, -np.inf, low), np.where(categorical, np.inf, high))

    def transform(self, X: Floats) -> Floats:
        inside = np.minimum(np.maximum(X, self.low), self.high)
        beyond = X - inside
        if not (np.abs(beyond) > self._reach).any():
            return X
        followed = np.where(np.abs(beyond) > self._reach * STRAY / REACH, 0.0, self._reach)
        held: Floats = np.minimum(np.maximum(X, self.low - followed), self.high + followed)
        return held

    def holds(self, X: Floats) -> Bools:
        """The cells that `transform` moves, by more than rounding."""
        return ~np.isclose(self.transform(X), X, rtol=1e-9, atol=0, equal_nan=True)

    @cached_property
    def _reach(self) -> Floats:
        return REACH * (self.high - self.low)


def _borne_out(stray: Bools, truth: Floats) -> Bools:
    """A row whose target is beyond those of all the ordinary rows is a real extreme, not a slip."""
    truth, ordinary = truth.reshape(len(stray), -1), ~stray.any(axis=1, keepdims=True)
    low = truth.min(axis=0, where=ordinary, initial=np.inf)
    high = truth.max(axis=0, where=ordinary, initial=-np.inf)
    return np.asarray(((truth < low) | (truth > high)).any(axis=1, keepdims=True))


def _varies(low: Floats, high: Floats) -> Bools:
    return high - low > ROUNDING * np.maximum(np.abs(low), np.abs(high))
