"""Rows with identical, or nearly identical, features."""

import math

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats, Ints
from ensemblr.options.declaring import check_choice
from ensemblr.options.groups import REPLICATE_MODES

_NEAR = 0.25  # standard deviations, in every feature
_GAP = 3  # how many times further off the next row must be
_MOST_COPIES = 24
_MOST_ROWS = 200_000  # in larger tables only identical rows are looked for
_NO_PAIRS = np.empty((2, 0), dtype=np.int64)


def row_labels(X: Floats | Ints) -> Ints:
    """One label for each different row, counting up in order of appearance. NaN equals NaN."""
    labels = np.zeros(len(X), dtype=np.int64)
    for values in X.T:
        codes, levels = pd.factorize(values + 0.0, use_na_sentinel=False)  # -0.0 + 0.0 is 0.0
        labels, rows = pd.factorize(labels * len(levels) + codes)
        if len(rows) == len(X):
            break
    return labels.astype(np.int64)


def linked(first: Ints, second: Ints, count: int) -> Ints:
    """Labels for `count` items, under which each of `first` is with its partner in `second`."""
    from scipy.sparse import coo_array, csgraph  # slow to import

    links = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    return row_labels(csgraph.connected_components(links, directed=False)[1][:, None])


def replicate_groups(
    X: Floats, mode: str = "auto", categorical: tuple[bool, ...] = ()
) -> Ints | None:
    """Labels that keep replicates in one fold, or None where rows may be split freely."""
    check_choice("replicates", mode, REPLICATE_MODES)
    if mode == "apart":
        return None
    X = np.asarray(X, dtype=np.float64)
    labels = row_labels(X)
    if mode == "auto" and _new_samples_would_repeat(X, np.bincount(labels), categorical):
        return None
    different = X[np.unique(labels, return_index=True)[1]]
    if 8 <= len(different) <= _MOST_ROWS:
        points = _in_spreads(different, categorical)
        first, second = np.hstack([_near_sets(points), _near_runs(points)])
        labels = linked(first, second, len(points))[labels]
    return None if labels.max() + 1 == len(X) else labels


def _in_spreads(X: Floats, categorical: tuple[bool, ...]) -> Floats:
    """Each column in its standard deviations. Other levels, and empty cells, are far away."""
    scaled = np.full(X.shape, -1e6)
    for at, values in enumerate(X.T):
        known = np.isfinite(values)
        values = values[known]
        if values.any() and not (categorical and categorical[at]):
            # Logarithmic for large values, or one outlier would make all the others look alike,
            # and so would the low doses of a dilution series.
            values = np.arcsinh(values / np.quantile(np.abs(values[values != 0]), 0.25))
            values = (values - values.mean()) / max(values.std(), 1e-9)
        scaled[known, at] = values
    return scaled


