"""What a model file keeps for `explain`. `predict` loads this too, so it imports nothing heavy."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np


@dataclass(frozen=True)
class Importance:
    """The rise in held-out error when a feature is shuffled: features × models, largest first."""

    features: list[str]
    rise: list[list[float]]
    sd: list[list[float]]  # between shuffles
    error: list[float]  # before any shuffle
    rows: int
    folds: int
    shuffles: int


@dataclass(frozen=True)
class Curve:
    """Partial dependence on one feature: points × models. A category's points are level codes."""

    feature: str
    points: list[float]
    means: list[list[float]]


@dataclass(frozen=True)
class Effects:
    """Only files of format 1 have `curves`. Later ones hold the rows to draw any curve from."""

    importance: Importance | None = None
    curves: list[Curve] = field(default_factory=list)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        def read(record: Any, given: Mapping[str, Any]) -> Any:
            return record(**{each.name: given[each.name] for each in fields(record)})

        importance = saved.get("importance")
        return cls(
            # Format 1 knew only numbers, and called the error "rmse".
            importance and read(Importance, {"error": importance.get("rmse")} | importance),
            [read(Curve, curve) for curve in saved.get("curves", ())],
        )

    def is_sound(self, features: Collection[str], models: int) -> bool:
        """Whether these can be the effects of a predictor with such features and models."""
        tables: list[tuple[Any, tuple[int, ...]]] = [
            (each.means, (len(each.points), models)) for each in self.curves
        ]
        named = {each.feature for each in self.curves}
        if found := self.importance:
            shape = (len(found.features), models)
            tables += [(found.rise, shape), (found.sd, shape), (found.error, (models,))]
            named.update(found.features)
        return named <= set(features) and all(
            np.array(table, float).shape == shape for table, shape in tables
        )
