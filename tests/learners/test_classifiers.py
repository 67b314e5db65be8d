"""What holds for every built-in classifier, and their twins in other libraries."""

import io

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import check_estimator

from ensemblr import Job
from ensemblr_learners.hooks import ensemblr_learners
from ensemblr_learners.knn import NeighboursClassifier
from ensemblr_learners.linear import LogisticClassifier
from ensemblr_learners.trees.boosting import BoostingClassifier
from ensemblr_learners.trees.forest import ForestClassifier

LEARNERS = {each.name: each for each in ensemblr_learners() if each.task == "classification"}
each_learner = pytest.mark.parametrize("name", LEARNERS)
two_and_three = pytest.mark.parametrize("classes", [2, 3])


def simulated(classes, rows=90):
    """Standardised training rows and their classes, then new rows and theirs."""
    X, y = make_classification(rows + 600, 5, n_informative=3, n_classes=classes, random_state=0)
    X = (X - X[:rows].mean(axis=0)) / X[:rows].std(axis=0, ddof=1)
    return X[:rows], y[:rows], X[rows:], y[rows:]


def quick(name):
    estimator = clone(LEARNERS[name].estimator)
    wanted = {"n_estimators": 20, "steps": 2, "random_state": 0}
    return estimator.set_params(**{k: v for k, v in wanted.items() if k in estimator.get_params()})


@pytest.mark.parametrize("name", {type(e.estimator): n for n, e in LEARNERS.items()}.values())
def test_scikit_learns_estimator_checks(name):
    check_estimator(quick(name), on_skip=None)


@each_learner
@two_and_three
def test_the_fast_path_and_the_stored_arrays_give_the_fitted_probabilities(name, classes):
    X, y, X_new, _ = simulated(classes, rows=40)
    y[y == 1], y[0] = 0, 1  # a class of one row
    expected = (model := quick(name).fit(X, y)).predict_proba(X_new)
    assert expected.sum(axis=1) == pytest.approx(1)
    (fast,) = LEARNERS[name].fast_path(quick(name), [{}], [Job(X, y, X_new, 0)])
    assert fast[0] == pytest.approx(expected, abs=1e-6)
    np.savez(file := io.BytesIO(), allow_pickle=False, **model.to_arrays())
    loaded = quick(name).from_arrays(dict(np.load(io.BytesIO(file.getvalue()))), X.shape[1])
    assert np.array_equal(loaded.predict_proba(X_new), expected)


@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "mean"])
@two_and_three
def test_the_class_shares_are_beaten(name, classes):
    X, y, X_new, y_new = simulated(classes)
    own, shares = (quick(each).fit(X, y).predict_proba(X_new) for each in (name, "mean"))
    assert shares[0] == pytest.approx(np.bincount(y) / len(y))
    assert brier_score_loss(y_new, own) < 0.9 * brier_score_loss(y_new, shares)


@two_and_three
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (NeighboursClassifier(7, "distance"), KNeighborsClassifier(7, weights="distance")),
        (LogisticClassifier(4.0), LogisticRegression(C=0.25, tol=1e-9)),
        (LogisticClassifier(0.01), LogisticRegression(C=100, tol=1e-9)),
    ],
)
def test_equal_to_scikit_learn(ours, theirs, classes):
    X, y, X_new, _ = simulated(classes)
    expected = theirs.fit(X, y).predict_proba(X_new)
    assert ours.fit(X, y).predict_proba(X_new) == pytest.approx(expected, abs=1e-3)


@two_and_three
def test_the_booster_equals_scikit_learns(classes):
    X, y, _, _ = simulated(classes)
    ours, theirs = (
        kind(n_estimators=15, max_depth=1).fit(X, y).predict_proba(X)
        for kind in (BoostingClassifier, GradientBoostingClassifier)
    )
    assert ours == pytest.approx(theirs, abs=1e-6)


@two_and_three
def test_the_forest_is_as_accurate_as_scikit_learns(classes):
    X, y, X_new, y_new = simulated(classes, rows=200)
    own, other = (
        brier_score_loss(y_new, m.set_params(random_state=0).fit(X, y).predict_proba(X_new))
        for m in (ForestClassifier(min_node_size=1), RandomForestClassifier())
    )
    assert own < 1.06 * other


@each_learner
def test_features_that_never_vary_give_about_the_class_shares(name):
    X, y = np.ones((40, 2)), np.arange(40) % 4 == 0
    assert quick(name).fit(X, y).predict_proba(X)[:, 1] == pytest.approx(0.25, abs=0.06)
