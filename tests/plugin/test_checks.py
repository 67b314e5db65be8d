"""Each check catches a learner that is broken in its way."""

import threading

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin

import ensemblr
from ensemblr.plugin.plain_loop import plain_loop
from ensemblr.testing import check_learner
from tests.helpers import run_cli


class Sound(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.mean_ = y.mean()
        return self

    def predict(self, X):
        return self.mean_ + X[:, 0]


class Random(Sound):
    def fit(self, X, y):
        return super().fit(X, y + np.random.default_rng().normal())


class DividesBySpread(Sound):
    def fit(self, X, y):
        return super().fit(X, y + (X / X.std(axis=0)).mean())


class UsesItsBatch(Sound):
    def predict(self, X):
        return super().predict(X - X.mean(axis=0))


class HoldsALock(Sound):
    def fit(self, X, y):
        self.lock_ = threading.Lock()
        return super().fit(X, y)


class ForgetsWhenSaved(Sound):
    def __getstate__(self):
        return {"mean_": 0.0}


def rounds(estimator, candidates, jobs):
    return [table.round(1) for table in plain_loop(estimator, candidates, jobs)]


def peeks(estimator, candidates, jobs):
    """Too little to differ from the plain loop, and still a leak."""
    everyones_mean = np.concatenate([job.y for job in jobs]).mean()
    return [table + 1e-9 * everyones_mean for table in plain_loop(estimator, candidates, jobs)]


@pytest.mark.parametrize(
    ("estimator", "fast_path", "check"),
    [
        (DividesBySpread(), None, "copes with constant columns"),
        (UsesItsBatch(), None, "copes with single rows"),
        (HoldsALock(), None, "survives saving"),
        (ForgetsWhenSaved(), None, "survives saving"),
        (Sound(), rounds, "fast path equals the plain loop"),
        (Sound(), peeks, "fast path ignores held-out targets"),
    ],
)
def test_one_fault_fails_its_own_check_only(estimator, fast_path, check):
    table = ensemblr.plugin_check(ensemblr.Learner("bad", estimator, fast_path=fast_path)).table
    assert list(table.query("result == 'FAILED'")["check"]) == [check]


def test_check_learner_raises_in_plain_words():
    check_learner(ensemblr.Learner("good", Sound(), fast_path=plain_loop))
    with pytest.raises(
        AssertionError, match="bad fails 'is repeatable': Two fits with one seed differ"
    ):
        check_learner(ensemblr.Learner("bad", Random()))


def test_the_generated_learner_passes_and_nothing_is_overwritten(tmp_path):
    folder = tmp_path / "plugin"
    assert run_cli("plugin", "new", "my-huber", "--out", folder).code == 0
    finished = run_cli("plugin", "check", folder / "src/ensemblr_my_huber/__init__.py")
    assert (finished.code, finished.out.count("passed")) == (0, 5)
    assert "exists already" in run_cli("plugin", "new", "other", "--out", folder).err
    assert "is taken" in run_cli("plugin", "new", "rf").err
    assert run_cli("plugin", "new", "../up").code == 2
