"""`xgb`: the xgboost library. It grows the trees; a fitted model holds them as plain arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np

from ensemblr import Floats, Job, Learner, Range, Recipe
from ensemblr_learners.base import (
    ArrayClassifier,
    ArrayEstimator,
    ArrayRegressor,
    State,
    fast_path,
    prepare,
)
from ensemblr_learners.classes import from_log_odds, prior_log_odds
from ensemblr_learners.scaling import feature_scale, scaled, scales, unscaled
from ensemblr_learners.settings import FLAG, FRACTION, NON_NEGATIVE, POSITIVE, whole
from ensemblr_learners.trees.from_xgboost import read_booster
from ensemblr_learners.trees.kernels import add_trees
from ensemblr_learners.trees.screening import narrowing
from ensemblr_learners.trees.stored import check_trees

MOST_ROWS_FOR_EXACT_SPLITS = 1000  # past it histograms are faster, and lose nothing
_BOOSTER_SETTINGS = {
    "max_depth": whole(1),
    "learning_rate": POSITIVE,
    "gamma": NON_NEGATIVE,
    "colsample_bytree": FRACTION,
    "min_child_weight": NON_NEGATIVE,
    "subsample": FRACTION,
}


class _XGBoost(ArrayEstimator):
    """xgboost on one thread, with the methane paper's seven settings.

    `scale` standardises the features and a numeric target. xgboost works in single precision and
    has absolute thresholds, so without it units matter, and `gamma` is in the target's squared
    units.
    """

    _allowed: ClassVar = {"n_estimators": whole(1), "scale": FLAG, **_BOOSTER_SETTINGS}
    _shared = ("n_estimators",)

    def __init__(
        self,
        n_estimators: int = 100,
        max_depth: int = 3,
        learning_rate: float = 0.1,
        gamma: float = 0.0,
        colsample_bytree: float = 1.0,
        min_child_weight: float = 1.0,
        subsample: float = 1.0,
        scale: bool = True,
        random_state: Any = None,
        max_columns: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.gamma = gamma
        self.colsample_bytree = colsample_bytree
        self.min_child_weight = min_child_weight
        self.subsample = subsample
        self.scale = scale
        self.random_state = random_state
        self.max_columns = max_columns

    def _pose(self, X: Floats, y: Floats) -> tuple[State, dict[str, Any], dict[str, Any]]:
        """The state apart from the trees, the targets as xgboost takes them, and its objective."""
        raise NotImplementedError

    def _from_margins(self, state: State, margins: Floats) -> Floats:
        raise NotImplementedError

    def _boost(self, X: Floats, y: Floats, seed: int) -> tuple[State, Any]:
        xgboost = _library()
        state, targets, objective = self._pose(X, y)
        rows = xgboost.DMatrix(scaled(X, state["x_scale"]), nthread=1, **targets)
        settings = {name: getattr(self, name) for name in _BOOSTER_SETTINGS} | {
            "tree_method": "exact" if len(y) <= MOST_ROWS_FOR_EXACT_SPLITS else "hist",
            "base_score": float(state["base"][0]),
            "seed": seed,
            "nthread": 1,
        }
        booster = xgboost.Booster(settings | objective, [rows])
        # Our matrices have no feature names, and comparing them takes a third of each round.
        booster._assign_dmatrix_features = lambda _: None
        for iteration in range(self.n_estimators):  # `xgboost.train` costs twice as much
            booster.update(rows, iteration)
        return state, booster

    def _train(self, X: Floats, y: Floats, seed: int) -> State:
        state, booster = self._boost(X, y, seed)
        return state | read_booster(booster.save_raw("ubj"))[0]

    def _apply(self, state: State, X: Floats) -> Floats:
        # Rounding and summing in single precision, as xgboost does, gives its very numbers.
        X = _single(scaled(X, state["x_scale"])).astype(np.float64)
        margins = np.repeat(state["base"][:, None], len(X), axis=1)
        add_trees(state["nodes"], state["starts"], X, 1.0, margins)
        return self._from_margins(state, margins.astype(np.float64))

    def _predict_family(self, family: Sequence[Self], job: Job) -> Floats:
        longest = max(family, key=lambda model: model.n_estimators)
        state, booster = longest._boost(job.X, job.y, job.seed)
        X, predictions = _single(scaled(job.X_new, state["x_scale"])), []
        for model in family:
            margins = booster.inplace_predict(
                X,
                iteration_range=(0, model.n_estimators),
                predict_type="margin",
                validate_features=False,
            )
            margins = margins.reshape(len(X), -1).T.astype(np.float64)
            predictions.append(self._from_margins(state, margins))
        return np.array(predictions)

    def _check_state(self, state: State, columns: int) -> None:
        check_trees(state, columns, len(state["base"]))


class XGBoostRegressor(_XGBoost, ArrayRegressor):
    """Squared error."""

    def _pose(self, X: Floats, y: Floats) -> tuple[State, dict[str, Any], dict[str, Any]]:
        scale = scales(X, y, self.scale)
        y = scaled(y, scale["y_scale"])
        return scale | {"base": np.array([y.mean()], np.float32)}, {"label": y}, {}

    def _from_margins(self, state: State, margins: Floats) -> Floats:
        return unscaled(margins[0], state["y_scale"])

    def from_arrays(self, arrays: Mapping[str, np.ndarray[Any, Any]], columns: int) -> Self:
        state = dict(arrays)
        if "booster" in state:  # format 1 holds xgboost's own file
            trees, start = read_booster(state.pop("booster").tobytes())
            state |= trees | {"base": np.array([start], np.float32)}
        return super().from_arrays(state, columns)


class XGBoostClassifier(_XGBoost, ArrayClassifier):
    """The logistic or softmax loss, starting from the class shares."""

    def _pose(self, X: Floats, y: Floats) -> tuple[State, dict[str, Any], dict[str, Any]]:
        prior = prior_log_odds(y)
        base = np.zeros(len(prior), np.float32)
        return (
            {"x_scale": feature_scale(X, self.scale), "prior": prior, "base": base},
            {"label": y.argmax(axis=1), "base_margin": np.tile(prior, (len(y), 1))},
            {"objective": "binary:logistic", "base_score": 0.5}  # a probability: log-odds 0
            if len(prior) == 1
            else {"objective": "multi:softprob", "num_class": len(prior)},
        )

    def _from_margins(self, state: State, margins: Floats) -> Floats:
        return from_log_odds(margins + state["prior"][:, None])


@cache
def _library() -> Any:
    try:
        import xgboost
    except Exception as error:  # without its OpenMP library it raises an XGBoostError
        raise ImportError(
            "xgboost cannot be loaded. On a Mac, run `brew install libomp`; elsewhere, "
            "`pip install --force-reinstall xgboost`."
        ) from error
    return xgboost


def _single(X: Floats) -> Any:
    largest = np.finfo(np.float32).max
    return np.clip(X, -largest, largest).astype(np.float32)


def _space(rows: int, features: int) -> list[dict[str, Any]]:
    common = {"subsample": 0.7, "colsample_bytree": 0.8} | narrowing(rows, features)
    if rows <= 300:  # a round costs the library much the same on any small table
        return [common | {"learning_rate": 0.2, "max_depth": 3, "n_estimators": [15, 35, 70]}]
    depth = 4 if rows <= 2000 else [4, 7]
    return [common | {"learning_rate": 0.1, "max_depth": depth, "n_estimators": [30, 80, 200]}]


_RANGES = {
    "n_estimators": Range(1, 1000),
    "max_depth": Range(1, 10),
    "learning_rate": Range(0.001, 0.6),
    "gamma": Range(0.0, 10.0),
    "colsample_bytree": Range(0.3, 0.7),
    "min_child_weight": Range(0, 20),
    "subsample": Range(0.25, 1.0),
}

XGB = Learner(
    "xgb",
    XGBoostRegressor(),
    _space,
    known_as=("xgbTree", "xgboost"),
    description="Extreme gradient boosting, by the xgboost library",
    ranges=_RANGES | {"gamma": Range(1e-4, 1.0, log=True), "colsample_bytree": Range(0.3, 1.0)},
    paper=Recipe(_RANGES, {"scale": False}),
    fast_path=fast_path,
    prepare=prepare,
)

LEARNERS = [XGB, replace(XGB, estimator=XGBoostClassifier())]
