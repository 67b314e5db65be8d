"""Distances between rows, for the kernel methods."""

from collections.abc import Callable

import numpy as np

from ensemblr import Floats


def squared_distances(A: Floats, B: Floats) -> Floats:
    """Squared Euclidean distances from each row of A to each of B. Centre the columns first."""
    distances: Floats = (-2 * A) @ B.T
    distances += np.einsum("ij,ij->i", A, A)[:, None]
    distances += np.einsum("ij,ij->i", B, B)
    return np.maximum(distances, 0.0, out=distances)


def in_blocks(predict: Callable[[Floats], Floats], X: Floats, rows: int = 512) -> Floats:
    """Predict a block at a time, so that memory does not grow with new × training rows."""
    return np.concatenate([predict(X[first : first + rows]) for first in range(0, len(X), rows)])
