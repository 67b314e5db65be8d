"""A learner may share its hyperparameters among the folds that only tune and weight."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import ensemblr
from tests.helpers import simulated


def refitting(estimator, candidates, job, splits):
    def table(train, new):
        return np.array(
            [Ridge(**c).fit(job.X[train], job.y[train]).predict(new) for c in candidates]
        )

    new = table(slice(None), job.X_new) if len(job.X_new) else np.empty((len(candidates), 0))
    return new, [table(train, job.X[test]) for train, test in splits]


def peeking(estimator, candidates, job, splits):
    new, _ = refitting(estimator, candidates, job, [])
    return new, [np.tile(job.y[test], (len(candidates), 1)) for _, test in splits]


PLAIN = ensemblr.Learner("own", Ridge(), {"alpha": [0.1, 3, 30]})


def predictions(learner, table):
    options = {"folds": np.arange(60) % 4, "jobs": 1}
    found = ensemblr.evaluate(table, "y", learners=[learner, "knn"], **options).predictions
    return found.set_index(["model", "fold", "row"])["predicted"].sort_index()


def test_one_that_refits_anyway_gives_the_plain_result():
    table = simulated(60, noise=2)
    found = predictions(replace(PLAIN, inner_cv=refitting), table)
    assert found.to_numpy() == pytest.approx(predictions(PLAIN, table).to_numpy())


def test_even_one_that_cheats_never_sees_the_outer_fold():
    table, cheat = simulated(60), replace(PLAIN, inner_cv=peeking)
    changed = table.assign(y=np.where(np.arange(60) % 4 == 1, 99, table["y"]))
    before, after = (predictions(cheat, each).xs(1, level="fold") for each in (table, changed))
    assert before.equals(after)


def test_plugin_check_catches_the_cheat():
    assert not ensemblr.plugin_check(replace(PLAIN, inner_cv=refitting)).problems
    (problem,) = ensemblr.plugin_check(replace(PLAIN, inner_cv=peeking)).problems
    assert "trains on the rows that it predicts" in problem
