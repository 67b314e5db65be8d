"""Rows with identical features."""

import math

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats, Ints
from ensemblr.data.options import REPLICATE_MODES, check_choice


def row_labels(X: Floats | Ints) -> Ints:
    """One label for each different row, counting up in order of appearance. NaN equals NaN."""
    labels = np.zeros(len(X), dtype=np.int64)
    for values in X.T:
        codes, levels = pd.factorize(values + 0.0, use_na_sentinel=False)  # -0.0 + 0.0 is 0.0
        labels, rows = pd.factorize(labels * len(levels) + codes)
        if len(rows) == len(X):
            break
    return labels.astype(np.int64)


def replicate_groups(
    X: Floats, mode: str = "auto", categorical: tuple[bool, ...] = ()
) -> Ints | None:
    """Labels that keep identical rows in one fold, or None where rows may be split freely."""
    check_choice("replicates", mode, REPLICATE_MODES)
    if mode == "apart":
        return None
    X = np.asarray(X, dtype=np.float64)
    labels = row_labels(X)
    sizes = np.bincount(labels)
    if len(sizes) == len(X) or (mode == "auto" and _new_samples_would_repeat(X, sizes)):
        return None
    return labels


def _new_samples_would_repeat(X: Floats, sizes: Ints) -> bool:
    """Whether the features take so few values that identical rows are no sign of replication."""
    if len(sizes) < 3:
        return True
    columns = [values for values in map(pd.unique, X.T) if len(values) > 1]
    combinations = math.prod(len(values) for values in columns)
    if combinations <= 4:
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
