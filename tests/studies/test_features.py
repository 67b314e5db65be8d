"""`study features`, on simulated tables."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import ensemblr
from tests.helpers import run_cli

CHEAP = {"learners": "linear,knn", "folds": 5, "jobs": 1}


def noise(rows, features, seed=0):
    values = np.random.default_rng(seed).uniform(0, 1, (rows, features + 1))
    return pd.DataFrame(values, columns=[*(f"x{at}" for at in range(features)), "y"])


@pytest.fixture(scope="module")
def table():
    """x0 matters most, but `copy` stands in for it; x1 matters a little, and nothing else."""
    table = noise(100, 5)
    table.insert(5, "copy", 2 * table["x0"] + 0.01 * table["y"].to_numpy()[::-1])
    return table.assign(y=9 * table["x0"] + table["x1"] + 0.3 * table["y"])


def test_a_redundant_feature_goes_before_a_weak_one_and_is_named_with_its_twin(table):
    study = ensemblr.study_features(table, "y", **CHEAP)
    assert study.selected in (["x0", "x1"], ["x1", "copy"])
    assert "x0 and copy stand in for each other" in study.verdict.text
    assert study.chosen.set_index("feature")["chosen"][["x1", "x3"]].tolist() == [1, 0]


def test_rises_are_those_of_refitting_in_scikit_learn(table):
    folds, least_squares = np.arange(100) % 5, ensemblr.Learner("ols", LinearRegression())
    options = {"learners": [least_squares], "folds": folds, "bounds": "-99,", "jobs": 1}
    study = ensemblr.study_features(table, "y", sets={"both": ["x0", "x1"]}, **options)

    def rmse(*dropped):
        X = table.drop(columns=["y", *dropped])
        found = cross_val_predict(LinearRegression(), X, table["y"], cv=PredefinedSplit(folds))
        return np.sqrt(np.mean((found - table["y"]) ** 2))

    rises = study.table.set_index("feature")
    assert study.to_dict()["rmse_all"] == pytest.approx(rmse())
    for name, dropped in {"x1": ["x1"], "x3": ["x3"], "both": ["x0", "x1"]}.items():
        assert rises.loc[name, "rise"] == pytest.approx(rmse(*dropped) - rmse())
    assert rises.loc["x1", "rise_low"] > 0 > rises.loc["x3", "rise_low"]


def test_on_wide_noise_the_selection_shows_no_skill():
    ratios = []
    for seed in range(3):
        table = noise(40, 80, seed)
        study = ensemblr.study_features(table, "y", **CHEAP | {"learners": "linear"})
        ratios.append(study.to_dict()["rmse_selected"] / table["y"].std(ddof=0))
    assert np.mean(ratios) > 0.98
    assert list(study.path["features"][:3]) == [80, 40, 28]


def test_a_few_real_features_are_found_among_many():
    table = noise(90, 120)
    table["y"] = 0.2 * table["y"] + table[["x7", "x50", "x99"]].sum(axis=1)
    study = ensemblr.study_features(table, "y", **CHEAP | {"learners": "linear"})
    assert {"x7", "x50", "x99"} <= set(study.selected)
    assert len(study.selected) < 8


def test_it_ends_with_an_option_that_works(table, tmp_path):
    table.to_csv(path := tmp_path / "t.csv", index=False)
    common = [path, "--target", "y", "--learners", "linear", "--folds", "4"]
    option = run_cli("study", "features", *common).out.splitlines()[-1].split()
    content = json.loads(run_cli("evaluate", *common, *option, "--format", "json").out)
    assert len(content["dataset"]["features"]) == 2


@pytest.mark.parametrize("name", ["features", "sizes", "samples", "tuners"])
def test_every_study_takes_classes_and_categories(name):
    table = noise(60, 3).assign(kind=[*"abc"] * 20)
    table["y"] = np.where(table["x0"] + 0.2 * table["y"] > 0.6, "pass", "fail")
    extra = {"budget": 4} if name == "tuners" else {}
    study = getattr(ensemblr, f"study_{name}")(
        table, "y", repeats=1, **CHEAP | {"folds": 3}, **extra
    )
    assert ("Brier" in study.render(), "RMSE" in study.render()) == (True, False)
    assert {"p_fail", "p_pass"} <= set(study.predictions)
