"""Input that is legal but unusual. All tables are simulated."""

import shlex

import numpy as np
import pandas as pd
import pytest

import ensemblr
from tests.helpers import simulated

CHEAP = {"learners": "linear", "folds": 3, "repeats": 1, "jobs": 1}


def graded(*labels):
    table = simulated(60)
    return table.assign(y=np.array(labels)[pd.qcut(table["y"], len(labels), labels=False)])


def test_a_categorical_of_numbers_is_classes_unless_told_otherwise():
    table = graded(1, 2, 3).astype({"y": "category"})
    assert ensemblr.evaluate(table, "y", **CHEAP).to_dict()["dataset"]["classes"] == ["1", "2", "3"]
    assert "cv_r2" in ensemblr.evaluate(table, "y", task="regression", **CHEAP).table


def test_a_few_labels_that_mostly_look_like_numbers_lead_to_the_option():
    with pytest.raises(ensemblr.InputError, match="add --task classification"):
        ensemblr.evaluate(table := graded("1", "2", "3a"), "y", **CHEAP)
    result = ensemblr.evaluate(table, "y", task="classification", **CHEAP)
    assert set(result.predictions["observed"]) == {"1", "2", "3a"}


def test_a_class_is_never_an_outlier():
    table = pd.DataFrame({"x": np.arange(60) / 7, "y": ["a"] * 15 + ["b"] * 45})
    assert (
        ensemblr.evaluate(table, "y", protocol="paper", **CHEAP).to_dict()["dataset"]["rows"] == 60
    )


def test_classes_take_no_bounds_in_predict():
    table = graded("low", "high")
    with pytest.raises(ensemblr.InputError, match="holds classes"):
        ensemblr.predict(ensemblr.fit(table, "y", **CHEAP), table, bounds="0,1")


def test_groups_may_be_a_label_for_each_row():
    table, labels = simulated(), np.arange(40) // 4
    result = ensemblr.evaluate(table.drop(columns="y"), table["y"], group=labels, **CHEAP)
    found = result.predictions
    assert found.groupby(labels[found["row"]])["fold"].nunique().max() == 1
    assert result.to_dict()["dataset"]["features"] == ["x0", "x1", "x2"]


def test_a_derived_feature_that_cannot_be_computed_is_flagged():
    model = ensemblr.fit(simulated(), "y", derive="ratio=x1/x2", **CHEAP)
    notes = model.predict_table(pd.DataFrame({"x0": 0, "x1": 0.1, "x2": [0.5, 0]}))["note"]
    assert ["ratio cannot be computed" in note for note in notes] == [False, True]


def test_the_option_of_study_features_leaves_out_a_derived_feature_too():
    table, keywords = simulated(), CHEAP | {"derive": "square=x2**2"}
    study = ensemblr.study_features(table, "y", **keywords)
    words = shlex.split(study.option)
    keywords |= {flag[2:]: value for flag, value in zip(words[::2], words[1::2], strict=True)}
    assert "square" not in study.selected
    assert (
        ensemblr.evaluate(table, "y", **keywords).to_dict()["dataset"]["features"] == study.selected
    )


def test_an_estimator_names_a_target_that_has_no_values():
    table = simulated().assign(z=np.nan)
    with pytest.raises(ensemblr.InputError, match="z has a value in 0 rows"):
        ensemblr.EnsembleRegressor("linear").fit(table[["x0"]], table[["y", "z"]])


def test_a_classifiers_model_gives_back_classes_that_were_floats():
    table = graded(0.0, 1.0)
    estimator = ensemblr.EnsembleClassifier("linear", repeats=1).fit(table[["x0"]], table["y"])
    assert (estimator.model_.predict(table) == estimator.predict(table[["x0"]])).all()


def test_a_derived_feature_with_no_value_at_all_is_refused():
    with pytest.raises(ensemblr.InputError, match="cannot be computed in any row"):
        ensemblr.evaluate(simulated(), "y", derive="r=log(-x0**2)", **CHEAP)


def test_categories_of_one_row_raise_no_alarm_about_skill_within_them():
    assert ensemblr.evaluate(simulated(), "y", by="x2", **CHEAP).to_dict()["warnings"] == []


def test_several_targets_have_one_table_of_scores_by_category():
    table = simulated().assign(z=lambda t: t["y"] ** 2, kind=["a", "b"] * 20)
    found = ensemblr.evaluate(table, "y,z", by="kind", **CHEAP).by_category
    assert found.groupby("target")["category"].nunique().to_dict() == {"y": 2, "z": 2}
