"""`ann`: one logistic hidden layer and a linear or softmax output, as in R's nnet."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit

from ensemblr import Floats, Learner, Range, Recipe
from ensemblr_learners.ann.kernels import Problem, train
from ensemblr_learners.base import (
    ArrayClassifier,
    ArrayEstimator,
    ArrayRegressor,
    State,
    fast_path,
    prepare,
)
from ensemblr_learners.classes import as_outputs, from_log_odds
from ensemblr_learners.distances import in_blocks
from ensemblr_learners.scaling import feature_scale, principal_axes, scaled, scales, unscaled
from ensemblr_learners.settings import FLAG, NON_NEGATIVE, whole
from ensemblr_learners.trees.screening import narrowing


class _Network(ArrayEstimator):
    """`size` hidden units that minimise a loss + decay · Σ weight², by quasi-Newton steps.

    `n_starts` networks from different random weights are averaged. `scale` standardises features
    and target; without it `decay` is in the target's squared units, as in nnet. With
    `max_components` it sees only so many principal components of the features.
    """

    _allowed: ClassVar = {
        "size": whole(1),
        "decay": NON_NEGATIVE,
        "max_iter": whole(1),
        "n_starts": whole(1),
        "scale": FLAG,
        "max_components": whole(1).or_none(),
    }
    _shared = ("size", "decay", "max_iter", "n_starts")

    def __init__(
        self,
        size: int = 5,
        decay: float = 0.1,
        max_iter: int = 100,
        n_starts: int = 3,
        scale: bool = True,
        random_state: Any = None,
        max_columns: int | None = None,
        max_components: int | None = None,
    ) -> None:
        self.size = size
        self.decay = decay
        self.max_iter = max_iter
        self.n_starts = n_starts
        self.scale = scale
        self.random_state = random_state
        self.max_columns = max_columns
        self.max_components = max_components

    @property
    def n_iter_(self) -> int:
        return int(self.state_["steps"])

    def _learn_family(self, family: Sequence[Self], X: Floats, y: Floats, seed: int) -> list[State]:
        """From features and a target that are already scaled."""
        if not self.max_components or self.max_components >= X.shape[1] or not X.any():
            return [model._learn(X, y, np.ones(X.shape[1]), seed) for model in family]
        _, spreads, axes = (each[: self.max_components] for each in principal_axes(X))
        # The fine detail of spectra has little variance. Stretched, it is learnt in few steps.
        stretch = 2 * np.sqrt(len(X) / (spreads * spreads[0]))
        rotation = axes.T * stretch
        states = [model._learn(X @ rotation, y, stretch, seed) for model in family]
        return [state | {"inward": rotation @ state["inward"]} for state in states]

    def _learn(self, X: Floats, y: Floats, stretch: Floats, seed: int) -> State:
        """The penalty is that on the features as they were before their `stretch`."""
        targets, inputs = as_outputs(y), X.shape[1] + 1
        outputs = len(targets)
        count = self.size * (inputs + outputs) + outputs
        # nnet's ±0.7, narrowed on wide tables, where it would start every unit saturated.
        reach = min(0.7, 2 / np.sqrt(inputs + 1))
        starts = np.random.default_rng(seed).uniform(-reach, reach, (self.n_starts, count))
        penalties = np.full(count, float(self.decay))
        penalties[:-outputs].reshape(self.size, -1)[:, : inputs - 1] *= stretch**2
        problem = Problem(X.T.copy(), targets, int(self.size), penalties, y.ndim == 2)
        steps = max(train(weights, problem, int(self.max_iter)) for weights in starts)
        # An average of networks is one wider network.
        units = starts[:, :-outputs].reshape(-1, inputs + outputs)
        outward = units[:, inputs:] / self.n_starts
        intercept = starts[:, -outputs:].sum(axis=0) / self.n_starts
        return {
            "inward": units[:, : inputs - 1].T.copy(),
            "biases": units[:, inputs - 1].copy(),
            "outward": outward if y.ndim == 2 else outward[:, 0],
            "intercept": intercept if y.ndim == 2 else intercept[0],
            "steps": steps,
        }


class NetworkRegressor(_Network, ArrayRegressor):
    """The loss is Σ error²."""

    def _train_family(self, family: Sequence[Self], X: Floats, y: Floats, seed: int) -> list[State]:
        scale = scales(X, y, self.scale)
        X, y = scaled(X, scale["x_scale"]), scaled(y, scale["y_scale"])
        return [scale | state for state in self._learn_family(family, X, y, seed)]

    def _apply(self, state: State, X: Floats) -> Floats:
        return unscaled(_outputs(state, X), state["y_scale"])


class NetworkClassifier(_Network, ArrayClassifier):
    """The loss is the deviance, and several starts are averaged as log-odds."""

    def _train_family(self, family: Sequence[Self], X: Floats, y: Floats, seed: int) -> list[State]:
        scale = feature_scale(X, self.scale)
        states = self._learn_family(family, scaled(X, scale), y, seed)
        return [{"x_scale": scale} | state for state in states]

    def _apply(self, state: State, X: Floats) -> Floats:
        return from_log_odds(_outputs(state, X).T)


def _outputs(state: State, X: Floats) -> Floats:
    def predict(rows: Floats) -> Floats:
        hidden = expit(scaled(rows, state["x_scale"]) @ state["inward"] + state["biases"])
        result: Floats = hidden @ state["outward"] + state["intercept"]
        return result

    return in_blocks(predict, X)


def _space(rows: int, features: int) -> list[dict[str, Any]]:
    if rows <= 2000 and (narrow := narrowing(rows, features)):
        # Components suit spectra, and chosen columns suit a table in which few matter.
        components = {"max_components": narrow["max_columns"], "decay": [3.0, 0.3, 0.02, 0.002]}
        return [{"size": 8} | each for each in (components, narrow | {"decay": [3.0, 0.3]})]
    if rows * features > 50_000:
        return [{"size": 12, "decay": [3.0, 0.1], "n_starts": 1}]
    # A light penalty converges slowly, and pays where rows are many.
    light = (
        {"decay": [0.02, 0.003], "max_iter": 300}
        if rows > 300
        else {"decay": 0.01, "max_iter": 200}
    )
    return [{"size": 3, "decay": 3.0}, {"size": 8, "decay": [1.0, 0.2]}, {"size": 8} | light]


def _classifier_space(rows: int, features: int) -> list[dict[str, Any]]:
    if rows * features > 50_000 or narrowing(rows, features):
        return _space(rows, features)
    return [{"size": 8, "decay": [3.0, 1.0, 0.3, 0.05]}]


_RANGES = {"size": Range(1, 20), "decay": Range(1e-5, 10.0, log=True)}

ANN = Learner(
    "ann",
    NetworkRegressor(),
    _space,
    known_as=("nnet", "avNNet", "mlp"),
    description="Neural network with one hidden layer, as in nnet",
    ranges=_RANGES,
    paper=Recipe(_RANGES, {"scale": False, "n_starts": 1}),
    fast_path=fast_path,
    prepare=prepare,
)

LEARNERS = [ANN, replace(ANN, estimator=NetworkClassifier(), space=_classifier_space)]
