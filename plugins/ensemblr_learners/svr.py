"""`svr`: support vector machines with an RBF kernel, solved by scikit-learn's libsvm."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit
from sklearn import config_context

from ensemblr import Floats, Learner, Range, Recipe
from ensemblr_learners.base import (
    ArrayClassifier,
    ArrayEstimator,
    ArrayRegressor,
    State,
    fast_path,
    prepare,
    require,
)
from ensemblr_learners.classes import as_outputs, from_shares
from ensemblr_learners.distances import in_blocks, squared_distances
from ensemblr_learners.linear import fit_logistic
from ensemblr_learners.scaling import measure, scaled, scales, unscaled
from ensemblr_learners.settings import NON_NEGATIVE, POSITIVE

MOST_ROWS_FOR_A_KERNEL_MATRIX = 5000  # 200 MB; past it libsvm computes the entries that it needs
MOST_ROWS_FOR_SPANS = 500  # of those on the margin; the cost is cubic


class _SupportVectors(ArrayEstimator):
    """The kernel is exp(−sigma·‖u − v‖²), on standardised features.

    With `sigma=None` each fit estimates it from its own rows and multiplies by `sigma_factor`.
    """

    _allowed: ClassVar = {"sigma": POSITIVE.or_none(), "sigma_factor": POSITIVE, "C": POSITIVE}
    _shared = ("C", "epsilon")

    def __init__(
        self, sigma: float | None = None, C: float = 1.0, sigma_factor: float = 1.0
    ) -> None:
        self.sigma = sigma
        self.C = C
        self.sigma_factor = sigma_factor

    def _solver(self, kind: str, X: Floats) -> Any:
        from sklearn import svm  # slow to import, and a fitted model does not need it

        solver = getattr(svm, kind)(gamma=self.sigma or self.sigma_factor * estimate_sigma(X))
        if len(X) <= MOST_ROWS_FOR_A_KERNEL_MATRIX:
            matrix = _kernel(X, X, solver.gamma)
            solver.kernel = lambda *_: matrix  # unlike "precomputed", a function is not validated
        return solver

    def _check_state(self, state: State, columns: int) -> None:
        require(state["training_rows"].shape[1:] == (columns,))


class SupportVectorRegressor(_SupportVectors, ArrayRegressor):
    """ε-SVR. `C` and `epsilon` are in standard deviations of the target, as is libsvm's `tol`."""

    _allowed: ClassVar = _SupportVectors._allowed | {"epsilon": NON_NEGATIVE, "tol": POSITIVE}

    def __init__(
        self,
        sigma: float | None = None,
        C: float = 1.0,
        sigma_factor: float = 1.0,
        epsilon: float = 0.1,
        tol: float = 0.001,
    ) -> None:
        super().__init__(sigma, C, sigma_factor)
        self.epsilon = epsilon
        self.tol = tol

    def _train_family(self, family: Sequence[Self], X: Floats, y: Floats, seed: int) -> list[State]:
        scale = scales(X, y)
        X, y = scaled(X, scale["x_scale"]), scaled(y, scale["y_scale"])
        solver, states = self._solver("SVR", X), []
        for model in family:
            solver.C, solver.epsilon, solver.tol = model.C, model.epsilon, model.tol
            _solve(solver, X, y)
            solution = {
                "sigma": solver.gamma,
                "training_rows": X[solver.support_],
                "coefficients": solver.dual_coef_[0],
                "intercept": solver.intercept_[0],
            }
            states.append(scale | solution)
        return states

    def _apply(self, state: State, X: Floats) -> Floats:
        return unscaled(_decision_values(state, X), state["y_scale"])


class SupportVectorClassifier(_SupportVectors, ArrayClassifier):
    """C-SVC, each class against the rest, with Platt's logistic curve for the probabilities."""

    def _train_family(self, family: Sequence[Self], X: Floats, y: Floats, seed: int) -> list[State]:
        scale, targets = measure(X), as_outputs(y)
        X = scaled(X, scale)
        solver, states = self._solver("SVC", X), []
        for model in family:
            solver.C = model.C
            solved = [_log_odds(solver, X, target) for target in targets]
            coefficients = np.column_stack([each for each, _ in solved])
            used = coefficients.any(axis=1)
            states.append(
                {
                    "x_scale": scale,
                    "sigma": solver.gamma,
                    "training_rows": X[used],
                    "coefficients": coefficients[used],
                    "intercept": np.array([intercept for _, intercept in solved]),
                }
            )
        return states

    def _apply(self, state: State, X: Floats) -> Floats:
        return from_shares(expit(_decision_values(state, X).T))


