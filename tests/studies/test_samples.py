import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

import ensemblr
from tests.helpers import simulated
from tests.studies.learners import NeedsRows, line, rmse


def test_the_curve_of_least_squares_follows_the_textbook():
    rng = np.random.default_rng(0)
    frame = simulated(400, 20)
    frame["y"] = 3 * frame["x0"] + rng.normal(size=400)
    study = ensemblr.study_samples(frame, "y", learners=line(), repeats=4, folds=5, jobs=1)
    curve = study.table[study.table["model"] == "line"]
    rows = curve["training_rows"].to_numpy()
    assert list(rows) == [40, 80, 160, 240, 320]
    expected = np.sqrt((1 + 1 / rows) * (rows - 2) / (rows - 22))
    np.testing.assert_allclose(curve["cv_rmse"], expected, rtol=0.1)
    assert study.verdict.comparisons[0].finding == "worse"
    assert "not shown to beat" not in study.verdict.text


def test_the_last_point_is_the_plain_evaluation():
    options = {"learners": [line("a", 0), "knn"], "folds": 4, "repeats": 2, "jobs": 1}
    study = ensemblr.study_samples(simulated(), "y", fractions=0.5, **options)
    last = study.predictions.query("training_rows == 30 and model == 'ens2'")
    plain = ensemblr.evaluate(simulated(), "y", **options)
    assert rmse(last) == pytest.approx(plain.table.loc["ens2", "cv_rmse"])


def test_a_held_out_target_changes_no_prediction_for_its_fold():
    frame, folds = simulated(60), np.arange(60) % 4
    changed = frame.assign(y=frame["y"] + 50 * (folds == 1))
    options = {"learners": ["linear", "knn"], "folds": folds, "fractions": "0.3,0.6", "jobs": 1}
    before, after = (
        ensemblr.study_samples(f, "y", **options).predictions for f in (frame, changed)
    )
    own = before["fold"] == 1
    assert before["predicted"][own].equals(after["predicted"][own])
    assert not before["predicted"][~own].equals(after["predicted"][~own])


def test_a_shorter_history_is_its_latest_part():
    frame = simulated(60).assign(day=np.arange(60))
    options = {"time": "day", "features": "x0:x2", "folds": 2, "fractions": 0.5, "jobs": 1}
    table = ensemblr.study_samples(frame, "y", learners=line(), **options).predictions
    last = table.query("model == 'line' and fold == 1 and training_rows == 15")
    X = frame[["x0", "x1", "x2"]]
    expected = LinearRegression().fit(X[20:40], frame["y"][20:40]).predict(X[40:])
    np.testing.assert_allclose(last["predicted"], expected)


def test_a_learner_that_fails_on_few_rows_is_named_and_left_out():
    learners = [line("a", 0), line("b", 1), ensemblr.Learner("hungry", NeedsRows())]
    study = ensemblr.study_samples(simulated(60), "y", learners=learners, folds=4, jobs=1)
    assert set(study.table["model"]) == {"ens2", "a", "b", "mean"}
    assert "hungry failed" in study.render()


def test_a_flat_curve_on_noise_is_not_called_enough():
    frame = simulated(60).assign(y=np.random.default_rng(3).normal(size=60))
    study = ensemblr.study_samples(frame, "y", learners=line(), jobs=1)
    assert "does not clearly beat the baseline" in study.verdict.text
