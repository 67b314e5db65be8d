"""`linear`: ridge regression. And `mean`, the baseline that ignores the features."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from ensemblr import Floats, Job, Learner, Range
from ensemblr_learners.base import ArrayRegressor, State, fast_path, prepare
from ensemblr_learners.scaling import scaled, scales, unscaled
from ensemblr_learners.settings import NON_NEGATIVE


class RidgeRegressor(ArrayRegressor):
    """Least squares plus alpha · Σ coefficient², on standardised features."""

    _allowed: ClassVar = {"alpha": NON_NEGATIVE}
    _shared = ("alpha",)

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def _train_family(self, family: Sequence[Self], X: Floats, y: Floats) -> list[State]:
        scale = scales(X, y)
        left, values, right = np.linalg.svd(scaled(X, scale["x_scale"]), full_matrices=False)
        real = values > 1e-10 * values[0]
        projected = (scaled(y, scale["y_scale"]) @ left)[real]
        values, right = values[real], right[real]
        return [
            scale | {"coefficients": (projected * values / (values**2 + model.alpha)) @ right}
            for model in family
        ]

    def _train(self, X: Floats, y: Floats, seed: int) -> State:
        return self._train_family([self], X, y)[0]

    def _apply(self, state: State, X: Floats) -> Floats:
        return unscaled(scaled(X, state["x_scale"]) @ state["coefficients"], state["y_scale"])

    def _predict_family(self, family: Sequence[Self], job: Job) -> Floats:
        states = self._train_family(family, job.X, job.y)
        return np.array([self._apply(state, job.X_new) for state in states])


class MeanRegressor(ArrayRegressor):
    """The training rows' mean target."""

    def _train(self, X: Floats, y: Floats, seed: int) -> State:
        return {"mean": y.sum() / len(y)}

    def _apply(self, state: State, X: Floats) -> Floats:
        return np.full(len(X), state["mean"])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True
        return tags


LINEAR = Learner(
    "linear",
    RidgeRegressor(),
    {"alpha": [1000.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.1, 0.001]},
    description="Ridge regression",
    ranges={"alpha": Range(1e-4, 1e4, log=True)},
    role="reference",
    fast_path=fast_path,
    prepare=prepare,
)

MEAN = Learner(
    "mean",
    MeanRegressor(),
    description="The mean of the training targets",
    role="baseline",
    fast_path=fast_path,
)

LEARNERS = [LINEAR, MEAN]
