"""Tukey's rule for outliers."""

from collections.abc import Sequence

import numpy as np

from ensemblr.arrays import Floats, Ints


def within_fences(X: Floats, truth: Floats, categorical: Sequence[bool]) -> Ints:
    """Positions of the rows with no number more than 1.5 IQR outside its column's quartiles.

    A column whose quartiles coincide has no fences: they would take every other value. Nor
    have classes, whose `truth` has a column for each: a rare one is no outlier.
    """
    numbers = X[:, ~np.array(categorical, bool)]
    numbers = np.column_stack([numbers, truth]) if truth.ndim == 1 else numbers
    numbers = numbers[:, ~np.isnan(numbers).all(axis=0)]
    if not numbers.size:
        return np.arange(len(X))
    low, high = np.nanquantile(numbers, [0.25, 0.75], axis=0)
    reach = np.where(high > low, 1.5 * (high - low), np.inf)
    return np.flatnonzero(~((numbers < low - reach) | (numbers > high + reach)).any(axis=1))
