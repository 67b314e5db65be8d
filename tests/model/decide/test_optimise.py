"""`optimise`, against known optima and against predicting a whole grid."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ensemblr
from ensemblr import InputError, optimise
from tests.figures import text_faults
from tests.helpers import run_cli
from tests.model.decide.processes import blend_model, blends, reactor, reactor_model, reactor_truth
from tests.model.models import CHEAP, soils


def test_it_finds_the_constrained_optimum_and_answers_as_predict_does():
    model = reactor_model()
    asked = {"vary": {"temp": (150, 300), "time": None}, "fix": {"feed": "STRAW"}}
    found = optimise(model, maximise="yield", require=["impurity<=0.65"], **asked)
    table = found.table
    assert reactor_truth(table)[0][0] == pytest.approx(85.6, rel=0.005)  # at temp 225
    pd.testing.assert_frame_equal(table, model.predict_table(table[["temp", "time", "feed"]]))
    assert table["prediction_yield"].is_monotonic_decreasing
    assert (table["prediction_impurity"] <= 0.65).all()
    assert set(table["feed"]) == {"straw"}
    for first, second in product(table.itertuples(), repeat=2):
        assert first == second or abs(first.temp - second.temp) + abs(first.time - second.time) > 15
    best = reactor().query("feed == 'straw' and impurity <= 0.65")["yield"].max()
    assert found.best_runs["yield"].tolist() == [best]
    assert found.to_dict()["gain"] == pytest.approx(table["prediction_yield"][0] - best)


def test_steps_and_choices_give_the_best_of_their_grid():
    model, levels = reactor_model(), [range(170, 291, 20), [30, 60, 90], ["straw", "husk"]]
    grid = pd.DataFrame(product(*levels), columns=["temp", "time", "feed"]).query("temp < 250")
    expected = grid.iloc[model["yield"].predict(grid).argmax()].tolist()
    typed = "temp=170..290:20,time=30|60|90,feed=straw,husk"
    for vary in (typed, dict(zip(grid, [(170, 290, 20), *levels[1:]], strict=True))):
        table = optimise(model, maximize="yield", vary=vary, require="temp<250", top=1).table
        assert table.iloc[0, :3].tolist() == expected


def test_a_feature_that_is_not_named_stays_as_in_the_best_run():
    best = reactor().query("feed == 'husk'").nlargest(1, "yield")
    found = optimise(reactor_model(), maximise="yield", vary="temp", fix="feed=husk", top=2)
    assert set(found.table["time"]) == set(best["time"])
    assert "held as in the best comparable run: time" in " ".join(found.notes)


@pytest.mark.parametrize(
    "asked",
    [
        {},
        {"fix": "b=25"},
        {"vary": "a"},
        {"vary": "a=0..100:5,b=0..100:5,c=0..100:5", "require": "a+b+c=100"},
    ],
)
def test_a_mixture_keeps_its_total_whether_or_not_it_is_declared(asked):
    table = optimise(blend_model(), maximise="strength", top=3, **asked).table
    assert table[[*"abc"]].sum(axis=1).tolist() == pytest.approx([100] * 3, abs=1e-9)
    assert table["a"][0] > 60
    assert set(table["note"]) == {""}
    assert "require" not in asked or not (table[[*"abc"]] % 5).any(axis=None)


def test_any_equation_of_the_inputs_is_met():
    table = optimise(reactor_model(), maximise="yield", require="temp/time=4", top=2).table
    assert (table["temp"] / table["time"]).tolist() == pytest.approx([4, 4], rel=1e-6)


def test_it_stays_among_the_runs_unless_told_otherwise():
    rng = np.random.default_rng(0)
    runs = pd.DataFrame({"a": rng.uniform(0, 10, 60)})
    runs["b"] = runs["a"] + rng.normal(0, 0.5, 60)
    runs["y"] = 50 + 5 * (runs["a"] - runs["b"]) + rng.normal(0, 0.1, 60)
    model = ensemblr.fit(runs, "y", learners="linear", **CHEAP)
    inside = optimise(model, maximise="y", vary={"a": (0, 12), "b": None}, top=2)
    assert (inside.table["a"] - inside.table["b"]).max() < 2.5
    assert set(inside.table["note"]) == {""}
    assert inside.to_dict()["gain_within_error"] is False
    assert "a was kept within its training range" in " ".join(inside.notes)
    outside = optimise(model, maximise="y", extrapolate=True, top=1).table
    assert "unlike any training row" in outside["note"][0]
    with pytest.raises(InputError, match="a - b >= 5 is unlike the training rows"):
        optimise(model, maximise="y", require="a - b >= 5")


def test_a_gain_within_the_error_is_called_so():
    found = optimise(reactor_model(), maximise="yield", top=1)
    first, best = found.table.iloc[0], reactor()["yield"].max()
    assert first["lower_yield"] < best < first["upper_yield"]
    assert "within the model's error" in found.summary[0]


def test_cautious_keeps_the_whole_interval_within_a_limit():
    asked = {"minimise": "temp * time", "require": "yield>=80", "top": 1}
    usual, cautious = (optimise(reactor_model(), cautious=on, **asked) for on in (False, True))
    assert usual.table["lower_yield"][0] < 80 <= cautious.table["lower_yield"][0]
    assert usual.table["temp * time"][0] < cautious.table["temp * time"][0]
    assert ["may miss it" in each.notes[0] for each in (usual, cautious)] == [True, False]


@pytest.mark.parametrize("minimise", ["impurity", "impurity,time"])
def test_no_setting_beats_one_on_the_front(minimise):
    model = reactor_model()
    found = optimise(model, maximise="yield", minimise=minimise, top=6, fix="feed=wood")
    levels = product(range(165, 286, 5), range(25, 106, 5), ["wood"])
    grid = model.predict_table(pd.DataFrame(levels, columns=["temp", "time", "feed"]))
    aims = ["prediction_yield", "prediction_impurity", "time"][: len(found.aims)]
    front, others = (t[aims].to_numpy() * [-1, 1, 1][: len(aims)] for t in (found.table, grid))
    assert len(front) == 6
    assert not (others[:, None] < front - 0.02 * np.ptp(front, axis=0)).all(axis=2).any()
    assert (front.min(axis=0) <= others.min(axis=0) + 0.01).all()
    assert text_faults(found.figure()) == []


def test_each_row_of_a_table_gets_its_own_settings():
    cases = pd.DataFrame(
        {"lot": [*"PQRS"], "Feed": ["wood", "straw", "wood", "kelp"], "time": [70, 40, 12, 70]},
        index=[7, 5, 3, 1],
    )
    table = optimise(reactor_model(), maximise="yield", require="yield>=81", for_each=cases).table
    assert list(table.columns[:4]) == ["lot", "temp", "time", "feed"]
    assert table[["lot", "feed", "time"]].to_numpy().tolist() == cases.to_numpy().tolist()
    assert table.loc[[7, 5], "temp"].tolist() == pytest.approx([255, 255], abs=4)
    assert np.isnan(table.loc[3, "prediction_yield"])
    assert "yield >= 81 cannot be met" in table.loc[3, "note"]
    assert "not seen in training" in table.loc[1, "note"]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (
            {"require": ["time<=90", "impurity<=0.01"]},
            r"^impurity <= 0.01 cannot be met.*= 0\.[12]",
        ),
        ({"require": "time<=90, temp>=280, impurity<=1"}, r"together with temp >= 280\. The"),
        ({"require": "impurity<=1", "fix": "temp=280"}, "limited to temp = 280"),
        ({"require": "impurity=1"}, "cannot be set exactly"),
        ({"require": "impurity"}, "is not a limit"),
        ({"require": "impurty<=1"}, "Did you mean 'impurity'"),
        ({"require": "feed=straw"}, "use --fix"),
        ({"vary": "temp=300..150"}, "runs backwards"),
        ({"vary": "temp=150-300"}, r"written 150\.\.300"),
        ({"vary": "temp=400..500"}, "outside the training range"),
        ({"vary": {"temp": (150, 200, 250)}}, "the step must"),
        ({"vary": "tmp"}, "Did you mean 'temp'"),
        ({"vary": "temp", "fix": "temp=200"}, "both --vary and --fix"),
        ({"fix": "feed=strow"}, "Did you mean 'straw'"),
        ({"fix": {"temp": float("nan")}}, "is not a number"),
        ({"fix": "impurity=1"}, "is predicted"),
        ({"fix": "feed=wood,temp=200,time=50"}, "Nothing is left to vary"),
        ({"minimise": "yield"}, "twice"),
        ({"minimise": "impurity,temp,time"}, "the limit is 3"),
        ({"maximise": None}, "Say what to aim for"),
        ({"level": 90}, "--level must lie"),
        ({"figure": "front.png"}, "two or three aims"),
    ],
)
def test_a_request_that_cannot_work_names_its_cause(asked, message):
    with pytest.raises(InputError, match=message):
        optimise(reactor_model(), **{"maximise": "yield"} | asked)


def test_a_table_too_large_to_keep_still_gives_its_best_run(monkeypatch):
    monkeypatch.setattr("ensemblr.model.runs.MOST_CELLS", 0)
    runs = soils(2000)
    model = ensemblr.fit(runs, "y", learners="linear", **CHEAP)
    assert len(model.predictor.runs.y) <= 300
    assert optimise(model, minimise="y", top=1).best_runs["y"][0] == runs["y"].min()


def test_an_impossible_mixture_is_named():
    with pytest.raises(InputError, match=r"mixtures.*a \+ b \+ c = 100 cannot be met"):
        optimise(blend_model(), maximise="strength", fix="a=60,b=60")


def test_classes_are_refused():
    model = ensemblr.fit(soils(), "soil", learners="knn", **CHEAP)
    with pytest.raises(InputError, match="optimise is for numbers"):
        optimise(model, maximise="soil")


def test_names_with_signs_and_units_can_be_typed():
    names = {"a": "VS/TS", "b": "size, <2 mm (%)", "strength": "Strength (MPa)"}
    model = ensemblr.fit(
        blends().rename(columns=names), names["strength"], learners="linear", **CHEAP
    )
    limits = ["VS/TS<=40", "10 <= size, <2 mm (%) <= 30, `VS/TS` + c >= 0"]
    asked = {"vary": "size, <2 mm (%)=5..60,VS/TS,c", "require": limits, "top": 1}
    table = optimise(model, maximise="strength", **asked).table
    assert table.iloc[0, :3].tolist() == pytest.approx([40, 30, 30], abs=0.3)


def test_a_model_of_the_first_format_works_and_says_what_it_lacks():
    path = min((Path(__file__).parents[2] / "formats" / "1").glob("*linear*.ensemblr"))
    found = optimise(path, maximise=next(iter(ensemblr.load(path))), top=1)
    assert found.best_runs.empty
    assert "release 0.1" in found.render()


def test_the_command_writes_the_table_and_the_figure(tmp_path):
    ensemblr.save(reactor_model(), path := tmp_path / "model.ensemblr")
    asked = [
        "--maximize",
        "yield",
        "--minimize",
        "impurity",
        "--top",
        3,
        "--out",
        tmp_path / "x.xlsx",
    ]
    finished = run_cli("optimize", path, *asked, "--format", "json")
    printed = pd.DataFrame(json.loads(finished.out)["table"]).drop(columns="note")
    written = pd.read_excel(tmp_path / "x.xlsx", engine="openpyxl").drop(columns="note")
    pd.testing.assert_frame_equal(written, printed, check_dtype=False)
    assert (tmp_path / "x.png").read_bytes().startswith(b"\x89PNG")
    assert "exists" in run_cli("optimise", path, *asked).err
