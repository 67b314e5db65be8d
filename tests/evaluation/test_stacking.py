import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from ensemblr_learners.stackers import greedy, linear

RNG = np.random.default_rng(0)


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
