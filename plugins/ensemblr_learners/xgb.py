"""`xgb`: the xgboost library."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import xgboost

from ensemblr import Floats, Job, Learner, Range, Recipe
from ensemblr_learners.base import ArrayRegressor, State, fast_path, prepare
from ensemblr_learners.scaling import scaled, scales, unscaled
from ensemblr_learners.settings import FLAG, FRACTION, NON_NEGATIVE, POSITIVE, whole

MOST_ROWS_FOR_EXACT_SPLITS = 1000  # past it histograms are faster, and lose nothing
_BOOSTER_SETTINGS = {
    "max_depth": whole(1),
    "learning_rate": POSITIVE,
    "gamma": NON_NEGATIVE,
    "colsample_bytree": FRACTION,
    "min_child_weight": NON_NEGATIVE,
    "subsample": FRACTION,
}


class _Booster(xgboost.Booster):
    def _assign_dmatrix_features(self, data: xgboost.DMatrix) -> None:
        """Our matrices have no feature names, and comparing them takes a third of each round."""


class XGBoostRegressor(ArrayRegressor):
    """xgboost on one thread, with the methane paper's seven settings.

    `scale` standardises features and target. xgboost works in single precision and has absolute
    thresholds, so without it units matter, and `gamma` is in the target's squared units.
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

    def _train(self, X: Floats, y: Floats, seed: int) -> State:
        scale = scales(X, y, self.scale)
        y = scaled(y, scale["y_scale"])
        rows = xgboost.DMatrix(scaled(X, scale["x_scale"]), y, nthread=1)
        settings = {name: getattr(self, name) for name in _BOOSTER_SETTINGS} | {
            "tree_method": "exact" if len(y) <= MOST_ROWS_FOR_EXACT_SPLITS else "hist",
            "base_score": float(y.mean()),
            "seed": seed,
            "nthread": 1,
        }
        booster = _Booster(settings, [rows])
        for iteration in range(self.n_estimators):  # `xgboost.train` costs twice as much
            booster.update(rows, iteration)
        return scale | {"booster": booster}

    def _apply(self, state: State, X: Floats) -> Floats:
        predictions = state["booster"].inplace_predict(
            scaled(X, state["x_scale"]),
            iteration_range=(0, self.n_estimators),
            validate_features=False,
        )
        return unscaled(predictions.astype(np.float64), state["y_scale"])

    def _predict_family(self, family: Sequence[Self], job: Job) -> Floats:
        longest = max(family, key=lambda model: model.n_estimators)
        state = longest._train(job.X, job.y, job.seed)
        return np.array([model._apply(state, job.X_new) for model in family])

    def to_arrays(self) -> dict[str, np.ndarray[Any, Any]]:
        stored = self.state_["booster"].save_raw("ubj")  # the format that xgboost keeps stable
        return {**self.state_, "booster": np.frombuffer(stored, np.uint8)}

    def from_arrays(self, arrays: Mapping[str, np.ndarray[Any, Any]], columns: int) -> Self:
        stored = bytearray(arrays["booster"].tobytes())
        super().from_arrays(arrays, columns)
        self.state_["booster"] = xgboost.Booster({"nthread": 1}, model_file=stored)
        return self


def _space(rows: int, features: int) -> list[dict[str, Any]]:
    common = {"learning_rate": 0.1, "subsample": 0.7, "colsample_bytree": 0.8}
    depths = [2, 5] if rows <= 2000 else [4, 7]
    return [common | {"max_depth": depths, "n_estimators": [30, 80, 200]}]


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
    description="Extreme gradient boosting, by the xgboost library",
    ranges=_RANGES | {"gamma": Range(1e-4, 1.0, log=True), "colsample_bytree": Range(0.3, 1.0)},
    paper=Recipe(_RANGES, {"scale": False}),
    fast_path=fast_path,
    prepare=prepare,
)

LEARNERS = [XGB]
