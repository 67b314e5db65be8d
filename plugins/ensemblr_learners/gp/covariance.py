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
    exponents = np.sqrt(squares := squared_distances(A, B), out=squares)
    exponents *= -np.sqrt(5)
    return _from_decays(exponents, np.exp(exponents))  # NumPy's exp is vectorised; Numba's is not


@kernel()
def _from_decays(exponents: Floats, decays: Floats) -> tuple[Floats, Floats]:
    """Correlations and slopes, in the place of the arguments."""
    for a in range(len(decays)):
        for b in range(decays.shape[1]):
            reach, decay = -exponents[a, b], decays[a, b]
            near = (1 + reach) * decay
            exponents[a, b], decays[a, b] = near + reach * reach * decay * (1 / 3), 5 / 3 * near
    return exponents, decays


def linear(A: Floats, B: Floats) -> Floats:
    result: Floats = (A / A.shape[1]) @ np.ascontiguousarray(B.T)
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


@kernel()
def combine(terms: tuple[Floats, Floats, Floats], variances: Floats) -> Floats:
    smooth, straight, steps = terms
    total = np.empty_like(smooth)
    u, v, w = variances[0], variances[1], variances[2]
    for a in range(len(total)):
        for b in range(total.shape[1]):
            total[a, b] = u * smooth[a, b] + v * straight[a, b] + w * steps[a, b] + 1
    return total
