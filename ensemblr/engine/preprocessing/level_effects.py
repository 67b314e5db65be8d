"""A category of many levels as one number: how far its level shifts the target.

An indicator for each of hundreds of levels would be slow, and beyond most learners. The shifts are
those of a linear model with random effects, so the other features are allowed for, and a level
with few rows is drawn towards 0.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.engine.preprocessing.limits import REACH

SWEEPS = 8  # of backfitting


@dataclass(frozen=True)
class LevelEffects:
    """`table` is categories × levels × outputs. Level 0 is the empty cell, level 1 the unseen."""

    sources: Ints
    table: Floats

    @classmethod
    def fit(
        cls, X: Floats, sources: Ints, others: Floats, truth: Floats, groups: Ints | None
    ) -> tuple["LevelEffects", Floats]:
        """Also returns the training rows' columns. Each row's comes from its level's rows outside
        its own group (or without groups, its other rows), as a new row's would. Otherwise a learner
        would read the target from it, and neglect the features that hold for new rows."""
        truth = truth.reshape(len(X), -1)
        truth = truth[:, -1:] if truth.shape[1] == 2 else truth  # one class says it all
        levels = _slots(X[:, sources]).T
        table = np.zeros((len(sources), levels.max() + 1, truth.shape[1]))
        fitted, left_out = np.zeros((2, len(sources), *truth.shape))
        spread = others.std(axis=0)
        scaled = (others - others.mean(axis=0)) / np.where(spread > 0, spread, 1.0)
        basis, sizes, _ = np.linalg.svd(scaled, full_matrices=False)
        kept = (sizes**2 / (sizes**2 + 1 + others.shape[1]))[:, None]  # a mild ridge
        units = np.arange(len(X)) if groups is None else groups
        cells = [np.unique(units * len(table[0]) + own, return_inverse=True)[1] for own in levels]
        for _ in range(SWEEPS):
            rest = truth - fitted.sum(axis=0)
            linear = rest.mean(axis=0) + basis @ (kept * (basis.T @ rest))
            for at, (codes, own) in enumerate(zip(levels, cells, strict=True)):
                residuals = truth - linear - fitted.sum(axis=0) + fitted[at]
                sums, counts = _totals(residuals, codes, table.shape[1])
                weights = counts + _shrinkage(residuals, sums, counts)
                table[at] = sums / weights
                fitted[at] = table[at][codes]
                own_sums, own_counts = _totals(residuals, own, len(X))
                left_out[at] = (sums[codes] - own_sums[own]) / (weights[codes] - own_counts[own])
        # Held near the shifts that learners train on: at 0, if no level spans two groups.
        low, high = left_out.min(axis=1, keepdims=True), left_out.max(axis=1, keepdims=True)
        table = table.clip(low - REACH * (high - low), high + REACH * (high - low))
        return cls(sources, table), np.hstack(list(left_out))

    def transform(self, X: Floats) -> Floats:
        levels = _slots(X[:, self.sources])
        levels[levels >= self.table.shape[1]] = 1
        return np.hstack([own[codes] for own, codes in zip(self.table, levels.T, strict=True)])


def _slots(codes: Floats) -> Ints:
    return np.nan_to_num(codes, nan=-2).astype(np.int64) + 2


def _totals(values: Floats, codes: Ints, size: int) -> tuple[Floats, Ints]:
    """For each code, the sums of its rows' values and its number of rows."""
    sums: Any = np.column_stack([np.bincount(codes, column, size) for column in values.T])
    return sums, np.bincount(codes, minlength=size)[:, None]


def _shrinkage(residuals: Floats, sums: Floats, counts: Ints) -> Floats:
    """The variance within levels over that between them, by one-way analysis of variance."""
    rows, levels = len(residuals), np.count_nonzero(counts)
    explained = (sums**2 / np.maximum(counts, 1)).sum(axis=0)
    within = ((residuals**2).sum(axis=0) - explained) / max(rows - levels, 1)
    between = (explained - levels * within) / rows
    known = (between > 0) & (rows > levels)
    shrinkage: Floats = np.divide(within, between, out=np.full(len(within), np.inf), where=known)
    return shrinkage.clip(1e-3)
