"""The top-k ensembles of a set of learners."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.evaluation.stackers import STACKERS


@dataclass(frozen=True)
class Blend:
    """Weights by learner name, best-ranked first."""

    weights: dict[str, float]
    intercept: float = 0.0

    @property
    def used(self) -> dict[str, float]:
        return {name: weight for name, weight in self.weights.items() if weight}

    def combine(self, predictions: Mapping[str, Floats]) -> Floats:
        total = np.full_like(next(iter(predictions.values())), self.intercept)
        for name, weight in self.used.items():
            total += weight * predictions[name]
        return total


def top_k_blends(
    predictions: Mapping[str, Floats], rmse: Mapping[str, float], observed: Floats, stacker: str
) -> dict[str, Blend]:
    """`ens2` … `ensN` from held-out predictions. Ties go by name, so order does not matter."""
    ranked = sorted(predictions, key=lambda name: (rmse[name], name))
    stacked = np.array([predictions[name] for name in ranked])
    blends = {}
    for size in range(2, len(ranked) + 1):
        weights, intercept = STACKERS[stacker](stacked[:size], observed)
        by_name = dict(zip(ranked[:size], weights.tolist(), strict=True))
        blends[f"ens{size}"] = Blend(by_name, intercept)
    return blends
