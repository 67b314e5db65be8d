"""`gbrt`: least-squares gradient boosting, with scikit-learn's settings and defaults."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from ensemblr import Floats, Job, Learner, Range
from ensemblr_learners.base import ArrayRegressor, State, fast_path, prepare
from ensemblr_learners.settings import FRACTION, POSITIVE, whole
from ensemblr_learners.trees.kernels import grow_booster, sum_trees, workspace
from ensemblr_learners.trees.stored import check_trees

# Shehab et al. (2024), Energies 17(17), 4213.
PAPER_RANGES = {
    "max_depth": Range(3, 10),
    "learning_rate": Range(0.01, 0.3),
    "n_estimators": Range(50, 500),
    "subsample": Range(0.1, 1.0),
    "min_samples_split": Range(2, 20),
}


class BoostingRegressor(ArrayRegressor):
    """Trees fitted in turn to the residuals, as in `GradientBoostingRegressor`."""

    _allowed: ClassVar = {
        "n_estimators": whole(1),
        "learning_rate": POSITIVE,
        "max_depth": whole(1).or_none(),
        "min_samples_split": whole(2),
        "subsample": FRACTION,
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
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.subsample = subsample
        self.random_state = random_state

    def _train(self, X: Floats, y: Floats, seed: int) -> State:
        mean = y.mean()
        nodes, starts = grow_booster(
            workspace(X, X.shape[1]),
            X,
            y - mean,
            int(self.n_estimators),
            float(self.learning_rate),
            int(self.max_depth or len(y)),
            int(self.min_samples_split),
            float(self.subsample),
            seed,
        )
        return {"nodes": nodes, "starts": starts, "mean": mean}

    def _apply(self, state: State, X: Floats) -> Floats:
        starts = state["starts"][: self.n_estimators + 1]
        return (
            float(state["mean"])
            + sum_trees(state["nodes"], starts, X, float(self.learning_rate), 1)[0]
        )

    def _predict_family(self, family: Sequence[Self], job: Job) -> Floats:
        longest = max(family, key=lambda model: model.n_estimators)
        state = longest._train(job.X, job.y, job.seed)
        return np.array([model._apply(state, job.X_new) for model in family])

    def _check_state(self, state: State, columns: int) -> None:
        check_trees(state, columns)


GBRT = Learner(
    "gbrt",
    BoostingRegressor(),
    description="Gradient boosting at scikit-learn's defaults, untuned",
    ranges=PAPER_RANGES,
    fast_path=fast_path,
    prepare=prepare,
)

SMA_GBRT = Learner(
    "sma-gbrt",
    BoostingRegressor(),
    PAPER_RANGES,
    description="Gradient boosting tuned by the slime mould algorithm",
    search="sma",
    max_cells=60_000,
    fast_path=fast_path,
    prepare=prepare,
)

LEARNERS = [SMA_GBRT, GBRT]
