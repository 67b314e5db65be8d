"""Files that a release wrote open in every later one. Never write these files again.

Each model was fitted on a simulated table with a text column and empty cells. `expected.csv` has
new rows, and what each model predicted for them when it was saved.
"""

import json
from pathlib import Path

import pandas as pd
import pytest

import ensemblr

FOLDER = Path(__file__).with_name("1")
MODELS = [
    "rf",
    "svr",
    "ann",
    "hyfis",
    "xgb",
    "knn",
    "sma-gbrt",
    "gbrt",
    "gp",
    "linear",
    "mean",
    "ens3",
]


@pytest.mark.parametrize("name", MODELS)
def test_a_model_predicts_what_it_did(name):
    expected = pd.read_csv(FOLDER / "expected.csv")
    model = ensemblr.load(FOLDER / f"{name}.ensemblr")
    found = model.predict_table(expected)
    assert found["prediction"].to_numpy() == pytest.approx(expected[name], rel=1e-7)
    assert found["upper"].to_numpy() == pytest.approx(expected[f"{name} upper"], rel=1e-7)
    assert "simulated stand-in" in model.description
    assert set(ensemblr.explain(model).importance["feature"]) == {"x0", "x1", "x2", "kind"}


def keys(content, path=""):
    if isinstance(content, list):
        return {key for item in content for key in keys(item, path)}
    if not isinstance(content, dict):
        return {path}
    return {key for name, value in content.items() for key in keys(value, f"{path}/{name}")}


def test_a_stored_result_keeps_its_keys(tmp_path):
    ensemblr.evaluate("dataset-a", learners="linear,knn", repeats=1, out=tmp_path)
    stored, now = (json.loads((f / "result.json").read_text()) for f in (FOLDER, tmp_path))
    assert keys(stored) <= keys(now)
