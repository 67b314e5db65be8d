"""Predicting the probability of each class, scored by the Brier score."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats, Ints
from ensemblr.task.bounds import Bounds
from ensemblr.task.task import Metric, Task, mean_by, ratio


@dataclass(frozen=True)
class ClassCoding:
    """A learner knows only the classes `present` in its training set, of `count` in all."""

    present: tuple[int, ...]
    count: int

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.present),)

    def encode(self, y: Floats) -> Ints:
        return np.searchsorted(self.present, y)

    def decode(self, predictions: Floats) -> Floats:
        every = np.zeros((*predictions.shape[:-1], self.count))
        every[..., list(self.present)] = predictions
        return every


@dataclass(frozen=True)
class Classification(Task):
    classes: tuple[str, ...]

    name = "classification"
    error = "brier"
    metrics: ClassVar = {
        "accuracy": Metric("accuracy", ".3f"),
        "balanced_accuracy": Metric("balanced", ".3f"),
        "auc": Metric("AUC", ".3f"),
        "brier": Metric("Brier", ".4f"),
    }
    extra_metrics: ClassVar = {"log_loss": Metric("log loss", ".3f")}
    fold_metrics = ("brier", "accuracy")
    definitions = (
        "The Brier score is the squared error of the predicted probabilities, summed over the "
        "classes, or of one class if there are two. Balanced accuracy and AUC (one class against "
        "the rest) are means over the classes."
    )

    def truth(self, y: Floats) -> Floats:
        return np.eye(len(self.classes))[y.astype(np.int64)]

    def loss(self, y: Floats, predicted: Floats) -> Floats:
        squares: Floats = ((predicted - self.truth(y)) ** 2).sum(axis=-1)
        return squares / 2 if len(self.classes) == 2 else squares

    def scores_by(self, parts: Ints, y: Floats, predicted: Floats) -> dict[str, Floats]:
        truth, right = self.truth(y), predicted.argmax(axis=1) == y

        def by_class(values: Any) -> Floats:
            """Parts × classes: the sum over the rows that are of that class."""
            return np.column_stack([np.bincount(parts, own) for own in (truth * values).T])

        def over_classes(values: Floats) -> Floats:
            return ratio(np.nansum(values, axis=1), (~np.isnan(values)).sum(axis=1))

        members = by_class(1.0)
        pairs = members * (members.sum(axis=1, keepdims=True) - members)
        ranks = pd.DataFrame(predicted).groupby(parts).rank().to_numpy()
        of_truth = (predicted * truth).sum(axis=1).clip(np.finfo(float).eps)
        return {
            "brier": mean_by(parts, self.loss(y, predicted)),
            "log_loss": mean_by(parts, -np.log(of_truth)),
            "auc": over_classes(ratio(by_class(ranks) - members * (members + 1) / 2, pairs)),
            "accuracy": mean_by(parts, right),
            "balanced_accuracy": over_classes(ratio(by_class(right[:, None]), members)),
        }

    def strata(self, y: Floats, units: Ints, folds: int) -> Ints:
        """A group counts as its rarest class, which is the one that folds could run short of."""
        codes = y.astype(np.int64)
        rarity = np.argsort(np.argsort(np.bincount(codes), kind="stable"))
        strata = np.full(units.max() + 1, len(rarity))
        np.minimum.at(strata, units, rarity[codes])
        return strata

    def coding(self, y: Floats, baseline: bool) -> ClassCoding:
        return ClassCoding(tuple(np.unique(y).astype(int).tolist()), len(self.classes))

    def bounds(self, y: Floats) -> Bounds:
        return 0.0, 1.0

    def confine(self, predicted: Floats, bounds: tuple[Any, Any]) -> Floats:
        """Unconstrained weights can leave probabilities below 0, or with another sum than 1."""
        shares: Floats = predicted.clip(np.finfo(float).tiny)
        shares /= shares.sum(axis=-1, keepdims=True)
        return shares

    def values(self, y: Floats) -> Any:
        return self._labels[y.astype(np.int64)]

    def columns(self, name: str, predicted: Floats) -> dict[str, Any]:
        labels = self.values(predicted.argmax(axis=1))
        if (unknown := np.isnan(predicted[:, 0])).any():
            labels = np.where(unknown, np.array(None), labels)
        shares = zip(self.classes, predicted.T, strict=True)
        return {name: labels} | {f"p_{label}": share for label, share in shares}

    @cached_property
    def _labels(self) -> Any:
        """Classes that were numbers or booleans go back as such, to compare equal with the data."""
        if self.classes == ("False", "True"):
            return np.array([False, True])
        numbers = pd.to_numeric(pd.Series(self.classes), errors="coerce").to_numpy()
        as_written = [str(number).removesuffix(".0") for number in numbers] == list(self.classes)
        return numbers if as_written and np.isfinite(numbers).all() else np.array(self.classes, "O")
