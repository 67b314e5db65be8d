import numpy as np
import pandas as pd
import pytest

import ensemblr
from ensemblr.model.intervals import Calibration
from tests.helpers import simulated
from tests.model.models import CHEAP, soils
from tests.shared_data import shared_file


def coverage(intervals, observed):
    return np.mean((intervals[:, 0] <= observed) & (observed <= intervals[:, 1]))


@pytest.mark.parametrize(("level", "rank"), [(0.5, 10), (0.9, 18), (0.95, 19)])
def test_the_reach_is_the_conformal_order_statistic(level, rank):
    """Of n residuals, the ⌈(n + 1) × level⌉th smallest, however often they are repeated."""
    for repeats in (1, 3):
        errors = np.tile(np.arange(1.0, 20), repeats)
        calibration = Calibration.of(errors, np.zeros(len(errors)), 19, on_logs=False)
        assert calibration.interval(np.zeros(1), level).tolist() == [[-rank, rank]]


def test_intervals_cover_new_observations_at_their_rate():
    train, new = simulated(300, noise=2), simulated(4000, noise=2, seed=1)
    options = {"learners": "linear,knn", "folds": 4, "repeats": 1}
    estimator = ensemblr.EnsembleRegressor(**options).fit(train.drop(columns="y"), train["y"])
    for model in (ensemblr.fit(train, "y", jobs=1, **options), estimator):
        for level in (0.6, 0.9):
            found = coverage(model.predict_interval(new, level), new["y"])
            assert found == pytest.approx(level, abs=0.05)


def test_a_grouped_model_covers_new_feedstocks():
    table = pd.read_csv(shared_file("hydrochar_hhv.csv"))
    feedstock = ["C", "H", "N", "O"]
    folds = table.groupby(feedstock, dropna=False).ngroup() % 4
    options = {"features": "C:time_min", "learners": "rf", "settings": {"rf": {"n_estimators": 15}}}

    def rate(group):
        rates = []
        for _, test in table.groupby(folds):
            model = ensemblr.fit(
                table.drop(test.index), "char_HHV", group=group, **options, **CHEAP
            )
            assert ("new groups of C, H, N, O" in model.description) == bool(group)
            rates.append(coverage(model.predict_interval(test), test["char_HHV"]))
        return np.mean(rates)

    assert rate(feedstock) >= 0.85 > rate(None)


def test_too_few_rows_give_no_interval_and_say_so():
    model = ensemblr.fit(simulated(8), "y", learners="linear", **CHEAP)
    found = model.predict_table(simulated(2))
    assert found[["lower", "upper"]].isna().all(axis=None)
    assert found["note"].str.contains("too few rows").all()
    assert np.isfinite(model.predict_interval(simulated(2), 0.8)).all()
    with pytest.raises(ensemblr.InputError, match="needs 9"):
        model.predict_interval(simulated(2))


def test_bounds_hold_and_travel_with_the_file(tmp_path):
    model = ensemblr.fit(
        soils(), "y", learners="linear", bounds="0,50", out=tmp_path / "m", **CHEAP
    )
    new = pd.DataFrame({"dose": [-50, 5, 50], "soil": "sand", "noise": 0})
    found = ensemblr.predict(tmp_path / "m", new)
    assert (found["lower"][0], found["prediction"][0]) == (0, 0)
    assert (found["upper"][2], found["prediction"][2]) == (50, 50)
    assert list(found["note"].str.contains("moved to the bound")) == [True, False, True]
    assert list(model.predict_table(new, bounds="10,")["prediction"][::2]) == [10, 50]
    assert any("outside --bounds" in remark for remark in model.remarks)


def test_on_logs_the_interval_is_a_ratio():
    model = ensemblr.fit(soils(), "y", learners="linear", log_target=True, **CHEAP)
    found = model.predict_table(soils(5, seed=1))
    np.testing.assert_allclose(found["lower"] * found["upper"], found["prediction"] ** 2)
