import joblib
import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_info

import ensemblr
from tests.helpers import simulated


def evaluate(learners, **options):
    return ensemblr.evaluate(simulated(), "y", learners=learners, folds=3, repeats=1, **options)


@pytest.mark.parametrize("jobs", [1, 2])
def test_every_fit_sees_one_thread_even_for_a_class_that_cannot_be_imported(jobs):
    class Threads(RegressorMixin, BaseEstimator):  # as in a notebook's cell
        def __init__(self, n_jobs=8):
            self.n_jobs = n_jobs

        def fit(self, X, y):
            self.most_ = max(self.n_jobs, *(pool["num_threads"] for pool in threadpool_info()))
            return self

        def predict(self, X):
            return np.full(len(X), 10 + self.most_)  # within the range of y

    found = evaluate([ensemblr.Learner("threads", Threads())], jobs=jobs).predictions
    assert set(found.query("model == 'threads'")["predicted"]) == {11}


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_any_joblib_back_end_gives_the_same_numbers(backend):
    with joblib.parallel_config(backend, n_jobs=2):
        found = evaluate("linear,knn,gbrt")
    assert found.predictions.equals(evaluate("linear,knn,gbrt", jobs=1).predictions)


def test_a_learner_that_writes_on_its_input_harms_no_other():
    vandal = ensemblr.Learner("vandal", Ridge(copy_X=False))
    with_it, without = (evaluate([*first, "knn"], jobs=1).table for first in ([vandal], []))
    assert with_it.loc["knn", "cv_rmse"] == without.loc["knn", "cv_rmse"]
