"""`knn`: the mean target, or the class shares, of the nearest training rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from ensemblr import Floats, Ints, Job, Learner, Range, Recipe
from ensemblr_learners.base import (
    ArrayClassifier,
    ArrayEstimator,
    ArrayRegressor,
    State,
    fast_path,
    prepare,
    require,
)
from ensemblr_learners.compiling import kernel
from ensemblr_learners.scaling import measure
from ensemblr_learners.settings import FLAG, one_of, whole

TIE = 1 + 1e-4  # squared distances within this ratio are tied, as in caret


class _Neighbours(ArrayEstimator):
    """The mean of the `k` nearest rows and all tied with the last, uniform or by 1 / distance.

    `k` is clipped to the number of training rows. `scale` standardises the features.
    """

    _allowed: ClassVar = {"k": whole(1), "weights": one_of("uniform", "distance"), "scale": FLAG}
    _shared = ("k", "weights")

    def __init__(self, k: int = 5, weights: str = "uniform", scale: bool = True) -> None:
        self.k = k
        self.weights = weights
        self.scale = scale

    def _train(self, X: Floats, y: Floats, seed: int) -> State:
        factors = measure(X)[1] if self.scale else np.ones(X.shape[1])
        return {"factors": factors, "training_rows": (X * factors).T.copy(), "targets": y}

    def _apply(self, state: State, X: Floats) -> Floats:
        result: Floats = _apply_family([self], state, X)[0]
        return result

    def _predict_family(self, family: Sequence[Self], job: Job) -> Floats:
        return _apply_family(family, self._train(job.X, job.y, job.seed), job.X_new)

    def _check_state(self, state: State, columns: int) -> None:
        require(len(state["targets"]) and state["factors"].shape == (columns,))
        require(state["training_rows"].shape == (columns, len(state["targets"])))


class NeighboursRegressor(_Neighbours, ArrayRegressor):
    """The mean target of the nearest rows."""


class NeighboursClassifier(_Neighbours, ArrayClassifier):
    """The class shares among the nearest rows."""


def _apply_family(family: Sequence[_Neighbours], state: State, X: Floats) -> Floats:
    targets = state["targets"]
    asked = [(min(model.k, len(targets)), model.weights == "distance") for model in family]
    means = _neighbour_means(
        state["training_rows"],
        targets.reshape(len(targets), -1),
        X * state["factors"],
        np.array(asked, np.int64),
    )
    return means.reshape(len(family), len(X), *targets.shape[1:])


@kernel()
def _neighbour_means(columns: Floats, y: Floats, X_new: Floats, asked: Ints) -> Floats:
    """One search per new row serves every (k, by distance) in `asked`."""
    most = 1
    for k in asked[:, 0]:
        most = max(most, k)
    means = np.empty((len(asked), len(X_new), y.shape[1]))
    distances, nearest, close = np.empty(len(y)), np.empty(most), np.empty(len(y), np.int64)
    for new in range(len(X_new)):
        distances[:] = 0.0
        for feature in range(len(columns)):
            value, column = X_new[new, feature], columns[feature]
            for row in range(len(y)):
                distances[row] += (column[row] - value) ** 2
        nearest[:] = np.inf
        n_close = 0
        for row in range(len(y)):
            distance = distances[row]
            if distance <= nearest[most - 1] * TIE:
                close[n_close] = row
                n_close += 1
                for place in range(most):  # insertion with no branch to mispredict
                    held = nearest[place]
                    nearest[place] = held if held < distance else distance
                    distance = distance if held < distance else held
        for variant in range(len(asked)):
            by_distance = asked[variant, 1] == 1
            exact = by_distance and nearest[0] == 0  # exact matches take all the weight
            reach = 0.0 if exact else nearest[asked[variant, 0] - 1] * TIE
            for output in range(y.shape[1]):
                total = weights = 0.0
                for row in close[:n_close]:
                    weight = 1 / np.sqrt(distances[row]) if by_distance and not exact else 1.0
                    weight = weight if distances[row] <= reach else 0.0
                    total += weight * y[row, output]
                    weights += weight
                means[variant, new, output] = total / weights
    return means


def _ranges(rows: int, features: int) -> dict[str, Any]:
    return {"k": Range(1, max(1, rows // 3))}


KNN = Learner(
    "knn",
    NeighboursRegressor(),
    {"k": [2, 3, 5, 8, 13, 21], "weights": ["distance", "uniform"]},
    known_as=("kknn",),
    description="k nearest neighbours",
    ranges=_ranges,
    max_rows=50_000,
    paper=Recipe(_ranges, {"scale": False}),
    fast_path=fast_path,
    prepare=prepare,
)

KNN_CLASSIFIER = replace(
    KNN,
    estimator=NeighboursClassifier(),
    space={"k": [3, 5, 9, 15, 25, 41], "weights": ["distance", "uniform"]},
)

LEARNERS = [KNN, KNN_CLASSIFIER]
