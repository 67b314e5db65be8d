"""A held-out row takes no part in anything that shapes its prediction."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

import ensemblr
from tests.helpers import QUICK, simulated

LABELS = np.array([np.random.default_rng(repeat).permutation(40) % 4 for repeat in range(3)])


def of_fold(table, repeat=1, fold=2, **options):
    result = ensemblr.evaluate(table, "y", folds=LABELS, **(QUICK | options))
    assert not result.failed
    found = result.predictions.query(f"repeat == {repeat} and fold == {fold}")
    return found.set_index(["model", "row"])["predicted"].sort_index()


@pytest.mark.parametrize(
    "options", [{}, {"outliers": "iqr", "stacker": "linear", "log_target": True}]
)
def test_changing_a_folds_targets_moves_none_of_its_predictions(options):
    table = simulated()
    changed = table.assign(y=np.where(LABELS[1] == 2, 500 - 9 * table["y"], table["y"]))
    before = of_fold(table, **options)
    assert before.index.get_level_values("model").nunique() >= 20  # learners and ensembles
    assert before.equals(of_fold(changed, **options))


def test_the_paper_protocol_does_leak_so_that_test_can_fail():
    table, options = (
        simulated(),
        {"protocol": "paper", "outliers": "none", "learners": "knn,linear,svr"},
    )
    changed = table.assign(y=np.where(LABELS[1] == 2, 500 - 9 * table["y"], table["y"]))
    options |= {"settings": None, "budget": None}
    assert not of_fold(table, **options).equals(of_fold(changed, **options))


def test_a_huge_held_out_feature_moves_no_other_prediction():
    table = simulated().assign(kind=[*"abcd"] * 10)
    table.loc[::7, "x0"] = np.nan
    row = np.flatnonzero((LABELS[1] == 2) & table["x0"].notna())[0]
    changed = table.copy()
    changed.loc[row, "x0"] *= 1e6
    before, after = (of_fold(t, scaling="minmax").drop(row, level="row") for t in (table, changed))
    assert before.equals(after)


def test_nested_scores_equal_grid_search_in_an_outer_loop():
    table, grid = simulated(noise=1.0), {"C": [0.3, 3, 30], "gamma": [0.05, 0.3]}
    table.loc[::6, "x1"] = np.nan
    X, y = table.drop(columns="y").to_numpy(), table["y"].to_numpy()
    expected, chosen = np.empty(LABELS.shape), set()
    for labels, predictions in zip(LABELS, expected, strict=True):
        for fold in range(4):
            train = labels != fold
            search = GridSearchCV(
                make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), SVR(tol=1e-9)),
                {f"svr__{name}": values for name, values in grid.items()},
                cv=PredefinedSplit(labels[train]),
                scoring="neg_mean_squared_error",
            ).fit(X[train], y[train])
            predictions[~train] = search.predict(X[~train])
            chosen.add(search.best_index_)
    learner = ensemblr.Learner("twin", SVR(tol=1e-9), grid, scaling="standard")
    ours = ensemblr.evaluate(table, "y", learners=[learner], folds=LABELS, jobs=1).predictions
    ours = ours.query("model == 'twin'").pivot(index="repeat", columns="row", values="predicted")
    assert len(chosen) > 1
    assert ours.to_numpy() == pytest.approx(expected, rel=1e-6)


def test_on_pure_noise_no_row_shows_skill_though_unnested_scores_do():
    tables = []
    for seed in range(20):
        noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(30, 5)), columns=[*"abcdy"])
        options = {"learners": "knn,linear,hyfis,gbrt,svr", "folds": 5, "repeats": 1, "jobs": 1}
        tables.append(
            ensemblr.evaluate(noise, "y", seed=seed, **options).table.drop(columns="kind")
        )
    means = pd.concat(tables).groupby("model").mean()
    assert means["cv_r2"].max() <= 0
    assert means.loc["ens5", "unnested_rmse"] < means.loc["mean", "cv_rmse"]


def test_replicates_share_a_fold():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(np.tile(rng.normal(size=(15, 4)), (2, 1)), columns=[*"abcy"])
    options = {"learners": "knn,gbrt", "repeats": 2, "jobs": 1}
    together = ensemblr.evaluate(table, "y", **options)
    folds = together.predictions.assign(pair=lambda p: p["row"] % 15).groupby(["repeat", "pair"])
    assert folds["fold"].nunique().eq(1).all()
    assert together.table["cv_r2"].max() < 0.3
    assert ensemblr.evaluate(table, "y", replicates="apart", **options).table["cv_r2"].max() > 0.7


class Spy(RegressorMixin, BaseEstimator):
    """Records the first column of its training rows and of the rows that it predicts."""

    seen: ClassVar = []

    def __init__(self, setting=0.0):
        self.setting = setting

    def fit(self, X, y):
        self.trained_ = X[:, 0]
        return self

    def predict(self, X):
        if not np.array_equal(X[:, 0], self.trained_):  # all but the final fit
            Spy.seen.append((self.trained_, X[:, 0]))
        return np.full(len(X), 10 + self.setting)


def spied(table, **options):
    Spy.seen.clear()
    spy = ensemblr.Learner(
        "spy", Spy(), {"setting": ensemblr.Range(0.0, 1.0)}, search="sma", budget=4
    )
    result = ensemblr.evaluate(table, "y", learners=[spy, "linear"], jobs=1, **options)
    assert not result.failed
    assert len(Spy.seen) > 10
    return Spy.seen


GROUPED = simulated(30).assign(x0=np.arange(30) // 3 + 0.5, study=[f"s{i // 3}" for i in range(30)])


@pytest.mark.parametrize(
    "options",
    [
        {"folds": 5},
        {"folds": 2},
        {"folds": "loo"},
        {"holdout": 0.2},
        {"protocol": "paper", "outliers": "none"},
    ],
)
def test_no_group_is_on_both_sides_at_any_level(options):
    for trained, predicted in spied(GROUPED, group="study", repeats=1, **options):
        assert not set(trained) & set(predicted)


def test_a_fold_column_is_kept_whole_inside_searches_too():
    for trained, predicted in spied(GROUPED, fold_column="study"):
        assert not set(trained) & set(predicted)


def test_more_folds_than_groups_names_both_numbers():
    with pytest.raises(ensemblr.InputError, match="11 folds need at least 11 groups; there are 10"):
        ensemblr.evaluate(GROUPED, "y", group="study", folds=11)


def test_time_order_trains_only_on_the_past_at_every_level():
    days = np.random.default_rng(0).permutation(60) // 2
    table = simulated(60).assign(
        x0=days + 0.25, day=pd.Timestamp("2024") + pd.to_timedelta(days, "D")
    )
    for trained, predicted in spied(table, time="day", folds=4, holdout=0.1):
        assert trained.max() < predicted.min()
