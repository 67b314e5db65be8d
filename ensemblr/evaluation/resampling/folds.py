"""Deals rows into folds: stratified on the target, with groups kept whole."""

import heapq

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.task.task import Task


def deal_folds(
    task: Task,
    y: Floats,
    groups: Ints | None,
    folds: int,
    rng: np.random.Generator,
    repeats: int = 1,
) -> Ints:
    """Fold labels, repeats × rows. There must be at least as many rows, or groups, as folds."""
    unit_of_row, sizes, strata = _units(task, y, groups, folds)
    labels = np.empty((repeats, len(sizes)), np.int64)
    for dealt in labels:
        # Large groups go first, so that the small ones can even out the folds.
        small = sizes <= max(1, len(y) / folds / 2)
        order = np.lexsort((rng.random(len(sizes)), strata, small))
        in_turn = np.arange(len(sizes)) % folds if groups is None else _fill(sizes[order], folds)
        dealt[order] = rng.permutation(folds)[in_turn]
    return labels[:, unit_of_row]


def draw_fraction(
    task: Task, y: Floats, groups: Ints | None, fraction: float, rng: np.random.Generator
) -> Ints:
    """The positions of about a fraction of the rows, or of the groups, spread over the strata."""
    unit_of_row, sizes, strata = _units(task, y, groups, 2)
    order = np.lexsort((rng.random(len(sizes)), strata))
    count = min(max(1, round(fraction * len(sizes))), len(sizes))
    drawn = order[((np.arange(count) + rng.random()) * len(sizes) / count).astype(int)]
    return np.flatnonzero(np.isin(unit_of_row, drawn))


def _units(task: Task, y: Floats, groups: Ints | None, folds: int) -> tuple[Ints, Ints, Ints]:
    """Each row's unit (its group, or itself), and each unit's size and stratum."""
    unit_of_row = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    return unit_of_row, np.bincount(unit_of_row), task.strata(y, unit_of_row, folds)


def _fill(sizes: Ints, folds: int) -> list[int]:
    """Give each unit in turn to the fold that holds the fewest rows."""
    loads = [(0, fold) for fold in range(folds)]
    chosen = []
    for size in sizes.tolist():
        load, fold = loads[0]
        heapq.heapreplace(loads, (load + size, fold))
        chosen.append(fold)
    return chosen
