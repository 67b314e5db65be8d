"""Ways of looking at a table, each of which suits some tables best."""

from typing import NamedTuple

import numpy as np

from ensemblr import Floats, Ints
from ensemblr_learners.scaling import measure, scaled
from ensemblr_learners.trees.screening import telling_columns

FEW_FEATURES = 40
MOST_COMPONENTS = 15
COLLINEAR = 0.03  # the last component's spread over the first's


class View(NamedTuple):
    """Whether to log-transform skewed features, whether to Box-Cox the target, and new axes."""

    bent: bool = False
    powered: bool = False
    rotation: Floats | None = None


def is_wide(X: Floats) -> bool:
    """Whether the rows are too few, or time too short, to learn a warp for every feature."""
    return bool(X.shape[1] > np.clip(len(X) / 4, FEW_FEATURES, 100))


def choose_views(X: Floats, y: Floats, tuning: Ints, transforms: bool) -> list[View]:
    """Only the `tuning` rows' targets are read."""
    powered, axes = y.ndim == 1 and bool(np.ptp(y[tuning]) > 0), None
    if is_wide(X):
        columns = telling_columns(X[tuning], y[tuning], int(np.clip(len(X) // 8, 20, 40)))
        axes = np.equal.outer(np.arange(X.shape[1]), columns).astype(np.float64)
    if not transforms:
        return [View(rotation=axes)]
    views = [View(bent=True, powered=powered, rotation=axes)]
    if powered and X.shape[1] <= FEW_FEATURES:
        views.append(View())
    if (rotation := _principal_rotation(X)) is not None:
        views.append(View(powered=powered, rotation=rotation))
    return views


def _principal_rotation(X: Floats) -> Floats | None:
    """From standardised features to nearly whitened components; None if that would change little.

    In spectra the signal hides in directions of tiny variance, which distances overlook.
    """
    _, spreads, axes = np.linalg.svd(scaled(X, measure(X)), full_matrices=False)
    kept = min(MOST_COMPONENTS, int((spreads > 1e-5 * spreads[0]).sum()), len(X) // 3)
    if kept < 2 or spreads[kept - 1] > COLLINEAR * spreads[0]:
        return None
    remaining = spreads[:kept] ** 0.25  # whitening fully would blow up noise on new rows
    rotation: Floats = axes[:kept].T * remaining / spreads[:kept]
    result: Floats = rotation * np.sqrt(len(X) / np.mean(remaining**2))
    return result
