"""`linear`: ridge or logistic regression. And `mean`, the baseline that ignores the features."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from ensemblr import Floats, Learner, Range
from ensemblr_learners.ann.kernels import Problem, train
from ensemblr_learners.base import (
    ArrayClassifier,
    ArrayEstimator,
    ArrayRegressor,
    State,
    fast_path,
    prepare,
    require,
)
from ensemblr_learners.classes import as_outputs, from_log_odds
from ensemblr_learners.scaling import measure, principal_axes, scaled, scales, unscaled
from ensemblr_learners.settings import NON_NEGATIVE


class _Penalised(ArrayEstimator):
    _allowed: ClassVar = {"alpha": NON_NEGATIVE}
    _shared = ("alpha",)

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha


class RidgeRegressor(_Penalised, ArrayRegressor):
    """Least squares plus alpha · Σ coefficient², on standardised features."""

    def _train_family(self, family: Sequence[Self], X: Floats, y: Floats, seed: int) -> list[State]:
        scale = scales(X, y)
        left, values, right = principal_axes(scaled(X, scale["x_scale"]))
        projected = scaled(y, scale["y_scale"]) @ left
        return [
            scale | {"coefficients": (projected * values / (values**2 + model.alpha)) @ right}
            for model in family
        ]

    def _apply(self, state: State, X: Floats) -> Floats:
        return unscaled(scaled(X, state["x_scale"]) @ state["coefficients"], state["y_scale"])


class LogisticClassifier(_Penalised, ArrayClassifier):
    """The deviance plus alpha · Σ coefficient², on standardised features: alpha is 1 / C."""

    def _train_family(self, family: Sequence[Self], X: Floats, y: Floats, seed: int) -> list[State]:
        scale, targets = measure(X), as_outputs(y)
        left, values, right = principal_axes(scaled(X, scale))
        states = []
        for model in family:
            # On components stretched to a like curvature, few steps reach the minimum.
            stretch = np.sqrt(len(X) / (values**2 + 8 * model.alpha))
            weights = fit_logistic((left * (values * stretch)).T, targets, model.alpha * stretch**2)
            coefficients = (weights[:-1].T * stretch) @ right
            states.append(
                {"x_scale": scale, "coefficients": coefficients, "intercept": weights[-1]}
            )
        return states

    def _apply(self, state: State, X: Floats) -> Floats:
        scores = scaled(X, state["x_scale"]) @ state["coefficients"].T + state["intercept"]
        return from_log_odds(scores.T)


def fit_logistic(columns: Floats, targets: Floats, penalties: Floats) -> Floats:
    """From features × rows to (features + 1) × outputs weights. Intercepts are last, and free."""
    require(columns.shape == (len(penalties), targets.shape[1]))  # the kernel checks no bounds
    each = np.repeat(np.append(penalties, 0.0), len(targets))
    weights = np.zeros(len(each))
    train(weights, Problem(np.ascontiguousarray(columns), targets, 0, each, True), 200)
    return weights.reshape(-1, len(targets))


class _Mean(ArrayEstimator):
    def _train(self, X: Floats, y: Floats, seed: int) -> State:
        return {"mean": y.sum(axis=0) / len(y)}

    def _apply(self, state: State, X: Floats) -> Floats:
        return np.full((len(X), *np.shape(state["mean"])), state["mean"])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        (tags.regressor_tags or tags.classifier_tags).poor_score = True
        return tags


class MeanRegressor(_Mean, ArrayRegressor):
    """The training rows' mean target."""


class SharesClassifier(_Mean, ArrayClassifier):
    """Each class's share of the training rows."""


LINEAR = Learner(
    "linear",
    RidgeRegressor(),
    {"alpha": [1000.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.1, 0.001]},
    known_as=("lm", "ridge", "glm", "multinom", "logistic"),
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

LOGISTIC = replace(
    LINEAR,
    estimator=LogisticClassifier(),
    space={"alpha": [300.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.2, 0.02]},
    description="Logistic regression with a ridge penalty",
)

SHARES = replace(
    MEAN, estimator=SharesClassifier(), description="The class shares of the training rows"
)

LEARNERS = [LINEAR, LOGISTIC, MEAN, SHARES]
