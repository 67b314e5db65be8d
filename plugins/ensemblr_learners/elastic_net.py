"""`elastic-net`: a linear model that sets the coefficients of useless features to zero."""

import warnings
from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np

from ensemblr import Floats, Learner, Range
from ensemblr_learners.base import State, fast_path, prepare
from ensemblr_learners.linear import RidgeRegressor
from ensemblr_learners.scaling import scaled, scales
from ensemblr_learners.settings import FRACTION, POSITIVE, whole

# Every fit comes down this path, so that one made alone equals one made with its family.
ALPHAS = [0.4, 0.2, 0.1, 0.05, 0.025, 0.012, 0.005, 0.002]


class ElasticNetRegressor(RidgeRegressor):
    """scikit-learn's elastic net, on standardised features and target.

    `alpha` is glmnet's lambda and `l1_ratio` its alpha: 1 gives the lasso. `passes` limits the
    rounds of coordinate descent for each alpha.
    """

    _allowed: ClassVar = {"alpha": POSITIVE, "l1_ratio": FRACTION, "passes": whole(1)}

    def __init__(self, alpha: float = 0.05, l1_ratio: float = 0.9, passes: int = 100) -> None:
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.passes = passes

    def _train_family(self, family: Sequence[Self], X: Floats, y: Floats, seed: int) -> list[State]:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import enet_path  # slow to import, and predicting needs none

        scale = scales(X, y)
        X, y = np.asfortranarray(scaled(X, scale["x_scale"])), scaled(y, scale["y_scale"])
        settings = {"l1_ratio": self.l1_ratio, "max_iter": self.passes, "precompute": False}

        def descend(alphas: list[float]) -> dict[float, Floats]:
            # On near-copies of a feature the coefficients drift long after predictions settle.
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                path = enet_path(X, y, alphas=alphas, check_input=False, **settings)[1]
            return dict(zip(alphas, np.ascontiguousarray(path.T), strict=True))

        found: dict[float, Floats] = {}
        for alpha in sorted(model.alpha for model in family):
            if alpha not in found:
                found |= descend([*(each for each in ALPHAS if each > alpha), alpha])
        return [scale | {"coefficients": found[model.alpha]} for model in family]


ELASTIC_NET = Learner(
    "elastic-net",
    ElasticNetRegressor(),
    {"alpha": ALPHAS},
    known_as=("glmnet", "enet", "lasso"),
    description="Elastic net: a linear model that drops useless features",
    ranges={"alpha": Range(1e-4, 1, log=True), "l1_ratio": Range(0.05, 1.0)},
    default=lambda rows, features: features >= max(10, rows / 5),
    fast_path=fast_path,
    prepare=prepare,
)

LEARNERS = [ELASTIC_NET]
