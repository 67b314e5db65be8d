"""No member explodes, and every category is encoded. All tables are simulated."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import ensemblr
from tests.helpers import simulated

CHEAP = {"learners": "linear,knn", "folds": 5, "repeats": 1, "jobs": 1}


def line(rows=80, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(10, 20, (rows, 2)), columns=["a", "b"])
    return table.assign(y=3 * table["a"] + rng.normal(0, 0.3, rows))


def r2(table, name=None, **options):
    result = ensemblr.evaluate(table, "y", **CHEAP | options)
    return result.table.loc[name or result.default, "cv_r2"]


def test_a_column_that_is_constant_up_to_rounding_is_constant():
    table = line().assign(total=np.resize([1.0, 0.9999999999999999], 80))
    model = ensemblr.fit(table, "y", **CHEAP)
    new = pd.DataFrame({"a": 15.0, "b": 15.0, "total": [1.0, 0.999]})
    assert model.predict_table(new)["prediction"].tolist() == pytest.approx([45, 45], abs=0.5)
    table.loc[3, "total"] = 0.999
    assert r2(table) > 0.99


@pytest.mark.parametrize("factor", [1000, -1e6])
def test_one_mistyped_cell_costs_only_its_own_row(factor):
    table = line(200)
    table.loc[17, "a"] *= factor
    assert r2(table, "linear") > 0.93


def test_a_trend_goes_on_past_the_data_but_not_to_absurdity():
    model = ensemblr.fit(line(), "y", model="linear", repeats=1)
    assert model.predict({"a": 23, "b": 15})[0] == pytest.approx(69, abs=0.5)
    with pytest.warns(UserWarning, match="far outside the training range"):
        assert 55 < model.predict({"a": 200, "b": 15})[0] < 80
    assert "far outside" in model.predict_table({"a": 200, "b": 15})["note"][0]


def test_a_target_that_was_never_negative_stays_so_unless_bounds_lift_the_floor():
    table = line().assign(y=lambda t: (t["y"] - 45).clip(lower=0))
    assert ensemblr.evaluate(table, "y", **CHEAP).predictions["predicted"].min() == 0
    assert ensemblr.evaluate(table, "y", bounds="-50,", **CHEAP).predictions["predicted"].min() < 0
    paper = ensemblr.evaluate(table, "y", protocol="paper", **CHEAP)
    assert paper.predictions["predicted"].min() < 0
    model, low = ensemblr.fit(table, "y", model="linear", repeats=1), {"a": 10.5, "b": 15}
    found = model.predict_table(low).iloc[0]
    assert (found["prediction"], found["lower"], "moved to the bound" in found["note"]) == (
        0,
        0,
        True,
    )
    assert model.predict_table(low, bounds="-inf,")["prediction"][0] < 0


def test_the_floor_is_learnt_inside_the_folds():
    table, labels = line().assign(y=lambda t: (t["y"] - 45).clip(lower=0)), np.arange(80) % 4
    changed = table.assign(y=np.where(labels == 0, -1.0, table["y"]))
    before, after = (
        ensemblr.evaluate(each, "y", **CHEAP | {"folds": labels}).predictions.query("fold == 0")
        for each in (table, changed)
    )
    assert sorted(before["predicted"]) == sorted(after["predicted"])


def varieties(levels, effect=1.0):
    rng = np.random.default_rng(1)
    variety, x = np.arange(4 * levels) % levels, rng.normal(size=4 * levels)
    y = effect * rng.normal(size=levels)[variety] + x + rng.normal(0, 0.15, len(x))
    return pd.DataFrame({"variety": [f"v{each}" for each in variety], "x": x, "y": y})


@pytest.mark.parametrize("levels", [60, 400])
def test_many_levels_score_as_one_hot_ridge_does(levels):
    table, folds = varieties(levels), np.random.default_rng(0).permutation(4 * levels) % 10
    wide = pd.get_dummies(table.drop(columns="y"), dtype=float)
    predicted = cross_val_predict(RidgeCV([0.03]), wide, table["y"], cv=PredefinedSplit(folds))
    expected = 1 - np.mean((predicted - table["y"]) ** 2) / table["y"].var(ddof=0)
    assert r2(table, "linear", folds=folds) == pytest.approx(expected, abs=0.01)


def test_levels_without_an_effect_do_no_harm_and_survive_saving(tmp_path):
    table = varieties(60, effect=0)
    assert r2(table) > r2(table, drop="variety") - 0.005
    model = ensemblr.fit(varieties(60), "y", out=tmp_path / "m", **CHEAP)
    new = pd.DataFrame({"variety": ["v3", "new", None], "x": 0.0})
    assert np.array_equal(ensemblr.load(tmp_path / "m").predict(new), model.predict(new))
    assert abs(model.predict(new)[1]) < 0.5


def test_level_effects_leak_no_held_out_target():
    table, folds = varieties(40), np.arange(160) // 40
    changed = table.assign(y=np.where(folds == 1, 50 - table["y"], table["y"]))
    before, after = (
        ensemblr.evaluate(each, "y", **CHEAP | {"folds": folds}).predictions.query("fold == 1")
        for each in (table, changed)
    )
    assert sorted(before["predicted"]) == sorted(after["predicted"])


def test_a_row_with_no_value_gets_no_number():
    model = ensemblr.fit(line(), "y", model="linear", repeats=1)
    found = model.predict_table(pd.DataFrame({"id": [1, 2], "a": [15, None], "b": None}))
    assert found[["prediction", "lower"]].isna().to_numpy().tolist() == [[False] * 2, [True] * 2]


def test_leave_one_out_takes_memory_in_proportion_to_the_rows():
    def peak(rows):
        tracemalloc.start()
        ensemblr.evaluate(simulated(rows), "y", learners="mean", folds="loo", jobs=1)
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    peak(20)
    assert peak(900)[0] < 4.5 * peak(300)[0]


class Quitter(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        raise SystemExit(0)

    def predict(self, X):
        return X[:, 0]


def test_a_learner_that_exits_is_listed_as_failed():
    learners = [ensemblr.Learner("quitter", Quitter()), "linear"]
    result = ensemblr.evaluate(line(), "y", **CHEAP | {"learners": learners})
    assert result.failed == {"quitter": "it called sys.exit(0)"}


def test_a_far_value_is_no_slip_if_its_target_bears_it_out():
    table = line()
    table.loc[0, ["a", "y"]] = 1000.0, 3000.0
    model = ensemblr.fit(table, "y", model="linear", repeats=1)
    assert model.predict(pd.DataFrame({"a": [12, 800], "b": 15})) == pytest.approx([36, 2400], 0.01)


def test_a_trend_in_logarithms_goes_on_but_is_not_multiplied_without_end():
    table = line().assign(y=lambda t: np.exp(t["a"] - 10))
    model = ensemblr.fit(table, "y", model="linear", log_target=True, repeats=1)
    near, far = model.predict_table(pd.DataFrame({"a": [21.9, 150], "b": 15}))["prediction"]
    assert near == pytest.approx(np.exp(11.9), rel=0.01)
    assert far < 13 * table["y"].max()


@pytest.mark.parametrize("bounds", [",", (None, None)])
def test_two_empty_ends_lift_the_floor(bounds):
    table = line().assign(y=lambda t: (t["y"] - 45).clip(lower=0))
    assert ensemblr.evaluate(table, "y", bounds=bounds, **CHEAP).predictions["predicted"].min() < 0


@pytest.mark.parametrize("design", ["group", "time"])
def test_levels_that_never_recur_do_not_hide_the_real_features(design):
    rng, feed = np.random.default_rng(0), np.arange(300) // 5
    carbon, x = rng.uniform(-2, 2, 60)[feed], rng.normal(size=300)
    table = pd.DataFrame({"feed": [f"f{each}" for each in feed], "carbon": carbon, "x": x})
    table = table.assign(study=feed // 2, y=carbon**2 + 0.5 * x + rng.normal(0, 0.2, 300))
    options = {"learners": "knn", design: "study"}
    assert r2(table, **options) == pytest.approx(r2(table, drop="feed", **options), abs=0.03)
    assert ensemblr.evaluate(table, "y", **CHEAP | options).table.loc["knn", "final_fit_r2"] > 0.9


def test_a_slip_in_training_does_not_hide_a_later_one():
    table = line()
    table.loc[17, "a"] *= 1000
    model = ensemblr.fit(table, "y", model="linear", repeats=1)
    assert "far outside" in model.predict_table({"a": 150, "b": 15})["note"][0]
