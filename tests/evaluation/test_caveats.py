"""Scores that are too good for what the user will predict, on simulated tables."""

import numpy as np
import pandas as pd
import pytest

import ensemblr
from tests.shared_data import shared_file

QUICK = {"learners": "linear,knn", "repeats": 1, "jobs": 1}


def evaluate(frame, target="y", **options):
    return ensemblr.evaluate(frame, target, **QUICK | options)


def caveats(result):
    return {caveat["kind"]: caveat for caveat in result.to_dict()["caveats"]}


def r2(result):
    return result.table["cv_r2"].max()


def screen(result):
    return " ".join(result.render().split())


def catalysts(effect=10.0, count=12, seed=0):
    rng = np.random.default_rng(seed)
    codes, temperature = np.arange(count).repeat(5), np.tile([250, 300, 350, 400, 450], count)
    y = temperature / 20 + effect * rng.normal(size=count)[codes] + rng.normal(size=len(codes))
    return pd.DataFrame({"触媒": [f"K{code}" for code in codes], "T": temperature, "y": y})


def days(walks, seed=0):
    values = np.random.default_rng(seed).normal(size=(150, 5))
    frame = pd.DataFrame(values.cumsum(axis=0) if walks else values, columns=list("abcdy"))
    frame["y"] += 0 if walks else 3 * frame["a"]
    return frame.assign(Päivä=pd.date_range("2024-01-01", periods=150))[[*"abcd", "Päivä", "y"]]


def test_jittered_triplicates_of_noise_score_nothing():
    rng = np.random.default_rng(0)
    table = rng.uniform(1, 9, (40, 6)).repeat(3, axis=0) * rng.normal(1, 0.002, (120, 6))
    frame = pd.DataFrame(table, columns=list("abcdey"))
    assert r2(evaluate(frame)) < 0.2 < 0.6 < r2(evaluate(frame, replicates="apart"))


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_label_with_many_levels_gets_both_scores(shuffled):
    frame = catalysts().sample(frac=1, random_state=0) if shuffled else catalysts()
    result = evaluate(frame)
    (caveat,) = caveats(result).values()
    assert (caveat["kind"], caveat["applies_to"]) == ("groups", "a new '触媒'")
    assert result.to_dict()["grouped_check"]["groups"] == 12
    assert f"R² {caveat['scores']['r2']:.3f}" in caveat["text"].replace("−", "-")
    assert screen(result).count("--group") == 1
    grouped = evaluate(frame, group="触媒")
    assert not caveats(grouped)
    assert r2(result) > 0.9 > 0.5 > max(caveat["scores"]["r2"], r2(grouped))


def test_a_label_that_is_the_only_feature_is_learnt():
    frame = catalysts().drop(columns="T")
    assert r2(result := evaluate(frame)) > 0.5
    assert "--features" in caveats(result)["groups"]["option"]
    assert r2(evaluate(frame, group="触媒", features="触媒")) < 0.1


def test_awkward_columns_do_not_stop_the_check():
    frame = catalysts().assign(T=lambda frame: frame["T"] * 1e200)
    frame.insert(0, "once", [1.5] + [np.nan] * 59)
    assert "groups" in caveats(evaluate(frame))


def test_shared_measurements_get_both_scores():
    properties = np.random.default_rng(1).uniform(1, 50, (12, 3)).round(2).repeat(5, axis=0)
    frame = catalysts().drop(columns="触媒")
    frame = pd.concat([pd.DataFrame(properties, columns=list("CHO")), frame], axis=1)
    assert caveats(evaluate(frame, learners="rf"))["groups"]["option"] == "--group C:O"


def test_classes_get_both_scores():
    frame = catalysts(30, count=20)
    frame["y"] = np.where(frame["y"] > frame["y"].median(), "active", "inert")
    caveat = caveats(evaluate(frame))["groups"]
    assert caveat["scores"]["accuracy"] < 0.7
    assert "Brier" in caveat["text"]


def test_random_walks_get_a_score_for_later_dates():
    result = evaluate(days(walks=True))
    caveat = caveats(result)["time"]
    assert caveat["applies_to"] == "later dates"
    assert caveat["scores"]["rmse"] > 1.5 * result.table["cv_rmse"].min()
    assert "--time" in screen(result)
    assert not caveats(evaluate(days(walks=True), time="Päivä"))


def test_counters_get_the_score_without_them():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "№ пробы": rng.integers(1, 7, 30).cumsum(),
            "Sensor": rng.integers(202400000, 202401000, 30),
            "dose": rng.random(30),
            "y": np.linspace(0, 20, 30) + rng.normal(size=30),
        }
    )
    (caveat,) = caveats(result := evaluate(frame)).values()
    assert caveat["columns"] == ["№ пробы", "Sensor"]
    assert caveat["scores"]["r2"] < 0.2 < 0.8 < r2(result)
    assert not caveats(evaluate(frame, features="№ пробы,dose", time="№ пробы"))


def test_another_result_does_not_hide_the_groups():
    frame = catalysts()
    frame["z"] = frame["y"] + np.random.default_rng(1).normal(0, 0.1, 60)
    caveat = caveats(evaluate(frame))["groups"]
    assert caveat["option"].startswith("--drop z --group")
    assert caveat["scores"]["r2"] < 0.5


def test_a_copy_among_the_outputs_is_named_once():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60, 4)), columns=["T", "t", "C_char", "HHV_char"])
    frame["C_char"] = 2 * frame["HHV_char"] + rng.normal(0, 0.05, 60)
    result = evaluate(frame, "HHV_char")
    assert caveats(result)["outputs"]["scores"]["r2"] < 0.1
    assert screen(result).count("--drop C_char") == 1


@pytest.mark.parametrize(
    "frame",
    [
        catalysts(effect=0),
        catalysts(count=4),
        days(walks=False),
        days(walks=False).assign(Päivä=range(150), y_before=np.cos(range(150))),
    ],
)
def test_a_suspect_without_effect_raises_no_alarm(frame):
    result = evaluate(frame)
    assert not caveats(result)
    assert not any(option in screen(result) for option in ("--group", "--time", "--drop"))


def test_the_other_outputs_of_the_pyrolysis_workbook():
    path = shared_file("messy/pyrolysis_with_summary_rows.xlsx")
    options = {"drop": "ER,CR", "group": "REF", "fill_down": "REF", "where": "H (wt%)<20"}
    caveat = caveats(result := evaluate(path, "Char_HHV", **options))["outputs"]
    assert caveat["columns"] == [f"{name}_char (%)" for name in ("Yield", *"CHON")]
    assert caveat["scores"]["r2"] < r2(result) - 0.2
