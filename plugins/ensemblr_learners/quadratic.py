"""`quadratic`: the response surface of designed experiments."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from ensemblr import Floats, InputError, Learner, Range
from ensemblr_learners.base import ArrayEstimator, State, fast_path, prepare
from ensemblr_learners.distances import in_blocks
from ensemblr_learners.linear import LogisticClassifier, RidgeRegressor
from ensemblr_learners.scaling import measure, scaled

MOST_FEATURES = 60  # 1,890 terms


class _Quadratic(ArrayEstimator):
    """Gives a linear model the standardised features, their squares and their products."""

    def _train_family(self, family: Sequence[Self], X: Floats, y: Floats, seed: int) -> list[State]:
        if X.shape[1] > MOST_FEATURES:
            raise InputError(
                f"A response surface takes at most {MOST_FEATURES} features, counting each level "
                f"of a category; there are {X.shape[1]}."
            )
        scale = measure(X)
        states = super()._train_family(family, _terms(X, scale), y, seed)
        return [state | {"factor_scale": scale} for state in states]

    def _apply(self, state: State, X: Floats) -> Floats:
        linear = super()._apply
        return in_blocks(lambda rows: linear(state, _terms(rows, state["factor_scale"])), X, 4096)


class QuadraticRegressor(_Quadratic, RidgeRegressor):
    """A full second-order polynomial. An `alpha` of 0 gives plain least squares."""


class QuadraticClassifier(_Quadratic, LogisticClassifier):
    """Logistic regression on a full second-order polynomial."""


def _terms(X: Floats, scale: Floats) -> Floats:
    X = scaled(X, scale)
    first, second = np.nonzero(np.tri(X.shape[1], dtype=bool))
    # Rounded, so that the square of a balanced two-level factor is exactly constant.
    return np.hstack([X, (X.take(first, axis=1) * X.take(second, axis=1)).round(12)])


QUADRATIC = Learner(
    "quadratic",
    QuadraticRegressor(),
    {"alpha": [30.0, 10.0, 3.0, 1.0, 0.1, 0.001]},
    known_as=("rsm",),
    description="Response surface: squares and interactions, with a ridge penalty",
    ranges={"alpha": Range(1e-4, 1e4, log=True)},
    # Where the rows outnumber the terms, yet are too few for other learners to find the curves.
    default=lambda rows, features: (
        features <= 6 and (features + 1) * (features + 2) / 2 < rows <= 100
    ),
    fast_path=fast_path,
    prepare=prepare,
)

LEARNERS = [QUADRATIC, replace(QUADRATIC, estimator=QuadraticClassifier(), default=False)]
