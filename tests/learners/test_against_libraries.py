"""The learners that have a twin in scikit-learn or xgboost, and the network's mathematics."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.spatial.distance import pdist
from scipy.special import expit
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR
from xgboost import XGBRegressor

from ensemblr_learners import svr
from ensemblr_learners.ann.kernels import Problem, loss_and_gradient, train
from ensemblr_learners.knn import NeighboursRegressor
from ensemblr_learners.linear import RidgeRegressor
from ensemblr_learners.xgb import XGBoostRegressor
from tests.helpers import simulated

VALUES = simulated(100).to_numpy() * [1, 100, 0.01, 1]
X, X_NEW, Y = VALUES[:70, :-1], VALUES[70:, :-1], VALUES[:70, -1]
Z, Z_NEW = ((rows - X.mean(axis=0)) / X.std(axis=0, ddof=1) for rows in (X, X_NEW))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (NeighboursRegressor(7), KNeighborsRegressor(7)),
        (NeighboursRegressor(4, "distance"), KNeighborsRegressor(4, weights="distance")),
        (RidgeRegressor(3.0), Ridge(3.0)),
    ],
)
def test_equal_to_scikit_learn_on_standardised_features(ours, theirs):
    assert ours.fit(X, Y).predict(X_NEW) == pytest.approx(theirs.fit(Z, Y).predict(Z_NEW))


@pytest.mark.parametrize("most_rows", [5000, 10])  # with a kernel matrix, and without
def test_svr_equals_scikit_learns_on_a_standardised_target(most_rows, monkeypatch):
    monkeypatch.setattr(svr, "MOST_ROWS_FOR_A_KERNEL_MATRIX", most_rows)
    theirs = SVR(gamma=0.4, C=3).fit(Z, (Y - Y.mean()) / Y.std(ddof=1)).predict(Z_NEW)
    ours = svr.SupportVectorRegressor(sigma=0.4, C=3).fit(X, Y).predict(X_NEW)
    assert ours == pytest.approx(Y.mean() + Y.std(ddof=1) * theirs, rel=1e-3)


def test_sigma_follows_kernlabs_rule():
    expected = np.mean(1 / np.quantile(pdist(Z, "sqeuclidean"), [0.1, 0.9]))
    assert svr.estimate_sigma(Z) == pytest.approx(expected, rel=0.01)


def test_knn_takes_every_row_tied_with_the_last_and_clips_k():
    rows, targets = [[-1.0], [1.0], [5.0]], [0.0, 10.0, 50.0]
    assert NeighboursRegressor(1).fit(rows, targets).predict([[0.0]]) == pytest.approx(5)
    assert NeighboursRegressor(99).fit(rows, targets).predict([[0.0]]) == pytest.approx(20)


def test_xgb_equals_the_librarys_own_estimator():
    settings = {"n_estimators": 30, "max_depth": 2, "learning_rate": 0.2, "gamma": 0.1}
    settings |= {
        "colsample_bytree": 0.7,
        "min_child_weight": 2,
        "subsample": 0.8,
        "random_state": 3,
    }
    theirs = XGBRegressor(**settings, tree_method="exact", n_jobs=1).fit(X, Y).predict(X_NEW)
    ours = XGBoostRegressor(**settings, scale=False).fit(X, Y).predict(X_NEW)
    assert ours == pytest.approx(theirs, rel=1e-5)


def naive_loss(weights, decay=0.3):
    units = weights[:-1].reshape(-1, Z.shape[1] + 2)
    predicted = expit(Z @ units[:, :-2].T + units[:, -2]) @ units[:, -1] + weights[-1]
    return np.sum((predicted - Y) ** 2) + decay * np.sum(weights**2)


PROBLEM = Problem(Z.T.copy(), Y[None].copy(), 3, np.full(16, 0.3), False)


def test_the_networks_loss_and_gradient():
    weights, gradient = np.random.default_rng(0).normal(0, 2, 16), np.empty(16)
    loss = loss_and_gradient(weights, PROBLEM, np.empty((5, len(Y))), gradient)
    assert loss == pytest.approx(naive_loss(weights), rel=1e-8)
    assert gradient == pytest.approx(approx_fprime(weights, naive_loss, 1e-7), rel=1e-3, abs=1e-2)


def test_training_ends_where_scipys_bfgs_finds_little_more():
    weights = np.random.default_rng(0).uniform(-0.7, 0.7, 16)
    train(weights, PROBLEM, 500)
    assert naive_loss(weights) < 1.001 * minimize(naive_loss, weights, method="BFGS").fun
