"""Standardising, which makes a learner indifferent to the units of features and target."""

import numpy as np

from ensemblr import Floats
from ensemblr_learners.compiling import kernel


@kernel()
def measure(X: Floats) -> Floats:
    """Two rows: each column's mean, and 1 / its standard deviation (0 if it is constant)."""
    rows, columns = X.shape
    scale = np.zeros((2, columns))
    # Sums of offsets from the first row are exactly 0 for a constant column.
    for row in range(rows):
        for column in range(columns):
            scale[0, column] += X[row, column] - X[0, column]
    for column in range(columns):
        scale[0, column] = X[0, column] + scale[0, column] / rows
    for row in range(rows):
        for column in range(columns):
            scale[1, column] += (X[row, column] - scale[0, column]) ** 2
    for column in range(columns):
        if scale[1, column] > 0:
            scale[1, column] = np.sqrt((rows - 1) / scale[1, column])
    return scale


def feature_scale(X: Floats, wanted: bool = True) -> Floats:
    """As `measure`, or the scale that leaves the columns as they are."""
    return measure(X) if wanted else np.repeat([[0.0], [1.0]], X.shape[1], axis=1)


def scales(X: Floats, y: Floats, wanted: bool = True) -> dict[str, Floats]:
    """The part of a model's state that scales features and target."""
    y_scale = feature_scale(y.reshape(-1, 1), wanted)[:, 0]
    return {"x_scale": feature_scale(X, wanted), "y_scale": y_scale}


def principal_axes(X: Floats) -> tuple[Floats, Floats, Floats]:
    """The singular value decomposition, without the directions that are only rounding error."""
    left, values, right = np.linalg.svd(X, full_matrices=False)
    real = values > 1e-10 * values[0]
    return left[:, real], values[real], right[real]


def scaled(values: Floats, scale: Floats) -> Floats:
    result: Floats = (values - scale[0]) * scale[1]
    return result


def unscaled(target: Floats, scale: Floats) -> Floats:
    result: Floats = scale[0] + target * (1 / scale[1] if scale[1] else 0.0)
    return result
