"""Draws hyperparameters from their posterior. Averaging over draws beats trusting the best set."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from ensemblr import Floats, Ints
from ensemblr_learners.gp.covariance import SMOOTH
from ensemblr_learners.gp.likelihood import Likelihood, coordinates
from ensemblr_learners.gp.prior import Prior

STRIDE = 0.4  # in posterior standard deviations
PERSISTENCE = 0.85  # of the velocity from step to step
# A step costs the cube of a block's rows, so most steps take small blocks, and the last large ones.
SMALL_BLOCK, LARGE_BLOCK, LARGE_STEPS = 260, 520, 0.3


def usual_steps(rows: int) -> int:
    """Small tables are cross-validated several times over, so each fit must be quick."""
    return 44 if rows <= SMALL_BLOCK else 66


@dataclass(frozen=True)
class Posterior:
    """Its points are the prior's standard normal numbers."""

    likelihood: Likelihood
    prior: Prior
    rng: np.random.Generator

    @property
    def rows(self) -> int:
        return len(self.likelihood.extra_noise)

    def climb(self, steps: int) -> Floats:
        """A point near the mode."""
        prior = self.prior
        start = 0.5 * self.rng.normal(size=len(prior.spreads)) * prior.optimised
        blocks = self._blocks(SMALL_BLOCK, start)
        stride = np.where(prior.precisions > 8, 0.3, 1) * prior.optimised

        def energy(moves: Floats) -> tuple[float, Floats]:
            value, gradient = self._energy(start + stride * moves, blocks)
            return value, gradient * stride

        options = {"maxiter": steps, "ftol": 1e-5}
        found = minimize(energy, 0 * start, jac=True, method="L-BFGS-B", options=options)
        point: Floats = start + stride * found.x
        return point

    def wander(self, point: Floats, steps: int) -> list[Floats]:
        """A few draws, by Langevin dynamics (the BAOAB scheme of Leimkuhler and Matthews 2013)."""
        path, precisions = [], self.prior.precisions.copy()
        velocity = self.rng.normal(size=len(point))
        for step in range(steps):
            size = SMALL_BLOCK if step < steps * (1 - LARGE_STEPS) else LARGE_BLOCK
            gradient = self._energy(point, self._blocks(size, point))[1]
            precisions += 0.05 * (gradient**2 - precisions)  # its mean square is the mean curvature
            stride = STRIDE / np.sqrt(np.maximum(precisions, 1))
            velocity -= stride * gradient
            kick = np.sqrt(1 - PERSISTENCE**2) * self.rng.normal(size=len(point))
            kicked = PERSISTENCE * velocity + kick
            point, velocity = point + stride * (velocity + kicked) / 2, kicked
            path.append(point)
        # Many rows leave the draws much alike, and make each slow to predict with.
        count, first = (4, 0.3) if self.rows <= SMALL_BLOCK else (2, 1 - LARGE_STEPS * 0.6)
        return [path[at] for at in np.linspace(steps - 1, first * steps, count).astype(int)]

    def _energy(self, point: Floats, blocks: list[Ints]) -> tuple[float, Floats]:
        try:
            value, gradient = self.likelihood(self.prior(point), blocks)
        except np.linalg.LinAlgError:  # far too little noise: the prior alone leads back
            return 1e10, point * self.prior.precisions
        return value + float(point @ point) / 2, self.prior.pull_back(point, gradient) + point

    def _blocks(self, size: int, point: Floats) -> list[Ints]:
        """Slices across a random direction, which keep most neighbours together."""
        if (rows := self.rows) <= size:
            return [np.arange(rows)]
        at = self.prior(point)
        places = coordinates(self.likelihood.ramps, at.rises[:1], at.mixing)[SMOOTH]
        order = np.argsort(places @ self.rng.normal(size=rows) @ places, kind="stable")
        return np.array_split(order, -(-rows // size))
