"""Draws hyperparameters from their posterior. Averaging over draws beats trusting the best set."""

import numpy as np
from scipy.optimize import minimize

from ensemblr import Floats, Ints
from ensemblr_learners.gp.covariance import SMOOTH
from ensemblr_learners.gp.likelihood import Hyperparameters, Likelihood, coordinates
from ensemblr_learners.gp.prior import Prior

CLIMBING_STEPS = 20
DRAWS = 4
STEP = 0.4  # in posterior standard deviations
PERSISTENCE = 0.85  # of the velocity from step to step
# A step costs the cube of a block's rows, so most steps take small blocks, and the last large ones.
SMALL_BLOCK, LARGE_BLOCK, LARGE_STEPS = 260, 520, 0.3


def draw(
    likelihood: Likelihood, prior: Prior, steps: int, rng: np.random.Generator
) -> list[Hyperparameters]:
    """Climbs towards the mode, then wanders by Langevin dynamics (Leimkuhler and Matthews 2013)."""
    rows = likelihood.targets.shape[1]

    def blocks_of(size: int, normals: Floats) -> list[Ints]:
        """Slices across a random direction, which keep most neighbours together."""
        if rows <= size:
            return [np.arange(rows)]
        at = prior(normals)
        places = coordinates(likelihood.ramps, at.rises[:1], at.mixing)[SMOOTH]
        order = np.argsort(places @ rng.normal(size=rows) @ places, kind="stable")
        return np.array_split(order, -(-rows // size))

    def energy(normals: Floats, blocks: list[Ints]) -> tuple[float, Floats]:
        try:
            value, gradient = likelihood(prior(normals), blocks)
        except np.linalg.LinAlgError:  # far too little noise: the prior alone leads back
            return 1e10, normals * prior.precisions
        return value + normals @ normals / 2, prior.pull_back(normals, gradient) + normals

    start = 0.5 * rng.normal(size=len(prior.spreads)) * prior.optimised
    fixed, stride = blocks_of(SMALL_BLOCK, start), np.where(prior.precisions > 8, 0.3, 1)
    stride *= prior.optimised

    def climb(moves: Floats) -> tuple[float, Floats]:
        value, gradient = energy(start + stride * moves, fixed)
        return value, gradient * stride

    options = {"maxiter": CLIMBING_STEPS, "ftol": 1e-5}
    normals = (
        start + stride * minimize(climb, 0 * start, jac=True, method="L-BFGS-B", options=options).x
    )

    path, precisions, velocity = [], prior.precisions.copy(), rng.normal(size=len(start))
    for step in range(steps):
        size = SMALL_BLOCK if step < steps * (1 - LARGE_STEPS) else LARGE_BLOCK
        gradient = energy(normals, blocks_of(size, normals))[1]
        precisions += 0.05 * (gradient**2 - precisions)  # its mean square is the mean curvature
        stride = STEP / np.sqrt(np.maximum(precisions, 1))
        velocity -= stride * gradient
        kicked = PERSISTENCE * velocity + np.sqrt(1 - PERSISTENCE**2) * rng.normal(size=len(start))
        normals, velocity = normals + stride * (velocity + kicked) / 2, kicked
        path.append(normals)
    first = steps * (BURN if rows <= SMALL_BLOCK else BURN_LARGE)
    return [prior(path[at]) for at in np.linspace(steps - 1, first, DRAWS).astype(int)]


BURN, BURN_LARGE = 0.3, 0.6
