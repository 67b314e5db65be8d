import io

import numpy as np
import pandas as pd
import pytest

import ensemblr
from tests.helpers import run_cli, simulated
from tests.model.models import CHEAP, soil_model, soils, stand_in_model


@pytest.fixture
def saved(tmp_path):
    return ensemblr.save(soil_model(), tmp_path / "m.ensemblr").path


def test_columns_are_matched_by_name():
    new, model = soils(9, seed=1), soil_model()
    shuffled = new[["noise", "y", "soil", "dose"]].assign(extra="text")
    assert (model.predict(shuffled) == model.predict(new)).all()
    with pytest.raises(ensemblr.InputError, match="lacks the column 'dose'"):
        model.predict(new.drop(columns="dose"))
    with pytest.raises(ensemblr.InputError, match="matched by name"):
        model.predict(np.ones((2, 3)))


def test_no_row_vanishes_and_each_doubt_is_noted(saved, tmp_path):
    rows = "id,dose,soil,noise\n007,1,clay,0\n008,,clay,0\n009,9,clay,0\n010,99,peat,0\n"
    (tmp_path / "new.csv").write_text(rows)
    run = run_cli("predict", saved, tmp_path / "new.csv")
    found = pd.read_csv(io.StringIO(run.out), dtype={"id": str}, keep_default_na=False)
    assert list(found)[4:] == ["prediction", "lower", "upper", "note"]
    assert list(found["id"]) == ["007", "008", "009", "010"]
    assert found["prediction"][:3].is_monotonic_increasing
    assert list(found["note"][:3]) == ["", "dose is empty (imputed)", ""]
    assert "dose is outside the training range" in found["note"][3]
    assert "soil is a category not seen" in found["note"][3]
    assert "apply to new samples" in run.err


def test_one_row_is_predicted_as_in_the_batch():
    new, model = soils(8, seed=2), soil_model()
    new.loc[2, "dose"], new.loc[3, "soil"], new.loc[4, "soil"] = np.nan, None, "peat"
    alone = pd.concat([model.predict_table(new.iloc[[row]]) for row in range(len(new))])
    pd.testing.assert_frame_equal(alone, model.predict_table(new), rtol=1e-12, check_dtype=False)


def test_blocks_keep_the_order(monkeypatch):
    new = soils(700, seed=3)
    whole = soil_model().predict(new)
    monkeypatch.setattr("ensemblr.model.predictor.BLOCK_CELLS", 1)
    np.testing.assert_allclose(soil_model().predict(new), whole, rtol=1e-12)


def test_a_frame_keeps_its_index_so_that_assignment_lines_up():
    new = soils(4, seed=1).set_axis([3, 1, 0, 2])
    new["guess"] = ensemblr.predict(soil_model(), new)["prediction"]
    assert (new["guess"] == soil_model().predict(new)).all()


def test_earlier_predictions_in_the_input_are_kept():
    table = soils(3)
    for _ in range(3):
        table = soil_model().predict_table(table)
    assert table.columns.is_unique
    assert sum(name.startswith("prediction") for name in table) == 3


def test_a_sample_on_the_command_line_or_on_stdin(saved, monkeypatch):
    typed = run_cli("predict", saved, "dose=4,5", "soil=sand", "noise=0")
    piped = io.TextIOWrapper(io.BytesIO(b"dose,soil,noise\n4.5,sand,0\n"))
    monkeypatch.setattr("sys.stdin", piped)
    expected = soil_model().predict({"dose": 4.5, "soil": "sand", "noise": 0})
    for run in (typed, run_cli("predict", saved)):
        assert pd.read_csv(io.StringIO(run.out))["prediction"][0] == pytest.approx(expected[0])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["dose=abc", "soil=sand", "noise=0"], "'abc' is not a number"),
        (["dose=1", "dose=2"], "each name once"),
        (["absent.csv"], "Cannot read"),
        (["dose=1", "soil=sand", "noise=0", "--level", "90"], "between 0 and 1"),
        (["dose=1", "soil=sand", "noise=0", "--bounds", "9,1"], "LOW,HIGH"),
    ],
)
def test_bad_input_gets_one_message(saved, words, cause):
    run = run_cli("predict", saved, *words)
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)
    assert cause in run.err


def test_the_missing_value_mark_of_fitting_holds_for_new_rows(tmp_path):
    ensemblr.fit(simulated(), "y", learners="linear", na=-200, out=tmp_path / "m", **CHEAP)
    new = pd.DataFrame({"x0": [-200, np.nan], "x1": 0.0, "x2": 0.0})
    found = ensemblr.predict(tmp_path / "m", new)
    assert found["prediction"][0] == found["prediction"][1]


def test_an_overflow_costs_only_its_own_row():
    model = ensemblr.fit(simulated(), "y", learners="linear", protocol="paper", **CHEAP)
    found = model.predict_table(pd.DataFrame({"x0": [1.7e308, 0], "x1": 0.0, "x2": 0.0}))
    assert list(found["prediction"].isna()) == [True, False]
    assert "no prediction" in found["note"][0]


def test_simulated_data_is_named_wherever_the_model_speaks(tmp_path):
    model = stand_in_model()
    saved = ensemblr.save(model, tmp_path / "m")
    outputs = [saved.render(format) for format in ("json", "csv", "markdown", "latex")]
    outputs += [repr(model), model.predict_table(dict.fromkeys(model.schema.names, 1)).to_csv()]
    assert all("simulated stand-in" in output for output in outputs)


def test_threads_give_what_one_does(monkeypatch):
    new = soils(300, seed=2).assign(dose=lambda t: 3 * t["dose"])
    expected = soil_model().predict_table(new)
    monkeypatch.setattr("ensemblr.model.predictor.THREAD_ROWS", 40)
    pd.testing.assert_frame_equal(soil_model().predict_table(new), expected)
