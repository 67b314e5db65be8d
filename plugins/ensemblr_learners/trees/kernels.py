"""One regression tree builder, and the forest and boosting loops round it.

A tree is a run of NODE records. A row goes to `left` if its value is at most the threshold, else
to `left + 1`. A leaf points to itself under an infinite threshold, so that many rows can descend
in step with no branch to mispredict. Indices are unsigned because Numba checks signed ones for
wrap-around at every access. Where a model has several outputs, its trees serve them in turn.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemblr import Floats, Ints
from ensemblr_learners.compiling import kernel

NODE = np.dtype([("threshold", "<f8"), ("value", "<f8"), ("feature", "<u4"), ("left", "<u4")])
Nodes = NDArray[Any]
Rows = NDArray[np.uint32]
index = np.uint64
ONE = np.uint64(1)
BLOCK = 64  # rows that descend a tree together
SORT_COST = 10  # sorting a node by one feature costs as much as splitting so many sorted lists


class Workspace(NamedTuple):
    """The training set in the builder's layout, and scratch arrays that all its trees reuse."""

    columns: Floats  # features × rows
    order: Rows  # per feature, all rows by its value; one plain list for random splits
    lists: Rows  # 2 × lists × rows: a node's rows are a slice; depths alternate between the two
    weight: Floats  # a row's copies in this tree
    total: Floats  # weight × target
    goes_left: NDArray[np.uint8]
    features: Rows
    draws: NDArray[np.uint64]  # the random bits that drew a node's features
    nodes: Nodes
    sizes: Floats  # per node, its rows counting copies
    pending: NDArray[np.uint64]  # per node to split: start, end, depth, random state, node
    gains: Floats  # per feature, the fall in squared error at its splits so far
    ranks: Rows  # the inverse of `order` if nodes are sorted as needed, else empty
    marks: NDArray[np.uint64]


class Boosting(NamedTuple):
    rounds: int
    learning_rate: float
    max_depth: int
    min_split: int
    subsample: float
    leaf_penalty: float
    random_splits: bool
    classifies: bool


def workspace(X: Floats, mtry: int, random_splits: bool = False) -> Workspace:
    """Nodes keep a sorted list per feature, unless they draw so few that sorting is cheaper."""
    rows, features = X.shape
    columns = np.ascontiguousarray(X.T)
    # A stable sort orders ties alike on every processor, but is too slow for large tables.
    stable = X.size < 200_000
    order = np.arange(rows)[None] if random_splits else np.argsort(columns, stable=stable)
    as_needed = len(order) > SORT_COST * mtry
    ranks = np.empty((features if as_needed else 0, rows), np.uint32)
    np.put_along_axis(ranks, order[: len(ranks)], np.arange(rows), axis=1)
    return Workspace(
        columns=columns,
        order=order.astype(np.uint32, order="C"),
        lists=np.empty((2, 2 if as_needed else len(order), rows + 1), np.uint32),
        weight=np.empty(rows),
        total=np.empty(rows),
        goes_left=np.empty(rows, np.uint8),
        features=np.arange(features, dtype=np.uint32),
        draws=np.empty(features, np.uint64),
        nodes=np.empty(2 * rows, NODE),
        sizes=np.empty(2 * rows),
        pending=np.empty((2 * rows, 5), np.uint64),
        gains=np.zeros(features),
        ranks=ranks,
        marks=np.zeros((2, rows // 64 + 1), np.uint64),
    )


@kernel()
def _draw(state: Any) -> tuple[Any, Any]:
    """SplitMix64: the next state and 64 random bits."""
    state = state + index(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> index(30))) * index(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> index(27))) * index(0x94D049BB133111EB)
    return state, bits ^ (bits >> index(31))


@kernel()
def _below(bits: Any, limit: Any) -> Any:
    return ((bits >> index(32)) * index(limit)) >> index(32)


@kernel()
def _lowest_bit(word: Any) -> Any:
    """Its position, which is its exponent as a float."""
    return (np.float64(word & (~word + ONE)).view(np.uint64) >> index(52)) - index(1023)


