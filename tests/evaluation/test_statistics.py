"""The verdict's test and the RMSE's interval, on simulated losses and on real tables."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ensemblr
from benchmarks.verdict import EQUALS, FIRST_WINS, Design
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.evaluation.resampling.splitter import Splitter
from ensemblr.evaluation.statistics import (
    LEVEL,
    holm,
    independent_units,
    mean_loss_interval,
    paired_test,
    sign_flip_score,
)
from tests.shared_data import shared_file

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def plan_for(y, groups=None, repeats=1, folds=10):
    splitter, rows = Splitter(y, 0, groups), np.arange(len(y))
    folds = min(folds, splitter.units(rows))
    return Plan.of_labels(splitter, splitter.labels(rows, folds, "outer", repeats))


def p_of(first, second, groups=None, repeats=1):
    """For losses by row, which are the same in every repeat."""
    plan = plan_for(np.arange(float(len(first))), groups, repeats)
    return paired_test(first[plan.held_out_rows], second[plan.held_out_rows], plan)[1]


@pytest.mark.parametrize("largest", [1, 1e3, 1e15])
def test_the_score_is_close_to_counting_every_flip(largest):
    gains = np.random.default_rng(0).normal(0.7, size=16)
    gains[0] = largest
    flipped = np.array(list(itertools.product([0, 1], repeat=16))) @ gains
    assert sign_flip_score(gains) == pytest.approx(stats.norm.isf(np.mean(flipped <= 0)), abs=0.35)


def test_repeats_order_and_units_of_measure_change_nothing():
    first, second = np.random.default_rng(0).normal([[0], [0]], [[1], [1.4]], (2, 60)) ** 2
    p = p_of(first, second)
    assert 0 < p < 1
    assert p_of(first, second, repeats=100) == pytest.approx(p, rel=1e-4)
    assert p_of(second * 1e-30, first * 1e-30) == pytest.approx(p, rel=1e-4)


def test_equal_losses_and_rounding_are_no_finding():
    losses = np.random.default_rng(0).random(50)
    assert p_of(losses, losses) == p_of(losses, losses * (1 + 1e-12)) == 1
    assert p_of(0 * losses, 0 * losses) == 1
    assert p_of(0 * losses, losses) < 0.001


def test_two_mistakes_against_none_are_no_finding():
    assert p_of(np.zeros(100), np.r_[1.0, 1.0, np.zeros(98)]) > LEVEL


def test_one_huge_error_neither_makes_a_win_nor_hides_one():
    first, second = np.random.default_rng(0).normal(size=(2, 60)) ** 2
    assert p_of(first, np.r_[1e12, first[:0:-1]]) > LEVEL
    assert p_of(first, np.r_[1e12, 4 * second[1:]]) < 0.01


def test_one_target_cell_times_ten_does_not_let_a_robust_guess_beat_the_mean():
    contest = FIRST_WINS["noise: median beats mean"]
    assert not any(contest.winner(Design(noise="outlier"), seed) for seed in range(40))


@pytest.mark.parametrize("contest", EQUALS)
def test_equal_learners_seldom_win(contest):
    designs = [
        Design(40, noise="heavy tails"),
        Design(noise="outlier"),
        Design(groups=(4, 8, 15, 30)),
        Design(in_time=True),
    ]
    wins = [EQUALS[contest].winner(design, seed) != 0 for design in designs for seed in range(100)]
    assert np.mean(wins) <= LEVEL


@pytest.mark.parametrize("sizes", [[30] * 3, [20] * 5, [200] + [5] * 14, [1] * 40])
def test_half_the_error_is_a_win_however_few_the_groups(sizes):
    groups, rng = np.repeat(np.arange(len(sizes)), sizes), np.random.default_rng(0)
    draws = rng.normal(size=(40, 2, len(groups))) ** 2
    assert np.mean([p_of(first, 4 * second, groups) < LEVEL for first, second in draws]) >= 0.85


def test_rows_in_time_order_count_by_period():
    time = np.repeat(np.arange(150.0), 2)
    splitter = Splitter(time, 0, time=time)
    plan = Plan(splitter, [splitter.split(np.arange(300), 3, "outer")])
    assert independent_units(plan).tolist() == np.repeat(np.arange(10), 20).tolist()


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])


@pytest.mark.parametrize(
    ("rows", "freedom", "least"), [(40, 5, 0.9), (142, 5, 0.93), (142, 99, 0.94)]
)
def test_the_interval_covers_the_true_mean_loss(rows, freedom, least):
    samples = np.random.default_rng(1).standard_t(freedom, (1000, rows)) ** 2
    ends = np.array([mean_loss_interval(each, np.arange(rows)) for each in samples])
    low, high = ends.T * samples.mean(axis=1) / stats.t.var(freedom)
    assert least < np.mean((low < 1) & (high > 1)) < 0.99


def test_the_interval_ignores_repeats_and_needs_two_units():
    losses, units = np.random.default_rng(0).random(30), np.arange(30)
    repeated = mean_loss_interval(np.tile(losses, 50), np.tile(units, 50))
    assert repeated == pytest.approx(mean_loss_interval(losses, units))
    assert mean_loss_interval(0 * losses, units) == (1, 1)
    assert np.isnan(mean_loss_interval(losses, 0 * units)).all()


def beats_the_mean(table, target, **options):
    result = ensemblr.evaluate(table, target, learners="rf", repeats=1, jobs=1, **options)
    return [c.finding for c in result.verdict.comparisons if c.against == "mean"] == ["better"]


def test_hydrochar_by_feedstock_beats_the_mean():
    table = pd.read_csv(shared_file("hydrochar_hhv.csv"))
    inputs = list(table.loc[:, "C":"time_min"])
    assert beats_the_mean(table, "char_HHV", features=inputs, group=inputs[:4])


def test_gasification_by_study_beats_the_mean():
    inputs = ["temperature", "steam_biomass_ratio", "ER", "gasifying_agent"]
    path = shared_file("messy/gasification_ascher.xlsx")
    assert beats_the_mean(path, "H2", sheet="Clean Data", features=inputs, group="Reference")


def test_tuning_that_halves_the_error_is_a_win():
    path = shared_file("cases/concrete_slump.csv")
    options = {"learners": "svr,knn", "tuners": "random", "budget": 20, "repeats": 1, "jobs": 1}
    study = ensemblr.study_tuners(path, "compressive_strength", **options)
    assert "For svr, random beats the default settings" in study.verdict.text
