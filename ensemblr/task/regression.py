"""Predicting a number, scored by squared error."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.options.groups import GivenBounds
from ensemblr.task.bounds import UNBOUNDED, Bounds, read_bounds
from ensemblr.task.task import Metric, Task, mean_by, ratio

TARGET_REACH = 0.5  # of the training targets' range: how far past it a learner may predict
REACH_ON_LOGS = 0.25  # where each step past the range multiplies the prediction


@dataclass(frozen=True)
class NumberCoding:
    """`low` and `high` hold a learner's predictions, on the scale that it was fitted on."""

    log: bool = False
    low: float = -math.inf
    high: float = math.inf
    shape: ClassVar[tuple[int, ...]] = ()

    def encode(self, y: Floats) -> Floats:
        return np.log(y) if self.log else y

    def decode(self, predictions: Floats) -> Floats:
        held: Floats = predictions.clip(self.low, self.high)
        return np.exp(np.minimum(held, 300.0)) if self.log else held  # bad, but finite


@dataclass(frozen=True)
class Regression(Task):
    """With `guarded`, no prediction strays far from the training targets, or is negative if none
    of them was. `given_bounds` are the user's."""

    log_target: bool = False
    guarded: bool = True
    given_bounds: GivenBounds = None

    name = "regression"
    error = "rmse"
    metrics: ClassVar = {
        "r2": Metric("R²", ".3f"),
        "rmse": Metric("RMSE"),
        "nrmse": Metric("NRMSE", ".3f"),
        "mae": Metric("MAE"),
    }
    extra_metrics: ClassVar = {
        "squared_correlation": Metric("r²", ".3f"),
        "mape": Metric("MAPE", ".1%"),
    }
    fold_metrics = ("rmse", "mae", "squared_correlation")
    definitions = "R² is 1 − SSE/SST, and NRMSE is RMSE over the target's mean."

    def truth(self, y: Floats) -> Floats:
        return y

    def loss(self, y: Floats, predicted: Floats) -> Floats:
        return (predicted - y) ** 2

    def error_of(self, mean_loss: Any) -> Any:
        return np.sqrt(mean_loss)

    def scores_by(self, parts: Ints, y: Floats, predicted: Floats) -> dict[str, Floats]:
        some_row = np.zeros(parts.max() + 1, np.int64)
        some_row[parts] = np.arange(len(parts))

        def mean(values: Floats) -> Floats:
            return mean_by(parts, values)

        def centred(values: Floats) -> Floats:
            shifted = values - values[some_row][parts]  # exactly 0 where a part is constant
            return shifted - mean(shifted)[parts]

        misses, truth, guess = np.abs(predicted - y), centred(y), centred(predicted)
        mse, variance = mean(self.loss(y, predicted)), mean(truth**2)
        one_sign = not y.min() < 0 < y.max()
        return {
            "rmse": np.sqrt(mse),
            "nrmse": ratio(np.sqrt(mse), np.abs(mean(y)) * one_sign),
            "mae": mean(misses),
            "r2": 1 - ratio(mse, variance),
            "squared_correlation": (
                ratio(mean(truth * guess), np.sqrt(variance) * np.sqrt(mean(guess**2))) ** 2
            ),
            "mape": mean(ratio(misses, np.abs(y) * (one_sign and y.all()))),
        }

    def strata(self, y: Floats, units: Ints, folds: int) -> Ints:
        means = mean_by(units, y)
        count = min(max(len(means) // folds, 2), 5) - 1  # caret's number of strata
        cuts = np.sort(means)[np.arange(1, count) * (len(means) - 1) // count]
        return np.searchsorted(cuts, means)

    def coding(self, y: Floats, baseline: bool) -> NumberCoding:
        # A baseline on logarithms would be a geometric mean, and easier to beat.
        free = NumberCoding(self.log_target and not baseline)
        if not self.guarded:
            return free
        low, high = free.encode(np.array([y.min(), y.max()])).tolist()
        reach = (REACH_ON_LOGS if free.log else TARGET_REACH) * (high - low)
        return NumberCoding(free.log, low - reach, high + reach)

    def bounds(self, y: Floats) -> Bounds:
        usual = (0.0, math.inf) if self.guarded and y.min() >= 0 else UNBOUNDED
        return read_bounds(self.given_bounds, usual)

    def columns(self, name: str, predicted: Floats) -> dict[str, Any]:
        return {name: predicted}
