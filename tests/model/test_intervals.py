"""Prediction intervals, on simulated tables and real ones."""

import subprocess
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import ExtraTreeRegressor

import ensemblr
from ensemblr.model.intervals.conformal import Calibration
from ensemblr.model.intervals.forest import Forest
from tests.helpers import simulated
from tests.model.models import CHEAP, rewrite, soils
from tests.shared_data import shared_file

FOREST = {"learners": "rf", "settings": {"rf": {"n_estimators": 15}}} | CHEAP


def coverage(model, rows, target="y", level=0.9):
    lower, upper = model.predict_interval(rows, level).T
    return np.mean((lower <= rows[target]) & (rows[target] <= upper))


def width(model, rows):
    return np.diff(model.predict_interval(rows)).mean()


def uneven(rows, seed):
    """The noise grows with x0, and so does y."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.random((rows, 3))).add_prefix("x")
    noise = (0.1 + 2 * table["x0"] ** 2) * rng.normal(size=rows)
    return table.assign(y=20 + 20 * table["x0"] + 5 * table["x1"] + noise)


@cache
def uneven_model():
    return ensemblr.fit(uneven(300, 0), "y", learners="linear,knn", **CHEAP)


@pytest.mark.parametrize(("level", "rank"), [(0.5, 10), (0.9, 18), (0.95, 19)])
def test_the_reach_is_the_conformal_order_statistic(level, rank):
    """Of n residuals, the ⌈(n + 1) × level⌉th smallest, however often they are repeated."""
    for repeats in (1, 3):
        errors = np.tile(np.arange(1.0, 20), repeats)
        assert Calibration.of(errors, np.ones(len(errors)), 19, False).reach(level) == rank


def test_the_forest_predicts_as_scikit_learns_trees_do(monkeypatch):
    trees, fit = [], ExtraTreeRegressor.fit

    def recorded(self, X, *others, **keywords):
        trees.append((self, X))
        return fit(self, X, *others, **keywords)

    monkeypatch.setattr(ExtraTreeRegressor, "fit", recorded)
    rng = np.random.default_rng(0)
    columns = np.column_stack([rng.lognormal(0, 4, 500), rng.integers(3, size=500), np.ones(500)])
    # With a single unit every tree sees every row.
    forest, own = Forest.fit(columns, rng.random(500), np.ones(500), np.zeros(500, int), 1)
    expected = np.mean([tree.predict(X) for tree, X in trees], axis=0)
    assert forest.predict(columns) == pytest.approx(expected, rel=1e-5)
    assert own == pytest.approx(expected)


def test_intervals_cover_new_observations_at_their_rate():
    train, new = simulated(300, noise=2), simulated(4000, noise=2, seed=1)
    options = {"learners": "linear,knn", "folds": 4, "repeats": 2}
    estimator = ensemblr.EnsembleRegressor(**options).fit(train.drop(columns="y"), train["y"])
    for model in (ensemblr.fit(train, "y", jobs=1, **options), estimator):
        for level in (0.6, 0.9):
            assert coverage(model, new, level=level) == pytest.approx(level, abs=0.05)


def test_the_width_follows_the_noise():
    model, new = uneven_model(), uneven(3000, 1)
    thirds = [rows for _, rows in new.groupby(new["x0"] * 3 // 1)]
    assert min(coverage(model, rows) for rows in thirds) > 0.8
    assert width(model, thirds[2]) > 2.5 * width(model, thirds[0])


@pytest.mark.parametrize("empty", [["x0"], ["x1"], ["x0", "x1"]])
def test_an_empty_cell_widens_the_interval_by_what_it_hides(empty):
    model, new = uneven_model(), uneven(1000, 1)
    assert 0.85 < coverage(model, new.assign(**dict.fromkeys(empty, np.nan))) < 0.97
    assert width(model, new.assign(x2=np.nan)) < 1.3 * width(model, new)


def test_a_level_never_seen_widens_the_interval():
    model, new = ensemblr.fit(soils(), "y", learners="linear", **CHEAP), soils(20, seed=1)
    assert width(model, new.assign(soil="peat")) > 3 * width(model, new)


def test_the_interval_grows_outside_the_data_but_not_without_end():
    model, new = uneven_model(), uneven(50, 1)
    inside, outside, absurd = (width(model, new.assign(x2=value)) for value in (0.5, 2, 1e300))
    assert 1.5 * inside < outside
    assert 1.5 * inside < absurd < 10 * inside


def test_a_rows_interval_is_the_same_alone_and_after_saving(tmp_path):
    model, new = uneven_model(), uneven(5000, 1)
    new.loc[::3, "x1"] = np.nan
    loaded = ensemblr.load(ensemblr.save(model, tmp_path / "m").path)
    alone = np.vstack([loaded.predict_interval(new[at : at + 1]) for at in range(0, 5000, 499)])
    assert alone == pytest.approx(model.predict_interval(new)[::499], rel=1e-9)


def test_predicting_does_not_import_the_trees(tmp_path):
    ensemblr.fit(soils(), "y", learners="linear", out=tmp_path / "m", **CHEAP)
    code = (
        "import sys, ensemblr; ensemblr.load(sys.argv[1]).predict_table("
        "dict(dose=1, soil='clay', noise=0)); sys.exit('sklearn.tree' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "m"], check=False).returncode == 0


@pytest.mark.parametrize("array", ["domain.landmarks", "widths.scale.forest.values"])
def test_damaged_arrays_show_on_loading(tmp_path, array):
    ensemblr.save(uneven_model(), tmp_path / "m")
    rewrite(
        tmp_path / "m",
        lambda _, entries: entries.update({f"model/{array}.npy": entries["model/probes.npy"][:-8]}),
    )
    with pytest.raises(ensemblr.InputError, match="damaged"):
        ensemblr.load(tmp_path / "m")


@pytest.mark.parametrize("classes", [False, True])
def test_a_row_that_breaks_a_sum_gets_a_note(classes):
    shares = 100 * np.random.default_rng(0).dirichlet([3, 3, 3], 80)
    table = pd.DataFrame(shares, columns=list("abc"))
    table["y"] = np.where(table["a"] > 33, "high", "low") if classes else np.sqrt(table["a"])
    model = ensemblr.fit(table, "y", learners="linear", **CHEAP)
    found = model.predict_table(pd.DataFrame({"a": [30, 50], "b": [30, 50], "c": 40}))
    assert list(found["note"]) == ["", "this combination of values is unlike any training row"]
    assert ("lower" in found) != classes


def test_groups_weigh_alike():
    """One large group is easy to predict, and must not speak for the small ones."""

    def groups_of(sizes, rng):
        group = np.repeat(np.arange(len(sizes)), sizes)
        x, noise = rng.random(len(group)), np.where(np.array(sizes)[group] > 5, 0.05, 1)
        return pd.DataFrame({"g": group, "x": x, "y": 9 + x + noise * rng.normal(size=len(x))})

    rng = np.random.default_rng(0)
    tables = [groups_of([200] + [5] * 14, rng) for _ in range(3)]
    models = [ensemblr.fit(each, "y", group="g", learners="linear", **CHEAP) for each in tables]
    assert np.mean([coverage(model, groups_of([5] * 200, rng)) for model in models]) >= 0.9


def test_without_being_told_of_groups_new_ones_are_covered_and_known_ones_stay_narrow():
    rng, group = np.random.default_rng(0), np.tile(np.arange(120), 10)
    table = pd.DataFrame(rng.normal(size=(120, 4))[group], columns=list("abcd"))
    table["heat"] = rng.random(1200)
    table["y"] = 20 + table["heat"] + rng.normal(size=120)[group] + 0.1 * rng.normal(size=1200)
    known, new = table[group < 40], table[group >= 40]
    model = ensemblr.fit(known[:320], "y", **FOREST)
    assert coverage(model, new) > 0.82
    assert coverage(model, known[320:]) > 0.82
    assert width(model, known[320:]) < 0.6 * width(model, new)


def test_without_being_told_of_time_later_dates_are_covered():
    rates = []
    for seed in range(4):
        walks = np.random.default_rng(seed).normal(size=(170, 4)).cumsum(axis=0)
        table = pd.DataFrame(walks, columns=list("abcy"))
        table["date"] = pd.date_range("2020-01-01", periods=170)
        rates.append(coverage(ensemblr.fit(table[:150], "y", **FOREST), table[150:]))
    assert np.mean(rates) > 0.8


@pytest.mark.parametrize(("group", "least"), [(list("CHNO"), 0.87), (None, 0.82)])
def test_new_feedstocks_are_covered(group, least):
    table = pd.read_csv(shared_file("hydrochar_hhv.csv"))
    rates = []
    for _, test in table.groupby(table.groupby(list("CHNO"), dropna=False).ngroup() % 3):
        train = table.drop(test.index)
        model = ensemblr.fit(train, "char_HHV", features="C:time_min", group=group, **FOREST)
        rates.append(coverage(model, test, "char_HHV"))
    assert np.mean(rates) >= least


def test_yacht_is_covered_at_high_speed_and_without_its_main_feature():
    table = pd.read_csv(shared_file("cases/yacht.csv")).sample(frac=1, random_state=7)
    target, test = table.columns[-1], table[200:]
    model = ensemblr.fit(table[:200], target, **FOREST)
    assert coverage(model, test.nlargest(27, "froude_number"), target) > 0.8
    assert coverage(model, test.assign(froude_number=np.nan), target) > 0.8
    assert model.predict_interval(test).min() >= 0


def test_a_perfect_fit_gives_a_narrow_interval():
    table = simulated().assign(y=lambda rows: 10 + rows["x0"])
    assert 0 <= width(ensemblr.fit(table, "y", learners="linear", **CHEAP), table) < 0.1


def test_too_few_rows_give_no_interval_and_say_so():
    model = ensemblr.fit(simulated(8), "y", learners="linear", **CHEAP)
    found = model.predict_table(simulated(2))
    assert found[["lower", "upper"]].isna().all(axis=None)
    assert found["note"].str.contains("too few rows").all()
    assert np.isfinite(model.predict_interval(simulated(2), 0.8)).all()
    with pytest.raises(ensemblr.InputError, match="needs 9"):
        model.predict_interval(simulated(2))


def test_bounds_hold_and_travel_with_the_file(tmp_path):
    model = ensemblr.fit(
        soils(), "y", learners="linear", bounds="15,50", out=tmp_path / "m", **CHEAP
    )
    new = pd.DataFrame({"dose": [-50, 5, 50], "soil": "sand", "noise": 0})
    found = ensemblr.predict(tmp_path / "m", new)
    assert (found["lower"][0], found["prediction"][0]) == (15, 15)
    assert (found["upper"][2], found["prediction"][2]) == (50, 50)
    assert list(found["note"].str.contains("moved to the bound")) == [True, False, True]
    assert list(model.predict_table(new, bounds="20,")["prediction"][::2]) == [20, 50]
    assert any("outside --bounds" in remark for remark in model.notes)


def test_on_logs_the_interval_is_a_ratio():
    model = ensemblr.fit(soils(), "y", learners="linear", log_target=True, **CHEAP)
    found = model.predict_table(soils(5, seed=1))
    np.testing.assert_allclose(found["lower"] * found["upper"], found["prediction"] ** 2)


def test_a_mistyped_training_cell_does_not_hide_that_a_new_value_is_far_outside():
    table = soils()
    table.loc[0, "dose"] *= 1000
    model = ensemblr.fit(table, "y", learners="linear", **CHEAP)
    notes = model.predict_table(soils(2, seed=1).assign(dose=[5, 100]))["note"]
    assert list(notes.str.contains("far outside")) == [False, True]
