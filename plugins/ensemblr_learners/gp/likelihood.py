"""How well hyperparameters explain the training rows: the marginal likelihood, and its gradient."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dposv, dpotrf, dpotri, dpotrs

from ensemblr import Floats, Ints
from ensemblr_learners.gp.covariance import SMOOTH, covariance, slopes
from ensemblr_learners.gp.warping import box_cox, warp

JITTER = 1e-6


class Hyperparameters(NamedTuple):
    """`rises`: parts × features × segments, how far each segment of a warp climbs.
    `mixing`: added to the identity, it turns the smooth coordinates. It may be empty.
    `variances`: those of `covariance`, and last the noise's.
    `noise_slopes`: how the log noise variance grows with each feature.
    `power`: the target's Box-Cox power.
    """

    rises: Floats
    mixing: Floats
    variances: Floats
    noise_slopes: Floats
    power: float


def coordinates(ramps: Floats, rises: Floats, mixing: Floats) -> Floats:
    found = warp(ramps, rises)
    if mixing.size:
        found[SMOOTH] += mixing @ found[SMOOTH]
    return found


def solve(covariances: Floats, noise: Floats, targets: Floats) -> tuple[Floats, Floats, float]:
    """targets K⁻¹, the lower triangle of K⁻¹, and ½ log det K. It overwrites `covariances`."""
    covariances.flat[:: len(noise) + 1] += noise + JITTER + 1e-10 * covariances.diagonal()
    factor, failed = dpotrf(covariances.T, lower=False, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the covariance matrix is not positive definite")
    coefficients, half_log_det = dpotrs(factor, targets.T)[0].T, np.log(factor.diagonal()).sum()
    return coefficients, dpotri(factor, overwrite_c=True)[0].T, half_log_det


def errors_without(coefficients: Floats, lower: Floats, train: Ints, test: Ints) -> Floats:
    """The test rows' errors if only `train` had been known, from the inverse for all rows."""
    unknown = np.ones(len(lower), bool)
    unknown[train] = False
    rows = np.flatnonzero(unknown)
    errors = dposv(lower[rows][:, rows].T, coefficients[:, rows].T)[1].T
    found: Floats = errors[:, np.searchsorted(rows, test)]
    return found


@dataclass(frozen=True)
class Likelihood:
    """`targets` is outputs × rows: standardised, or with `logs` one row of centred logarithms."""

    logs: bool
    ramps: Floats
    trend: Floats  # features × rows; the log noise variance is linear in these
    targets: Floats
    extra_noise: Floats  # for each row

    def __call__(self, at: Hyperparameters, blocks: list[Ints]) -> tuple[float, Hyperparameters]:
        """Minus the log likelihood, with `blocks` of rows taken as independent, and its gradient.

        The gradient is in the logarithms of `rises` and `variances`.
        """
        A = coordinates(self.ramps, at.rises, at.mixing)
        noise, z = at.variances[-1] * np.exp(at.noise_slopes @ self.trend), self.targets
        if self.logs:
            powered = box_cox(z, at.power)
            z = (powered - powered.mean()) / (spread := powered.std())

        value, by_variance = 0.0, np.zeros(len(at.variances))
        by_A, by_noise, by_z = np.empty_like(A), np.empty_like(noise), np.empty_like(z)
        for rows in blocks:
            own, targets = A.take(rows, axis=2), z.take(rows, axis=1)
            coefficients, inverse, half_log_det = solve(
                covariance(own, own, at.variances), (noise + self.extra_noise)[rows], targets
            )
            value += np.vdot(targets, coefficients) / 2 + len(z) * half_log_det
            # d value = ½ Σ sensitivity · dK, with sensitivity = outputs · K⁻¹ − Σ coefficients²
            sensitivity = dsyrk(-1, coefficients.T, len(z), inverse.T, overwrite_c=True).T
            by_A[:, :, rows], by_signal = slopes(own, at.variances, sensitivity)
            by_noise[rows], by_z[:, rows] = sensitivity.diagonal() * noise[rows] / 2, coefficients
            by_variance[:-1] += by_signal
        by_variance[-1] = by_noise.sum()

        by_mixing, by_power = at.mixing, 0.0
        if at.mixing.size:
            by_mixing = by_A[SMOOTH] @ warp(self.ramps, at.rises[:1])[SMOOTH].T
            by_A[SMOOTH] += at.mixing.T @ by_A[SMOOTH]
        by_rise = (self.ramps @ by_A.transpose(1, 2, 0)).transpose(2, 0, 1) * at.rises
        if self.logs:  # centred logarithms leave the spread as the transform's whole Jacobian
            change = (self.targets * (1 + at.power * powered) - powered) / at.power / spread
            stretch = np.vdot(z, change) / z.size
            value += z.size * np.log(spread)
            by_power = np.vdot(by_z, change - change.mean() - z * stretch) + z.size * stretch
        by_slope = self.trend @ by_noise
        return value, Hyperparameters(by_rise, by_mixing, by_variance, by_slope, by_power)
