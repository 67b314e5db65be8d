import numpy as np
import pytest

import ensemblr
from tests.helpers import run_cli, simulated
from tests.model.models import CHEAP, soils

OPTIONS = ["--target", "y", "--folds", 3, "--repeats", 1, "--jobs", 1]


def test_the_model_is_the_row_that_evaluate_scored():
    result = ensemblr.evaluate(soils(), "y", learners="linear,knn,svr", **CHEAP)
    for asked, name in ((None, "ens3"), ("ens2", "ens2"), ("knn", "knn"), ("mean", "mean")):
        model = ensemblr.fit(result, model=asked, jobs=1)
        assert model.predictor.provenance.cv["rmse"] == pytest.approx(result.table["cv_rmse"][name])
        error = np.sqrt(np.mean((model.predict(soils()) - soils()["y"]) ** 2))
        assert error == pytest.approx(result.table["final_fit_rmse"][name])
    with pytest.raises(ensemblr.InputError, match="Unknown model 'ens7'"):
        ensemblr.fit(result, model="ens7")
    with pytest.raises(ensemblr.InputError, match="give folds to `evaluate`"):
        ensemblr.fit(result, folds=5)


def test_rows_without_a_target_are_named(tmp_path):
    table = simulated(12)
    table.loc[[2, 7], "y"] = np.nan
    table.to_csv(tmp_path / "t.csv", index=False)
    run = run_cli("fit", tmp_path / "t.csv", "--model", "linear", "--out", tmp_path / "m", *OPTIONS)
    assert "(rows 4, 9); 10 are used" in " ".join(run.out.split())


def test_fit_harms_no_other_file(tmp_path):
    data = tmp_path / "t.csv"
    simulated().to_csv(data, index=False)
    before = data.read_bytes()
    (other := tmp_path / "notes.txt").write_text("mine")
    refusals = {
        data: "is an input",
        other: "is not a model",
        tmp_path: "is a folder",
        data / "m": "Cannot write",
    }
    for out, cause in refusals.items():
        run = run_cli("fit", data, "--learners", "linear", "--out", out, *OPTIONS)
        assert run.code == 2
        assert cause in run.err
    assert data.read_bytes() == before


@pytest.mark.parametrize(("learner", "holds"), [("linear", False), ("knn", True)])
def test_fit_says_when_the_file_holds_training_rows(tmp_path, learner, holds):
    saved = ensemblr.save(ensemblr.fit(soils(), "y", model=learner, **CHEAP), tmp_path / "m")
    (notice,) = (text for text in saved.notices() if "holds training rows" in text)
    assert (learner in notice) == holds


def test_the_training_range_leaves_out_removed_outliers():
    table = simulated()
    table.loc[0, "x0"] = 50
    model = ensemblr.fit(table, "y", learners="knn", protocol="paper", **CHEAP)
    assert "x0 is outside the training range" in model.predict_table(table)["note"][0]
    assert "optimistic" in model.description
