import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.gaussian_process.kernels import DotProduct, Matern
from sklearn.metrics.pairwise import laplacian_kernel

from ensemblr_learners.gp.covariance import covariance
from ensemblr_learners.gp.likelihood import Posterior, solve
from ensemblr_learners.gp.regressor import GaussianProcess

RNG = np.random.default_rng(0)
A, B = RNG.normal(size=(25, 3)), RNG.normal(size=(7, 3))


def test_the_covariance_equals_scikit_learns_kernels():
    lengths = np.array([0.5, 1, 3])
    additive = np.mean([laplacian_kernel(B[:, [j]], A[:, [j]], 0.5) for j in range(3)], axis=0)
    expected = 2 * Matern(lengths, nu=2.5)(B, A) + 3 * DotProduct(0)(B, A) / 3 + 4 * additive + 1
    assert covariance(B, A, lengths, np.array([2.0, 3, 4, 5])) == pytest.approx(expected)


def test_solve_equals_numpy():
    K, target = A @ A.T, A[:, 0] ** 2
    full = K + (0.5 + 1e-6) * np.eye(len(K))
    coefficients, lower, half_log_det = solve(K, 0.5, target)
    assert coefficients == pytest.approx(np.linalg.solve(full, target))
    assert lower == pytest.approx(np.tril(np.linalg.inv(full)))
    assert 2 * half_log_det == pytest.approx(np.linalg.slogdet(full)[1])


@pytest.mark.parametrize("warp", [False, True])
def test_the_gradient_equals_finite_differences(warp):
    posterior = Posterior(A, A[:, 0] - A[:, 0].mean(), warp)
    parameters = np.array([0.3, -0.2, 1, 0.1, -1, -2, -1.5, 0.6])
    expected = approx_fprime(parameters, lambda p: posterior(p)[0], 1e-7)
    assert posterior(parameters)[1] == pytest.approx(expected, abs=1e-4)


def test_transforms_help_on_a_power_law():
    X = np.exp(np.random.default_rng(1).normal(size=(400, 2)))
    y = np.sqrt(X[:, 0]) / X[:, 1] ** 0.4
    errors = [
        1 - GaussianProcess(on).fit(X[:40], y[:40]).score(X[40:], y[40:]) for on in (True, False)
    ]
    assert errors[0] < errors[1] / 2


def test_one_wild_target_barely_moves_its_neighbours():
    X = np.linspace(0, 3, 60)[:, None]
    y = np.sin(2 * X[:, 0])
    model = GaussianProcess().fit(X, y + 5 * (np.arange(60) == 30))
    assert np.abs(model.predict(X) - y)[25:36].max() < 0.12
