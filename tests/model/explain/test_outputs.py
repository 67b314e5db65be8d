import sys

import pandas as pd
import pytest

import ensemblr
from tests.helpers import run_cli
from tests.model.models import CHEAP, soil_model, soils, stand_in_model


def test_a_file_alone_explains_itself_and_says_what_more_would_add(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "shap", None)
    path = ensemblr.save(soil_model(), tmp_path / "m").path
    text = run_cli("explain", path).out
    for part in ("Permutation importance", "Partial dependence", "Rules of hyfis", "--data FILE"):
        assert part in text
    assert 'pip install ".[shap]"' in ensemblr.explain(path, soils()).notices()[-1]
    with pytest.raises(ensemblr.InputError, match=r"\.\[shap\]"):
        ensemblr.explain(path, soils(), shap_rows=3)


def test_every_output_names_the_stand_in_and_no_file_is_lost(tmp_path):
    pytest.importorskip("shap")
    found = ensemblr.explain(stand_in_model(), "dataset-ab", shap_rows=5, out=tmp_path)
    texts = [file.read_text("utf-8") for file in tmp_path.glob("[!r]*") if file.suffix != ".png"]
    assert len(texts) == 9
    for text in [*texts, *map(found.render, ("table", "csv", "latex"))]:
        assert "simulated stand-in" in text
        assert "samples like these" in " ".join(text.split()) or "<svg" in text

    (tmp_path / "mine.txt").write_text("keep")
    other = ensemblr.explain(soil_model(), features="soil")
    with pytest.raises(ensemblr.InputError, match="--overwrite"):
        other.write(tmp_path)
    other.write(tmp_path, overwrite=True)
    assert (tmp_path / "mine.txt").exists()
    assert not list(tmp_path.glob("shap*"))


def test_figures_take_dates_and_dollar_signs():
    table = soils().rename(columns={"dose": r"$\bad{$"})
    table["day"] = pd.date_range("2024-01-01", periods=60)[table["y"].rank().astype(int) - 1]
    found = ensemblr.explain(ensemblr.fit(table, "y", learners="linear", **CHEAP))
    assert all(figure._repr_png_()[:4] == b"\x89PNG" for figure in found.figures().values())
    assert found.dependence.query("feature == 'day'")["value"].str.startswith("2024-").all()


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"features": "dosee"}, "Did you mean 'dose'"),
        ({"data": soils().drop(columns="soil")}, "lacks the column 'soil'"),
        ({"data": soils(1)}, "at least 2"),
        ({"shap_rows": 5}, "Add --data"),
        ({"shet": 1}, "Did you mean 'sheet'"),
    ],
)
def test_bad_input_names_its_cause(keywords, cause):
    with pytest.raises(ensemblr.InputError, match=cause):
        ensemblr.explain(soil_model(), **keywords)
