"""The Gaussian process by which `suggest` knows what to expect of a setting, and how surely."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import stdtrit

from ensemblr.arrays import Floats, Ints

MOST_RUNS = 500
MOST_TUNING_RUNS = 150
BLOCK_ROWS = 4096
JITTER = 1e-6
# Normal priors on logarithms, as mean and standard deviation. Lengths are shares of a range.
LENGTH_PRIOR = (-0.6, 0.5)  # for one feature; distances grow as √features
SIGNAL_PRIOR = (0.0, 1.0)
NOISE_PRIOR = (-3.5, 1.5)
LEVEL = 1.0  # the variance of the level that predictions return to, far from any run
WARP_COST = 1.0  # the gain in log likelihood that a logarithm must show
KNEE = 0.1  # of the output's range: how far beyond it the logarithm of a skewed output starts


class Axes(NamedTuple):
    """Turns encoded rows into points of about a unit cube. Each category level has an axis."""

    levels: Ints  # 0 for a number
    logged: Ints
    usual: Floats  # for empty cells
    low: Floats
    span: Floats

    @classmethod
    def fit(cls, X: Floats, possible: Floats, levels: Ints) -> Self:
        """`X` are the runs, and `possible` the settings that may be tried."""
        both = np.vstack([X, possible])
        low, high, usual = np.nanmin(both, axis=0), np.nanmax(both, axis=0), np.nanmedian(X, axis=0)
        # Runs that are spread over decades, such as 0.01, 0.1, 1 and 10, go on a log scale.
        logged = np.flatnonzero(
            (low > 0) & (high > 30 * low) & (usual < 0.15 * high) & (levels == 0)
        )
        low[logged], high[logged] = np.log(low[logged]), np.log(high[logged])
        return cls(levels, logged, usual, low, np.where(high > low, high - low, 1))

    @property
    def features(self) -> Ints:
        """The feature of each axis."""
        return np.argsort(self.levels > 0, kind="stable").repeat(
            np.r_[np.ones((self.levels == 0).sum(), np.int64), self.levels[self.levels > 0]]
        )

    def points(self, X: Floats) -> Floats:
        numbers = np.where(np.isnan(X), self.usual, X)
        numbers[:, self.logged] = np.log(numbers[:, self.logged])
        parts = [((numbers - self.low) / self.span)[:, self.levels == 0]]
        for at in np.flatnonzero(self.levels):
            parts.append((X[:, at, None] == np.arange(self.levels[at])) / np.sqrt(2))
        return np.hstack(parts)


class Warp(NamedTuple):
    """Standardises an output. A `side` of 1 or −1 first takes in a long upper or lower tail."""

    side: int
    origin: float
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def fit(cls, y: Floats, side: int) -> Self:
        warp = cls(side, float(side * ((side * y).min() - KNEE * np.ptp(y))))
        bent = warp.apply(y)
        return warp._replace(centre=float(bent.mean()), spread=float(bent.std()) or 1.0)

    def apply(self, y: Floats) -> Floats:
        bent = self.side * np.log(self.side * (y - self.origin)) if self.side else y
        return (bent - self.centre) / self.spread

    def undo(self, z: Floats) -> Floats:
        bent = self.centre + self.spread * z
        return self.origin + self.side * np.exp(self.side * bent) if self.side else bent

    def log_slope(self, y: Floats) -> float:
        bend = np.log(self.side * (y - self.origin)).sum() if self.side else 0.0
        return float(-bend - len(y) * np.log(self.spread))


@dataclass(frozen=True, eq=False)
class Process:
    """`points` are divided by their lengths, and `z` is the warped output."""

    axes: Axes
    warp: Warp
    lengths: Floats
    signal: float
    noise: float
    points: Floats
    z: Floats
    runs: int  # the points after these are planned, not measured

    @classmethod
    def fit(cls, axes: Axes, X: Floats, y: Floats) -> Self:
        """With the warp and the hyperparameters of the highest posterior density."""
        kept = _thinned(y, MOST_RUNS)
        points, y = axes.points(X[kept]), y[kept]
        some = np.random.default_rng(0).permutation(len(y))[:MOST_TUNING_RUNS]
        fits = []
        for warp in (Warp.fit(y, side) for side in (0, 1, -1)):
            found, cost = _tune(points[some], warp.apply(y[some]), axes.features)
            fits.append((cost - warp.log_slope(y[some]) + WARP_COST * abs(warp.side), warp, found))
        _, warp, found = min(fits, key=lambda fit: fit[0])
        lengths = found[:-2][axes.features]
        return cls(
            axes, warp, lengths, found[-2], found[-1], points / lengths, warp.apply(y), len(y)
        )

    def predict(self, X: Floats) -> tuple[Floats, Floats]:
        """The mean and standard deviation of the warped output, without a measurement's noise."""
        mean, variance = np.empty((2, len(X)))
        for first in range(0, len(X), BLOCK_ROWS):
            block = slice(first, first + BLOCK_ROWS)
            points = self.axes.points(X[block]) / self.lengths
            across = self._whitener @ _covariance(self.points, points, self.signal)[0]
            mean[block] = self._whitened @ across
            variance[block] = self.signal + LEVEL - np.sum(across**2, axis=0)
        return mean, np.sqrt(np.maximum(variance, JITTER))

    def planning(self, X: Floats) -> Self:
        """As if these had been run and had come out as predicted, which leaves less to learn."""
        points = np.vstack([self.points, self.axes.points(X) / self.lengths])
        return replace(self, points=points, z=np.r_[self.z, self.predict(X)[0]])

    def answers(self, X: Floats, level: float) -> Floats:
        """Rows × (prediction, lower, upper), for a new measurement."""
        mean, deviation = self.predict(X)
        # Student's t, since the hyperparameters were estimated from the same few runs.
        freedom = max(3, self.runs - len(self.axes.levels) - 2)
        reach = stdtrit(freedom, (1 + level) / 2) * np.sqrt(deviation**2 + self.noise)
        return self.warp.undo(mean[:, None] + reach[:, None] * [0, -1, 1])

    @cached_property
    def _whitener(self) -> Floats:
        noise = JITTER + self.noise * (np.arange(len(self.z)) < self.runs)
        covariance = _covariance(self.points, self.points, self.signal)[0] + np.diag(noise)
        factor = np.linalg.cholesky(covariance)
        return np.asarray(solve_triangular(factor, np.eye(len(factor)), lower=True))

    @cached_property
    def _whitened(self) -> Floats:
        return self._whitener @ self.z


