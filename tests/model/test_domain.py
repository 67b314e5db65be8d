"""Rows unlike any training row, on simulated tables and a real one."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from ensemblr.model.domain import Domain, nearest_distance
from ensemblr.model.records import flattened, rebuilt
from tests.shared_data import shared_file

pytestmark = pytest.mark.filterwarnings("error")


def domain_of(X, categories=(), groups=None):
    return Domain.fit(X, np.isin(np.arange(X.shape[1]), categories), groups)


def mixtures(rng, rows):
    return np.column_stack([100 * rng.dirichlet([6, 3, 2], rows), rng.uniform(150, 300, rows)])


def with_empty_cells(rng, rows):
    X = mixtures(rng, rows)
    return np.where(rng.random(X.shape) < 0.1, np.nan, X)


def from_two_sources(rng, rows):
    """The second source reports one column less, and its shares have another total."""
    X = np.column_stack([mixtures(rng, rows), rng.random(rows)])
    X[::3] *= [0.8, 0.8, 0.8, 1, np.nan]
    return X


TABLES = {
    "two sources": from_two_sources,
    "normal": lambda rng, rows: rng.normal(size=(rows, 6)),
    "skewed": lambda rng, rows: rng.lognormal(rng.normal(size=(rows, 1)), 0.3, (rows, 5)),
    "spectra": lambda rng, rows: rng.normal(size=(rows, 120)).cumsum(axis=1),
    "mixtures": mixtures,
    "empty cells": with_empty_cells,
}


@pytest.mark.parametrize("rows", [15, 40, 200])
@pytest.mark.parametrize("table", TABLES)
def test_few_ordinary_rows_and_no_training_rows_are_flagged(table, rows):
    rates = []
    for seed in range(12):
        X, new = np.split(TABLES[table](np.random.default_rng(seed), rows + 200), [rows])
        domain = domain_of(X)
        assert domain.novelty(X).max() <= 1
        rates.append(np.mean(domain.novelty(new) > 1))
    assert np.mean(rates) <= 0.05


@pytest.mark.parametrize("table", [mixtures, with_empty_cells])
@pytest.mark.parametrize("rows", [30, 3000])
def test_a_broken_sum_is_flagged_even_beside_a_mistyped_row(table, rows):
    X = table(np.random.default_rng(0), rows)
    X[0, 0] = 55_000
    new = np.array(
        [[55, 27, 18, 200], [60, 30, 20, 200], [60, 30, 20, np.nan], [60, 30, np.nan, 200]]
    )
    assert (domain_of(X).novelty(new) > 1).tolist() == [False, True, True, False]


def test_the_hollow_of_a_curve_and_the_void_between_clusters_are_flagged():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 150)
    curve = domain_of(np.column_stack([x, x**2]))
    assert (curve.novelty(np.array([[0.5, 0.25], [0, 0.9]])) > 1).tolist() == [False, True]
    clusters = domain_of(rng.normal(size=(150, 3)) + 15 * (x[:, None] > 0))
    assert (clusters.novelty(np.array([[15.0] * 3, [7.5] * 3])) > 1).tolist() == [False, True]


def grid(*levels, factors):
    return np.array(list(itertools.product(levels, repeat=factors)), float)


CUBE = grid(-1, 1, factors=3)
DESIGNS = {
    "two levels": CUBE,
    "half fraction": np.column_stack([CUBE, CUBE.prod(axis=1)]),
    "uneven levels": grid(1, 2, 5, 10, 100, factors=3),
    "central composite": np.vstack([CUBE, 1.68 * np.eye(3), -1.68 * np.eye(3), np.zeros((6, 3))]),
    "Box-Behnken": (full := grid(-1, 0, 1, factors=4))[np.isin(abs(full).sum(axis=1), [0, 2])],
    "simplex lattice": (full := grid(0, 50, 100, factors=4))[full.sum(axis=1) == 100],
    "one at a time": np.vstack([level * np.eye(3) for level in (-2, -1, 0, 1, 2)]),
}


@pytest.mark.parametrize("jitter", [0, 0.005])
@pytest.mark.parametrize("design", DESIGNS)
def test_the_space_between_the_points_of_a_design_is_inside(design, jitter):
    rng, points = np.random.default_rng(0), DESIGNS[design]
    runs = np.tile(points, (3, 1))
    runs += jitter * points.std(axis=0) * rng.normal(size=runs.shape)
    between = np.vstack([rng.dirichlet([n / len(points)] * len(points), 500) for n in (1, 5)])
    assert domain_of(runs).novelty(between @ points).max() <= 1


@pytest.mark.parametrize("levels", [2, 40])
def test_a_level_is_flagged_at_conditions_that_it_never_met(levels):
    codes = np.arange(400) % levels
    X = np.column_stack([codes, 100 * (codes % 2) + np.random.default_rng(0).uniform(0, 30, 400)])
    new = np.array([[0, 15], [0, 115], [np.nan, 115], [99, 115]])
    assert (domain_of(X, [0]).novelty(new) > 1).tolist() == [False, True, False, False]


def test_with_groups_a_new_group_is_ordinary():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(200), 8)
    X = np.column_stack([rng.normal(size=(200, 8))[groups], rng.random(1600)])
    assert np.mean(domain_of(X[:240], groups=groups[:240]).novelty(X[240:]) > 1) <= 0.05


@pytest.mark.parametrize("X", [np.ones((5, 2)), np.full((5, 2), np.nan), np.eye(2), np.eye(1, 2)])
def test_degenerate_tables_and_absurd_rows_give_numbers(X):
    new = np.array([[1e308, -1e308], [np.nan, np.nan], [np.inf, 0]])
    assert np.isfinite(domain_of(X).novelty(new)).all()


def test_distances_equal_scipys_and_survive_saving():
    rng = np.random.default_rng(0)
    X, new = with_empty_cells(rng, 80), with_empty_cells(rng, 700)
    points, others = rng.normal(size=(2, 30, 4))
    assert nearest_distance(points, others) == pytest.approx(cdist(points, others).min(axis=1))
    domain = domain_of(X)
    saved = rebuilt(Domain, "domain", flattened(domain, "domain"))
    one_by_one = [saved.novelty(row[None])[0] for row in new]
    assert one_by_one == pytest.approx(domain.novelty(new), rel=1e-9)


def test_a_proximate_analysis_of_193_per_cent_is_flagged():
    table = pd.read_csv(shared_file("hydrochar_hhv.csv")).loc[:, "C":"time_min"]
    odd = table.assign(**table[["VM", "FC", "ash"]].max())
    assert domain_of(table.to_numpy()).novelty(odd.to_numpy()).min() > 1
