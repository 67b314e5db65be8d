"""`pls`: partial least squares, the usual model for spectra and other collinear features."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np

from ensemblr import Floats, Learner
from ensemblr_learners.base import (
    ArrayClassifier,
    ArrayEstimator,
    ArrayRegressor,
    State,
    fast_path,
    prepare,
)
from ensemblr_learners.classes import as_outputs, from_log_odds
from ensemblr_learners.linear import fit_logistic
from ensemblr_learners.scaling import measure, scaled
from ensemblr_learners.settings import FLAG, whole

COMPONENTS = [1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20]


class _PartialLeastSquares(ArrayEstimator):
    """Without `scale` the features are only centred, as is usual for spectra."""

    _allowed: ClassVar = {"n_components": whole(1), "scale": FLAG}
    _shared = ("n_components",)

    def __init__(self, n_components: int = 2, scale: bool = True) -> None:
        self.n_components = n_components
        self.scale = scale

    def _fit_scores(self, scores: Floats, outputs: Floats) -> Floats:
        """(Components + 1) × outputs weights, the intercepts last."""
        raise NotImplementedError

    def _train_family(self, family: Sequence[Self], X: Floats, y: Floats, seed: int) -> list[State]:
        scale, outputs = measure(X), as_outputs(y)
        if not self.scale:
            scale[1] = scale[1] > 0
        X = scaled(X, scale)
        rotations = _rotations(X, outputs, max(model.n_components for model in family))
        scores, states = rotations @ X.T, []
        for model in family:
            weights = self._fit_scores(scores[: model.n_components], outputs)
            coefficients = rotations[: model.n_components].T @ weights[:-1]
            states.append(
                {"x_scale": scale, "coefficients": coefficients, "intercept": weights[-1]}
            )
        return states

    def _outputs(self, state: State, X: Floats) -> Floats:
        found: Floats = scaled(X, state["x_scale"]) @ state["coefficients"] + state["intercept"]
        return found.T


class PLSRegressor(_PartialLeastSquares, ArrayRegressor):
    """Least squares on the first `n_components` components."""

    def _fit_scores(self, scores: Floats, outputs: Floats) -> Floats:
        means = outputs.mean(axis=1)
        return np.vstack([scores @ (outputs.T - means) / outputs.shape[1], means])

    def _apply(self, state: State, X: Floats) -> Floats:
        predictions: Floats = self._outputs(state, X)[0]
        return predictions


class PLSClassifier(_PartialLeastSquares, ArrayClassifier):
    """PLS-DA: logistic regression on the components of the class indicators."""

    def _fit_scores(self, scores: Floats, outputs: Floats) -> Floats:
        return fit_logistic(scores, outputs, np.ones(len(scores)))

    def _apply(self, state: State, X: Floats) -> Floats:
        return from_log_odds(self._outputs(state, X))


def _rotations(X: Floats, outputs: Floats, most: int) -> Floats:
    """Components × features, which give uncorrelated scores of variance 1. X is centred.

    It is NIPALS without deflating X (Dayal and MacGregor 1997), and stops when nothing is left.
    """
    products = X.T @ (outputs.T - outputs.mean(axis=1))
    rotations, loadings = np.zeros((2, min(most, *X.shape), X.shape[1]))
    negligible = 1e-10 * np.linalg.norm(products)
    for at, rotation in enumerate(rotations):
        left, sizes, _ = np.linalg.svd(products, full_matrices=False)
        rotation += left[:, 0] - (loadings @ left[:, 0]) @ rotations
        scores = X @ rotation
        if sizes[0] <= negligible or not (spread := np.sqrt(scores @ scores / len(X))):
            return rotations[:at]
        rotation /= spread
        loadings[at] = scores @ X / (spread * len(X))
        products -= np.outer(loadings[at], rotation @ products)
    return rotations


PLS = Learner(
    "pls",
    PLSRegressor(),
    lambda rows, features: {
        "n_components": [count for count in COMPONENTS if count <= max(1, min(features, rows // 2))]
    },
    known_as=("kernelpls", "simpls", "widekernelpls", "plsda"),
    description="Partial least squares",
    default=lambda rows, features: features >= max(5, rows / 5),
    fast_path=fast_path,
    prepare=prepare,
)

LEARNERS = [PLS, replace(PLS, estimator=PLSClassifier(), description="PLS discriminant analysis")]
