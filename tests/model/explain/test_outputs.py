import json
import re
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import ensemblr
from tests.figures import drawn_texts, text_faults
from tests.helpers import run_cli
from tests.model.explain.models import grade_model, graded
from tests.model.models import CHEAP, soil_model, soils, stand_in_model

OLD_MODEL = Path(__file__).parents[2] / "formats" / "1" / "ens3.ensemblr"
SAMPLE = {"dose": 4, "soil": "clay", "noise": 0}


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing takes most of the time of writing a folder."""
    stand_in = {"svg": b"", "png": b""}
    monkeypatch.setattr("ensemblr.display.figure_style.figure_files", lambda _: stand_in)


@cache
def two_targets():
    table = soils().assign(**{"loss (°C)": lambda t: 5 * t["noise"]})
    return ensemblr.fit(table, ["y", "loss (°C)"], learners="linear", **CHEAP)


def test_a_file_alone_explains_itself(tmp_path):
    text = run_cli("explain", ensemblr.save(soil_model(), tmp_path / "m").path).out
    for part in ("Permutation importance", "Partial dependence", "Interactions", "SHAP values"):
        assert part in text
    assert "Rules of hyfis" in text


def test_the_terminal_shows_an_optimum():
    table = soils(80).assign(y=lambda t: 50 - (t["dose"] - 7) ** 2)
    parabola = ensemblr.Learner("parabola", make_pipeline(PolynomialFeatures(), LinearRegression()))
    model = ensemblr.fit(table, "y", features="dose,noise", learners=[parabola], **CHEAP)
    lines = str(ensemblr.explain(model)).splitlines()
    (peak,) = (line for line in lines if re.search("# (peak|dip)", line))
    assert float(peak.split()[0]) == pytest.approx(7, abs=0.5)
    bars = [line.count("#") for line in lines if "|" in line]
    assert bars[0] == 0 < bars[7] < peak.count("#") == max(bars)


def test_a_sample_is_typed_or_is_a_row_as_the_spreadsheet_numbers_it(tmp_path):
    model, rows = ensemblr.save(soil_model(), tmp_path / "m").path, soils(6, seed=1)
    rows.to_csv(many := tmp_path / "many.csv", index=False)
    rows[2:3].to_csv(one := tmp_path / "one.csv", index=False)
    typed = [f"{name}={rows[name][2]}" for name in SAMPLE]
    for words in (typed, ["--data", many, "--row", "4"], [one]):
        found = json.loads(run_cli("explain", model, *words, "--format", "json").out)["breakdown"]
        parts = pd.DataFrame(found["table"]).query("model == 'ens3'")
        expected = pytest.approx(soil_model().predict(rows)[2])
        assert found["prediction"] == expected
        assert parts["shap"].sum() + parts["base"].iloc[0] == expected
    text = run_cli("explain", model, "dose=11", "soil=clay", "noise=0").out
    assert "dose is outside the training range" in text
    assert "Permutation importance" not in text


def test_data_is_read_as_the_model_reads_new_rows(tmp_path):
    table = soils().assign(soil=lambda t: t["soil"].map({"clay": "1", "loam": "2", "sand": "x"}))
    model = ensemblr.fit(table, "y", learners="linear", text="soil", na="-200", **CHEAP)
    rows = table[table["soil"] != "x"][:6].assign(dose=[1, 2, 3, 4, 5, -200])
    path = tmp_path / "new.csv"
    path.write_text(rows.to_csv(index=False) + "\n\n")
    values = ensemblr.explain(model, path).shap.pivot(
        index="row", columns="feature", values="value"
    )
    assert list(values["soil"]) == list(rows["soil"])
    np.testing.assert_array_equal(values["dose"].astype(float), [1, 2, 3, 4, 5, np.nan])


@pytest.mark.usefixtures("undrawn")
def test_several_targets(tmp_path):
    found = ensemblr.explain(two_targets(), sample=SAMPLE, out=tmp_path)
    leaders = found.importance.groupby("target", sort=False)["feature"].first()
    assert leaders.to_dict() == {"y": "dose", "loss (°C)": "noise"}
    alone = ensemblr.explain(two_targets(), sample=SAMPLE, target="loss")
    assert found.to_dict()["targets"]["loss (°C)"] == alone.to_dict() == found["loss"].to_dict()
    assert "target" not in found["y"].shap
    assert (tmp_path / "explanation.md").read_text("utf-8").count("Permutation importance") == 2
    assert (tmp_path / "shap-2-loss-C.svg").exists()
    assert (tmp_path / "shap.csv").read_bytes().startswith(b"\xef\xbb\xbftarget,row,feature,")

    (tmp_path / "shap-mine.svg").write_text("keep")
    with pytest.raises(ensemblr.InputError, match="--overwrite"):
        found["y"].write(tmp_path)
    written = found["y"].write(tmp_path, overwrite=True)
    left = set(tmp_path.iterdir()) - set(written)
    assert {each.name for each in left} == {"run.json", "shap-mine.svg"}


def test_an_estimator_is_explained_over_an_array():
    table = graded(2)
    X = table[["noise", "dose"]].to_numpy()
    estimator = ensemblr.EnsembleClassifier("linear", folds=3, repeats=1).fit(X, table["grade"])
    found = ensemblr.explain(estimator, X, sample=X[3])
    assert found.importance["feature"][0] == "x1"
    np.testing.assert_allclose(found.breakdown["prediction"][:2], estimator.predict_proba(X)[3])


@pytest.mark.usefixtures("undrawn")
def test_every_output_names_the_stand_in_and_gives_the_caveats_with_the_error(tmp_path):
    (target, predictor), caveat = *stand_in_model().predictors.items(), "Beware of drift."
    predictor = replace(predictor, provenance=replace(predictor.provenance, caveats=[caveat]))
    model = replace(stand_in_model(), predictors={target: predictor})
    found = ensemblr.explain(model, "dataset-ab", shap_rows=5, features=predictor.schema.names[:2])
    texts = {file.name: file.read_text("utf-8") for file in found.write(tmp_path)}
    texts |= {format: found.render(format) for format in ("table", "csv", "latex")}
    texts = {name: " ".join(text.split()) for name, text in texts.items() if text}
    assert len(texts) == 10
    for text in texts.values():
        assert "simulated stand-in" in text
        assert "samples like these" in text
        assert (caveat in text) == ("rmse" in text.lower())
    figures = found.figures().values()
    assert all("Simulated data" in [text.get_text() for text in each.texts] for each in figures)


def awkward():
    rng, rows = np.random.default_rng(0), 300
    stage = "Concentration of the catalyst in the $feed$ solution, {} stage (mol/L)"
    table = pd.DataFrame({stage.format(n): rng.uniform(size=rows) for n in ("first", "last")})
    table["supplier"] = [f"Supplier number {n % 150} of a long name Ltd" for n in range(rows)]
    table["longitude"] = rng.uniform(121.50, 121.55, rows)
    table["day"] = rng.permutation(pd.date_range("2024", periods=rows))
    joint = table.iloc[:, 0] * (table.iloc[:, 1] + table["supplier"].str.len() - 34)
    target = "Compressive_strength_at_28_days of curing under water (MPa)"
    table[target] = 1e6 * (joint + 20 * table["longitude"])
    return ensemblr.fit(table, target, features=list(table)[:-1], learners="knn", **CHEAP), table


def test_figures_hold_long_names_dates_and_hundreds_of_categories():
    model, table = awkward()
    found = ensemblr.explain(model, table, row=1, shap_rows=40)
    figures = found.figures()
    assert len(figures) == 6
    assert {name: text_faults(each) for name, each in figures.items()} == {n: [] for n in figures}
    words = [" ".join(text.split()) for text, _ in drawn_texts(figures["dependence"])]
    assert len([each for each in words if each.endswith("stage (mol/L)")]) == 2
    assert "121.52" in words
    assert not any("CV" in each or "Simulated" in each for each in words)
    assert found.dependence.query("feature == 'day'")["value"].str.startswith("2024-").all()
    assert len(set(re.findall(r"121\.5\d+", str(ensemblr.explain(model, shap_rows=1))))) >= 8


def test_figures_of_classes_name_them():
    many, two = (ensemblr.explain(grade_model(count), sample=SAMPLE).figures() for count in (3, 2))
    assert [ax.get_title() for ax in many["shap"].axes[:3]] == ["high", "low", "top"]
    assert two["breakdown"].axes[0].get_xlabel() == "Predicted probability of grade = low"
    assert text_faults(many["dependence"]) == []


def test_a_file_of_format_1_shows_what_it_stored_and_asks_for_rows():
    found = ensemblr.explain(OLD_MODEL)
    stored = json.loads(json.dumps(found.to_dict()))
    assert (stored["shap"], len(found.maps), len(found.shap)) == (None, 0, 0)
    assert found.importance["held_out_rmse"].min() > 0
    assert set(found.figures()) == {"importance", "dependence"}
    assert "--data FILE" in str(found)
    rows = pd.read_csv(OLD_MODEL.with_name("expected.csv"))
    assert len(ensemblr.explain(OLD_MODEL, rows, row=1).breakdown)
    with pytest.raises(ensemblr.InputError, match="holds no rows"):
        ensemblr.explain(OLD_MODEL, sample=rows.iloc[0])


def test_stored_effects_need_no_heavy_library():
    code = "import sys, ensemblr.model.effects; print({'sklearn', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"features": "dosee"}, "Did you mean 'dose'"),
        ({"target": "z"}, "Unknown --target"),
        ({"data": soils().drop(columns="soil")}, "lacks the column 'soil'"),
        ({"row": 2}, "Add --data"),
        ({"data": soils(5), "row": 9}, "no sample in row 9. Its samples are in rows 1-5"),
        ({"data": soils(5), "row": 1, "sample": SAMPLE}, "not both"),
        ({"sample": soils(2)}, "one row; got 2"),
        ({"sample": {"dose": 1}}, "lacks the columns 'soil', 'noise'"),
        ({"sample": dict.fromkeys(SAMPLE, "")}, "no value"),
        ({"sample": SAMPLE | {"dose": "much"}}, "'much'"),
        ({"shet": 1}, "Did you mean 'sheet'"),
    ],
)
def test_bad_input_names_its_cause(keywords, cause):
    with pytest.raises(ensemblr.InputError, match=cause):
        ensemblr.explain(soil_model(), **keywords)
