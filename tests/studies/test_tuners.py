import numpy as np
import pytest

import ensemblr
from ensemblr import Learner, Range, Space
from ensemblr.studies.edges import edge
from tests.helpers import simulated
from tests.studies.learners import Line, rmse

OPTIONS = {"folds": 5, "repeats": 2, "budget": 24, "jobs": 1}


@pytest.fixture(scope="module")
def study():
    """No shift is best. One learner's range holds that value, and the other's only leads to it."""
    rescued = Learner("rescued", Line(shift=5.0), {"shift": Range(-8.0, 8.0)})
    spoilt = Learner("spoilt", Line(), {"shift": Range(3, 6)})
    return ensemblr.study_tuners(simulated(60), "y", learners=[rescued, spoilt], **OPTIONS)


def test_it_reports_a_loss_as_readily_as_a_win(study):
    found = {(c.model, c.against): c.finding for c in study.verdict.comparisons}
    assert found["rescued sma", "rescued default"] == "better"
    assert found["spoilt sma", "spoilt default"] == "worse"
    assert "For spoilt, sma is worse than the default settings" in study.verdict.text


def test_tuners_get_the_same_budget(study):
    assert list(study.table["candidates"]) == [24, 24, 1] * 2


def test_scores_are_those_of_the_winners_on_held_out_rows(study):
    table = study.predictions.query("model == 'spoilt'")
    tuned, untuned = (table[table["tuner"] == name] for name in ("random", "default"))
    np.testing.assert_allclose(tuned["predicted"], untuned["predicted"].to_numpy() + 3)
    scores = study.table.set_index(["learner", "tuner"])["cv_rmse"]
    assert scores["spoilt", "random"] == pytest.approx(rmse(tuned))
    for key, curve in study.convergence.groupby(["learner", "tuner"]):
        assert curve["search_rmse"].is_monotonic_decreasing
        assert curve["cv_rmse"].iloc[-1] == pytest.approx(scores[key])


def test_a_best_setting_on_an_edge_is_flagged(study):
    assert list(study.settings["edge"]) == ["", "", "low", "low"]
    assert list(study.settings["share_low"]) == [0, 0, 1, 1]
    assert "On the edge of its range" in study.render()


@pytest.mark.parametrize(
    ("axis", "value", "side"),
    [
        (Range(0.001, 1000.0, log=True), 0.01, ""),
        (Range(0.001, 1000.0, log=True), 990.0, "high"),
        (Range(3, 10), 9, ""),
        (Range(3, 10), 10, "high"),
        ([1, 2, 4], 1, "low"),
        ([1, 2], 1, ""),
        (["a", "b", "c"], "a", ""),
    ],
)
def test_edges(axis, value, side):
    assert edge(Space({"s": axis}), "s", value) == side


def test_a_held_out_target_changes_no_prediction_for_its_fold():
    frame, folds = simulated(), np.arange(40) % 4
    changed = frame.assign(y=frame["y"] + 50 * (folds == 1))
    options = {"learners": "svr", "folds": folds, "budget": 6, "jobs": 1}
    before, after = (ensemblr.study_tuners(f, "y", **options).predictions for f in (frame, changed))
    own = before["fold"] == 1
    assert before["predicted"][own].equals(after["predicted"][own])
    assert not before["predicted"][~own].equals(after["predicted"][~own])
