"""`gbrt`: gradient boosting, with scikit-learn's settings and defaults."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from ensemblr import Floats, Learner, Range
from ensemblr_learners.base import (
    ArrayClassifier,
    ArrayEstimator,
    ArrayRegressor,
    State,
    fast_path,
    prepare,
)
from ensemblr_learners.classes import as_outputs, from_log_odds, prior_log_odds
from ensemblr_learners.settings import FRACTION, NON_NEGATIVE, POSITIVE, SPLIT_RULES, one_of, whole
from ensemblr_learners.trees.kernels import Boosting, add_trees, grow_booster, workspace
from ensemblr_learners.trees.screening import narrowing
from ensemblr_learners.trees.stored import check_trees

# Shehab et al. (2024), Energies 17(17), 4213.
PAPER_RANGES = {
    "max_depth": Range(3, 10),
    "learning_rate": Range(0.01, 0.3),
    "n_estimators": Range(50, 500),
    "subsample": Range(0.1, 1.0),
    "min_samples_split": Range(2, 20),
}


class _Booster(ArrayEstimator):
    """Trees fitted in turn to the residuals, as in scikit-learn's gradient boosting.

    `leaf_penalty` shrinks the leaves that hold few rows, as xgboost's lambda does. `splitrule` is
    as in the forest: random thresholds give a smoother sum of trees.
    """

    _allowed: ClassVar = {
        "n_estimators": whole(1),
        "learning_rate": POSITIVE,
        "max_depth": whole(1).or_none(),
        "min_samples_split": whole(2),
        "subsample": FRACTION,
        "leaf_penalty": NON_NEGATIVE,
        "splitrule": one_of(*SPLIT_RULES),
    }
    _shared = ("n_estimators",)

    def __init__(
        self,
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        max_depth: int | None = 3,
        min_samples_split: int = 2,
        subsample: float = 1.0,
        random_state: Any = None,
        leaf_penalty: float = 0.0,
        splitrule: str = "variance",
        max_columns: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.subsample = subsample
        self.random_state = random_state
        self.leaf_penalty = leaf_penalty
        self.splitrule = splitrule
        self.max_columns = max_columns

    def _train_family(self, family: Sequence[Self], X: Floats, y: Floats, seed: int) -> list[State]:
        """A shorter booster is the start of the longest."""
        start = prior_log_odds(y) if y.ndim == 2 else y.mean()
        settings = Boosting(
            int(max(model.n_estimators for model in family)),
            float(self.learning_rate),
            int(self.max_depth or len(y)),
            int(self.min_samples_split),
            float(self.subsample),
            float(self.leaf_penalty),
            self.splitrule == "extratrees",
            y.ndim == 2,
        )
        space = workspace(X, X.shape[1], settings.random_splits)
        nodes, starts = grow_booster(space, X, as_outputs(y), np.atleast_1d(start), settings, seed)
        return [{"nodes": nodes, "starts": starts, "mean": start}] * len(family)

    def _scores(self, state: State, X: Floats) -> Floats:
        start = np.reshape(state["mean"], (-1, 1))
        starts = state["starts"][: self.n_estimators * len(start) + 1]
        sums = np.zeros((len(start), len(X)))
        add_trees(state["nodes"], starts, X, float(self.learning_rate), sums)
        sums += start
        return sums

    def _check_state(self, state: State, columns: int) -> None:
        check_trees(state, columns, np.size(state["mean"]))


class BoostingRegressor(_Booster, ArrayRegressor):
    """Least squares, as in `GradientBoostingRegressor`."""

    def _apply(self, state: State, X: Floats) -> Floats:
        return self._scores(state, X).ravel()


class BoostingClassifier(_Booster, ArrayClassifier):
    """The logistic or softmax loss, as in `GradientBoostingClassifier`."""

    def _apply(self, state: State, X: Floats) -> Floats:
        return from_log_odds(self._scores(state, X))


def _searched(rows: int, features: int) -> dict[str, Any]:
    return PAPER_RANGES | narrowing(rows, features)


GBRT = Learner(
    "gbrt",
    BoostingRegressor(),
    known_as=("gbm",),
    description="Gradient boosting at scikit-learn's defaults, untuned",
    ranges=PAPER_RANGES,
    fast_path=fast_path,
    prepare=prepare,
)

SMA_GBRT = Learner(
    "sma-gbrt",
    BoostingRegressor(),
    _searched,
    description="Gradient boosting tuned by the slime mould algorithm",
    search="sma",
    budget=12,
    max_cells=60_000,
    fast_path=fast_path,
    prepare=prepare,
)


def _smooth(rows: int, features: int) -> dict[str, Any]:
    common = {"max_depth": [2, 6]} | narrowing(rows, features)
    if rows <= 300:
        return common | {"n_estimators": [25, 60, 150, 300], "learning_rate": 0.1}
    return common | {"n_estimators": [50, 100, 250, 600]}


_SMOOTH: dict[str, Any] = {"splitrule": "extratrees", "learning_rate": 0.05, "subsample": 0.7}

EXTRA_GBRT = Learner(
    "extra-gbrt",
    BoostingRegressor(**_SMOOTH, leaf_penalty=3.0),
    _smooth,
    description="Gradient boosting with random thresholds, long and slow",
    ranges=PAPER_RANGES | {"n_estimators": Range(50, 1500), "max_depth": Range(1, 8)},
    max_cells=100_000,
    fast_path=fast_path,
    prepare=prepare,
)

# Without a penalty, a leaf of a few rows of one class drives their probability to 0 or 1.
_CLASSIFIER = BoostingClassifier(leaf_penalty=3.0)

LEARNERS = [
    SMA_GBRT,
    GBRT,
    EXTRA_GBRT,
    replace(SMA_GBRT, estimator=_CLASSIFIER),
    replace(GBRT, estimator=_CLASSIFIER, description="Gradient boosting, untuned"),
    replace(EXTRA_GBRT, estimator=BoostingClassifier(**_SMOOTH, leaf_penalty=1.0)),
]