def _covariance(points: Floats, others: Floats, signal: float) -> tuple[Floats, Floats]:
    """Matérn 5/2 round an unknown level, and minus twice its slope in the squared distance."""
    apart = np.sqrt(5) * cdist(points, others)
    decay = signal * np.exp(-apart)
    return LEVEL + decay * (1 + apart + apart**2 / 3), decay * (1 + apart) * (5 / 3)


def _tune(points: Floats, z: Floats, features: Ints) -> tuple[Floats, float]:
    """Each feature's length, then the variances of signal and noise; and their cost."""
    count = features.max() + 1
    usual = (LENGTH_PRIOR[0] + np.log(count) / 2, LENGTH_PRIOR[1])
    means, spreads = np.array([*[usual] * count, SIGNAL_PRIOR, NOISE_PRIOR]).T

    def cost(logs: Floats) -> tuple[float, Floats]:
        value, gradient = misfit(logs, points, z, features)
        unusual = (logs - means) / spreads
        return value + unusual @ unusual / 2, gradient + unusual / spreads

    ends = np.column_stack([means - 4 * spreads, means + 4 * spreads])
    settings = {"maxiter": 40, "ftol": 1e-5}
    found = minimize(cost, means, jac=True, method="L-BFGS-B", bounds=ends, options=settings)
    return np.exp(found.x), found.fun


def misfit(logs: Floats, points: Floats, z: Floats, features: Ints) -> tuple[float, Floats]:
    """Minus the log marginal likelihood, and its gradient."""
    scaled, (signal, noise) = points * np.exp(-logs[features]), np.exp(logs[-2:])
    covariance, slopes = _covariance(scaled, scaled, signal)
    factor = cho_factor(covariance + (noise + JITTER) * np.eye(len(z)))
    inverse = cho_solve(factor, np.eye(len(z)))
    weights = inverse @ z
    pull = inverse - np.outer(weights, weights)
    slopes *= pull
    by_axis = slopes.sum(axis=1) @ scaled**2 - np.sum(slopes @ scaled * scaled, axis=0)
    variances = np.vdot(pull, covariance - LEVEL) / 2, noise * pull.trace() / 2
    value = z @ weights / 2 + np.log(factor[0].diagonal()).sum()
    return value, np.r_[np.bincount(features, by_axis), variances]


def _thinned(y: Floats, most: int) -> Ints:
    """Of too many runs: the highest, the lowest, and an even spread of the rest."""
    if len(y) <= most:
        return np.arange(len(y))
    order, ends = np.argsort(y, kind="stable"), most // 5
    between = np.linspace(ends, len(y) - ends - 1, most - 2 * ends).astype(np.int64)
    return np.concatenate([order[:ends], order[between], order[-ends:]])
