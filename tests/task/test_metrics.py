import numpy as np
import pytest
from sklearn import metrics

from ensemblr.task.classification import Classification
from ensemblr.task.regression import Regression

scores = Regression().scores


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


def test_mape_is_scikit_learns_unless_a_target_is_zero_or_changes_sign():
    y, predicted = np.array([2.0, 4, 10]), np.array([3.0, 3, 9])
    expected = metrics.mean_absolute_percentage_error(y, predicted)
    assert scores(y, predicted)["mape"] == pytest.approx(expected)
    assert np.isnan([scores(y - shift, predicted)["mape"] for shift in (2, 3)]).all()


@pytest.mark.parametrize("count", [2, 4])
def test_scores_of_classes_are_scikit_learns(count):
    rng = np.random.default_rng(0)
    y, shares = rng.integers(count, size=80), rng.dirichlet(np.ones(count), 40).repeat(2, axis=0)
    guesses, squares = shares.argmax(axis=1), ((shares - np.eye(count)[y]) ** 2).sum(axis=1)
    two = count == 2
    assert Classification(tuple("abcd"[:count])).scores(y * 1.0, shares) == pytest.approx(
        {
            "brier": metrics.brier_score_loss(y, shares[:, 1]) if two else squares.mean(),
            "log_loss": metrics.log_loss(y, shares),
            "auc": metrics.roc_auc_score(y, shares[:, 1] if two else shares, multi_class="ovr"),
            "accuracy": metrics.accuracy_score(y, guesses),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, guesses),
        }
    )
