"""`suggest`, on simulated campaigns; and its Gaussian process, against scikit-learn's."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.spatial.distance import pdist
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

from ensemblr import InputError, suggest
from ensemblr.model.decide.batches import log_improvement
from ensemblr.model.decide.process import JITTER, LEVEL, Axes, Process, misfit
from tests.helpers import run_cli
from tests.model.decide.processes import blends, reactor, reactor_truth

INPUTS = ["temp", "time", "feed"]


def test_the_process_agrees_with_scikit_learn_and_with_finite_differences():
    rng = np.random.default_rng(0)
    X, new = np.c_[rng.integers(3, size=40), rng.random((40, 2))].reshape(2, 20, 3)
    y = np.exp(3 * X[:, 1]) + X[:, 0]
    process = Process.fit(axes := Axes.fit(X, new, np.array([3, 0, 0])), X, y)
    kernel = ConstantKernel(LEVEL) + process.signal * Matern(process.lengths, nu=2.5)
    twin = GaussianProcessRegressor(kernel, alpha=process.noise + JITTER, optimizer=None)
    twin.fit(axes.points(X), process.z)
    assert np.allclose(process.predict(new), twin.predict(axes.points(new), return_std=True))
    assert np.allclose(process.warp.undo(process.z), y)
    logs, given = rng.normal(size=5), (axes.points(X), process.z, axes.features)
    numeric = optimize.approx_fprime(logs, lambda at: misfit(at, *given)[0])
    assert np.allclose(misfit(logs, *given)[1], numeric, atol=1e-4)


def test_expected_improvement_agrees_with_integration():
    means = np.array([-9.0, -1, 0, 4])
    expected = [stats.norm(mean, 2).expect(lambda y: y - 1, lb=1) for mean in means]
    assert np.exp(log_improvement(means, np.full(4, 2.0), 1)) == pytest.approx(expected, rel=1e-3)


def test_batches_are_spread_and_leave_a_lower_peak_for_the_highest():
    def measured(runs):
        x, z = runs["x"], runs["z"]
        lower = 0.7 * np.exp(-10 * ((x - 0.2) ** 2 + (z - 0.3) ** 2))
        return runs[["x", "z"]].assign(y=lower + np.exp(-30 * ((x - 0.85) ** 2 + (z - 0.8) ** 2)))

    runs = measured(
        pd.DataFrame(np.random.default_rng(0).uniform(0, 0.5, (10, 2)), columns=[*"xz"])
    )
    for _ in range(5):
        batch = suggest(runs, maximise="y", vary={"x": (0, 1), "z": (0, 1)}).table
        assert pdist(batch[["x", "z"]]).min() >= 0.05
        assert batch["note"].str.match("gain|explore").all()
        runs = pd.concat([runs, measured(batch)])
    assert runs["y"].max() > 0.9


def test_candidates_keep_their_index_and_other_outputs_stay_out():
    runs, pool = reactor(25), reactor(150, seed=1)[INPUTS]
    pool = pd.concat([runs[INPUTS], pool], ignore_index=True).rename(index="lot {}".format)
    found = suggest(runs, maximise="yield", candidates=pool)
    table, truth = found.table, reactor_truth(pool)[0]
    assert list(table) == [*INPUTS, "prediction", "lower", "upper", "note"]
    pd.testing.assert_frame_equal(table[INPUTS], pool.loc[table.index], check_dtype=False)
    assert not table.index.isin(pool.index[:25]).any()
    assert found.to_dict()["purposes"] == ["gain"] * 5
    assert (truth[table.index[:4]] > truth.quantile(0.85)).all()
    assert truth[table.index].between(table["lower"], table["upper"]).sum() >= 4
    # Neither other outputs, nor results that the candidates carry, nor the sign, change the choice.
    flipped = runs.assign(**{"yield": -runs["yield"], "impurity": 0})
    again = suggest(flipped, minimize="yield", candidates=pool.assign(**{"yield": -truth}))
    assert list(again.table.index) == list(table.index)


def test_candidates_are_narrowed_by_fix_vary_and_their_own_columns():
    pool = reactor(200, seed=1)[["temp", "time"]].assign(cost=range(200))
    asked = {"fix": "feed=wood", "vary": "temp=150..200", "require": "cost<100"}
    table = suggest(reactor(20), maximise="yield", candidates=pool, **asked).table
    assert len(table.query("feed == 'wood' and temp <= 200 and cost < 100")) == 5
    few = suggest(reactor(20), maximise="yield", candidates=pool.iloc[[0, 1, 1]])
    assert sorted(few.table.index) == [0, 1]


def test_a_list_is_explored_once_its_promising_candidates_are_used_up():
    pool = reactor(150, seed=1).sort_values("yield", ascending=False)
    found = suggest(pool.iloc[np.r_[:40, 145:150]], maximise="yield", candidates=pool[INPUTS])
    assert found.to_dict()["purposes"].count("explore") >= 3


def test_a_long_list_gives_a_spread_batch():
    pool = pd.DataFrame(
        np.random.default_rng(0).random((6000, 2)) * [150, 110] + [150, 10], columns=INPUTS[:2]
    )
    table = suggest(reactor(30), maximise="yield", candidates=pool, fix="feed=wood").table
    assert pdist(table[INPUTS[:2]] / [150, 110]).min() >= 0.049
    assert reactor_truth(table)[0].iloc[0] > 90


def test_a_limit_on_another_output_is_learnt_and_kept():
    asked = {"maximise": "yield", "vary": "temp=150..300:5,time", "fix": "feed=straw"}
    table = suggest(reactor(25), require="impurity<=0.65", **asked).table
    assert table["temp"][0] in (220, 225)
    assert (reactor_truth(table)[1] < 0.75).all()
    hopeless = suggest(reactor(25), require="impurity<=0.01", batch=2, **asked)
    assert "No allowed setting is expected to meet impurity <= 0.01" in hopeless.summary[1]


def test_two_aims_give_different_compromises():
    table = suggest(reactor(25), maximise="yield", minimise="impurity", features=INPUTS).table
    assert table["temp"].min() < 180 < 235 < table["temp"].max()


def test_mixtures_keep_their_total_and_new_categories_may_be_tried():
    runs = blends(12)
    runs.loc[3, "b"] += 30  # a slip of the pen
    table = suggest(runs, maximise="strength", vary="a=0..100,b=0..100,c=0..100").table
    assert table[[*"abc"]].sum(axis=1).tolist() == pytest.approx([100] * 5)
    asked = {"vary": "feed=husk|kelp", "fix": "temp=200,time=50"}
    assert set(suggest(reactor(12), maximise="yield", **asked).table["feed"]) == {"husk", "kelp"}


@pytest.mark.parametrize(
    ("runs", "asked", "message"),
    [
        (reactor(9), {}, "at least 10 runs"),
        (reactor(), {"maximise": "feed"}, "is for numbers"),
        (reactor().assign(ok=[0, 1] * 35), {"maximise": "ok"}, "is for numbers"),
        (reactor(), {"require": "impurity<=1"}, "could be an input or an output"),
        (reactor(), {"vary": "temp,time", "require": "temp+time>=900"}, "900 cannot be met"),
        (reactor(), {"candidates": pd.DataFrame({"other": [1, 2]})}, "no input in common"),
        (reactor(), {"candidates": reactor()[INPUTS]}, "still to be run"),
        (reactor(), {"candidates": [1, 2]}, "a file or a DataFrame"),
        (reactor(), {"vary": "yield"}, "is an aim"),
        (reactor(), {"batch": 101}, "at most 100"),
    ],
)
def test_a_request_that_cannot_work_names_its_cause(runs, asked, message):
    with pytest.raises(InputError, match=message):
        suggest(runs, **{"maximise": "yield"} | asked)


def test_the_command_gives_the_same_rows_and_spares_its_inputs(tmp_path):
    runs, pool = reactor(15), reactor(40, seed=1)[INPUTS]
    runs.to_csv(tmp_path / "runs.csv", index=False)
    pool.to_csv(listed := tmp_path / "pool.csv", index=False)
    asked = ["suggest", tmp_path / "runs.csv", "--maximise", "yield", "--candidates", listed]
    printed = pd.read_csv(io.StringIO(run_cli(*asked, "--format", "csv").out))
    expected = suggest(runs, maximise="yield", candidates=pool).table.reset_index(drop=True)
    pd.testing.assert_frame_equal(printed, expected, check_dtype=False)
    assert run_cli(*asked, "--out", listed, "--overwrite").code == 2