def _near_sets(points: Floats) -> Ints:
    """Pairs of rows from small sets that are close together, with empty space round them.

    The empty space is what stops a dense table, or a series of spectra, from forming a chain.
    """
    from scipy.spatial import KDTree  # slow to import

    count, tree = len(points), KDTree(points)
    nearest = tree.query(points, [2], p=np.inf, distance_upper_bound=_NEAR)[0]
    rows = np.flatnonzero(np.isfinite(nearest))
    if not rows.size:
        return _NO_PAIRS
    # A set that holds much of the table is a kind of sample, not a sample measured again.
    most = min(_MOST_COPIES, max(4, count // 6))
    ranks = range(2, most + 2)
    distances, others = tree.query(points[rows], ranks, p=np.inf, distance_upper_bound=2)
    inner, outer = distances[:, :-1], np.minimum(distances[:, 1:], 2)
    isolated = (inner <= _NEAR) & (_GAP * inner <= outer)
    ratios = np.divide(inner, outer, out=np.ones_like(inner), where=isolated & (outer > 0))

    # Among rows scattered at random in d dimensions, twice the neighbours reach 2^(1/d) as far,
    # and the j nearest are all r times closer than the next with probability r^(-jd).
    reach = tree.query(points[rows[:: 1 + len(rows) // 100]], [most, 2 * most], p=np.inf)[0] + 1e-9
    dimensions = 1 / np.clip(np.median(np.log2(reach[:, 1] / reach[:, 0])), 0.1, 1)
    differing = (points[rows] != points[others[:, 0]]).sum(axis=1, keepdims=True)
    j = np.arange(1, most)
    chances = ratios ** (np.minimum(dimensions, differing) * j) * j * (j + 1)  # every j is tried
    best, least = chances.argmin(axis=1), chances.min(axis=1)
    found = least <= _beyond_chance(least, best + 2, count)

    radii = inner[np.arange(len(rows)), best].clip(max=_NEAR) * found
    if 3 * np.count_nonzero(radii) >= count:  # replicates are the rule, so crowded ones count too
        radii = np.maximum(radii, np.quantile(radii[radii > 0], 0.75))
    row, rank = np.nonzero(inner <= radii[:, None])
    return np.array([rows[row], others[row, rank]])


def _near_runs(points: Floats) -> Ints:
    """Pairs of replicates that were entered one after another, throughout the table.

    With one or two features other samples lie as close as the replicates do, but they are not
    the next rows. In a sorted table the sorted feature never jumps, so it does not count as this.
    """
    steps = np.abs(np.diff(points, axis=0))
    jumps = steps.max(axis=1) > _NEAR
    runs, starts = np.r_[0, jumps.cumsum()], np.r_[0, np.flatnonzero(jumps) + 1]
    extents = np.maximum.reduceat(points, starts) - np.minimum.reduceat(points, starts)
    sizes = np.bincount(runs)
    tight = (sizes > 1) & (sizes <= _MOST_COPIES) & (extents.max(axis=1) <= 2 * _NEAR)
    if tight.sum() < 8 or tight[runs].mean() < 2 / 3:
        return _NO_PAIRS
    leaps = (steps[jumps].mean(axis=0) >= 8 * steps[~jumps].mean(axis=0)).all()
    rows = np.flatnonzero(tight[runs] & leaps)
    return np.array([rows, starts[runs[rows]]])


def _beyond_chance(chances: Floats, sizes: Ints, count: int) -> float:
    """The largest probability that far more sets reach than luck explains, or -1."""
    from scipy.special import gammainc  # slow to import

    least, sizes = np.sort(chances), sizes[chances.argsort()]
    expected = count * least
    luck = gammainc(np.cumsum(1 / sizes), expected / 2)  # the tail of Poisson's distribution
    return float(least[(np.arange(len(least)) >= 2 * expected) & (luck < 1e-4)].max(initial=-1))


def _new_samples_would_repeat(X: Floats, sizes: Ints, categorical: tuple[bool, ...]) -> bool:
    """Whether the features take so few values that identical rows are no sign of replication."""
    if len(sizes) < 3:
        return True
    columns = [values for values in map(pd.unique, X.T) if len(values) > 1]
    combinations = math.prod(len(values) for values in columns)
    # With one label as the only feature, rows of that label are all there is to learn from.
    only_a_label = len(columns) == 1 and any(
        np.ptp(X[:, at]) != 0 for at in np.flatnonzero(categorical)
    )
    if combinations <= 4 or only_a_label:
        return True
    if 2 * combinations > len(X) or any(map(_is_measured, columns)):
        return False
    # Chance fills the combinations unevenly; a protocol enters each sample equally often.
    if sizes.max() > 2 * sizes.min():
        return len(columns) > 1 or 4 * combinations <= len(X)
    return 4 * combinations <= len(X) and max(map(len, columns)) < 10


def _is_measured(values: Floats) -> bool:
    """Settings are round (250, 0.5); measurements are not (45.37)."""
    rough = sum(value % 1 > 0 and float(f"{value:.3g}") != value for value in values.tolist())
    return len(values) < 2 * rough
