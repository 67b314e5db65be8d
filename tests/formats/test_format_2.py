"""Files that a release wrote open in every later one. Never write these files again.

The models were fitted on a simulated table with empty cells, a unit, and categories of 3 and 40
levels. `numbers` and `classes` hold every built-in learner, and `targets` has two targets, a
derived column, logarithms and bounds. Each CSV has what its model gave for `new.csv`.
"""

from pathlib import Path

import pandas as pd
import pytest

import ensemblr

FOLDER = Path(__file__).with_name("2")


@pytest.mark.parametrize("name", ["numbers", "classes", "targets"])
def test_a_model_predicts_what_it_did(name):
    model, expected = (
        ensemblr.load(FOLDER / f"{name}.ensemblr"),
        pd.read_csv(FOLDER / f"{name}.csv"),
    )
    found = model.predict_table(FOLDER / "new.csv")[expected.columns]
    pd.testing.assert_frame_equal(
        found.drop(columns="note"), expected.drop(columns="note"), check_dtype=False, rtol=1e-6
    )
    assert "far outside" in found["note"][1]
    assert "simulated stand-in" in model.description


def test_a_model_keeps_what_explain_and_optimise_need():
    model = ensemblr.load(FOLDER / "targets.ensemblr")
    assert {"x0", "variety"} <= set(ensemblr.explain(model["y"]).importance["feature"])
    assert ensemblr.optimise(model, maximise="z", vary="x0,x2").table["prediction_z"].max() <= 4
