import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import ensemblr
from benchmarks.caret import SETTINGS
from ensemblr import InputError, Learner
from ensemblr.evaluation.learners import choose_learners
from ensemblr.options.groups import Options
from ensemblr.plugin.registry import Registry
from tests.helpers import QUICK, simulated
from tests.shared_data import shared_file

OLS = Learner("ols", LinearRegression())


def evaluate(table=None, **options):
    table = simulated() if table is None else table
    return ensemblr.evaluate(table, "y", **{"learners": "linear,knn", "jobs": 1} | options)


def test_the_table_follows_from_the_exported_predictions():
    result = evaluate(simulated(43), folds=4, repeats=3)
    for name, rows in result.predictions.groupby("model"):
        for column, metric in (
            ("cv_rmse", root_mean_squared_error),
            ("cv_mae", mean_absolute_error),
            ("cv_r2", r2_score),
        ):
            by_repeat = [metric(r["observed"], r["predicted"]) for _, r in rows.groupby("repeat")]
            assert result.table.loc[name, column] == pytest.approx(np.mean(by_repeat), abs=1e-12)
    assert result.table["cv_rmse"].is_monotonic_increasing


def test_predictions_match_by_position_whatever_the_index_or_gaps():
    x = np.random.default_rng(0).normal(size=20)
    table = pd.DataFrame(
        {"x": x, "y": np.where(np.arange(20) == 4, np.nan, x)}, index=[7, 3, 3, 9] * 5
    )
    found = evaluate(table, learners=[OLS], folds=np.arange(20) % 3).predictions.query(
        "model == 'ols'"
    )
    assert sorted(found["row"]) == [row for row in range(20) if row != 4]
    assert found["predicted"].to_numpy() == pytest.approx(x[found["row"]])
    assert (found["fold"] == found["row"] % 3).all()


def test_leave_one_out_pools_its_rows():
    table = simulated(5, 2).drop(columns="x1")
    result = evaluate(table, learners=[OLS], folds="loo")
    assert result.table.loc["mean", "cv_r2"] == pytest.approx(-0.5625)
    expected = cross_val_predict(LinearRegression(), table[["x0"]], table["y"], cv=LeaveOneOut())
    assert result.table.loc["ols", "cv_r2"] == pytest.approx(r2_score(table["y"], expected))


def test_every_learner_runs_on_five_rows():
    assert not ensemblr.evaluate(simulated(5), "y", repeats=1, **QUICK).failed


def test_an_ensemble_of_two_copies_is_that_learner():
    result = evaluate(
        learners=[Learner("one", Ridge()), Learner("two", Ridge())], folds=5, repeats=2
    )
    numbers = result.table.drop(columns="kind")
    assert numbers.loc["ens2"].to_numpy() == pytest.approx(numbers.loc["one"].to_numpy())
    assert result.verdict.comparisons[0].finding == "cannot tell"


def test_predictions_depend_on_neither_jobs_nor_the_other_learners():
    def of(learners, **options):
        found = evaluate(learners=learners, folds=3, repeats=2, **(QUICK | options)).predictions
        return found.set_index(["model", "repeat", "row"])["predicted"].sort_index()

    names = ["rf", "ann", "xgb", "sma-gbrt", "extra-gbrt", "hyfis", "gp"]
    alone = of(names)
    assert alone.equals(of(names[::-1], jobs=2))
    assert alone.loc[names].equals(of([*names, "svr"]).loc[names])
    assert not alone.equals(of(names, seed=1))


def test_folds_are_even_and_stratified():
    table = simulated(100)
    held_out = evaluate(table, repeats=4).predictions.query("model == 'mean'")
    quartile = pd.qcut(table["y"], 4, labels=False).to_numpy()[held_out["row"]]
    assert held_out.groupby(["repeat", "fold"]).size().eq(10).all()
    assert held_out.groupby(["repeat", "fold", quartile]).size().between(2, 3).all()
    assert held_out.groupby("row")["fold"].nunique().max() > 1


