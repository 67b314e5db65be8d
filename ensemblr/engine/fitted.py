"""A learner fitted on all rows, with its preprocessing."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.engine.preprocessing.pipeline import Preprocessor
from ensemblr.plugin.plain_loop import predict_with
from ensemblr.plugin.space import Candidate


@dataclass(frozen=True)
class FittedLearner:
    name: str
    settings: Candidate
    estimator: Any
    preprocessor: Preprocessor
    log_target: bool

    def predict(self, X: Floats) -> Floats:
        """From a pipeline's kind of matrix to the target's own units."""
        predictions = predict_with(self.estimator, self.preprocessor.transform(X))
        return from_log(predictions) if self.log_target else predictions


def from_log(predictions: Floats) -> Floats:
    return np.exp(np.minimum(predictions, 300.0))  # a wild extrapolation is bad, but finite
