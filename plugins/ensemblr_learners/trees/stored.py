"""Checks on trees that come from a file."""

import numpy as np

from ensemblr_learners.base import State, require
from ensemblr_learners.trees.kernels import NODE


def check_trees(state: State, columns: int, outputs: int) -> None:
    """Every descent must stay inside its tree and end."""
    nodes, starts = state["nodes"], state["starts"]
    require(nodes.dtype == NODE and nodes.ndim == starts.ndim == 1 and starts.dtype == np.int64)
    counts = np.diff(starts)
    require(len(counts) and starts[0] == 0 and starts[-1] == len(nodes) and counts.min() > 0)
    require(outputs > 0 and len(counts) % outputs == 0)
    own = np.arange(len(nodes)) - np.repeat(starts[:-1], counts)
    left = nodes["left"].astype(np.int64)
    leaf = (left == own) & (nodes["threshold"] == np.inf)
    branch = (left > own) & (left + 1 < np.repeat(counts, counts))
    require((leaf | branch).all() and nodes["feature"].max() < columns)