class Flaky(RegressorMixin, BaseEstimator):
    def __init__(self, how="raise"):
        self.how = how

    def fit(self, X, y):
        self.rows_ = len(y)
        if self.how == "raise" and self.rows_ == 30:
            raise RuntimeError("no luck")
        return self

    def predict(self, X):
        return np.full(len(X), np.nan if self.rows_ == self.how else 10.0)


@pytest.mark.parametrize(
    ("how", "reason"), [("raise", "RuntimeError: no luck"), (30, "NaN"), (41, "NaN")]
)
def test_a_learner_that_fails_in_one_fit_is_reported_and_not_ranked(how, reason):
    result = evaluate(
        simulated(41), learners=["linear", Learner("flaky", Flaky(how)), "knn"], folds=4
    )
    assert reason in result.to_dict()["failed"][0]["reason"]
    assert set(result.table.index) == {"linear", "knn", "ens2", "mean"}
    assert "flaky failed" in result.render()


def test_if_every_learner_fails_the_run_does():
    with pytest.raises(ensemblr.RunError, match="flaky: RuntimeError: no luck"):
        evaluate(simulated(41), learners=[Learner("flaky", Flaky())], folds=4)


def test_a_fixed_setting_is_not_searched():
    result = evaluate(
        learners="knn,svr", settings={"knn": {"k": 4}, "svr": {"sigma": 0.2}}, repeats=1
    )
    assert result.settings["knn"]["k"] == 4
    assert result.settings["svr"]["sigma"] == 0.2
    assert "sigma_factor" not in result.settings["svr"]


def test_any_learner_can_take_any_search():
    found = evaluate(search={"knn": "sma"}, budget={"knn": 8, "linear": 15}, folds=3, repeats=1)
    searches = {
        m["name"]: (m["search"], m["candidates"])
        for m in found.to_dict()["models"]
        if "search" in m
    }
    assert searches == {"knn": ("sma", 8), "linear": ("random", 15)}


def test_an_impractical_learner_is_left_out_unless_named():
    registry = Registry()
    assert "3,000 rows" in choose_learners(Options(), registry, (20_000, 20)).skipped["gp"]
    assert "gp" in choose_learners(Options(learners="gp"), registry, (20_000, 20)).setups


def test_test_columns_come_from_the_final_fit():
    train, test = simulated(), simulated(25, seed=1)
    expected = LinearRegression().fit(train.iloc[:, :3], train["y"]).predict(test.iloc[:, :3])
    found = evaluate(train, learners=[OLS], test=test[test.columns[::-1]], repeats=1).table
    assert found.loc["ols", "test_rmse"] == pytest.approx(
        root_mean_squared_error(test["y"], expected)
    )


def test_held_out_rows_are_in_no_fold():
    result = evaluate(holdout=0.25, repeats=1)
    assert result.to_dict()["test"]["rows"] == 10
    rows = result.predictions.groupby(result.predictions["fold"] == -1)["row"].agg(set)
    assert (len(rows[True]), rows[False]) == (10, set(range(40)) - rows[True])


def test_log_target_scores_in_the_original_units():
    table = simulated().assign(y=lambda t: np.exp(t["x0"]))
    found = evaluate(table, learners=[OLS], log_target=True, repeats=1)
    assert found.table.loc["ols", "cv_rmse"] < 1e-9
    assert found.table.loc["mean", "final_fit_r2"] == pytest.approx(0)


def test_nested_outlier_trimming_spares_the_held_out_rows():
    table = simulated(noise=0).assign(y=lambda t: np.where(t.index == 3, 1000, t["x0"]))
    found = evaluate(table, learners=[OLS], outliers="iqr", repeats=1).predictions.query(
        "model == 'ols'"
    )
    assert found.sort_values("row")["predicted"].to_numpy() == pytest.approx(table["x0"])


def test_scores_within_categories_expose_a_good_overall_score():
    rng = np.random.default_rng(0)
    agent = np.repeat(["air", "steam"], 30)
    table = pd.DataFrame(
        {"agent": agent, "x": rng.normal(size=60), "y": 9 * (agent == "air") + rng.normal(size=60)}
    )
    result = evaluate(table, by="agent", repeats=2)
    within = result.by_category.query("model == 'linear'").set_index("category")
    air = result.predictions.query("model == 'linear' and row < 30").groupby("repeat")
    assert within.loc["air", "r2"] == pytest.approx(
        np.mean([r2_score(r.observed, r.predicted) for _, r in air])
    )
    assert within["r2"].max() < 0.1 < 0.9 < result.table.loc["linear", "cv_r2"]


