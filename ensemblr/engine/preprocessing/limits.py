"""Holds each feature near its training range, so that no value can make a prediction explode."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Floats

REACH = 0.25  # of a feature's range: how far past it a trend is followed
STRAY = 20  # a training value this many ranges beyond the others is taken for a slip
ROUNDING = 1e-12  # a column that varies by less than this share of its size is constant
FEWEST_ROWS = 10  # to call a value stray


@dataclass(frozen=True)
class Limits:
    low: Floats
    high: Floats

    @classmethod
    def fit(cls, X: Floats, categorical: Sequence[bool]) -> "Limits":
        ordered, columns = np.sort(X, axis=0), np.arange(X.shape[1])  # empty cells sort last
        counts = np.count_nonzero(~np.isnan(X), axis=0)
        ends = np.where(counts >= FEWEST_ROWS, 1 + counts // 200, 0)
        first, last = ordered[ends, columns], ordered[counts - 1 - ends, columns]
        # A column that is constant but for a few rows may be a rare treatment, and stays whole.
        room = np.where(_varies(first, last), STRAY * (last - first), np.inf)
        usual = np.where((first - room <= X) & (last + room >= X), X, np.nan)
        low, high = np.fmin.reduce(usual), np.fmax.reduce(usual)
        high = np.where(_varies(low, high), high, low)
        reach, free = REACH * (high - low), np.array(categorical, bool) | (counts == 0)
        # A column with no training value is filled with 0, and new rows must not differ from that.
        edge = np.where(categorical, np.inf, 0.0)
        return cls(np.where(free, -edge, low - reach), np.where(free, edge, high + reach))

    def transform(self, X: Floats) -> Floats:
        held: Floats = X.clip(self.low, self.high)
        return held


def _varies(low: Floats, high: Floats) -> np.ndarray[tuple[int, ...], np.dtype[np.bool_]]:
    return high - low > ROUNDING * np.maximum(np.abs(low), np.abs(high))
