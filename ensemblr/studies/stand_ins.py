"""How far features can be told from one another."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from ensemblr.arrays import Floats, Ints
from ensemblr.engine.preprocessing.encoding import EMPTY, Encoder
from ensemblr.engine.preprocessing.scaling import Scaler

RIDGE = 1e-4  # keeps exact dependencies, such as shares that sum to 100, solvable
CLOSE = 0.85  # a correlation, or a partial one, from which two features are linked
MOST_COLUMNS = 2000  # with an indicator for each level


def guessed_from_the_others(X: Floats, categorical: Sequence[bool]) -> Floats:
    """Each value as a linear model predicts it from the row's other features, without that row."""
    encoder, scaler, Z = _standardised(X, categorical)
    guesses = np.empty_like(X)
    for feature in range(X.shape[1]):
        own = encoder.sources == feature
        basis, sizes, _ = np.linalg.svd(Z[:, ~own], full_matrices=False)
        kept = sizes**2 / (sizes**2 + RIDGE * len(Z))
        residuals = Z[:, own] - basis @ (kept[:, None] * (basis.T @ Z[:, own]))
        left_out = residuals / np.maximum(1 - basis**2 @ kept, 1e-9)[:, None]
        # Where the others only add noise, the mean is the better guess.
        fitted = (Z[:, own] - left_out) * (np.sum(left_out**2) < np.sum(Z[:, own] ** 2))
        values = fitted * scaler.spread[own] + scaler.offset[own]
        if categorical[feature]:
            levels = encoder.values[own][values.argmax(axis=1)]
            guesses[:, feature] = np.where(levels == EMPTY, np.nan, levels)
        else:
            guesses[:, feature] = values[:, 0]
    return guesses


def linked_features(X: Floats, categorical: Sequence[bool]) -> list[Ints]:
    """Sets of features that carry much the same information, in pairs or all together."""
    encoder, _, Z = _standardised(X, categorical)
    if Z.shape[1] > MOST_COLUMNS:
        return []
    plain = Z.T @ Z / len(Z)
    ranked = _standardised(pd.DataFrame(Z).rank().to_numpy(), [False] * Z.shape[1])[2]
    strength = np.maximum(np.abs(plain), np.abs(ranked.T @ ranked / len(Z)))
    if 3 * Z.shape[1] <= len(Z):
        precision = np.linalg.inv(plain + RIDGE * np.eye(len(plain)))
        spread = np.sqrt(precision.diagonal())
        strength = np.maximum(strength, np.abs(precision) / np.outer(spread, spread))
    owners = np.eye(X.shape[1])[encoder.sources]
    labels = connected_components(owners.T @ (strength >= CLOSE) @ owners, directed=False)[1]
    return [np.flatnonzero(labels == at) for at in np.flatnonzero(np.bincount(labels) > 1)]


def _standardised(X: Floats, categorical: Sequence[bool]) -> tuple[Encoder, Scaler, Floats]:
    encoder = Encoder.fit(X, categorical)
    scaler = Scaler.fit(encoded := encoder.transform(X), "standard")
    return encoder, scaler, scaler.transform(encoded)
