"""Partial dependence on one variable or on two, and which pairs interact."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data import Feature
from ensemblr.model.explain.varying import Variables, predict_tables, typical_rows

POINTS = 15
CURVE_ROWS, MAP_ROWS = 100, 30  # a mean prediction is taken over so many
SWAPS = 200  # for each pair of variables
NEARBY = 0.15  # of an axis's length


@dataclass(frozen=True, eq=False)
class Dependence:
    """The mean prediction as one or two variables are set to a series of points, which for a
    category are level codes. `means` has an axis for each variable, then models × outputs."""

    features: tuple[str, ...]
    points: tuple[Floats, ...]
    means: Floats


@dataclass(frozen=True, eq=False)
class Interaction:
    """`strength` has, for each output, the standard deviation of the part of the prediction that
    needs both variables together. `share` is that over the prediction's own standard deviation."""

    features: tuple[str, str]
    strength: Floats
    share: Floats


def dependence(variables: Variables, rows: Floats, names: Sequence[str], seed: int) -> Dependence:
    background = typical_rows(rows, CURVE_ROWS if len(names) == 1 else MAP_ROWS, seed)
    points = tuple(_points(variables[name], rows[:, variables.column[name]]) for name in names)
    tables = (variables.varied(background, names, each) for each in itertools.product(*points))
    means = predict_tables(variables.predict, tables).mean(axis=1)
    return Dependence(tuple(names), points, means.reshape(*map(len, points), *means.shape[1:]))


def interactions(
    variables: Variables, rows: Floats, pairs: Sequence[tuple[str, str]], seed: int
) -> list[Interaction]:
    """The strongest first. Each row takes another row's value of one variable, of the other, and
    of both. If they act independently, the third change is the sum of the first two."""
    rng = np.random.default_rng(seed)
    own, donors = (rows[np.resize(rng.permutation(len(rows)), SWAPS)] for _ in range(2))
    donors = rng.permutation(donors)
    swaps = [(), *((name,) for name in dict.fromkeys(itertools.chain(*pairs))), *pairs]
    tables = (variables.varied(own, each, donors[:, variables.columns(each)]) for each in swaps)
    after = dict(zip(swaps, predict_tables(variables.predict, tables)[:, :, 0], strict=True))
    spread, found = after[()].std(axis=0), []
    for first, second in pairs:
        surplus = after[first, second] - after[first,] - after[second,] + after[()]
        strength = np.sqrt((surplus**2).mean(axis=0)) / 2
        share = np.divide(
            strength, spread, out=np.zeros_like(spread), where=np.ptp(after[()], 0) > 0
        )
        found.append(Interaction((first, second), strength, share))
    return sorted(found, key=lambda each: -each.strength.max())


def rows_nearby(variables: Variables, rows: Floats, found: Dependence) -> Ints:
    """For each point of a map, the number of rows that lie close to it on both axes."""
    close = []
    for name, points in zip(found.features, found.points, strict=True):
        reach = 0 if variables[name].levels else NEARBY * np.ptp(points)
        close.append(np.abs(rows[:, variables.column[name]] - points[:, None]) <= reach)
    return np.asarray(close[0].astype(np.int64) @ close[1].T)


def _points(feature: Feature, column: Floats) -> Floats:
    if feature.levels:
        counts = np.bincount(column[column >= 0].astype(int), minlength=len(feature.levels))
        return np.sort(np.argsort(-counts, kind="stable")[:POINTS]).astype(np.float64)
    known = column[~np.isnan(column)]
    levels: Floats = np.unique(known)
    if 1 < len(levels) <= min(POINTS, len(known) // 2):  # the settings of an experiment
        return levels
    low, high = np.quantile(known, [0.05, 0.95]) if len(known) >= POINTS else (0.0, 0.0)
    if low == high:
        low, high = feature.low or 0.0, feature.high or 0.0
    return np.unique(np.linspace(low, high, POINTS))
