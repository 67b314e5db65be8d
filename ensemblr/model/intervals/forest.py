"""Extra trees that learn how large a row's error tends to be."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ensemblr.arrays import Floats, Ints

TREES = 120
LEAVES = 64  # one bit of a word each
BINS = 64
LEAF_ROWS = 3
PARTS, PARTS_IN_BAG = 10, 7
BLOCK_ROWS = 256


@dataclass(frozen=True, eq=False)
class Forest:
    """Each leaf is a box of bins, so predicting is a few look-ups, without scikit-learn."""

    edges: Floats  # columns × the edges between their bins
    boxes: NDArray[np.uint8]  # trees × leaves × (first bin, past the last bin) × columns
    values: NDArray[np.float32]  # trees × leaves

    @classmethod
    def fit(
        cls, columns: Floats, sizes: Floats, weights: Floats, units: Ints, copies: float
    ) -> tuple[Self, Floats]:
        """Also predicts each row by the trees that saw nothing of its unit. A sample makes so many
        `copies` of a row."""
        from sklearn.tree import ExtraTreeRegressor  # slow to import, and only fitting needs it

        edges = np.array([_edges(column) for column in columns.T])
        bins = _bins(edges, columns)
        # The trees see one value for each bin, so that no cut falls within a bin.
        middles = np.minimum(
            np.column_stack([columns.min(axis=0), edges]), columns.max(axis=0)[:, None]
        )
        middles = (middles - middles[:, :1]) / np.maximum(np.ptp(middles, axis=1)[:, None], 1e-300)
        middles = (middles + 1e-6 * np.arange(BINS)).astype(np.float32)
        seen = np.ascontiguousarray(np.take_along_axis(middles.T, bins, axis=0))

        rng, units = np.random.RandomState(0), np.unique(units, return_inverse=True)[1]
        parts = min(PARTS, units.max() + 1)
        in_bag = max(1, parts * PARTS_IN_BAG // PARTS)
        trees, totals, counts = [], np.zeros(len(sizes)), np.zeros(len(sizes))
        for at in range(TREES):
            if at % parts == 0:
                part = rng.permutation(units.max() + 1)[units]
            bag = (part + at) % parts < in_bag
            grower = ExtraTreeRegressor(
                min_samples_leaf=round(LEAF_ROWS * copies),
                max_features=0.5,
                max_leaf_nodes=LEAVES,
                random_state=rng,
            )
            tree = grower.fit(seen[bag], sizes[bag], weights[bag], check_input=False).tree_
            unseen = ~bag | (parts == 1)
            totals[unseen] += tree.predict(seen[unseen]).ravel()
            counts += unseen
            trees.append(tree)
        return cls(edges, *_leaves(trees, middles)), totals / counts

    def predict(self, columns: Floats) -> Floats:
        bins, found = _bins(self.edges, columns), np.empty(len(columns))
        starts = np.arange(len(self.values)) * LEAVES
        for first in range(0, len(bins), BLOCK_ROWS):
            block = bins[first : first + BLOCK_ROWS].T
            leaf = self._masks[0].take(block[0], axis=0)
            for masks, own in zip(self._masks[1:], block[1:], strict=True):
                leaf &= masks.take(own, axis=0)
            values = self.values.take(starts + np.bitwise_count(leaf - np.uint64(1)))
            found[first : first + BLOCK_ROWS] = values.mean(axis=1)
        return found

    @cached_property
    def _masks(self) -> NDArray[np.uint64]:
        """Columns × bins × trees: a bit for each leaf that holds the bin. Of a row's masks, one
        bit is set in all."""
        first, past = np.ascontiguousarray(self.boxes.transpose(2, 3, 0, 1))[:, :, None]
        bins = np.arange(BINS, dtype=np.uint8)[:, None, None]
        inside = (first <= bins) & (bins < past)
        return np.packbits(inside, axis=-1, bitorder="little").view("<u8")[..., 0]


def _edges(column: Floats) -> Floats:
    """Halfway between values, so that rounding moves no known value into another bin."""
    values = np.unique(column)
    between = ((values[:-1] + values[1:]) / 2)[np.diff(values) > 1e-9 * np.abs(values).max()]
    if len(between) >= BINS:
        between = between[np.linspace(0, len(between) - 1, BINS + 1)[1:-1].round().astype(int)]
    return np.pad(between, (0, BINS - 1 - len(between)), constant_values=np.inf)


def _bins(edges: Floats, columns: Floats) -> Ints:
    return np.column_stack([np.searchsorted(*pair) for pair in zip(edges, columns.T, strict=True)])


def _leaves(trees: list[Any], middles: Any) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    boxes = np.zeros((len(trees), LEAVES, 2, len(middles)), np.uint8)
    values = np.zeros((len(trees), LEAVES), np.float32)
    for at, tree in enumerate(trees):
        nodes = np.zeros((tree.node_count, *boxes.shape[2:]), np.uint8)
        nodes[0, 1] = BINS
        cuts = np.sum(middles[np.maximum(tree.feature, 0)] <= tree.threshold[:, None], axis=1)
        splits = np.column_stack([tree.children_left, tree.children_right, tree.feature, cuts])
        for node, (left, right, column, cut) in enumerate(splits.tolist()):
            if left > 0:
                nodes[left] = nodes[right] = nodes[node]
                nodes[left, 1, column] = nodes[right, 0, column] = cut
        leaves = tree.children_left < 0
        boxes[at, : tree.n_leaves] = nodes[leaves]
        values[at, : tree.n_leaves] = tree.value[leaves, 0, 0]
    return boxes, values
