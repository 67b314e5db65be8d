"""The learners that have a twin in scikit-learn or xgboost, and the network's mathematics."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.spatial.distance import pdist
from scipy.special import expit, log_softmax
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVC, SVR
from xgboost import XGBClassifier, XGBRegressor

from ensemblr_learners import svr
from ensemblr_learners.ann.kernels import Problem, loss_and_gradient, train
from ensemblr_learners.ann.network import NetworkRegressor
from ensemblr_learners.knn import NeighboursRegressor
from ensemblr_learners.linear import RidgeRegressor
from ensemblr_learners.xgb import XGBoostClassifier, XGBoostRegressor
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


@pytest.mark.parametrize("C", [0.5, 20])
def test_the_calibrations_left_out_values_are_near_those_of_refitting(C):
    labels = np.median(Y) < Y
    full = SVC(gamma=0.3, C=C).fit(Z, labels)
    coefficients = np.zeros(len(Z))
    coefficients[full.support_] = full.dual_coef_[0]
    estimated = svr.left_out_values(Z, coefficients, full.intercept_[0], 0.3, C)
    refitted = [
        SVC(gamma=0.3, C=C).fit(Z[~out], labels[~out]).decision_function(Z[out])[0]
        for out in np.eye(len(Z), dtype=bool)
    ]
    signs = 2 * labels - 1
    optimism = np.mean(signs * (full.decision_function(Z) - refitted))
    assert abs(np.mean(signs * (estimated - refitted))) < 0.5 * optimism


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


@pytest.mark.parametrize("classes", [2, 3])
def test_the_xgb_classifier_equals_the_librarys_own_from_equal_shares(classes):
    labels = np.argsort(np.argsort(Y[:66])) * classes // 66
    settings = {"n_estimators": 20, "max_depth": 3, "learning_rate": 0.2}
    theirs = XGBClassifier(**settings, tree_method="exact", n_jobs=1).fit(X[:66], labels)
    ours = XGBoostClassifier(**settings, scale=False).fit(X[:66], labels)
    assert ours.predict_proba(X_NEW) == pytest.approx(theirs.predict_proba(X_NEW), abs=1e-5)


def test_without_xgboost_only_fitting_xgb_is_lost(tmp_path):
    model = XGBoostRegressor(n_estimators=5).fit(X, Y)
    np.savez(tmp_path / "model.npz", **model.to_arrays())
    (tmp_path / "xgboost.py").write_text("raise ValueError('libomp.dylib could not be loaded')")
    script = f"""
import sys, numpy, ensemblr
from ensemblr_learners.hooks import ensemblr_learners
from ensemblr_learners.xgb import XGBoostRegressor
ensemblr_learners()
assert not {{"numba", "skfuzzy", "sklearn.svm"}} & set(sys.modules)
loaded = XGBoostRegressor(n_estimators=5).from_arrays(dict(numpy.load("model.npz")), 3)
assert loaded.predict([{X[0].tolist()}]) == {model.predict(X[:1])[0]}
ensemblr.load({str(Path(__file__).parents[1] / "formats/1/xgb.ensemblr")!r})
print(ensemblr.evaluate("diabetes", learners="xgb,linear", folds=3, repeats=1, jobs=1))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert "xgb" in printed
    assert "brew install libomp" in " ".join(printed.split())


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


@pytest.mark.parametrize(("outputs", "units"), [(1, 2), (3, 2), (3, 0)])
def test_the_deviance_and_its_gradient(outputs, units):
    rng = np.random.default_rng(0)
    indicators = np.eye(max(2, outputs))[rng.integers(max(2, outputs), size=len(Z))]

    def naive(weights):
        layer = weights[:-outputs].reshape(units or Z.shape[1], -1)
        hidden = expit(Z @ layer[:, :3].T + layer[:, 3]) if units else Z
        scores = hidden @ layer[:, -outputs:] + weights[-outputs:]
        scores = np.column_stack([np.zeros(len(Z)), scores]) if outputs == 1 else scores
        return -2 * np.sum(indicators * log_softmax(scores, axis=1)) + 0.3 * np.sum(weights**2)

    weights = rng.normal(size=(units * (4 + outputs) or 3 * outputs) + outputs)
    targets, gradient = indicators.T[-outputs:].copy(), np.empty(len(weights))
    problem = Problem(Z.T.copy(), targets, units, np.full(len(weights), 0.3), True)
    loss = loss_and_gradient(weights, problem, np.empty((units + outputs + 1, len(Z))), gradient)
    assert loss == pytest.approx(naive(weights), rel=1e-8)
    assert gradient == pytest.approx(approx_fprime(weights, naive, 1e-7), abs=1e-3)


def test_a_network_on_all_the_real_components_finds_the_same_minimum():
    mixing = np.random.default_rng(0).normal(size=(3, 9))
    plain, rotated = (
        NetworkRegressor(6, 3.0, 2000, 4, random_state=1, max_components=most)
        .fit(Z @ mixing, Y)
        .predict(Z_NEW @ mixing)
        for most in (None, 3)
    )
    assert rotated == pytest.approx(plain, abs=0.02 * Y.std())


def test_training_ends_where_scipys_bfgs_finds_little_more():
    weights = np.random.default_rng(0).uniform(-0.7, 0.7, 16)
    train(weights, PROBLEM, 500)
    assert naive_loss(weights) < 1.001 * minimize(naive_loss, weights, method="BFGS").fun
