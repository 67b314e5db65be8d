import numpy as np
import pytest

from ensemblr import Range, Space, best_trial, run_search
from ensemblr_learners.searches.fixed import GRID, RANDOM
from ensemblr_learners.searches.sma import SMA, slime_mould

CUBE = Space({str(axis): Range(0.0, 1.0) for axis in range(5)})
FUNCTIONS = {
    "sphere": lambda z: np.sum(z**2),
    "rastrigin": lambda z: np.sum(25 * z**2 - 10 * np.cos(10 * np.pi * z) + 10),
    "rosenbrock": lambda z: np.sum(
        100 * (4 * z[1:] + 1 - (4 * z[:-1] + 1) ** 2) ** 2 + 16 * z[:-1] ** 2
    ),
}


def best(search, function, optimum, seed, budget=200):
    def cost(candidates):
        return [function(np.array(list(c.values())) - optimum) for c in candidates]

    trials = run_search(search.propose(CUBE, budget, np.random.default_rng(seed)), cost)
    assert len(trials) <= budget
    return best_trial(trials)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_sma_beats_random_search_on_shifted_functions(name):
    optima = np.random.default_rng(0).uniform(0.1, 0.9, (15, 5))
    sma, random = (
        np.median([best(search, FUNCTIONS[name], at, seed)[1] for seed, at in enumerate(optima)])
        for search in (SMA, RANDOM)
    )
    assert sma < 0.7 * random


def test_sma_ignores_the_costs_units():
    found = [best(SMA, lambda z, u=u: u * np.sum(z**2), 0.8, seed=0)[0] for u in (0.01, 1, 100)]
    assert found[0] == pytest.approx(found[1])
    assert found[2] == pytest.approx(found[1])


def test_sma_is_not_pulled_to_the_origin():
    near, far = (
        np.median([best(SMA, FUNCTIONS["sphere"], at, seed)[1] for seed in range(40)])
        for at in (0.15, 0.85)
    )
    assert 1 / 3 < near / far < 3


@pytest.mark.parametrize("search", [SMA, RANDOM])
def test_integer_settings_are_scored_and_reported_as_integers(search):
    proposals = search.propose(Space({"x": Range(-5, 5)}), 60, np.random.default_rng(0))
    trials = run_search(proposals, lambda candidates: [(3 * c["x"] - 2) ** 2 for c in candidates])
    assert best_trial(trials) == ({"x": 1}, 1)
    assert all(type(candidate["x"]) is int for candidate, _ in trials)


def test_sma_stops_after_a_run_without_gain():
    proposals = slime_mould(CUBE, 4, steps=50, patience=3, rng=np.random.default_rng(0))
    assert len(run_search(proposals, lambda candidates: [1.0] * len(candidates))) == 4 * 4


def test_a_grid_covers_every_block():
    space = Space([{"a": [1, 2], "b": "x"}, {"a": Range(1.0, 100.0, log=True)}])
    expected = [{"a": 1, "b": "x"}, {"a": 2, "b": "x"}, {"a": 1}, {"a": 10}, {"a": 100}]
    assert next(GRID.propose(space, None, np.random.default_rng(0))) == expected
