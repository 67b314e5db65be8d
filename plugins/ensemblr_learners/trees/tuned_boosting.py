"""The heating-value paper's model as one estimator: boosting that tunes itself by SMA."""

from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import KFold

from ensemblr import Candidate, Floats, Job, Space, best_trial, run_search
from ensemblr_learners.base import ArrayRegressor, State, fast_path
from ensemblr_learners.searches.sma import slime_mould
from ensemblr_learners.settings import whole
from ensemblr_learners.trees.boosting import PAPER_RANGES, BoostingRegressor


class SMABoostingRegressor(ArrayRegressor):
    """`BoostingRegressor` at the settings with the lowest `cv`-fold MSE that the search finds.

    The search costs up to `moulds` × `steps` candidates, and stops after `patience` steps without
    gain. After `fit`, `best_params_` and `trials_` hold what it found.
    """

    _allowed: ClassVar = {
        "moulds": whole(2),
        "steps": whole(1),
        "patience": whole(1),
        "cv": whole(2),
    }

    def __init__(
        self,
        moulds: int = 20,
        steps: int = 20,
        patience: int = 10,
        cv: int = 5,
        random_state: Any = None,
    ) -> None:
        self.moulds = moulds
        self.steps = steps
        self.patience = patience
        self.cv = cv
        self.random_state = random_state

    def _train(self, X: Floats, y: Floats, seed: int) -> State:
        splits = list(KFold(self.cv, shuffle=True, random_state=seed).split(X))
        jobs = [Job(X[train], y[train], X[test], seed) for train, test in splits]
        observed = np.concatenate([y[test] for _, test in splits])

        def cost(candidates: list[Candidate]) -> list[float]:
            predicted = np.hstack(fast_path(BoostingRegressor(), candidates, jobs))
            return list(np.mean((predicted - observed) ** 2, axis=1))

        rng = np.random.default_rng(seed)
        search = slime_mould(Space(PAPER_RANGES), self.moulds, self.steps, self.patience, rng)
        self.trials_ = run_search(search, cost)
        self.best_params_ = best_trial(self.trials_)[0]
        return BoostingRegressor(**self.best_params_)._train(X, y, seed) | self.best_params_

    def _apply(self, state: State, X: Floats) -> Floats:
        return BoostingRegressor(**{name: state[name] for name in PAPER_RANGES})._apply(state, X)