def test_a_formula_is_a_baseline_row():
    table = simulated().rename(columns={"x1": "H (wt%)"})
    found = evaluate(table, formula="known=10 + 2*x0^1 + sin(2*`H (wt%)`)", repeats=1).table.loc[
        "known"
    ]
    expected = 10 + 2 * table["x0"] + np.sin(2 * table["H (wt%)"])
    assert found["kind"] == "baseline"
    assert found["cv_rmse"] == pytest.approx(root_mean_squared_error(table["y"], expected))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learners": "rf", "settings": {"rf": {"mtyr": 2}}}, "Did you mean 'mtry'"),
        ({"settings": {"rf": {"mtry": 2}}}, "'rf'"),
        ({"learners": "knm"}, "Did you mean 'knn'"),
        ({"learners": [Ridge()]}, "ensemblr.Learner"),
        ({"repeat": 3}, "Did you mean 'repeats'"),
        ({"folds": 1}, "at least 2"),
        ({"folds": 41}, "41 folds need at least 41 rows; there are 40"),
        ({"folds": [0, 1]}, "one label for each of the 40 rows"),
        ({"folds": "loo", "repeats": 3}, "Leave-one-out has 1 repeat"),
        ({"repeats": 10**7}, "past the limit"),
        ({"holdout": 0.95}, "leaves 2 rows"),
        ({"formula": "f=y+1"}, "'y' is the target"),
        ({"formula": "f=x9"}, "x9"),
        ({"formula": "f=sqrt(x0)"}, "no finite value"),
        ({"formula": "f=9**9**9"}, "no finite value"),
        ({"formula": "f=x0.real"}, "only numbers"),
        ({"formula": "f=open('a')"}, "Unknown function 'open'"),
        ({"formula": "f=exp(x0, x1)"}, "--formula f"),
        ({"formula": "knn=x0"}, "another row"),
    ],
)
def test_mistakes_are_refused_before_any_fit(options, message, monkeypatch):
    monkeypatch.setattr("ensemblr.engine.runner.Runner.run", None)
    with pytest.raises(InputError, match=message):
        evaluate(**options)


def test_the_paper_protocol_says_what_it_did():
    result = ensemblr.evaluate(
        "dataset-a", protocol="paper", repeats=2, jobs=1, settings={"xgb": {"n_estimators": 3}}
    )
    text, content = " ".join(result.render().split()), result.to_dict()
    assert set(result.settings) == {"rf", "svr", "ann", "hyfis", "xgb", "knn"}
    assert f"removed {40 - content['dataset']['rows']} of 40 rows" in text
    assert "optimistic" in text
    assert "caret" in text
    assert len(result.evaluation.cv.trials["svr"]) == 10


def test_as_accurate_as_r_at_the_methane_papers_settings():

    table = pd.read_csv(shared_file("cases/msw_hhv.csv"))[["C", "H", "N", "O", "HHV"]][:142]
    settings = SETTINGS | {"hyfis": {"num_labels": 13, "max_iter": 10}}
    options = {"protocol": "paper", "outliers": "none", "repeats": 30, "jobs": 1}
    ours = ensemblr.evaluate(table, "HHV", settings=settings, **options).table["cv_rmse"]
    in_r = pd.Series(
        {"rf": 1.88, "svr": 2.75, "knn": 2.98, "xgb": 2.00, "ann": 1.55, "hyfis": 2.39}
    )
    assert (ours[in_r.index] / in_r).max() < 1.05


def test_the_grouped_check_shows_what_ungrouped_folds_hide():
    path = shared_file("hydrochar_hhv.csv")
    options = {"features": "C:time_min", "learners": "gbrt", "repeats": 1, "jobs": 1}
    result = ensemblr.evaluate(path, "char_HHV", **options)
    assert result.to_dict()["grouped_check"]["r2"] < result.table.loc["gbrt", "cv_r2"] - 0.15
    assert "--group C:O" in " ".join(result.render().split())
