"""Fills empty cells and turns categories into indicator columns, from training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Bools, Floats, Ints

EMPTY = -2.0  # an empty cell in a category is a level of its own


@dataclass(frozen=True)
class Encoder:
    """Output column j reads input column `sources[j]`. It is an indicator of the level
    `values[j]` where `indicators[j]`, and otherwise the number, with `values[j]` if empty."""

    sources: Ints
    indicators: Bools
    values: Floats

    @classmethod
    def fit(cls, X: Floats, categorical: Sequence[bool]) -> "Encoder":
        ordered = np.sort(X, axis=0)  # empty cells sort last
        counts, columns = np.count_nonzero(~np.isnan(X), axis=0), np.arange(X.shape[1])
        middle = ordered[(counts - 1) // 2, columns] / 2 + ordered[counts // 2, columns] / 2
        medians = np.where(counts > 0, middle, 0.0)
        if not any(categorical):
            return cls(columns, np.zeros(len(columns), bool), medians)
        values = [
            np.unique(np.nan_to_num(X[:, column], nan=EMPTY))
            if is_category
            else medians[column : column + 1]
            for column, is_category in enumerate(categorical)
        ]
        sources = np.repeat(columns, [len(block) for block in values])
        return cls(sources, np.array(categorical, bool)[sources], np.concatenate(values))

    def without(self, sources: Ints) -> "Encoder":
        kept = ~np.isin(self.sources, sources)
        return Encoder(self.sources[kept], self.indicators[kept], self.values[kept])

    def transform(self, X: Floats) -> Floats:
        encoded = X.take(self.sources, axis=1)
        fills = np.where(self.indicators, EMPTY, self.values)
        np.copyto(encoded, fills, where=np.isnan(encoded))
        np.copyto(encoded, encoded == self.values, where=self.indicators)
        return encoded