@kernel(allocates=False)
def _sort(rows: Rows, ranks: Rows, order: Rows, marks: Any, ordered: Rows) -> None:
    """Mark each row's rank in a bit set, and read them back. A second set skips empty words."""
    for row in rows:
        word = index(ranks[row]) >> index(6)
        marks[0, word] |= ONE << (index(ranks[row]) & index(63))
        marks[1, word >> index(6)] |= ONE << (word & index(63))
    position = index(0)
    for block in range(index(len(ranks) // 4096 + 1)):
        words, marks[1, block] = marks[1, block], 0
        while words:
            word = block * index(64) + _lowest_bit(words)
            bits, marks[0, word] = marks[0, word], 0
            while bits:
                ordered[position] = order[word * index(64) + _lowest_bit(bits)]
                position, bits = position + ONE, bits & (bits - ONE)
            words &= words - ONE


@kernel()
def _between(low: float, high: float, bits: Any) -> float:
    threshold = low + (high - low) * (float(np.uint32(bits)) / 2.0**32)
    return threshold if threshold < high else low


@kernel()
def _gain(excess: float, left_size: float, size: float) -> float:
    """The fall in squared error, over `size`. `excess` is the left sum less its share."""
    return excess * excess / (left_size * (size - left_size))


@kernel(allocates=False)
def _grow(
    space: Workspace,
    y: Floats,
    mtry: int,
    random_splits: bool,
    max_depth: int,
    max_leaf: float,
    seed: Any,
) -> int:
    """Grow one tree on the rows with weight, into `space.nodes`, and count its nodes.

    Nodes of at most `max_leaf` rows stay leaves. Each node has its own random stream, so a larger
    `max_leaf` gives this same tree, pruned. One function, since calls per node cost a third more.
    """
    columns, order, lists, weight, total, goes_left, features, draws = space[:8]
    nodes, sizes, pending, gains = space[8:12]
    ranks, marks = space.ranks, space.marks
    n_features, n_lists = index(len(columns)), ONE if len(ranks) else index(len(order))

    size = target_sum = 0.0
    for row in range(index(len(y))):
        total[row] = weight[row] * y[row]
        size += weight[row]
        target_sum += total[row]
    end = index(0)
    for kept in range(n_lists):
        end = index(0)
        for row in order[kept]:
            lists[0, kept, end] = row
            end += index(weight[row] > 0)
    nodes[0].value, sizes[0] = target_sum / size, size
    nodes[0].threshold, nodes[0].feature, nodes[0].left = np.inf, 0, 0
    pending[0, 0], pending[0, 1], pending[0, 2], pending[0, 3], pending[0, 4] = 0, end, 0, seed, 0

    done, queued, n_nodes = index(0), index(size > max_leaf), ONE
    while done < queued:
        start, end, depth = pending[done, 0], pending[done, 1], pending[done, 2]
        state, here, done = pending[done, 3], pending[done, 4], done + ONE
        size, mean, side = sizes[here], nodes[here].value, depth & ONE
        first, other = y[lists[side, 0, start]], start + ONE
        while other < end and y[lists[side, 0, other]] == first:
            other += ONE
        if other == end:
            continue

        drawn = index(mtry)
        for draw in range(drawn):
            state, bits = _draw(state)
            swap = draw + _below(bits, n_features - draw)
            features[swap], features[draw] = features[draw], features[swap]
            draws[draw] = bits
        best_gain, best_feature, best_threshold = -1.0, index(0), 0.0
        left_size = left_sum = 0.0
        # Random splits go two features at a time, since each sum waits on its last addition.
        for draw in range(index(0), drawn if random_splits else index(0), index(2)):
            next_draw = min(draw + ONE, drawn - ONE)
            a, b = index(features[draw]), index(features[next_draw])
            low_a, high_a, low_b, high_b = np.inf, -np.inf, np.inf, -np.inf
            for position in range(start, end):
                row = lists[side, 0, position]
                value_a, value_b = columns[a, row], columns[b, row]
                low_a = value_a if value_a < low_a else low_a
                high_a = value_a if value_a > high_a else high_a
                low_b = value_b if value_b < low_b else low_b
                high_b = value_b if value_b > high_b else high_b
            cut_a = _between(low_a, high_a, draws[draw])
            cut_b = _between(low_b, high_b, draws[next_draw])
            size_a = sum_a = size_b = sum_b = 0.0
            for position in range(start, end):
                row = lists[side, 0, position]
                in_a = np.float64(columns[a, row] <= cut_a)
                in_b = np.float64(columns[b, row] <= cut_b)
                size_a, sum_a = size_a + in_a * weight[row], sum_a + in_a * total[row]
                size_b, sum_b = size_b + in_b * weight[row], sum_b + in_b * total[row]
            for feature, threshold, own_size, own_sum in (
                (a, cut_a, size_a, sum_a),
                (b, cut_b, size_b, sum_b),
            ):
                gain = _gain(own_sum - own_size * mean, own_size, size) if own_size < size else -1.0
                better = gain > best_gain
                best_feature = feature if better else best_feature
                best_threshold = threshold if better else best_threshold
                left_size = own_size if better else left_size
                left_sum = own_sum if better else left_sum
                best_gain = gain if better else best_gain
            if (end - start == index(2)) & (best_gain >= 0):
                break  # every split of two rows is the same split
        for draw in range(index(0) if random_splits else drawn):
            feature = index(features[draw])
            own = ONE if len(ranks) else feature
            if len(ranks):
                rows, ordered = lists[side, 0, start:end], lists[side, 1, start:end]
                _sort(rows, ranks[feature], order[feature], marks, ordered)
            row = lists[side, own, start]
            low = columns[feature, row]
            if low == columns[feature, lists[side, own, end - ONE]]:
                continue
            gain, cut, own_size, excess = -1.0, start + ONE, 0.0, 0.0
            for position in range(start + ONE, end):
                own_size += weight[row]
                excess += total[row] - weight[row] * mean
                row = lists[side, own, position]
                high = columns[feature, row]
                offer = _gain(excess, own_size, size)
                offer = offer if low < high else -1.0
                cut = position if offer > gain else cut
                gain = offer if offer > gain else gain
                low = high
            low = columns[feature, lists[side, own, cut - ONE]]
            high = columns[feature, lists[side, own, cut]]
            threshold = low / 2 + high / 2
            threshold = threshold if threshold < high else low
            better = gain > best_gain
            best_feature = feature if better else best_feature
            best_threshold = threshold if better else best_threshold
            best_gain = gain if better else best_gain
            if (end - start == index(2)) & (best_gain >= 0):
                break
        while drawn > 0:  # undo the shuffle, or a node's draw would depend on the nodes before it
            drawn -= ONE
            swap = drawn + _below(draws[drawn], n_features - drawn)
            features[swap], features[drawn] = features[drawn], features[swap]
        if best_gain < 0:
            continue

        middle, right_sum = start, size * mean - left_sum
        if random_splits:  # the order of the rows is free, so one pass fills both ends
            to_right = end - ONE
            for position in range(start, end):
                row = lists[side, 0, position]
                step = index(columns[best_feature, row] <= best_threshold)
                lists[side ^ ONE, 0, middle] = lists[side ^ ONE, 0, to_right] = row
                middle, to_right = middle + step, to_right + step - ONE
        else:
            right_sum = 0.0
            for position in range(start, end):
                row = lists[side, 0, position]
                goes = columns[best_feature, row] <= best_threshold
                goes_left[row] = goes
                middle += index(goes)
                left_size += np.float64(goes) * weight[row]
                left_sum += np.float64(goes) * total[row]
                right_sum += np.float64(not goes) * total[row]
            deeper = (depth + ONE < index(max_depth)) & (
                max(left_size, size - left_size) > max_leaf
            )
            for kept in range(n_lists if deeper else index(0)):
                to_left, to_right = start, middle
                for position in range(start, end):
                    row = lists[side, kept, position]
                    step = index(goes_left[row])
                    lists[side ^ ONE, kept, to_right + step * (to_left - to_right)] = row
                    to_left += step
                    to_right += ONE - step

        gains[best_feature] += best_gain * size
        nodes[here].threshold, nodes[here].feature = best_threshold, best_feature
        nodes[here].left = n_nodes
        for low_end, high_end, own_size, own_sum in (
            (start, middle, left_size, left_sum),
            (middle, end, size - left_size, right_sum),
        ):
            child = nodes[n_nodes]
            child.threshold, child.feature, child.left = np.inf, 0, n_nodes
            child.value, sizes[n_nodes] = own_sum / own_size, own_size
            # Always written, but queued only if it may split: a branch would be mispredicted.
            pending[queued, 0], pending[queued, 1] = low_end, high_end
            pending[queued, 2], pending[queued, 4] = depth + ONE, n_nodes
            state, pending[queued, 3] = _draw(state)
            may_split = (own_size > max_leaf) & (high_end - low_end > ONE)
            queued += index(may_split & (depth + ONE < index(max_depth)))
            n_nodes += ONE
    return np.int64(n_nodes)  # type: ignore[return-value]


@kernel(allocates=False)
def _descend(nodes: Nodes, X: Floats, at: Rows) -> None:
    """Find each row's leaf."""
    for first in range(0, len(X), BLOCK):
        start, end = index(first), index(min(first + BLOCK, len(X)))
        root = nodes[0]
        for row in range(start, end):
            at[row] = index(root.left) + index(X[row, root.feature] > root.threshold)
        moved = index(root.left)
        while moved:
            moved = index(0)
            for row in range(start, end):
                node = nodes[at[row]]
                child = index(node.left) + index(X[row, node.feature] > node.threshold)
                moved |= child ^ index(at[row])
                at[row] = child


@kernel(allocates=False)
def _add_leaves(nodes: Nodes, at: Rows, factor: float, out: Floats) -> None:
    for row in range(index(len(out))):
        out[row] += factor * nodes[at[row]].value


@kernel()
def _keep(store: Nodes, starts: Ints, tree: int, nodes: Nodes, count: int) -> Nodes:
    """Append a tree to the store, which doubles when full."""
    start = starts[tree]
    starts[tree + 1] = start + count
    larger = store
    if start + count > len(store):
        larger = np.empty(2 * (start + count), NODE)
        for node in range(start):
            larger[node] = store[node]
    for node in range(count):
        larger[start + node] = nodes[node]
    return larger


@kernel()
def grow_forest(
    space: Workspace,
    targets: Floats,
    n_trees: int,
    mtry: int,
    random_splits: bool,
    bootstrap: bool,
    node_sizes: Ints,
    X_new: Floats,
    keep: bool,
    seed: int,
) -> tuple[Floats, Nodes, Ints]:
    """Predictions for each of the ascending `node_sizes`, and the first one's trees if `keep`."""
    outputs, rows = targets.shape
    predictions = np.zeros((len(node_sizes), outputs, len(X_new)))
    store, starts = np.empty(0, NODE), np.zeros(n_trees * outputs + 1, np.int64)
    weight, nodes, sizes = space.weight, space.nodes, space.sizes
    at = np.empty(len(X_new), np.uint32)
    state = _draw(index(seed))[1]
    for tree in range(n_trees * outputs):
        y = targets[tree % outputs]
        weight[:] = 0.0 if bootstrap else 1.0
        for _ in range(rows if bootstrap else 0):
            state, bits = _draw(state)
            weight[_below(bits, rows)] += 1.0
        state, bits = _draw(state)
        count = _grow(space, y, mtry, random_splits, rows, float(node_sizes[0]), bits)
        if keep:
            store = _keep(store, starts, tree, nodes, count)
        for variant in range(len(node_sizes)):
            for node in range(count if variant else 0):
                if sizes[node] <= node_sizes[variant]:
                    nodes[node].threshold, nodes[node].left = np.inf, node
            _descend(nodes, X_new, at)
            _add_leaves(nodes, at, 1 / n_trees, predictions[variant, tree % outputs])
    return predictions, store[: starts[-1]], starts


@kernel(allocates=False)
def _expect(scores: Floats, classifies: bool, expected: Floats) -> None:
    """What the scores predict: themselves, or logistic or softmax probabilities."""
    outputs, rows = scores.shape
    if outputs == 1 or not classifies:
        for output in range(outputs):
            for row in range(rows):
                score = scores[output, row]
                expected[output, row] = 1 / (1 + np.exp(-score)) if classifies else score
        return
    for row in range(rows):
        top, total = -np.inf, 0.0
        for output in range(outputs):
            top = max(top, scores[output, row])
        for output in range(outputs):
            expected[output, row] = np.exp(scores[output, row] - top)
            total += expected[output, row]
        for output in range(outputs):
            expected[output, row] /= total


@kernel()
def grow_booster(
    space: Workspace, X: Floats, targets: Floats, start: Floats, settings: Boosting, seed: int
) -> tuple[Nodes, Ints]:
    """Trees fitted in turn to the residuals. Each leaf takes one Newton step on the loss."""
    rounds, learning_rate, max_depth, min_split, subsample, penalty = settings[:6]
    random_splits, classifies = settings.random_splits, settings.classifies
    outputs, rows = targets.shape
    store, starts = np.empty(0, NODE), np.zeros(rounds * outputs + 1, np.int64)
    scores, expected = np.empty((outputs, rows)), np.empty((outputs, rows))
    residuals, curvatures, at = np.empty(rows), np.empty(2 * rows), np.empty(rows, np.uint32)
    weight, nodes, sizes = space.weight, space.nodes, space.sizes
    for output in range(outputs):
        scores[output] = start[output]
    step = (outputs - 1) / outputs if classifies and outputs > 1 else 1.0  # Friedman's (2001)
    state = _draw(index(seed))[1]
    for tree in range(rounds * outputs):
        output = tree % outputs
        if output == 0:
            _expect(scores, classifies, expected)
            wanted = index(max(1, int(subsample * rows)))
            for row in range(rows):  # selection sampling: exactly `wanted` rows, in one pass
                state, bits = _draw(state)
                taken = index(_below(bits, rows - row) < wanted)
                weight[row] = taken
                wanted -= taken
        for row in range(rows):
            residuals[row] = targets[output, row] - expected[output, row]
        state, bits = _draw(state)
        count = _grow(space, residuals, X.shape[1], random_splits, max_depth, min_split - 1.0, bits)
        _descend(nodes, X, at)
        if classifies or penalty > 0:
            for node in range(count):
                curvatures[node] = penalty + (1e-12 if classifies else sizes[node])
            for row in range(rows if classifies else 0):
                share = expected[output, row]
                curvatures[at[row]] += weight[row] * share * (1 - share)
            for node in range(count):
                nodes[node].value *= step * sizes[node] / curvatures[node]
        store = _keep(store, starts, tree, nodes, count)
        _add_leaves(nodes, at, learning_rate, scores[output])
    return store[: starts[-1]], starts


@kernel()
def add_trees(nodes: Nodes, starts: Ints, X: Floats, factor: float, out: NDArray[Any]) -> None:
    """Add `factor` times each tree's predictions to `out`, which is outputs × rows."""
    at = np.empty(4096, np.uint32)  # few enough rows to stay in cache from tree to tree
    for first in range(0, len(X), len(at)):
        rows = slice(first, first + len(at))
        for tree in range(len(starts) - 1):
            own = nodes[starts[tree] : starts[tree + 1]]
            _descend(own, X[rows], at)
            _add_leaves(own, at, factor, out[tree % len(out)][rows])
