"""What every task provides.

A target `y` is one float per row: a number, or a class's code. A prediction is one number per row,
or one probability per row and class. Tables of predictions put further axes in front.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.task.bounds import Bounds


class Metric(NamedTuple):
    """`style` is a format for its values; without one they get about three figures."""

    title: str
    style: str = ""


class TargetCoding(Protocol):
    """Between the target and what a learner is fitted on, as learnt from one training set."""

    def encode(self, y: Floats) -> Any: ...

    def decode(self, predictions: Floats) -> Floats: ...

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the learner's prediction for one row."""


class Task(ABC):
    name: ClassVar[str]
    error: ClassVar[str]  # the metric that tunes, ranks and compares; lower is better
    metrics: ClassVar[Mapping[str, Metric]]  # the main table's
    extra_metrics: ClassVar[Mapping[str, Metric]] = {}
    fold_metrics: ClassVar[tuple[str, ...]]  # also averaged over folds, as caret does
    definitions: ClassVar[str]  # for a report's methods

    @abstractmethod
    def truth(self, y: Floats) -> Floats:
        """The perfect predictions."""

    @abstractmethod
    def loss(self, y: Floats, predicted: Floats) -> Floats:
        """One value for each row."""

    def error_of(self, mean_loss: Any) -> Any:
        """The `error` metric from the mean loss."""
        return mean_loss

    @abstractmethod
    def scores_by(self, parts: Ints, y: Floats, predicted: Floats) -> dict[str, Floats]:
        """Every metric within each part, where `parts` labels the rows 0, 1, 2, … An undefined
        one is NaN, and raises no warning."""

    @abstractmethod
    def strata(self, y: Floats, units: Ints, folds: int) -> Ints:
        """For each unit (a row, or a group), the stratum that folds should share evenly."""

    @abstractmethod
    def coding(self, y: Floats, baseline: bool) -> TargetCoding:
        """For a learner that trains on these targets."""

    @abstractmethod
    def bounds(self, y: Floats) -> Bounds:
        """For the predictions of a model that trained on these targets."""

    def confine(self, predicted: Floats, bounds: tuple[Any, Any]) -> Floats:
        """The predictions within their bounds, which may be one pair for each row."""
        confined: Floats = np.clip(predicted, *bounds)
        return confined

    def values(self, y: Floats) -> Any:
        """Targets as the user knows them."""
        return y

    @abstractmethod
    def columns(self, name: str, predicted: Floats) -> dict[str, Any]:
        """Predictions as the columns of a table, of which the first is `name`."""

    @property
    def error_title(self) -> str:
        return self.metrics[self.error].title

    def scores(self, y: Floats, predicted: Floats, parts: Ints | None = None) -> dict[str, float]:
        """Each metric pooled within a part (a repeat, or for caret a fold), then averaged."""
        parts = np.zeros(len(y), np.int64) if parts is None else parts
        return {name: _mean(found) for name, found in self.scores_by(parts, y, predicted).items()}

    def errors(self, y: Floats, table: Floats, parts: Ints | None = None) -> Floats:
        """The `error` of `scores` alone, for each row of a table of predictions."""
        parts = np.zeros(len(y), np.int64) if parts is None else parts
        means = [mean_by(parts, losses) for losses in self.loss(y, table)]
        errors: Floats = self.error_of(np.array(means)).mean(axis=1)
        return errors


def mean_by(parts: Ints, values: Any) -> Floats:
    return np.bincount(parts, values) / np.bincount(parts)


def ratio(top: Floats, bottom: Floats) -> Floats:
    result: Floats = np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > 0)
    return result


def _mean(values: Floats) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan
