"""A table of numbers, with the preprocessing that each of its training sets goes through."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.engine.preprocessing.encoding import Encoder
from ensemblr.engine.preprocessing.outliers import within_fences
from ensemblr.engine.preprocessing.scaling import Scaler

FEWEST_TRIMMED_ROWS = 3  # trimming that would leave fewer is not done


@dataclass(frozen=True)
class Preprocessor:
    """Fitted preprocessing, as a model keeps it."""

    encoder: Encoder
    scaler: Scaler | None = None

    @classmethod
    def fit(cls, X: Floats, categorical: tuple[bool, ...], scaling: str) -> "Preprocessor":
        encoder = Encoder.fit(X, categorical)
        scaler = None if scaling == "none" else Scaler.fit(encoder.transform(X), scaling)
        return cls(encoder, scaler)

    def transform(self, X: Floats) -> Floats:
        encoded = self.encoder.transform(X)
        return self.scaler.transform(encoded) if self.scaler else encoded


@dataclass(frozen=True)
class Pipeline:
    """`X` has NaN for empty cells and level codes for categories.

    `scaling` applies to the learners that declare none. `whole_table` fits their preprocessing
    once on all rows, as the paper protocol does; held-out rows then take part in it.
    """

    X: Floats
    y: Floats
    categorical: tuple[bool, ...]
    scaling: str = "none"
    whole_table: bool = False
    trim_outliers: bool = False
    log_target: bool = False

    def trimmed(self, train: Ints) -> Ints:
        if not self.trim_outliers:
            return train
        kept = train[within_fences(self.X[train], self.y[train], self.categorical)]
        return kept if len(kept) >= FEWEST_TRIMMED_ROWS else train

    def preprocessor(self, train: Ints, scaling: str) -> Preprocessor:
        if self.whole_table and scaling == "none":
            return self._of_whole_table
        wanted = self.scaling if scaling == "none" else scaling
        return Preprocessor.fit(self.X[train], self.categorical, wanted)

    def features(self, train: Ints, new: Ints, scaling: str) -> tuple[Floats, Floats]:
        """The training rows and the new rows, as a learner sees them."""
        if scaling == "none" and (ready := self._same_for_every_split) is not None:
            return ready.take(train, axis=0), ready.take(new, axis=0)
        preprocessor = self.preprocessor(train, scaling)
        return preprocessor.transform(self.X[train]), preprocessor.transform(self.X[new])

    @cached_property
    def _of_whole_table(self) -> Preprocessor:
        return Preprocessor.fit(self.X, self.categorical, self.scaling)

    @cached_property
    def _same_for_every_split(self) -> Floats | None:
        if self.whole_table:
            return self._of_whole_table.transform(self.X)
        untouched = self.scaling == "none" and not any(self.categorical)
        return self.X if untouched and not np.isnan(self.X).any() else None
