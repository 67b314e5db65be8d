import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, RandomForestRegressor
from sklearn.metrics import root_mean_squared_error as rmse
from sklearn.tree import DecisionTreeRegressor

from ensemblr import Job
from ensemblr_learners.base import fast_path
from ensemblr_learners.trees.boosting import PAPER_RANGES, BoostingRegressor
from ensemblr_learners.trees.forest import ForestRegressor
from ensemblr_learners.trees.tuned_boosting import SMABoostingRegressor
from tests.helpers import simulated
from tests.shared_data import shared_file


def table(rows, seed=0, decimals=3):
    values = simulated(rows, 4, seed=seed).to_numpy()
    return values[:, :-1].round(decimals), values[:, -1]


@pytest.mark.parametrize("decimals", [3, 0])  # whole numbers are full of ties
@pytest.mark.parametrize("size", [1, 5, 20])
def test_a_tree_equals_scikit_learns(size, decimals):
    X, y = table(150, decimals=decimals)
    ours = ForestRegressor(4, min_node_size=size, n_estimators=1, bootstrap=False).fit(X, y)
    theirs = DecisionTreeRegressor(min_samples_split=size + 1).fit(X, y)
    assert ours.predict(X) == pytest.approx(theirs.predict(X))


@pytest.mark.parametrize(
    "settings", [{}, {"max_depth": 6, "min_samples_split": 9, "learning_rate": 0.3}]
)
def test_the_booster_equals_scikit_learns(settings):
    X, y = table(120)
    ours, theirs = BoostingRegressor(**settings), GradientBoostingRegressor(**settings)
    assert ours.fit(X, y).predict(X) == pytest.approx(theirs.fit(X, y).predict(X))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (ForestRegressor(2, min_node_size=1), RandomForestRegressor(300, max_features=2)),
        (
            ForestRegressor(2, "extratrees", min_node_size=1),
            ExtraTreesRegressor(300, max_features=2, bootstrap=True),
        ),
        (BoostingRegressor(subsample=0.5), GradientBoostingRegressor(subsample=0.5)),
    ],
)
def test_random_variants_are_as_accurate_as_scikit_learns(ours, theirs):
    (X, y), (X_new, y_new) = table(200), table(2000, seed=1)
    errors = [
        rmse(y_new, m.set_params(random_state=0).fit(X, y).predict(X_new)) for m in (ours, theirs)
    ]
    assert errors[0] == pytest.approx(errors[1], rel=0.06)


@pytest.mark.parametrize("rows", [50, 5000])
def test_sorting_nodes_as_needed_grows_the_same_trees(rows, monkeypatch):
    X, y = table(rows, decimals=1)
    forest = ForestRegressor(2, n_estimators=5, random_state=0)
    presorted = forest.fit(X, y).predict(X)
    monkeypatch.setattr("ensemblr_learners.trees.kernels.SORT_COST", 1)
    assert np.array_equal(forest.fit(X, y).predict(X), presorted)


def test_min_node_size_counts_bootstrap_copies():
    # A bootstrap sample has 30 rows but only about 19 different ones.
    X, y = table(30)
    split, unsplit = (ForestRegressor(min_node_size=size).fit(X, y).predict(X) for size in (29, 30))
    assert np.ptp(split) > 1
    assert np.ptp(unsplit) == 0


def test_random_thresholds_boost_a_smooth_function_better():
    (X, y), (X_new, y_new) = table(150), table(1000, seed=1)
    exact, random = (
        rmse(y_new, BoostingRegressor(splitrule=rule, random_state=0).fit(X, y).predict(X_new))
        for rule in ("variance", "extratrees")
    )
    assert random < exact


def test_a_wide_table_is_narrowed_to_the_columns_that_matter():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (200, 60))
    y = X[:, 7] + 2 * X[:, 41] ** 2 + rng.normal(0, 0.1, 200)  # no correlation shows the second
    model = BoostingRegressor(max_columns=2, random_state=0).fit(X, y)
    twin = BoostingRegressor(random_state=0).fit(X[:, [7, 41]], y).predict(X[:, [7, 41]])
    arrays = model.to_arrays()
    assert np.array_equal(BoostingRegressor().from_arrays(arrays, 60).predict(X), twin)
    (fast,) = fast_path(BoostingRegressor(), [{}, {"max_columns": 2}], [Job(X, y, X, 0)])
    assert np.array_equal(fast[1], twin)
    assert not np.array_equal(fast[0], twin)
    with pytest.raises(ValueError, match="do not fit"):
        BoostingRegressor().from_arrays(arrays, 41)


def test_stored_trees_that_point_outside_are_refused():
    arrays = ForestRegressor(n_estimators=2).fit(*table(30)).to_arrays()
    arrays["nodes"]["left"][0] = 10_000
    with pytest.raises(ValueError, match="do not fit"):
        ForestRegressor().from_arrays(arrays, 4)


def test_the_tuned_booster_refits_the_settings_that_it_reports():
    X, y = table(60)
    tuned = SMABoostingRegressor(moulds=4, steps=3, random_state=1).fit(X, y)
    assert tuned.best_params_ == min(tuned.trials_, key=lambda trial: trial[1])[0]
    assert all(r.low <= tuned.best_params_[name] <= r.high for name, r in PAPER_RANGES.items())
    twin = BoostingRegressor(**tuned.best_params_, random_state=1).fit(X, y)
    assert np.array_equal(tuned.predict(X), twin.predict(X))


def test_gbrt_reproduces_the_heating_value_papers_default_row():
    values = pd.read_csv(shared_file("msw_all.csv")).to_numpy()
    X, y, on_test = values[:, :-1], values[:, -1], []
    for seed in range(10):
        model = BoostingRegressor(random_state=seed).fit(X[:202], y[:202])
        assert rmse(y[:202], model.predict(X[:202])) == pytest.approx(0.510, abs=5e-4)
        on_test.append(rmse(y[202:], model.predict(X[202:])))
    assert 1.44 <= np.median(on_test) <= 1.47
