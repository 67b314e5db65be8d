"""The first screen answers the question."""

import numpy as np
import pytest

import ensemblr
from tests.helpers import QUICK, run_cli, simulated

CHEAP = {"learners": "linear,knn,svr", "folds": 5, "repeats": 1, "jobs": 1}


def words(result):
    return " ".join(result.render().split())


def test_a_clean_table_takes_one_screen_and_full_has_every_row():
    table = simulated().rename(columns={"y": "HHV (MJ/kg)"})
    result = ensemblr.evaluate(table, "HHV", folds=3, repeats=1, **QUICK)
    lines, own = result.render().splitlines(), result.table.loc[result.default]
    assert (len(lines) <= 42, max(map(len, lines)) <= 80) == (True, True)
    assert "predicted from x0, x1 and x2" in words(result)
    assert f"about {own['cv_rmse']:.3f} MJ/kg (95% interval {own['cv_rmse_low']:.3f}" in words(
        result
    )
    assert sum(line.startswith("ens") and "  " in line for line in lines) == 1
    full = ensemblr.evaluate(table, "HHV", full=True, **CHEAP).render()
    assert all(part in full for part in ("\nens2 ", "un-nested", "MAPE", "Settings in the final"))


def test_the_last_line_is_a_command_that_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulated().to_csv("t.csv", index=False)
    last = run_cli("evaluate", "t.csv", "--target", "y", "--learners", "linear").out.splitlines()[
        -1
    ]
    assert run_cli(*last.split()[1:]).code == 0
    assert ensemblr.load("model.ensemblr").predictor.name == "linear"


@pytest.mark.parametrize(("noise", "skill"), [(0.1, True), (50, False)])
def test_the_verdict_follows_the_data(noise, skill):
    result = ensemblr.evaluate(simulated(60, noise=noise), "y", **CHEAP)
    assert ("beats the baseline, mean" in result.verdict.text) == skill
    assert ("do not show that the features predict" in result.verdict.text) != skill


def test_no_skill_within_categories_is_in_the_summary_and_the_model():
    table = simulated(60, noise=30).assign(agent=["air", "steam"] * 30)
    table["y"] += np.where(table["agent"] == "air", 0, 300)
    result = ensemblr.evaluate(table, "y", by="agent", **CHEAP)
    assert "little or no skill" in words(result).partition("Scores:")[0]
    assert "little or no skill" in ensemblr.fit(result).description
    table["y"] += 100 * table["x0"]
    assert "little or no skill" not in words(ensemblr.evaluate(table, "y", by="agent", **CHEAP))


@pytest.mark.parametrize("form", [lambda X, y: (X, y), lambda X, y: (X.to_numpy(), y.tolist())])
def test_x_and_y_work_as_in_scikit_learn(form):
    table = simulated().set_axis(range(140, 100, -1))
    expected = ensemblr.evaluate(table, "y", **CHEAP).table
    assert ensemblr.evaluate(*form(table.drop(columns="y"), table["y"]), **CHEAP).table.equals(
        expected
    )


def test_a_list_of_values_for_a_setting_is_a_grid():
    arguments = ["--learners", "knn", "--set", "knn.k=2,4,6", "--set", "knn.weights=uniform"]
    assert "grid, 3" in run_cli("evaluate", "dataset-a", *arguments, "--repeats=1", "--full").out
    result = ensemblr.evaluate("dataset-a", **CHEAP, settings={"linear": {"alpha": [7, 9]}})
    assert result.settings["linear"]["alpha"] in (7, 9)
