import json

import numpy as np
import pytest

import ensemblr
from tests.helpers import run_cli, simulated
from tests.studies.learners import USELESS, line, rmse, spy


def halves(rows=90):
    """Each of two learners sees half of the signal, and a third sees none."""
    frame = simulated(rows)
    noise = np.random.default_rng(1).normal(size=rows)
    frame["y"] = 10 + frame["x0"] + frame["x1"] + 0.1 * noise
    return frame, {"learners": [line("a", 0), line("b", 1), USELESS], "jobs": 1}


@pytest.fixture(scope="module")
def study():
    frame, options = halves()
    return ensemblr.study_sizes(frame, "y", repeats=9, folds=6, stacker="linear", **options)


@pytest.mark.parametrize("stacker", ["greedy", "mean"])
def test_each_stacker_scores_as_in_its_own_evaluation(study, stacker):
    frame, options = halves()
    alone = ensemblr.evaluate(frame, "y", repeats=9, folds=6, stacker=stacker, **options).table
    own = study.table[study.table["stacker"] == stacker].set_index("model")
    cells = ["ens2", "ens3"], ["cv_rmse", "cv_rmse_high", "final_fit_rmse"]
    np.testing.assert_allclose(own.loc[cells], alone.loc[cells])


def test_the_two_useful_learners_are_enough(study):
    linear = study.table[study.table["stacker"] == "linear"]
    assert list(linear[linear["smallest_enough"]]["size"]) == [2]
    members = study.members.set_index("learner")
    assert members.loc["useless", "ranked_first"] == 0
    assert members["ranked_first"].sum() == pytest.approx(1)
    np.testing.assert_allclose(members.loc[["a", "b"], "mean_weight"], 1, atol=0.35)


def test_size_one_is_one_learner_in_each_fold(study):
    table = study.predictions.query("stacker in ('', 'mean')")
    wide = table.pivot(index=["repeat", "fold", "row"], columns="model", values="predicted")
    same = wide[["a", "b"]].eq(wide["ens1"], axis=0).groupby(["repeat", "fold"]).all()
    assert same.any(axis=1).all()
    assert rmse(table[table["model"] == "ens1"]) == pytest.approx(study.table["cv_rmse"][0])


def test_spread_and_correlation_follow_from_the_predictions(study):
    table = study.predictions.assign(error=lambda t: t["predicted"] - t["observed"])
    a, b = (table[table["model"] == name] for name in "ab")
    by_fold = a.groupby(["repeat", "fold"])["error"].apply(lambda e: np.sqrt(np.mean(e**2)))
    spread = study.stability.set_index("model")
    assert spread.loc["a", "cov"] == pytest.approx(by_fold.std() / by_fold.mean())
    pairs = study.correlations.set_index(["learner", "other"])["correlation"]
    assert pairs["a", "b"] == pytest.approx(np.corrcoef(a["error"], b["error"])[0, 1])


def test_splitting_the_repeats_again_steadies_a_single_learner_too(study):
    row = study.stability.set_index("model").loc["a"]
    assert 2 < row["cov"] / row["resplit_cov"] < 4  # the root of 9 repeats


def test_several_datasets_in_one_call():
    options = "--learners linear,knn --folds 3 --repeats 1 --jobs 1 --protocol paper --format json"
    done = run_cli("study", "sizes", "dataset-a", "dataset-b", *options.split())
    content = json.loads(done.out)
    assert [each["dataset"]["simulated"] for each in content["datasets"]] == [True, True]
    assert len(content["table"]) == 2 * 3 * 2
    assert all("simulated stand-in" in row["dataset"] for row in content["table"])


def test_a_slip_in_the_last_dataset_costs_no_fit():
    watched = spy()
    with pytest.raises(ensemblr.InputError, match="10 folds need"):
        ensemblr.study_sizes([simulated(), simulated(8)], "y", learners=[watched, line()], folds=10)
    assert not watched.estimator.seen
