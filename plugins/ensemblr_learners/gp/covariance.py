"""The covariance of two rows. Each of its four parts sees them in coordinates of its own:

    smooth, u    a · Matérn-5/2(‖u − u′‖) + b · exp(−‖u − u′‖² / 2)
    rough, v     c · exp(−‖v − v′‖₁)
    additive, w  d · mean over features of exp(−|w − w′|)
    linear, z    e · z·z′ + 1

Coordinates are parts × features × rows, and `variances` are a to e. Like trees, the rough and the
additive part let single features have steps and kinks.
"""

import numpy as np
from scipy.linalg.blas import dsymm

from ensemblr import Floats
from ensemblr_learners.compiling import kernel

SMOOTH, ROUGH, ADDITIVE, LINEAR = PARTS = range(4)
FAR = 40.0  # exp(−FAR) is lost in rounding


def covariance(A: Floats, B: Floats, variances: Floats) -> Floats:
    """Rows of A × rows of B. If `B is A`, only the lower triangle is right."""
    total: Floats = (variances[4] * A[LINEAR]).T @ B[LINEAR]
    ready = _for_kernels(A)
    _add_curved_parts(total, ready, ready if B is A else _for_kernels(B), variances, B is A)
    return total


def slopes(A: Floats, variances: Floats, sensitivity: Floats) -> tuple[Floats, Floats]:
    """The gradient of ½ Σ sensitivity · covariance(A, A), in A and in the log variances.

    Only the lower triangle of the symmetric `sensitivity` is read.
    """
    by_coordinate = np.zeros_like(A)
    curved = _curved_slopes(by_coordinate, _for_kernels(A), variances, sensitivity)
    by_coordinate[LINEAR] = dsymm(variances[4], sensitivity.T, A[LINEAR].T).T
    return by_coordinate, np.append(curved, np.vdot(by_coordinate[LINEAR], A[LINEAR]) / 2)


def _for_kernels(A: Floats) -> Floats:
    """u, v, eʷ, e⁻ʷ. As exp(−|w − w′|) is the smaller of two ratios, pairs need no exponential."""
    ready = A.copy()
    np.exp(A[ADDITIVE].clip(-300, 300), out=ready[2])
    np.reciprocal(ready[2], out=ready[3])
    return ready


@kernel(fastmath=True)
def _decay(x: float) -> float:
    """exp(−x) to 1e-13, in plain arithmetic: Numba cannot vectorise a loop that calls exp."""
    t = -min(x, FAR) / 64
    tail = 1 / 24 + t * (1 / 120 + t * (1 / 720 + t * (1 / 5040)))
    root = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * tail)))
    for _ in range(6):
        root *= root
    return root


@kernel(fastmath=True, allocates=False)
def _distances(A: Floats, row: int, B: Floats, squares: Floats, sums: Floats) -> None:
    """‖u − u′‖² and ‖v − v′‖₁ from one row of A to the first rows of B."""
    squares[:], sums[:] = 0, 0
    for feature in range(A.shape[1]):
        u, v, us, vs = A[0, feature, row], A[1, feature, row], B[0, feature], B[1, feature]
        for other in range(len(sums)):
            squares[other] += (u - us[other]) ** 2
            sums[other] += abs(v - vs[other])


@kernel(fastmath=True)
def _add_curved_parts(total: Floats, A: Floats, B: Floats, variances: Floats, lower: bool) -> None:
    a, b, c, d = variances[0], variances[1], variances[2], variances[3] / A.shape[1]
    squares, sums = np.empty(B.shape[2]), np.empty(B.shape[2])
    for row in range(A.shape[2]):
        count, line = row + 1 if lower else B.shape[2], total[row]
        _distances(A, row, B, squares[:count], sums[:count])
        for other in range(count):
            reach = min(np.sqrt(5 * squares[other]), FAR)
            matern = (1 + reach + reach * reach / 3) * _decay(reach)
            line[other] += a * matern + b * _decay(squares[other] / 2) + c * _decay(sums[other]) + 1
        for feature in range(A.shape[1]):
            up, down = d * A[2, feature, row], d * A[3, feature, row]
            ups, downs = B[2, feature], B[3, feature]
            for other in range(count):
                line[other] += min(up * downs[other], down * ups[other])


@kernel(fastmath=True)
def _curved_slopes(found: Floats, A: Floats, variances: Floats, sensitivity: Floats) -> Floats:
    """Adds the coordinates' slopes to `found`, and returns those of the log variances a to d."""
    a, b, c, d = variances[0], variances[1], variances[2], variances[3] / A.shape[1]
    smooth, rough = np.empty(A.shape[2]), np.empty(A.shape[2])
    by_a = by_b = by_c = by_d = diagonal = 0.0
    for row in range(A.shape[2]):
        weights = sensitivity[row]
        diagonal += weights[row] / 2
        _distances(A, row, A, smooth[:row], rough[:row])
        for other in range(row):  # the distances give way to the slopes in them
            reach = min(np.sqrt(5 * smooth[other]), FAR)
            near = a * weights[other] * _decay(reach)
            bell = b * weights[other] * _decay(smooth[other] / 2)
            smooth[other] = -5 / 3 * (1 + reach) * near - bell
            rough[other] = c * weights[other] * _decay(rough[other])
            by_a += (1 + reach + reach * reach / 3) * near
            by_b += bell
            by_c += rough[other]
        for j in range(A.shape[1]):
            us, vs, ups, downs = A[0, j], A[1, j], A[2, j], A[3, j]
            u, v, up, down = us[row], vs[row], ups[row], downs[row]
            by_us, by_vs, by_ws = found[0, j], found[1, j], found[2, j]
            by_u = by_v = by_w = 0.0
            for other in range(row):
                pull = smooth[other] * (u - us[other])
                by_u += pull
                by_us[other] -= pull
            for other in range(row):
                # Warps keep the order of rows, so tied rows stay tied and either sign will do.
                pull = rough[other] if v < vs[other] else -rough[other]
                by_v += pull
                by_vs[other] -= pull
            for other in range(row):
                alike = d * weights[other] * min(up * downs[other], down * ups[other])
                pull = alike if up < ups[other] else -alike
                by_d += alike
                by_w += pull
                by_ws[other] -= pull
            by_us[row], by_vs[row], by_ws[row] = by_u, by_v, by_w
    by_variance: Floats = np.array([by_a, by_b, by_c, by_d]) + diagonal * variances[:4]
    return by_variance
