"""`rf`: a random forest with ranger's semantics."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from ensemblr import Floats, Ints, Job, Learner, Range, Recipe
from ensemblr_learners.base import (
    ArrayClassifier,
    ArrayEstimator,
    ArrayRegressor,
    State,
    fast_path,
    prepare,
)
from ensemblr_learners.classes import as_outputs, from_shares
from ensemblr_learners.settings import FLAG, SPLIT_RULES, one_of, whole
from ensemblr_learners.trees.kernels import Nodes, add_trees, grow_forest, workspace
from ensemblr_learners.trees.screening import narrowing
from ensemblr_learners.trees.stored import check_trees


class _Forest(ArrayEstimator):
    """Trees on bootstrap samples, averaged.

    mtry: features drawn at each node, clipped to their number; None is its square root.
    splitrule: "variance" tries every midpoint, "extratrees" one random threshold per feature.
    min_node_size: a node with at most this many rows, counting bootstrap copies, is not split.
    """

    _allowed: ClassVar = {
        "mtry": whole(1).or_none(),
        "splitrule": one_of(*SPLIT_RULES),
        "min_node_size": whole(1),
        "n_estimators": whole(1),
        "bootstrap": FLAG,
    }
    _shared = ("min_node_size",)

    def __init__(
        self,
        mtry: int | None = None,
        splitrule: str = "variance",
        min_node_size: int = 5,
        n_estimators: int = 500,
        bootstrap: bool = True,
        random_state: Any = None,
        max_columns: int | None = None,
    ) -> None:
        self.mtry = mtry
        self.splitrule = splitrule
        self.min_node_size = min_node_size
        self.n_estimators = n_estimators
        self.bootstrap = bootstrap
        self.random_state = random_state
        self.max_columns = max_columns

    def _grow(self, job: Job, node_sizes: list[int], keep: bool) -> tuple[Floats, Nodes, Ints]:
        features = job.X.shape[1]
        mtry = int(min(self.mtry or math.isqrt(features), features))
        random_splits = self.splitrule == "extratrees"
        return grow_forest(
            workspace(job.X, mtry, random_splits),
            as_outputs(job.y),
            int(self.n_estimators),
            mtry,
            random_splits,
            bool(self.bootstrap),
            np.array(node_sizes, np.int64),
            job.X_new,
            keep,
            job.seed,
        )

    def _train(self, X: Floats, y: Floats, seed: int) -> State:
        _, nodes, starts = self._grow(Job(X, y, X[:0], seed), [self.min_node_size], keep=True)
        return {"nodes": nodes.copy(), "starts": starts}

    def _apply(self, state: State, X: Floats) -> Floats:
        means = np.zeros((self._outputs(state), len(X)))
        add_trees(state["nodes"], state["starts"], X, 1 / self.n_estimators, means)
        return self._from_outputs(means)

    def _predict_family(self, family: Sequence[Self], job: Job) -> Floats:
        sizes = sorted({model.min_node_size for model in family})
        means = self._grow(job, sizes, keep=False)[0]
        return np.array([self._from_outputs(means[sizes.index(m.min_node_size)]) for m in family])

    def _from_outputs(self, means: Floats) -> Floats:
        raise NotImplementedError

    def _check_state(self, state: State, columns: int) -> None:
        check_trees(state, columns, self._outputs(state))

    def _outputs(self, state: State) -> int:
        return (len(state["starts"]) - 1) // self.n_estimators


class ForestRegressor(_Forest, ArrayRegressor):
    """A regression forest."""

    def _from_outputs(self, means: Floats) -> Floats:
        return means.ravel()


class ForestClassifier(_Forest, ArrayClassifier):
    """A probability forest. Past two classes, each has `n_estimators` trees against the rest.

    On a class's indicator, "variance" chooses the same splits as the Gini index.
    """

    def _from_outputs(self, means: Floats) -> Floats:
        return from_shares(means)


def _space(rows: int, features: int) -> list[dict[str, Any]]:
    # 500 trees lower the forest's error by under 1%, and a blend's not at all.
    trees = {"n_estimators": 100 if rows > 10_000 else 150}
    narrow = narrowing(rows, features)
    drawn = math.isqrt(features) if narrow else math.ceil(features / 3)
    exact = {"mtry": drawn, "splitrule": "variance"}
    random = {"mtry": narrow.get("max_columns", features), "splitrule": "extratrees"} | narrow
    if rows * features > 100_000 and rows > 1000:
        return [exact | trees | {"min_node_size": [5, 20]}]
    return [each | trees | {"min_node_size": [2, 5, 12]} for each in (exact, random)]


def _classifier_space(rows: int, features: int) -> list[dict[str, Any]]:
    """Indicators are noisy, so the random trees draw fewer features, from all the rows."""
    exact, *random = _space(rows, features)
    noisier = {"bootstrap": False, "min_node_size": [1, 4, 10]}
    return [exact, *(each | noisier | {"mtry": max(2, each["mtry"] // 3)} for each in random)]


def _ranges(rows: int, features: int) -> dict[str, Any]:
    node_sizes = Range(1, min(20, rows))
    return {"mtry": Range(1, features), "splitrule": SPLIT_RULES, "min_node_size": node_sizes}


RF = Learner(
    "rf",
    ForestRegressor(),
    _space,
    known_as=("ranger", "randomForest", "extraTrees"),
    description="Random forest, as in ranger",
    ranges=_ranges,
    paper=Recipe(_ranges),
    fast_path=fast_path,
    prepare=prepare,
)

LEARNERS = [
    RF,
    replace(
        RF, estimator=ForestClassifier(), space=_classifier_space, description="Probability forest"
    ),
]
