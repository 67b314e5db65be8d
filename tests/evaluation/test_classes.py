"""Classification, on simulated tables."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import LinearSVC

import ensemblr
from ensemblr.testing import check_learner
from tests.helpers import QUICK, simulated

CHEAP = {"learners": "linear,knn", "folds": 4, "repeats": 1, "jobs": 1}


def graded(rows=60, labels=("fail", "pass")):
    table = simulated(rows)
    return table.assign(y=pd.qcut(table["y"], len(labels), labels).astype(object))


def classes_of(table, **options):
    return ensemblr.evaluate(table, "y", **CHEAP | options).to_dict()["dataset"].get("classes")


@pytest.mark.parametrize("labels", [("fail", "pass"), (0, 1), (False, True), (2.5, 10)])
def test_text_booleans_and_two_values_are_classes_and_come_back_as_they_were(labels):
    table = graded(labels=labels).infer_objects()
    assert classes_of(table) == [str(label) for label in labels]
    model = ensemblr.fit(table, "y", **CHEAP)
    assert (model.predict(table) == table["y"]).mean() > 0.8
    found = model.predict_table(table)
    assert list(found.columns[4:]) == ["prediction", *(f"p_{each}" for each in labels), "note"]
    assert np.array_equal(found.iloc[:, 5:7], model.predict_proba(table))


def test_task_overrides_both_ways():
    assert classes_of(graded(labels=(0, 1)), task="regression") is None
    assert classes_of(graded(labels=(1, 2, 3)), task="classification") == ["1", "2", "3"]


def test_labels_that_differ_by_case_or_spaces_are_one_class():
    table = graded(labels=("OK", "not good"))
    table.loc[:7, "y"] = table["y"].replace({"OK": " ok", "not good": "Not  Good "})
    assert classes_of(table) == ["OK", "not good"]


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (["below LOD"] * 50 + [f"{n / 7:.2f}" for n in range(10)], "below LOD"),
        ([f"name {n}" for n in range(60)], "60 different values in 60 rows"),
    ],
)
def test_what_is_no_set_of_classes_is_refused(y, cause):
    with pytest.raises(ensemblr.InputError, match=cause):
        ensemblr.evaluate(simulated(60).assign(y=y), "y", **CHEAP)


def test_probabilities_equal_scikit_learns_cross_validation():
    table, folds = graded(labels=[*"abc"]), np.arange(60) % 4
    twin = ensemblr.Learner("twin", LogisticRegression())
    result = ensemblr.evaluate(table, "y", **CHEAP | {"learners": [twin], "folds": folds})
    found = result.predictions.query("model == 'twin'").sort_values("row")
    X, split = table.drop(columns="y"), PredefinedSplit(folds)
    expected = cross_val_predict(twin.estimator, X, table["y"], cv=split, method="predict_proba")
    assert found[["p_a", "p_b", "p_c"]].to_numpy() == pytest.approx(expected, abs=1e-6)


def test_changing_a_folds_classes_moves_none_of_its_predictions():
    table, folds = graded(40), np.arange(40) % 4
    changed = table.assign(y=np.where(folds == 2, "pass", table["y"]))
    before, after = (
        ensemblr.evaluate(each, "y", folds=folds, **QUICK).predictions.query("fold == 2")
        for each in (table, changed)
    )
    assert before["model"].nunique() > 12
    assert sorted(before["p_pass"]) == sorted(after["p_pass"])


def test_folds_share_a_rare_class_evenly():
    table = simulated(100).assign(y=["rare"] * 5 + ["usual"] * 95)
    found = ensemblr.evaluate(table, "y", **CHEAP | {"folds": 5}).predictions
    assert sorted(found.query("model == 'mean' and observed == 'rare'")["fold"]) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("labels", [("a", "b"), ("a",)])
def test_a_class_missing_from_a_training_set_gets_no_probability_there(labels):
    table, folds = graded(40, labels), np.arange(40) // 10
    table.loc[:1, "y"] = "rare"
    result = ensemblr.evaluate(table, "y", folds=folds, stacker="linear", **QUICK)
    shares = result.predictions.filter(like="p_")
    assert not result.failed
    assert shares.sum(axis=1).to_numpy() == pytest.approx(1)
    assert result.predictions.query("fold == 0 and model == 'rf'")["p_rare"].max() < 1e-9


def test_the_summary_compares_with_guessing_the_commonest_class():
    text = " ".join(ensemblr.evaluate("wine", **CHEAP).render().split())
    assert "Always guessing the commonest class, B, is right 39.9% of the time" in text


def test_a_saved_model_predicts_the_same_probabilities(tmp_path):
    table = graded(labels=[*"abc"])
    options = {"stacker": "mean", "folds": 3, "repeats": 1, "out": tmp_path / "m"}
    model = ensemblr.fit(table, "y", **options, **QUICK)
    assert np.allclose(
        ensemblr.load(tmp_path / "m").predict_proba(table), model.predict_proba(table)
    )


def test_a_learner_for_the_other_task_is_refused():
    logit, ridge = ensemblr.Learner("logit", LogisticRegression()), ensemblr.Learner("r", Ridge())
    with pytest.raises(ensemblr.InputError, match="logit cannot run: it is a classifier"):
        ensemblr.evaluate(simulated(), "y", learners=[logit])
    with pytest.raises(ensemblr.InputError, match="r cannot run: it predicts numbers"):
        ensemblr.evaluate(graded(), "y", learners=[ridge])


@pytest.mark.parametrize("estimator", [LogisticRegression(), LinearSVC()])
def test_any_classifier_passes_the_plugin_checks(estimator):
    check_learner(ensemblr.Learner("own", estimator, {"C": [0.1, 1]}, scaling="standard"))
