"""A category of many levels as one number: how far its level shifts the target.

An indicator for each of hundreds of levels would be slow, and beyond most learners. The shifts are
those of a linear model with random effects, so the other features are allowed for, and a level
with few rows is drawn towards 0.
"""

from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Floats, Ints

SWEEPS = 8  # of backfitting


@dataclass(frozen=True)
class LevelEffects:
    """`table` is categories × levels × outputs. Level 0 is the empty cell, level 1 the unseen."""

    sources: Ints
    table: Floats

    @classmethod
    def fit(
        cls, X: Floats, sources: Ints, others: Floats, truth: Floats
    ) -> tuple["LevelEffects", Floats]:
        """Also returns the training rows' columns. Each row's comes from the other rows of its
        level, as a new row's would, or a learner would read the row's own target from it."""
        truth = truth.reshape(len(X), -1)
        truth = truth[:, -1:] if truth.shape[1] == 2 else truth  # one class says it all
        levels = _slots(X[:, sources]).T
        table = np.zeros((len(sources), levels.max() + 1, truth.shape[1]))
        fitted, left_out = np.zeros((2, len(sources), *truth.shape))
        spread = others.std(axis=0)
        scaled = (others - others.mean(axis=0)) / np.where(spread > 0, spread, 1.0)
        basis, sizes, _ = np.linalg.svd(scaled, full_matrices=False)
        kept = (sizes**2 / (sizes**2 + 1 + others.shape[1]))[:, None]  # a mild ridge
        for _ in range(SWEEPS):
            rest = truth - fitted.sum(axis=0)
            linear = rest.mean(axis=0) + basis @ (kept * (basis.T @ rest))
            for at, codes in enumerate(levels):
                residuals = truth - linear - fitted.sum(axis=0) + fitted[at]
                counts = np.bincount(codes, minlength=table.shape[1])[:, None]
                sums = np.zeros(table.shape[1:])
                np.add.at(sums, codes, residuals)
                weights = counts + _shrinkage(residuals, sums, counts)
                table[at] = sums / weights
                fitted[at] = table[at][codes]
                left_out[at] = (sums[codes] - residuals) / (weights[codes] - 1)
        return cls(sources, table), np.hstack(list(left_out))

    def transform(self, X: Floats) -> Floats:
        levels = _slots(X[:, self.sources])
        levels[levels >= self.table.shape[1]] = 1
        return np.hstack([own[codes] for own, codes in zip(self.table, levels.T, strict=True)])


def _slots(codes: Floats) -> Ints:
    return np.nan_to_num(codes, nan=-2).astype(np.int64) + 2


def _shrinkage(residuals: Floats, sums: Floats, counts: Ints) -> Floats:
    """The variance within levels over that between them, by one-way analysis of variance."""
    rows, levels = len(residuals), np.count_nonzero(counts)
    explained = (sums**2 / np.maximum(counts, 1)).sum(axis=0)
    within = ((residuals**2).sum(axis=0) - explained) / max(rows - levels, 1)
    between = (explained - levels * within) / rows
    known = (between > 0) & (rows > levels)
    shrinkage: Floats = np.divide(within, between, out=np.full(len(within), np.inf), where=known)
    return shrinkage.clip(1e-3)
