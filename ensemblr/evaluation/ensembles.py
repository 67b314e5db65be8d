"""The top-k ensembles of a set of learners."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.errors import RunError, cause
from ensemblr.plugin.stacker import Stacker


@dataclass(frozen=True)
class Ensemble:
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


def top_k_ensembles(
    predictions: Mapping[str, Floats], errors: Mapping[str, float], truth: Floats, stacker: Stacker
) -> dict[str, Ensemble]:
    """`ens2` … `ensN` from held-out predictions. Ties go by name, so order does not matter."""
    ranked = sorted(predictions, key=lambda name: (errors[name], name))
    stacked = np.array([predictions[name].ravel() for name in ranked])
    return {
        f"ens{size}": _weighted(ranked[:size], stacked[:size], truth.ravel(), stacker)
        for size in range(2, len(ranked) + 1)
    }


def _weighted(names: list[str], stacked: Floats, truth: Floats, stacker: Stacker) -> Ensemble:
    try:
        weights, intercept = stacker.weigh(stacked.copy(), truth.copy())
        if not (np.isfinite([*weights, intercept]).all() and len(weights) == len(names)):
            raise ValueError("it must return a finite weight for each member, and an intercept")
    except Exception as error:  # a plugin's function may raise anything
        raise RunError(f"The stacker {stacker.name} failed ({cause(error)}).") from error
    return Ensemble(dict(zip(names, map(float, weights), strict=True)), float(intercept))
