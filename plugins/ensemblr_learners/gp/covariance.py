"""The covariance of two standardised rows u and v, over p features:

    smooth · Matérn-5/2(u, v; a length per feature) + linear · u·v / p
        + additive · mean over features of exp(−|u − v| / 2) + 1 + noise

The additive term lets single features have steps and kinks without roughening the rest.
"""

import numpy as np

from ensemblr import Floats
from ensemblr_learners.compiling import kernel
from ensemblr_learners.distances import squared_distances


def matern(A: Floats, B: Floats) -> tuple[Floats, Floats]:
    """The correlations of rows in units of the lengths, and −2 × their slope in distance²."""
    reach = np.sqrt(5 * squared_distances(A, B))
    decay = np.exp(-reach)
    near = (1 + reach) * decay
    return near + reach * reach * decay / 3, 5 / 3 * near


def linear(A: Floats, B: Floats) -> Floats:
    result: Floats = A @ B.T / A.shape[1]
    return result


def additive(A: Floats, B: Floats) -> Floats:
    return _mean_ratio(np.exp(np.clip(A, -99, 99) / 2), np.exp(B.T / 2, order="C"))


@kernel()
def _mean_ratio(A: Floats, columns: Floats) -> Floats:
    """exp(−|a − b|) is the smaller of eᵃ/eᵇ and eᵇ/eᵃ, so pairs need no exponential."""
    means, inverses = np.zeros((len(A), columns.shape[1])), 1 / columns
    for row in range(len(A)):
        for feature in range(len(columns)):
            up, down = A[row, feature] / len(columns), 1 / A[row, feature] / len(columns)
            for other in range(columns.shape[1]):
                one, two = up * inverses[feature, other], down * columns[feature, other]
                means[row, other] += one if one < two else two
    return means


def covariance(A: Floats, B: Floats, lengths: Floats, variances: Floats) -> Floats:
    """Without the noise. `variances` are smooth, linear, additive and noise."""
    terms = matern(A / lengths, B / lengths)[0], linear(A, B), additive(A, B)
    return combine(terms, variances)


def combine(terms: tuple[Floats, Floats, Floats], variances: Floats) -> Floats:
    result: Floats = variances[0] * terms[0] + variances[1] * terms[1] + variances[2] * terms[2] + 1
    return result
