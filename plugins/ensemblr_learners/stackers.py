"""Stackers: pure functions from held-out predictions (members × rows) to weights and intercept."""

import numpy as np

from ensemblr import Floats, Stacker

GREEDY_STEPS = 100


def greedy(predictions: Floats, observed: Floats) -> tuple[Floats, float]:
    """Forward selection with replacement, as caretEnsemble's greedyMSE (Caruana et al. 2004).

    Each step adds the member that most lowers the MSE of the average; ties go to the first.
    """
    errors = predictions - observed
    products = np.einsum("ir,jr->ij", errors, errors)
    # Adding member j to a sum of errors s raises |s|² by 2 s·e_j + |e_j|².
    rise, counts, doubled = products.diagonal().copy(), np.zeros(len(errors)), 2 * products
    for _ in range(GREEDY_STEPS):
        best = rise.argmin()
        counts[best] += 1
        rise += doubled[best]
    return counts / GREEDY_STEPS, 0.0


def linear(predictions: Floats, observed: Floats) -> tuple[Floats, float]:
    """Unconstrained least squares with an intercept, as in caretEnsemble 2."""
    means = predictions.mean(axis=1)
    weights = np.linalg.lstsq(predictions.T - means, observed - observed.mean(), rcond=1e-10)[0]
    return weights.astype(np.float64), float(observed.mean() - weights @ means)


def mean(predictions: Floats, observed: Floats) -> tuple[Floats, float]:
    """Equal weights."""
    return np.full(len(predictions), 1 / len(predictions)), 0.0


# The first is the default.
STACKERS = [
    Stacker("greedy", greedy, "by greedy forward selection with replacement (Caruana et al. 2004)"),
    Stacker("linear", linear, "by least squares with an intercept"),
    Stacker("mean", mean, "equally"),
]
