import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

import ensemblr
from ensemblr.task.regression import Regression
from ensemblr_learners.stackers import greedy, linear
from tests.helpers import simulated

scores = Regression().scores
RNG = np.random.default_rng(0)


def test_r2_is_not_the_squared_correlation():
    found = scores(np.arange(100.0, 600, 100), np.arange(1.0, 6))
    assert found["r2"] == pytest.approx(-4.39, abs=0.005)
    assert found["squared_correlation"] == pytest.approx(1)


@pytest.mark.filterwarnings("error")
def test_undefined_metrics_are_nan_without_warnings():
    constant = scores(np.array([1.0, 2, 3]), np.full(3, 2.0))
    assert constant["r2"] == 0
    assert constant["nrmse"] == pytest.approx(np.sqrt(2 / 3) / 2)
    assert np.isnan(constant["squared_correlation"])
    assert np.isnan(scores(np.array([-1.0, 2, 3]), np.zeros(3))["nrmse"])


def test_greedy_weights_equal_a_naive_twin():
    observed = RNG.normal(size=50)
    predictions = observed + RNG.normal(size=(5, 50)) * [[0.5], [0.6], [1], [0.7], [3]]
    chosen = []
    for _ in range(100):
        mse = [np.mean((predictions[[*chosen, j]].mean(axis=0) - observed) ** 2) for j in range(5)]
        chosen.append(np.argmin(mse))
    assert greedy(predictions, observed)[0].tolist() == list(np.bincount(chosen, minlength=5) / 100)


def test_greedy_weights_on_centred_noise_still_sum_to_one():
    weights = greedy(RNG.normal(size=(4, 30)), RNG.normal(size=30))[0]
    assert weights.min() >= 0
    assert weights.sum() == pytest.approx(1)


def test_the_linear_stacker_is_least_squares():
    predictions, observed = RNG.normal(size=(3, 30)), RNG.normal(size=30)
    expected = LinearRegression().fit(predictions.T, observed)
    weights, intercept = linear(predictions, observed)
    assert [*weights, intercept] == pytest.approx([*expected.coef_, expected.intercept_])


@pytest.mark.parametrize(
    ("noise", "sentence"),
    [(0.1, "linear beats the baseline, mean"), (50, "do not show that the features predict")],
)
def test_the_verdict_follows_the_data(noise, sentence):
    result = ensemblr.evaluate(simulated(60, noise=noise), "y", learners="linear", jobs=1)
    assert sentence in result.verdict.text
