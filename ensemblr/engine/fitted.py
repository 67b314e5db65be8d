"""A learner fitted on all rows, with its preprocessing."""

from dataclasses import dataclass
from typing import Any

from ensemblr.arrays import Floats
from ensemblr.engine.preprocessing.preprocessor import Preprocessor
from ensemblr.plugin.plain_loop import predict_with
from ensemblr.plugin.space import Candidate
from ensemblr.task.task import TargetCoding


@dataclass(frozen=True)
class FittedLearner:
    name: str
    settings: Candidate
    estimator: Any
    preprocessor: Preprocessor
    coding: TargetCoding

    def predict(self, X: Floats) -> Floats:
        """From a table's numbers and level codes to the task's predictions."""
        columns = self.preprocessor.transform(X)
        return self.coding.decode(predict_with(self.estimator, columns, self.coding.shape))
