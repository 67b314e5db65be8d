"""Narrows a wide table to the columns that trees would split on."""

import numpy as np

from ensemblr import Floats, Ints
from ensemblr_learners.classes import as_outputs
from ensemblr_learners.trees.kernels import Boosting, grow_booster, workspace


def telling_columns(X: Floats, y: Floats, count: int) -> Ints:
    """The columns that gain most in a short run of shallow boosting.

    Unlike a ranking by correlation, it sees curved effects and passes over near-copies.
    """
    targets, space = as_outputs(y), workspace(X, X.shape[1])
    rounds = -(-3 * count // (2 * len(targets)))
    pilot = Boosting(rounds, 0.2, 2, 2, 0.5, 0.0, False, False)
    grow_booster(space, X, targets, targets.mean(axis=1), pilot, 0)
    useful = max(1, np.count_nonzero(space.gains))
    return np.sort(np.argsort(-space.gains, kind="stable")[: min(count, useful)])


def narrowing(rows: int, features: int) -> dict[str, int]:
    """For a default space: how many columns to keep, if the table is wide enough to gain by it."""
    most = max(20, rows // 8)
    return {"max_columns": most} if features > 2 * most else {}
