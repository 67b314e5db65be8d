"""The default ensemble as a scikit-learn estimator."""

import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import validation

from ensemblr.arrays import Floats
from ensemblr.data import Feature, Samples, Schema, replicate_groups
from ensemblr.data.selecting.groups import joined
from ensemblr.engine.runner import Runner
from ensemblr.errors import InputError
from ensemblr.evaluation.options import RunOptions
from ensemblr.evaluation.run import Run
from ensemblr.model.building import calibrate
from ensemblr.model.model import predict_blend
from ensemblr.plugin.learner import Learner
from ensemblr.plugin.registry import Registry

_ARRAYS = {"dtype": np.float64, "order": "C", "ensure_all_finite": "allow-nan"}


class EnsembleRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Tunes the learners by repeated CV, and weights them all into one ensemble.

    This is the model that `ensemblr fit` saves, without the nested estimate of its error. `X` may
    be a DataFrame with text columns and empty cells. The keywords mean what they do in `evaluate`.

    After `fit`: `weights_` and `settings_` by learner, and `failed_`.
    """

    def __init__(
        self,
        learners: str | Sequence[str | Learner] | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        *,
        settings: Mapping[str, Mapping[str, Any]] | None = None,
        folds: Any = None,
        repeats: int | None = None,
        stacker: str = "greedy",
        log_target: bool = False,
    ) -> None:
        self.learners = learners
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.settings = settings
        self.folds = folds
        self.repeats = repeats
        self.stacker = stacker
        self.log_target = log_target

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows with the same label in `groups`, or with identical features, share a fold."""
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = validation.check_random_state(seed).randint(2**31)
        keywords = self.get_params(deep=False)
        del keywords["random_state"], keywords["n_jobs"]
        options = RunOptions(**keywords, seed=int(seed), jobs=self.n_jobs)
        run = Run(self._samples(X, y, groups), options, Registry(), Runner(self.n_jobs or 1))
        cv = run.cross_validate(nested=False)
        fits: dict[str, Any] = {}
        while True:  # if a member fails in its final fit, the others are weighted again
            blend = run.default(cv.final.blends(run.members, self.stacker))[1]
            fits |= run.fit(cv, [name for name in blend.used if name not in fits], predict=False)
            if fits.keys() >= blend.used.keys():
                break
        for name, reason in run.engine.failed.items():
            warnings.warn(f"{name} failed and is left out: {reason}", RuntimeWarning, stacklevel=2)
        self.failed_, self.weights_, self._blend = run.engine.failed, blend.weights, blend
        self.settings_ = {n: cv.final.candidates[n] | run.entrants[n].fixed for n in blend.weights}
        self._members = {name: fits[name][0] for name in blend.used}
        held_out = blend.combine(cv.final.predictions)
        self._calibration = calibrate(run.plan, held_out, blend, self.log_target)
        return self

    def predict(self, X: Any) -> Floats:
        validation.check_is_fitted(self, "weights_")
        return predict_blend(self._blend, self._members, self._matrix(X))

    def predict_interval(self, X: Any, level: float = 0.9) -> Floats:
        """Rows × (lower, upper), from the held-out residuals of the tuning folds."""
        predictions = self.predict(X)
        self._calibration.require(level)
        return self._calibration.interval(predictions, level)

    def _samples(self, X: Any, y: Any, groups: Any) -> Samples:
        self._schema = None
        if isinstance(X, pd.DataFrame):
            validation.validate_data(self, X, skip_check_array=True)
            self._schema = Schema.from_frame(X)
            encoded = self._schema.encode(X).X
            X, y = validation.check_X_y(encoded, y, y_numeric=True, ensure_min_samples=3, **_ARRAYS)
        else:
            X, y = validation.validate_data(
                self, X, y, y_numeric=True, ensure_min_samples=3, **_ARRAYS
            )
        schema = self._schema or Schema(tuple(Feature(f"x{at}") for at in range(X.shape[1])))
        together = replicate_groups(X)
        if groups is not None:
            validation.check_consistent_length(y, groups)
            labels = pd.factorize(np.asarray(groups))[0]
            if labels.min() < 0:
                raise InputError("groups has an empty label.")
            together = labels if together is None else joined(labels, together)
        columns, y = () if groups is None else ("groups",), np.array(y, np.float64)
        return Samples("X", "y", schema, X, y, np.arange(len(y)), pd.DataFrame(), together, columns)

    def _matrix(self, X: Any) -> Floats:
        """DataFrames are matched by name if the model was fitted on one; the rest by position."""
        if self._schema and isinstance(X, pd.DataFrame):
            return self._schema.encode(X).X
        if self._schema and any(feature.kind != "number" for feature in self._schema.features):
            raise InputError("The model has text or date features, so it needs a DataFrame.")
        matrix: Floats = validation.validate_data(self, X, reset=False, **_ARRAYS)
        return matrix

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
