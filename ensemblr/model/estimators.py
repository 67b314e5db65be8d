"""The default ensemble as scikit-learn estimators."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import multiclass, validation

from ensemblr.arrays import Floats
from ensemblr.data import Feature, Samples, Schema, replicate_groups
from ensemblr.data.cells.column import number_text
from ensemblr.data.derived import Inputs
from ensemblr.data.selecting.groups import joined
from ensemblr.display.phrases import counted
from ensemblr.engine.fitted import FittedLearner
from ensemblr.engine.runner import Runner
from ensemblr.errors import InputError, without_flags
from ensemblr.evaluation.run import Run
from ensemblr.evaluation.source import named_targets
from ensemblr.model.building import assemble
from ensemblr.model.measuring import with_effects
from ensemblr.model.model import Model, predict_or_warn
from ensemblr.model.predictor import Predictor
from ensemblr.options.groups import GivenBounds, Options
from ensemblr.plugin.learner import Learner
from ensemblr.plugin.registry import Registry
from ensemblr.task.bounds import bounds_by_target

FEWEST_ROWS = 3
_ARRAYS = {"dtype": np.float64, "order": "C", "ensure_all_finite": "allow-nan"}
_KEYWORDS = {"seed": "random_state", "jobs": "n_jobs", "set": "settings"}  # where names differ


class EnsembleEstimator(BaseEstimator):  # type: ignore[misc]
    """What the regressor and the classifier share."""

    def __init__(
        self,
        learners: str | Sequence[str | Learner] | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        *,
        settings: Mapping[str, Mapping[str, Any]] | None = None,
        folds: Any = None,
        repeats: int | None = None,
        stacker: str | None = None,
    ) -> None:
        self.learners = learners
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.settings = settings
        self.folds = folds
        self.repeats = repeats
        self.stacker = stacker

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows with the same label in `groups`, or with the same features, share a fold."""
        with self._in_keywords():
            self._by_name = isinstance(X, pd.DataFrame)
            schema, numbers = Schema.learn(X) if self._by_name else (None, X)
            numbers = validation.check_array(
                numbers, ensure_min_samples=FEWEST_ROWS, estimator=self, **_ARRAYS
            )
            validation.validate_data(
                self, X if self._by_name else numbers, y, skip_check_array=True
            )
            schema = schema or Schema(tuple(Feature(f"x{at}") for at in range(numbers.shape[1])))
            targets, classes = self._targets(y)
            validation.check_consistent_length(numbers, groups, *targets.values())
            self._seed = self.random_state
            if not isinstance(self._seed, Integral):
                self._seed = validation.check_random_state(self._seed).randint(2**31)
            self._samples = {
                name: _samples(schema, numbers, name, values, classes, groups)
                for name, values in targets.items()
            }
            fits = {name: self._fit_one(self._run(name)) for name in targets}
        several = len(fits) > 1
        self.model_ = Model({name: fit[0] for name, fit in fits.items()}, has_several=several)
        for at, attribute in enumerate(("weights_", "settings_", "failed_"), 1):
            by_target = {name: fit[at] for name, fit in fits.items()}
            setattr(self, attribute, by_target if several else next(iter(by_target.values())))
        return self

    def explained_model(self) -> Model:
        """`model_` with what `explain` shows. That takes refits, so `fit` leaves it out."""
        validation.check_is_fitted(self, "model_")
        predictors, notes = {}, []
        for name, predictor in self.model_.predictors.items():
            run = self._run(name)
            predictors[name], own = with_effects(predictor, run, [], run.engine.runner)
            notes += own
        return replace(self.model_, predictors=predictors, notes=notes)

    def _targets(self, y: Any) -> tuple[dict[str, Floats], tuple[str, ...]]:
        """Each target's values by name, and the classes that they stand for, if any."""
        raise NotImplementedError

    def _run(self, target: str) -> Run:
        keywords = self.get_params(deep=False)
        del keywords["random_state"], keywords["n_jobs"]
        keywords["bounds"] = bounds_by_target(keywords.get("bounds"), list(self._samples))[target]
        options = Options(**keywords, seed=int(self._seed), jobs=self.n_jobs)
        return Run(self._samples[target], options, Registry(), Runner(self.n_jobs or 1))

    def _fit_one(self, run: Run) -> tuple[Predictor, Any, Any, Any]:
        cv = run.cross_validate(nested=False)
        fitted: dict[str, FittedLearner] = {}
        while True:  # if a member fails in its final fit, the others are weighted again
            stack = run.stack(cv)
            name, ensemble = run.default(stack.ensembles)
            fits = run.fit(
                cv, [each for each in ensemble.used if each not in fitted], predict=False
            )
            fitted |= {member: learner for member, (learner, _) in fits.items()}
            if fitted.keys() >= ensemble.used.keys():
                break
        for learner, reason in run.failed.items():
            warnings.warn(
                f"{learner} failed and is left out: {reason}", RuntimeWarning, stacklevel=2
            )
        settings = {n: cv.final.candidates[n] | run.setups[n].fixed for n in ensemble.weights}
        predictor = assemble(run, name, ensemble, fitted, stack.held_out, cv.final.bounds)
        return predictor, ensemble.weights, settings, run.failed

    def _predictions(self, X: Any) -> Floats:
        X = self._matrix(X)
        return self._by_target([predict_or_warn(p, X) for p in self.model_.predictors.values()])

    def _by_target(self, found: list[Any]) -> Floats:
        return np.stack(found, axis=1) if self.model_.has_several else np.asarray(found[0])

    def _matrix(self, X: Any) -> Floats:
        """DataFrames are matched by name if the model was fitted on one; the rest by position."""
        validation.check_is_fitted(self, "model_")
        schema = self.model_.schema
        if self._by_name and isinstance(X, pd.DataFrame):
            with self._in_keywords():
                return schema.encode(X).X
        if any(feature.kind != "number" for feature in schema.features):
            raise InputError("The model has text or date features, so it needs a DataFrame.")
        matrix: Floats = validation.validate_data(self, X, reset=False, **_ARRAYS)
        return matrix

    @contextmanager
    def _in_keywords(self) -> Iterator[None]:
        """Errors are written for the command line. Here they name keywords, and lose any advice
        about options that an estimator does not have."""
        known = {*self.get_params(deep=False), "level"}

        def keyword(flag: re.Match[str]) -> str:
            name = _KEYWORDS.get(flag[1], flag[1].replace("-", "_"))
            return name if name in known else flag[0]

        try:
            yield
        except InputError as error:
            raise InputError(without_flags(str(error), keyword)) from None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class EnsembleRegressor(RegressorMixin, EnsembleEstimator):  # type: ignore[misc]
    """Tunes the learners by repeated CV, and weights them all into one ensemble.

    This is the model that `ensemblr fit` saves, without the nested estimate of its error. `X` may
    be a DataFrame with text columns and empty cells. A two-dimensional `y` holds several targets,
    each fitted on the rows where it has a value. The keywords mean what they do in `evaluate`.

    After `fit`: `model_`, and `weights_`, `settings_` and `failed_` by learner (and before that by
    target, if there are several).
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
        stacker: str | None = None,
        log_target: bool = False,
        bounds: GivenBounds = None,
    ) -> None:
        super().__init__(
            learners,
            random_state,
            n_jobs,
            settings=settings,
            folds=folds,
            repeats=repeats,
            stacker=stacker,
        )
        self.log_target = log_target
        self.bounds = bounds

    def predict(self, X: Any) -> Floats:
        return self._predictions(X)

    def predict_interval(self, X: Any, level: float = 0.9) -> Floats:
        """Rows × (lower, upper), from the held-out residuals of the tuning folds."""
        X, found = self._matrix(X), []
        for predictor in self.model_.predictors.values():
            with self._in_keywords():
                predictor.require_interval(level)
            found.append(predictor.answer(X, level, predictor.bounds).interval)
        return self._by_target(found)

    def _targets(self, y: Any) -> tuple[dict[str, Floats], tuple[str, ...]]:
        values = validation.check_array(y, ensure_2d=False, input_name="y", **_ARRAYS)
        if values.ndim == 1 or values.shape[1] == 1:
            validation.assert_all_finite(values, input_name="y")
        names = named_targets(y if isinstance(y, pd.Series | pd.DataFrame) else values).columns
        columns = values.reshape(len(values), -1).T
        return {name: np.array(column) for name, column in zip(names, columns, strict=True)}, ()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class EnsembleClassifier(ClassifierMixin, EnsembleEstimator):  # type: ignore[misc]
    """`EnsembleRegressor` for classes: it tunes and weights by the Brier score.

    After `fit`: `classes_` and `model_`, and `weights_`, `settings_` and `failed_` by learner.
    """

    def predict_proba(self, X: Any) -> Floats:
        return self._predictions(X)

    def predict(self, X: Any) -> Any:
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]

    def _targets(self, y: Any) -> tuple[dict[str, Floats], tuple[str, ...]]:
        name = y.name if isinstance(getattr(y, "name", None), str) else "y"
        labels = validation.column_or_1d(y, warn=True)
        if pd.isna(labels).any():
            raise InputError("Input y contains NaN: every row needs a class.")
        validation.assert_all_finite(labels, input_name="y")
        multiclass.check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has only one class, so there is nothing to predict.")
        write = number_text if self.classes_.dtype.kind == "f" else str
        return {name: codes.astype(np.float64)}, tuple(map(write, self.classes_))


def _samples(
    schema: Schema, X: Floats, target: str, y: Floats, classes: tuple[str, ...], groups: Any
) -> Samples:
    rows = np.flatnonzero(~np.isnan(y))
    if len(rows) < FEWEST_ROWS:
        raise InputError(
            f"{target} has a value in {counted(len(rows), 'row')}, and {FEWEST_ROWS} are needed."
        )
    inputs = Inputs(schema, schema.names)
    samples = Samples(
        "X", target, schema, X[rows], y[rows], rows, pd.DataFrame(), inputs, "", classes
    )
    together = replicate_groups(samples.X, "auto", samples.categorical)
    if groups is None:
        return replace(samples, groups=together)
    labels = pd.factorize(np.asarray(groups)[rows])[0]
    if labels.min() < 0:
        raise InputError("groups has an empty label.")
    together = labels if together is None else joined(labels, together)
    return replace(samples, groups=together, group_columns=("groups",))
