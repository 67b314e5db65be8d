"""Distances between rows, for the kernel methods."""

from collections.abc import Callable

import numpy as np

from ensemblr import Floats
from ensemblr_learners.compiling import kernel


def squared_distances(A: Floats, B: Floats) -> Floats:
    """Squared Euclidean distances from each row of A to each of B. Centre the columns first."""
    return _from_products(A @ np.ascontiguousarray(B.T), np.vecdot(A, A), np.vecdot(B, B))


@kernel()
def _from_products(products: Floats, a_squared: Floats, b_squared: Floats) -> Floats:
    for a in range(len(a_squared)):
        for b in range(len(b_squared)):
            distance = a_squared[a] + b_squared[b] - 2 * products[a, b]
            products[a, b] = 0.0 if distance < 0 else distance
    return products


def in_blocks(predict: Callable[[Floats], Floats], X: Floats, rows: int = 512) -> Floats:
    """Predict a block at a time, so that memory does not grow with new × training rows."""
    return np.concatenate([predict(X[first : first + rows]) for first in range(0, len(X), rows)])
