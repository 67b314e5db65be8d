"""What holds for every built-in learner."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

import ensemblr
from ensemblr.plugin.registry import Registry
from ensemblr.testing import check_learner
from ensemblr_learners.trees.tuned_boosting import SMABoostingRegressor
from tests.helpers import QUICK, simulated

LEARNERS = Registry().learners("regression")
ESTIMATORS = {name: learner.estimator for name, learner in LEARNERS.items()} | {
    "sma-gbrt": SMABoostingRegressor(moulds=3, steps=2, cv=2)
}


@pytest.mark.parametrize("name", ESTIMATORS)
def test_scikit_learns_estimator_checks(name):
    check_estimator(ESTIMATORS[name], on_skip=None)


@pytest.mark.parametrize("name", LEARNERS)
def test_the_plugin_checks(name):
    check_learner(name)


def scores(table, **options):
    result = ensemblr.evaluate(table, "y", folds=4, repeats=1, **(QUICK | options))
    assert not result.failed
    return result


def test_units_of_target_and_features_do_not_matter():
    x = np.random.default_rng(0).random(40)
    settings = QUICK["settings"] | {"ann": {}, "xgb": {"n_estimators": 40}}
    plain, tiny, huge = (
        scores(pd.DataFrame({"x": x / unit, "y": (1000 + 50 * x) * unit}), settings=settings).table
        for unit in (1, 1e-6, 1e9)
    )
    for table in (tiny, huge):
        assert (table["cv_r2"] - plain["cv_r2"]).abs().max() < 0.02
        assert table.loc[["ann", "svr"], "cv_r2"].min() > 0.9


def test_constant_and_all_but_constant_columns():
    X = simulated(30).assign(four=4.0, once=np.arange(30) == 7).astype(float)
    y = X.pop("y")
    for estimator in ESTIMATORS.values():
        assert np.isfinite(clone(estimator).fit(X[8:], y[8:]).predict(X)).all()
    assert np.isfinite(scores(X.assign(y=y)).predictions["predicted"]).all()


def test_a_category_seen_only_when_held_out():
    table = pd.DataFrame({"kind": [*"AAAAABBBBBC"], "y": np.sqrt(np.arange(11))})
    predictions = scores(table).predictions
    assert predictions.groupby("model").size().eq(11).all()
    assert np.isfinite(predictions["predicted"]).all()


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_constant_target_is_predicted(name):
    X = simulated(20).to_numpy()
    assert clone(ESTIMATORS[name]).fit(X, np.full(20, 0.3)).predict(X) == pytest.approx(0.3)


def test_a_bad_setting_names_what_is_allowed():
    with pytest.raises(
        ensemblr.InputError, match=r"rf: 'splitrule' must be 'variance' or .*'gini'"
    ):
        scores(simulated(), settings={"rf": {"splitrule": "gini"}})
