import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal
from sklearn.gaussian_process.kernels import RBF, DotProduct, Matern
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, root_mean_squared_error
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.model_selection import KFold

from ensemblr import Job
from ensemblr_learners.gp.covariance import covariance
from ensemblr_learners.gp.likelihood import JITTER, Likelihood, coordinates, errors_without, solve
from ensemblr_learners.gp.prior import Prior
from ensemblr_learners.gp.regressor import GaussianProcess, GaussianProcessClassifier, inner_cv
from ensemblr_learners.gp.warping import choose_knots, ramps, usual_warp, warp

RNG = np.random.default_rng(0)
X = np.column_stack([RNG.normal(size=25), RNG.exponential(size=25), RNG.integers(3, size=25)])
KNOTS = choose_knots(X)
PRIOR = Prior(*usual_warp(X, KNOTS), len(X))
NORMALS = 0.4 * RNG.normal(size=len(PRIOR.spreads))
ROWS = np.arange(len(X))


def likelihood(outputs=1, logs=False):
    targets = np.sin(X.T[:outputs])
    return Likelihood(logs, ramps(X, KNOTS), X.T, targets - targets.mean(), np.zeros(len(X)))


@pytest.mark.parametrize("spread", [0.01, 1, 30])
def test_the_covariance_equals_scikit_learns_kernels(spread):
    A, B = spread * RNG.normal(size=(4, 3, 7)), spread * RNG.normal(size=(4, 3, 25))
    u, v, w, z = zip(A.mT, B.mT, strict=True)
    additive = np.mean([laplacian_kernel(w[0][:, [j]], w[1][:, [j]], 1) for j in range(3)], axis=0)
    parts = Matern(nu=2.5)(*u), RBF()(*u), laplacian_kernel(*v, 1), additive, DotProduct(0)(*z)
    expected = np.tensordot([2, 3, 4, 5, 6], parts, 1) + 1
    assert covariance(A, B, np.arange(2.0, 7)) == pytest.approx(expected, abs=1e-10)


def test_a_warp_interpolates_and_carries_on_straight():
    knots, rises = np.array([[0.0, 0, 1, 3, 3]]), np.array([[[9.0, 2, 1, 9]]])
    found = warp(ramps(np.array([[-1], [0.5], [2], [3], [5]]), knots), rises)
    assert found.ravel() == pytest.approx([-2, 1, 2.5, 3, 4])


def test_the_likelihood_is_a_normal_density():
    at, model = PRIOR(NORMALS), likelihood(outputs=2)
    A = coordinates(model.ramps, at.rises, at.mixing)
    noise = at.variances[-1] * np.exp(X @ at.noise_slopes) + JITTER
    density = multivariate_normal(cov=covariance(A, A.copy(), at.variances) + np.diag(noise))
    expected = -density.logpdf(model.targets).sum() - len(X) * np.log(2 * np.pi)
    assert model(at, [ROWS])[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("outputs", "logs", "blocks"), [(1, False, 1), (1, True, 2), (3, False, 2)]
)
def test_the_gradient_equals_finite_differences(outputs, logs, blocks):
    model, rows = likelihood(outputs, logs), np.array_split(ROWS[::-1], blocks)
    expected = approx_fprime(NORMALS, lambda normals: model(PRIOR(normals), rows)[0], 1e-7)
    found = PRIOR.pull_back(NORMALS, model(PRIOR(NORMALS), rows)[1])
    assert found == pytest.approx(expected, abs=1e-4)


def test_leaving_rows_out_equals_solving_without_them():
    K, z = RBF()(X), np.sin(X.T)
    train, test = ROWS[:12], np.array([20, 14, 17])  # as in a time order: not complements
    known = K[np.ix_(train, train)] + (0.1 + JITTER) * np.eye(len(train))
    expected = z[:, test] - z[:, train] @ np.linalg.solve(known, K[np.ix_(train, test)])
    coefficients, lower, _ = solve(K, np.full(len(X), 0.1), z)
    assert errors_without(coefficients, lower, train, test) == pytest.approx(expected)


def test_inner_predictions_of_noise_are_not_flattered():
    """Uncorrected, the hyperparameters would seem to have found a signal."""
    ratios = []
    for seed in range(6):
        X, y = np.split(np.random.default_rng(seed).normal(size=(60, 9)), [8], axis=1)
        splits = list(KFold(10).split(X))
        _, inner = inner_cv(GaussianProcess(), [{}], Job(X, y[:, 0], X[:0], seed), splits)
        ratios.append(root_mean_squared_error(y, np.hstack(inner)[0]) / y.std())
    assert 0.97 < np.mean(ratios) < 1.15


def test_transforms_help_on_a_power_law():
    X = np.exp(np.random.default_rng(1).normal(size=(400, 2)))
    y = np.sqrt(X[:, 0]) / X[:, 1] ** 0.4
    models = (GaussianProcess(on, random_state=0).fit(X[:40], y[:40]) for on in (True, False))
    errors = [1 - model.score(X[40:], y[40:]) for model in models]
    assert errors[0] < errors[1] / 2


def test_one_wild_target_barely_moves_its_neighbours():
    X = np.linspace(0, 3, 60)[:, None]
    y = np.sin(2 * X[:, 0])
    model = GaussianProcess(random_state=0).fit(X, y + 5 * (np.arange(60) == 30))
    assert np.abs(model.predict(X) - y)[25:36].max() < 0.12


def test_rows_in_several_blocks_come_near_the_noise():
    rng = np.random.default_rng(2)
    X = rng.random((900, 4))
    y = np.sin(8 * X[:, 0] ** 2) * X[:, 1] + np.abs(X[:, 2] - 0.5)
    noisy = y[:300] + 0.05 * rng.normal(size=300)
    model = GaussianProcess(random_state=0).fit(X[:300], noisy)
    assert root_mean_squared_error(y[300:], model.predict(X[300:])) < 0.03


def test_the_classifier_finds_a_curved_boundary():
    X = np.random.default_rng(3).normal(size=(500, 3))
    y = np.digitize(np.hypot(X[:, 0], X[:, 1]), [0.9, 1.5])
    errors = [
        brier_score_loss(y[100:], model.fit(X[:100], y[:100]).predict_proba(X[100:]))
        for model in (GaussianProcessClassifier(random_state=0), LogisticRegression())
    ]
    assert errors[0] < errors[1] / 2


def test_columns_chosen_among_many_do_not_flatter_the_inner_predictions():
    X, y = np.split(np.random.default_rng(0).normal(size=(60, 201)), [200], axis=1)
    splits = list(KFold(10).split(X))
    _, inner = inner_cv(GaussianProcess(steps=10), [{}], Job(X, y[:, 0], X[:0], 0), splits)
    assert root_mean_squared_error(y, np.hstack(inner)[0]) > 0.97 * y.std()


def test_one_wild_feature_value_does_not_squash_the_others():
    X = np.random.default_rng(0).random((200, 2))
    y = np.sin(4 * X[:, 0]) + X[:, 1]
    X[3] = 1e7
    assert GaussianProcess(random_state=0).fit(X[:60], y[:60]).score(X[60:], y[60:]) > 0.9
