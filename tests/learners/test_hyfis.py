import numpy as np
import pytest
from scipy.optimize import approx_fprime
from skfuzzy import gaussmf

from ensemblr_learners.hyfis.kernels import differentiate, firing_for, predict
from ensemblr_learners.hyfis.regressor import HyFISRegressor
from ensemblr_learners.hyfis.rules import wang_mendel
from tests.helpers import simulated


def naive_prediction(system, x):
    centres, widths, rules, weights = system
    heights = np.zeros(centres.shape[1])
    for (*premises, conclusion), weight in zip(rules.T, weights, strict=True):
        least = min(gaussmf(x[v], centres[v, t], widths[v, t]) for v, t in enumerate(premises))
        heights[conclusion] = max(heights[conclusion], weight * least)
    return np.average(centres[-1], weights=heights * widths[-1])


@pytest.fixture
def system():
    rng = np.random.default_rng(0)
    found = wang_mendel(rng.random((30, 3)), 4)
    found.widths[:] = rng.uniform(0.2, 0.4, found.widths.shape)  # wide, so that all terms learn
    return found


def test_inference_equals_a_naive_twin(system):
    X = np.random.default_rng(1).random((20, 2))
    expected = [naive_prediction(system, x) for x in X]
    assert predict(system, X, firing_for(system)) == pytest.approx(expected)


@pytest.mark.parametrize("x", np.random.default_rng(2).random((5, 2)))
def test_gradients_equal_finite_differences(system, x):
    def prediction(values):
        centres, widths = values.reshape(2, 3, 4)
        return naive_prediction(system._replace(centres=centres, widths=widths), x)

    gradient = np.empty((2, 3, 4))
    differentiate(system, x, firing_for(system), *gradient)
    expected = approx_fprime(np.ravel(system[:2]), prediction, 1e-7)
    assert gradient.ravel() == pytest.approx(expected, abs=1e-5)
    assert gradient[:, :2].any()


def test_of_conflicting_rules_the_best_fitting_stays():
    found = wang_mendel(np.array([[0.1, 0.9], [0.0, 0.0], [1.0, 0.5]]), 3)
    assert found.rules.T.tolist() == [[0, 0], [2, 1]]
    assert found.weights == pytest.approx(1)


def test_tuning_lowers_the_training_error():
    X = simulated(80, 2)
    y = X.pop("y")
    untuned, tuned = (HyFISRegressor(3, max_iter).fit(X, y).score(X, y) for max_iter in (0, 20))
    assert tuned > untuned + 0.02


@pytest.mark.parametrize("columns", [1, 50])
def test_where_no_rule_fires_the_nearest_answer(columns):
    rng = np.random.default_rng(0)
    X = rng.random((40, columns))
    model = HyFISRegressor(num_labels=40).fit(X, X[:, 0])
    assert 0 <= model.predict(np.full((1, columns), 1e6))[0] <= 1.05
    assert model.predict(rng.random((30, columns))).std() > 0.05


def test_rules_in_words_use_the_telling_inputs():
    X = simulated(60, 6, noise=0)
    y = X.pop("y")
    rules = HyFISRegressor(3, max_inputs=1).fit(X, y).rules(target="yield")
    assert len(rules) == 3
    assert any(r.startswith("IF x0 is high (about") and "THEN yield is high" in r for r in rules)
