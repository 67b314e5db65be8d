"""The feature scaling that a learner or a protocol may ask for."""

from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Floats


@dataclass(frozen=True)
class Scaler:
    offset: Floats
    spread: Floats

    @classmethod
    def fit(cls, X: Floats, scaling: str) -> "Scaler":
        """As scikit-learn's StandardScaler ("standard") or MinMaxScaler ("minmax")."""
        extent = np.ptp(X, axis=0)
        if scaling == "minmax":
            return cls(X.min(axis=0), np.where(extent > 0, extent, 1.0))
        return cls(X.mean(axis=0), np.where(extent > 0, X.std(axis=0), 1.0))

    def transform(self, X: Floats) -> Floats:
        return (X - self.offset) / self.spread