def _solve(solver: Any, X: Floats, y: Floats) -> None:
    with config_context(assume_finite=True, skip_parameter_validation=True):
        solver.fit(X, y)


def _log_odds(solver: Any, X: Floats, target: Floats) -> tuple[Floats, float]:
    """A coefficient for each row and an intercept, rescaled so that they sum to log-odds."""
    _solve(solver, X, target)
    coefficients, intercept = np.zeros(len(X)), solver.intercept_[0]
    coefficients[solver.support_] = solver.dual_coef_[0]
    values = left_out_values(X, coefficients, intercept, solver.gamma, solver.C)
    inside = target.sum()  # Platt's targets stop short of 0 and 1, so that the slope is finite
    softened = np.where(target > 0, (inside + 1) / (inside + 2), 1 / (len(X) - inside + 2))
    slope, offset = fit_logistic(values[None], softened[None], np.array([1e-3]))[:, 0]
    if slope <= 0:  # no signal: leaving a row out then only tilts the fit against its class
        slope, offset = 0.0, np.log(inside / (len(X) - inside))
    return slope * coefficients, slope * intercept + offset


def left_out_values(
    X: Floats, coefficients: Floats, intercept: float, sigma: float, C: float
) -> Floats:
    """Each row's decision value had it been left out, without refitting.

    It is the span estimate of Vapnik and Chapelle (2000), exact if the same rows stay on the
    margin: the row's own pull goes, less the part that those rows take over.
    """
    support = np.flatnonzero(coefficients)
    rows, pulls = X[support], coefficients[support]
    values = in_blocks(lambda block: _kernel(block, rows, sigma) @ pulls + intercept, X)
    margin = np.flatnonzero(np.abs(pulls) < C * (1 - 1e-9))[:MOST_ROWS_FOR_SPANS]
    spans = np.ones(len(rows))
    if len(margin):
        # The last column and row keep the coefficients' sum at 0.
        bordered = np.ones((len(rows) + 1, len(margin) + 1))
        bordered[:-1, :-1], bordered[-1, -1] = _kernel(rows, rows[margin], sigma), 0.0
        inverse = np.linalg.inv(bordered[[*margin, -1]] + 1e-8 * np.eye(len(margin) + 1))
        spans -= np.vecdot(bordered @ inverse, bordered)[:-1]
        spans[margin] = 1 / np.maximum(inverse.diagonal()[:-1], 1.0)
    values[support] -= pulls * np.minimum(spans, 1.0)  # a row cannot lose more than its own pull
    return values


def _decision_values(state: State, X: Floats) -> Floats:
    def predict(rows: Floats) -> Floats:
        similarity = _kernel(scaled(rows, state["x_scale"]), state["training_rows"], state["sigma"])
        result: Floats = similarity @ state["coefficients"] + state["intercept"]
        return result

    return in_blocks(predict, X)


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
    """One matrix product gives the exponents: 2 u·v − ‖u‖² − ‖v‖², times sigma."""
    left = np.column_stack([A, np.vecdot(A, A), np.ones(len(A))])
    right = np.vstack([2 * B.T, -np.ones(len(B)), -np.vecdot(B, B)])
    exponents: Floats = left @ (sigma * right)
    return np.exp(exponents, out=exponents)


# This tolerance halves the time, and moves predictions by under 1% of the target's spread.
_SPACE = [
    {"sigma_factor": 0.5, "C": [1, 4, 32], "tol": 0.02},
    {"sigma_factor": 0.03, "C": [4, 64], "tol": 0.02},
]
# caret's random search; its range for sigma is given as a factor, which no cell value shapes.
_RANGES = {"sigma_factor": Range(0.02, 12.0, log=True), "C": Range(2.0**-5, 2.0**10, log=True)}

SVR_LEARNER = Learner(
    "svr",
    SupportVectorRegressor(),
    _SPACE,
    known_as=("svmRadial", "svm", "svc"),
    description="Support vector regression, RBF kernel",
    ranges=_RANGES,
    max_rows=5000,
    paper=Recipe(_RANGES),
    replaces={"sigma": ["sigma_factor"]},
    fast_path=fast_path,
    prepare=prepare,
)

SVC_LEARNER = replace(
    SVR_LEARNER,
    estimator=SupportVectorClassifier(),
    space=[{"sigma_factor": 0.5, "C": [1, 8]}, {"sigma_factor": 0.05, "C": [2, 32]}],
    description="Support vector machine, RBF kernel, with calibrated probabilities",
)

LEARNERS = [SVR_LEARNER, SVC_LEARNER]
