"""`svr`: support vector regression with an RBF kernel, solved by scikit-learn's libsvm."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from sklearn import config_context
from sklearn.svm import SVR

from ensemblr import Floats, Learner, Range, Recipe
from ensemblr_learners.base import ArrayRegressor, State, fast_path, prepare, require
from ensemblr_learners.distances import in_blocks, squared_distances
from ensemblr_learners.scaling import scaled, scales, unscaled
from ensemblr_learners.settings import NON_NEGATIVE, POSITIVE

MOST_ROWS_FOR_A_KERNEL_MATRIX = 5000  # 200 MB; past it libsvm computes the entries that it needs


class SupportVectorRegressor(ArrayRegressor):
    """ε-SVR with the kernel exp(−sigma·‖u − v‖²), on standardised features and target.

    With `sigma=None` each fit estimates it from its own rows and multiplies by `sigma_factor`.
    `C` and `epsilon` are in standard deviations of the target.
    """

    _allowed: ClassVar = {
        "sigma": POSITIVE.or_none(),
        "sigma_factor": POSITIVE,
        "C": POSITIVE,
        "epsilon": NON_NEGATIVE,
    }
    _shared = ("C", "epsilon")

    def __init__(
        self,
        sigma: float | None = None,
        C: float = 1.0,
        sigma_factor: float = 1.0,
        epsilon: float = 0.1,
    ) -> None:
        self.sigma = sigma
        self.C = C
        self.sigma_factor = sigma_factor
        self.epsilon = epsilon

    def _train_family(self, family: Sequence[Self], X: Floats, y: Floats, seed: int) -> list[State]:
        scale = scales(X, y)
        X, y = scaled(X, scale["x_scale"]), scaled(y, scale["y_scale"])
        sigma = self.sigma or self.sigma_factor * estimate_sigma(X)
        solver = SVR(gamma=sigma)
        if len(X) <= MOST_ROWS_FOR_A_KERNEL_MATRIX:
            matrix = _kernel(X, X, sigma)
            solver.kernel = lambda *_: matrix  # unlike "precomputed", a function is not validated
        states = []
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for model in family:
                solver.C, solver.epsilon = model.C, model.epsilon
                solver.fit(X, y)
                solution = {
                    "sigma": sigma,
                    "training_rows": X[solver.support_],
                    "coefficients": solver.dual_coef_[0],
                    "intercept": solver.intercept_[0],
                }
                states.append(scale | solution)
        return states

    def _check_state(self, state: State, columns: int) -> None:
        require(state["training_rows"].shape[1:] == (columns,))

    def _apply(self, state: State, X: Floats) -> Floats:
        def predict(rows: Floats) -> Floats:
            similarity = _kernel(rows, state["training_rows"], state["sigma"])
            result: Floats = similarity @ state["coefficients"] + state["intercept"]
            return result

        return unscaled(in_blocks(predict, scaled(X, state["x_scale"])), state["y_scale"])


def estimate_sigma(X: Floats) -> float:
    """kernlab's rule: midway between 1 / the 10% and 90% quantiles of squared distances.

    It takes all pairs of up to 100 evenly spaced rows, where kernlab draws pairs at random.
    """
    sample = X[:: -(-len(X) // 100)]
    distances = np.sort(squared_distances(sample, sample), axis=None)
    distances = distances[np.searchsorted(distances, 1e-9) :]
    if not len(distances):
        return 1.0
    return float(1 / distances[len(distances) // 10] + 1 / distances[len(distances) * 9 // 10]) / 2


def _kernel(A: Floats, B: Floats, sigma: float) -> Floats:
    exponents = squared_distances(A, B)
    exponents *= -sigma
    return np.exp(exponents, out=exponents)


_SPACE = [{"sigma_factor": 0.5, "C": [1, 4, 32]}, {"sigma_factor": 0.03, "C": [2, 16, 64]}]
# caret's random search; its range for sigma is given as a factor, which no cell value shapes.
_RANGES = {"sigma_factor": Range(0.02, 12.0, log=True), "C": Range(2.0**-5, 2.0**10, log=True)}

SVR_LEARNER = Learner(
    "svr",
    SupportVectorRegressor(),
    _SPACE,
    description="Support vector regression, RBF kernel",
    ranges=_RANGES,
    max_rows=5000,
    paper=Recipe(_RANGES),
    replaces={"sigma": ["sigma_factor"]},
    fast_path=fast_path,
    prepare=prepare,
)

LEARNERS = [SVR_LEARNER]
