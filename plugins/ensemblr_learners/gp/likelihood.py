"""The hyperparameters with the highest posterior density.

They are one vector: the log lengths, the four log variances, and the target's Box-Cox power.
"""

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri, dpotrs
from scipy.optimize import minimize

from ensemblr import Floats
from ensemblr_learners.gp.covariance import additive, combine, linear, matern
from ensemblr_learners.gp.warping import box_cox

# Weak normal priors on the smooth, linear, additive and noise log variances, and on the power.
PRIOR_MEANS = np.array([0.0, -2.0, -2.0, -2.5, 1.0])
PRIOR_SPREADS = np.array([2.0, 2.0, 2.0, 2.5, 0.5])
BOUNDS = [(-8, 8), (-10, 8), (-10, 6), (-12, 2), (0.01, 1.5)]
LENGTH_SPREAD = 0.6  # of log lengths round their own mean: few rows cannot tell many apart
JITTER = 1e-6


def solve(
    covariances: Floats, noise: float | Floats, target: Floats
) -> tuple[Floats, Floats, float]:
    """K⁻¹ target, the lower triangle of K⁻¹, and ½ log det K. It overwrites `covariances`."""
    covariances.flat[:: len(target) + 1] += noise + JITTER
    factor, failed = dpotrf(covariances.T, lower=False, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the covariance matrix is not positive definite")
    coefficients, half_log_det = dpotrs(factor, target)[0], np.log(factor.diagonal()).sum()
    return coefficients, dpotri(factor, overwrite_c=True)[0].T, half_log_det


class Posterior:
    """Minus the log posterior density. With `warp`, `target` holds centred logarithms."""

    def __init__(self, X: Floats, target: Floats, warp: bool) -> None:
        self.X, self.target, self.warp = X, target, warp
        self.fixed_terms = linear(X, X), additive(X, X)
        self.usual_length = np.log(X.shape[1]) / 2 + 0.7  # distances grow as √features

    def best(self) -> Floats:
        features = self.X.shape[1]
        found: Floats = minimize(
            self,
            np.concatenate([np.full(features, self.usual_length), PRIOR_MEANS]),
            jac=True,
            method="L-BFGS-B",
            bounds=[(-3, 8)] * features + BOUNDS,
            options={"maxiter": 40, "ftol": 1e-4},
        ).x
        return found

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        """The value and its gradient."""
        log_lengths, variances, power = parameters[:-5], np.exp(parameters[-5:-1]), parameters[-1]
        Z = self.X * np.exp(-log_lengths)
        smooth, slopes = matern(Z, Z)
        terms = (smooth, *self.fixed_terms)
        warped = box_cox(self.target, power) if self.warp else self.target
        spread = warped.std() or 1.0
        z = (warped - warped.mean()) / spread
        coefficients, lower, half_log_det = solve(combine(terms, variances), variances[3], z)
        value = z @ coefficients / 2 + half_log_det

        # d value = ½ Σ sensitivity · dK
        sensitivity = lower + lower.T - np.outer(coefficients, coefficients)
        sensitivity.flat[:: len(z) + 1] -= lower.diagonal()
        slopes *= sensitivity
        gradient = np.zeros(len(parameters))
        gradient[:-5] = variances[0] * (slopes.sum(axis=1) @ Z**2 - (slopes @ Z * Z).sum(axis=0))
        traces = [*(np.vdot(sensitivity, term) for term in terms), sensitivity.trace()]
        gradient[-5:-1] = variances * traces / 2
        if self.warp:  # centred logarithms leave the spread as the transform's whole Jacobian
            change = (self.target * (1 + power * warped) - warped) / power / spread
            stretch = z @ change / len(z)
            value += len(z) * np.log(spread)
            gradient[-1] = coefficients @ (change - change.mean() - z * stretch) + len(z) * stretch

        apart = (log_lengths - log_lengths.mean()) / LENGTH_SPREAD
        unusual = log_lengths.mean() - self.usual_length
        rest = (parameters[-5:] - PRIOR_MEANS) / PRIOR_SPREADS
        gradient[:-5] += apart / LENGTH_SPREAD + unusual / len(apart)
        gradient[-5:] += rest / PRIOR_SPREADS
        return value + (apart @ apart + unusual**2 + rest @ rest) / 2, gradient
