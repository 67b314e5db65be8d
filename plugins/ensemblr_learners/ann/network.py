"""`ann`: one logistic hidden layer and a linear output, as in R's nnet."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit

from ensemblr import Floats, Learner, Range, Recipe
from ensemblr_learners.ann.kernels import train
from ensemblr_learners.base import ArrayRegressor, State, fast_path, prepare
from ensemblr_learners.distances import in_blocks
from ensemblr_learners.scaling import scaled, scales, unscaled
from ensemblr_learners.settings import FLAG, NON_NEGATIVE, whole


class NetworkRegressor(ArrayRegressor):
    """`size` hidden units that minimise Σ error² + decay · Σ weight², by quasi-Newton steps.

    `n_starts` networks from different random weights are averaged. `scale` standardises features
    and target; without it `decay` is in the target's squared units, as in nnet.
    """

    _allowed: ClassVar = {
        "size": whole(1),
        "decay": NON_NEGATIVE,
        "max_iter": whole(1),
        "n_starts": whole(1),
        "scale": FLAG,
    }

    def __init__(
        self,
        size: int = 5,
        decay: float = 0.1,
        max_iter: int = 100,
        n_starts: int = 3,
        scale: bool = True,
        random_state: Any = None,
    ) -> None:
        self.size = size
        self.decay = decay
        self.max_iter = max_iter
        self.n_starts = n_starts
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        self.n_iter_ = super().fit(X, y).state_["steps"]
        return self

    def _train(self, X: Floats, y: Floats, seed: int) -> State:
        scale = scales(X, y, self.scale)
        columns, y = scaled(X, scale["x_scale"]).T.copy(), scaled(y, scale["y_scale"])
        width = len(columns) + 2
        # nnet's ±0.7, narrowed on wide tables, where it would start every unit saturated.
        reach = min(0.7, 2 / np.sqrt(width))
        rng = np.random.default_rng(seed)
        starts = rng.uniform(-reach, reach, (self.n_starts, self.size * width + 1))
        steps = max(
            train(weights, columns, y, int(self.size), float(self.decay), int(self.max_iter))
            for weights in starts
        )
        units = starts[:, :-1].reshape(-1, width)  # an average of networks is one wider network
        return scale | {
            "inward": units[:, :-2].T.copy(),
            "biases": units[:, -2].copy(),
            "outward": units[:, -1] / self.n_starts,
            "intercept": starts[:, -1].sum() / self.n_starts,
            "steps": steps,
        }

    def _apply(self, state: State, X: Floats) -> Floats:
        def predict(rows: Floats) -> Floats:
            hidden = expit(rows @ state["inward"] + state["biases"])
            result: Floats = hidden @ state["outward"] + state["intercept"]
            return result

        return unscaled(in_blocks(predict, scaled(X, state["x_scale"])), state["y_scale"])


def _space(rows: int, features: int) -> list[dict[str, Any]]:
    if rows * features > 50_000:
        return [{"size": 12, "decay": [3.0, 0.1], "n_starts": 1}]
    return [
        {"size": 3, "decay": 3.0},
        {"size": 8, "decay": [1.0, 0.3, 0.1]},
        {"size": 8, "decay": [0.02, 0.003], "max_iter": 300},  # a light penalty converges slowly
    ]


_RANGES = {"size": Range(1, 20), "decay": Range(1e-5, 10.0, log=True)}

ANN = Learner(
    "ann",
    NetworkRegressor(),
    _space,
    description="Neural network with one hidden layer, as in nnet",
    ranges=_RANGES,
    paper=Recipe(_RANGES, {"scale": False, "n_starts": 1}),
    fast_path=fast_path,
    prepare=prepare,
)

LEARNERS = [ANN]
