"""The steps from a table's numbers and level codes to a learner's columns, in their order."""

from dataclasses import dataclass, replace

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.engine.preprocessing.encoding import Encoder
from ensemblr.engine.preprocessing.level_effects import LevelEffects
from ensemblr.engine.preprocessing.limits import Limits
from ensemblr.engine.preprocessing.scaling import Scaler

MOST_INDICATORS = 32  # a category with more levels is encoded by their effects


@dataclass(frozen=True)
class Preprocessor:
    """Fitted preprocessing, as a model keeps it."""

    encoder: Encoder
    limits: Limits | None = None
    effects: LevelEffects | None = None
    scaler: Scaler | None = None

    @classmethod
    def fit(
        cls,
        X: Floats,
        categorical: tuple[bool, ...],
        truth: Floats | None,
        groups: Ints | None = None,
    ) -> tuple["Preprocessor", Floats]:
        """Also returns the training rows as encoded. Without `truth`, the task's perfect
        predictions, it is the textbook kind: an indicator for every level, and no limits."""
        if truth is None:
            encoder = Encoder.fit(X, categorical)
            return cls(encoder), encoder.transform(X)
        limits = Limits.fit(X, categorical, truth)
        X = limits.transform(X)
        encoder = Encoder.fit(X, categorical)
        crowded = np.flatnonzero(np.bincount(encoder.sources) > MOST_INDICATORS)
        if not len(crowded):
            return cls(encoder, limits), encoder.transform(X)
        encoder = encoder.without(crowded)
        encoded = encoder.transform(X)
        effects, columns = LevelEffects.fit(X, crowded, encoded, truth, groups)
        return cls(encoder, limits, effects), np.hstack([encoded, columns])

    def scaled(self, training: Floats, scaling: str) -> tuple["Preprocessor", Floats]:
        """What `fit` returned, with scaling as a last step."""
        if scaling == "none":
            return self, training
        scaler = Scaler.fit(training, scaling)
        return replace(self, scaler=scaler), scaler.transform(training)

    def transform(self, X: Floats) -> Floats:
        X = self.limits.transform(X) if self.limits else X
        encoded = self.encoder.transform(X)
        if self.effects:
            encoded = np.hstack([encoded, self.effects.transform(X)])
        return self.scaler.transform(encoded) if self.scaler else encoded

    @property
    def sources(self) -> list[int]:
        """For each of a learner's columns, the feature that it comes from."""
        sources: list[int] = self.encoder.sources.tolist()
        if self.effects:
            sources += self.effects.sources.repeat(self.effects.table.shape[2]).tolist()
        return sources
