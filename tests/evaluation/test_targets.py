"""Several targets in one run, and derived columns."""

import json

import numpy as np
import pandas as pd
import pytest

import ensemblr
from tests.helpers import run_cli, simulated

CHEAP = {"learners": "linear,knn", "folds": 4, "repeats": 1, "jobs": 1}


@pytest.fixture
def table():
    table = simulated(50).assign(z=lambda t: 5 - t["x2"] + 0.1 * t["y"])
    table.loc[::5, "z"] = np.nan
    return table


def test_each_target_is_what_its_own_run_gives(table):
    result = ensemblr.evaluate(table, "y:z", **CHEAP)
    for target, other in ("yz", "zy"):
        alone = ensemblr.evaluate(table, target, drop=other, **CHEAP)
        assert result[target].table.equals(alone.table)
        assert result.table.loc[target, "cv_rmse"] == alone.table.loc["ens2", "cv_rmse"]
    assert result.table["rows"].to_dict() == {"y": 50, "z": 40}
    assert result.to_dict()["targets"]["z"]["dataset"]["features"] == ["x0", "x1", "x2"]
    assert max(map(len, result.render().splitlines())) <= 80


def test_a_repeated_option_scores_both_and_a_failed_target_is_named(table, tmp_path):
    table.assign(flat=1.0).to_csv(path := tmp_path / "t.csv", index=False)
    targets = ["--target", "y", "--target", "flat,z", "--learners", "linear", "--repeats", "1"]
    content = json.loads(run_cli("evaluate", path, *targets, "--format", "json").out)
    assert (list(content["targets"]), content["failed"][0]["name"]) == (["y", "z"], "flat")
    assert "The target flat failed" in run_cli("evaluate", path, *targets).out


def test_one_model_file_predicts_every_target(table, tmp_path):
    ensemblr.fit(table, ["y", "z"], bounds={"z": (0, 6)}, out=tmp_path / "m", **CHEAP)
    model, new = ensemblr.load(tmp_path / "m"), simulated(7, seed=3).drop(columns="y")
    found = model.predict_table(new)
    names = [f"{part}_{target}" for target in "yz" for part in ("prediction", "lower", "upper")]
    assert list(found.columns[3:]) == [*names, "note"]
    assert np.array_equal(found[["prediction_y", "prediction_z"]], model.predict(new))
    assert np.array_equal(found["upper_z"], model.predict_interval(new)[:, 1, 1])
    assert found["upper_z"].max() == 6 < found["prediction_y"].max()
    alone = ensemblr.fit(table, "y", drop="z", **CHEAP)
    assert np.array_equal(model["y"].predict(new), alone.predict(new))


def test_classes_among_several_targets_are_refused(table):
    with pytest.raises(ensemblr.InputError, match="must all be numbers, and 'ok'"):
        ensemblr.evaluate(table.assign(ok=table["y"] > 10), "y,ok", **CHEAP)


@pytest.fixture
def fuels():
    table = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (50, 3)), columns=[*"CHN"])
    return table.assign(y=7 * table["H"] / table["C"])


@pytest.mark.parametrize(("features", "asked"), [(None, "CHN"), ("H/C", "CH")])
def test_a_model_computes_its_derived_columns_from_the_raw_ones(fuels, tmp_path, features, asked):
    options = {"derive": "H/C=H/C", "features": features, "learners": "linear", "repeats": 1}
    ensemblr.fit(fuels, "y", out=tmp_path / "m", test=fuels[:9], **options)
    model = ensemblr.load(tmp_path / "m")
    assert model.schema.names == tuple(asked)
    assert model.predict({"C": 4, "H": 6, "N": 5})[0] == pytest.approx(10.5, abs=0.01)
    assert model.predictor.provenance.test["r2"] > 0.999


@pytest.mark.parametrize(
    ("derive", "cause"),
    [
        ("r=y/C", "'y' is the target"),
        ("C=H*2", "already has a column"),
        ("r=H/Q", "Unknown --derive column 'Q'"),
        ("H/C", "takes NAME=EXPRESSION"),
        ("r=__import__('os')", "Unknown function"),
    ],
)
def test_a_wrong_derived_column_is_refused(fuels, derive, cause):
    with pytest.raises(ensemblr.InputError, match=cause):
        ensemblr.evaluate(fuels, "y", derive=derive, **CHEAP)
