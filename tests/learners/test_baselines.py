"""`pls`, `elastic-net` and `quadratic`, against scikit-learn."""

import itertools

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import ElasticNet, LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from ensemblr import InputError
from ensemblr_learners.elastic_net import ElasticNetRegressor
from ensemblr_learners.pls import PLS, PLSClassifier, PLSRegressor
from ensemblr_learners.quadratic import QUADRATIC, QuadraticRegressor

RNG = np.random.default_rng(0)
X, NEW = np.split(RNG.normal(size=(50, 60)).cumsum(axis=1), [40])
Y = X[:, 3] - X[:, 30] / 2 + X[:, 0] * X[:, 1] + RNG.normal(size=40)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("count", [1, 4, 15])
def test_pls_equals_scikit_learns(count, scale):
    expected = PLSRegression(count, scale=scale).fit(X, Y).predict(NEW)
    assert PLSRegressor(count, scale).fit(X, Y).predict(NEW) == pytest.approx(expected)


def test_pls_with_more_components_than_the_rank_is_least_squares():
    old, new = (np.tile(rows[:, :3], 2) for rows in (X, NEW))
    expected = LinearRegression().fit(X[:, :3], Y).predict(NEW[:, :3])
    assert PLSRegressor(20).fit(old, Y).predict(new) == pytest.approx(expected)


def test_pls_da_is_logistic_regression_on_the_scores():
    classes = np.median(Y) < Y
    pls = PLSRegression(3).fit(X, classes)
    reference = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-9))
    expected = reference.fit(pls.transform(X), classes).predict_proba(pls.transform(NEW))
    assert PLSClassifier(3).fit(X, classes).predict_proba(NEW) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("alpha", "l1_ratio"), [(0.05, 0.9), (0.07, 0.3), (0.03, 1)])
def test_the_elastic_net_equals_scikit_learns(alpha, l1_ratio):
    old, new = ((rows - X.mean(axis=0)) / X.std(axis=0, ddof=1) for rows in (X, NEW))
    reference = ElasticNet(alpha, l1_ratio=l1_ratio, tol=1e-9, max_iter=100_000)
    expected = reference.fit(old, Y / Y.std(ddof=1)).predict(new) * Y.std(ddof=1)
    found = ElasticNetRegressor(alpha, l1_ratio, passes=5000).fit(X, Y).predict(NEW)
    assert found == pytest.approx(expected, abs=0.01)


def test_quadratic_without_a_penalty_is_least_squares():
    expected = make_pipeline(PolynomialFeatures(), LinearRegression()).fit(X[:, :4], Y)
    found = QuadraticRegressor(0).fit(X[:, :4], Y).predict(NEW[:, :4])
    assert found == pytest.approx(expected.predict(NEW[:, :4]))


def test_a_two_level_design_gives_no_curvature():
    design = np.array(list(itertools.product([0.1, 0.3], [150.7, 210.1], [1 / 3, 0.9])))
    y = RNG.normal(size=8)
    centre = QuadraticRegressor(0).fit(design, y).predict(design.mean(axis=0, keepdims=True))
    assert centre == pytest.approx(y.mean())


def test_quadratic_refuses_a_wide_table():
    with pytest.raises(InputError, match="at most 60 features"):
        QuadraticRegressor().fit(np.tile(X, 2), Y)


def test_each_runs_by_default_on_its_kind_of_table():
    designed, spectra = (30, 4), (200, 100)
    assert [QUADRATIC.runs_by_default(*shape) for shape in (designed, spectra)] == [True, False]
    assert [PLS.runs_by_default(*shape) for shape in (designed, spectra)] == [False, True]
