"""What the built-in learners share: scikit-learn's contract round functions of plain arrays."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from ensemblr import Candidate, Floats, InputError, Job
from ensemblr_learners.settings import Allowed, whole
from ensemblr_learners.trees.screening import telling_columns

State = dict[str, Any]


class ArrayEstimator(BaseEstimator):  # type: ignore[misc]
    """A subclass writes `_train` and `_apply`, which validate nothing.

    `fit` and `predict` validate and call them; the fast path calls them directly. The state that
    `_train` returns is what a model file stores, so its keys and meanings are a stored format.
    If a subclass has the setting `max_columns`, both see only that many of the columns.
    """

    _allowed: ClassVar[Mapping[str, Allowed]] = {}
    # Candidates that differ only in these settings go to `_predict_family` together.
    _shared: ClassVar[tuple[str, ...]] = ()

    def _train(self, X: Floats, y: Floats, seed: int) -> State:
        return self._train_family([self], X, y, seed)[0]

    def _train_family(self, family: Sequence[Self], X: Floats, y: Floats, seed: int) -> list[State]:
        """A subclass writes this instead of `_train` if candidates can share work."""
        return [model._train(X, y, seed) for model in family]

    def _apply(self, state: State, X: Floats) -> Floats:
        raise NotImplementedError

    def _predict_family(self, family: Sequence[Self], job: Job) -> Floats:
        states = self._train_family(family, job.X, job.y, job.seed)
        return np.array([m._apply(s, job.X_new) for m, s in zip(family, states, strict=True)])

    def _check_state(self, state: State, columns: int) -> None:
        """Refuse stored arrays that would make a compiled kernel read out of bounds."""

    def _targets(self, y: Any) -> Floats:
        """A job's `y` as `_train` takes it."""
        raise NotImplementedError

    def _choose_columns(self, X: Floats, y: Floats) -> State:
        most = getattr(self, "max_columns", None)
        return {"columns": telling_columns(X, y, int(most))} if most and most < X.shape[1] else {}

    def _fit_checked(self, X: Floats, y: Any) -> None:
        X, y = _writable(X), self._targets(y)
        chosen = self._choose_columns(X, y)
        self.state_ = chosen | self._train(_narrowed(X, chosen), y, self._seed(default=None))

    def _checked_apply(self, X: Any) -> Floats:
        check_is_fitted(self, "state_")
        X = validate_data(self, X, dtype=np.float64, order="C", reset=False)
        return self._apply(self.state_, _narrowed(_writable(X), self.state_))

    def to_arrays(self) -> dict[str, np.ndarray[Any, Any]]:
        """The fitted model as plain arrays."""
        return {name: np.asarray(value) for name, value in self.state_.items()}

    def from_arrays(self, arrays: Mapping[str, np.ndarray[Any, Any]], columns: int) -> Self:
        """Become the model that `to_arrays` described, which was fitted on so many columns."""
        self._check_settings()
        chosen = arrays.get("columns", np.arange(columns))
        require(chosen.ndim == 1 and np.isin(chosen, np.arange(columns)).all())
        self._check_state(dict(arrays), len(chosen))
        self.state_, self.n_features_in_ = dict(arrays), columns
        return self

    def _check_settings(self) -> None:
        for name, allowed in {"max_columns": whole(1).or_none(), **self._allowed}.items():
            if not allowed.accepts(value := getattr(self, name, None)):
                raise InputError(f"'{name}' must be {allowed.words}; got {value!r}.")

    def _seed(self, default: int | None) -> int:
        random_state = getattr(self, "random_state", 0)
        if isinstance(random_state, Integral):
            return int(random_state)
        if random_state is None and default is not None:
            return default
        return int(check_random_state(random_state).randint(2**31))


class ArrayRegressor(RegressorMixin, ArrayEstimator):  # type: ignore[misc]
    """`_train` takes the target, and `_apply` returns one number for each row."""

    def fit(self, X: Any, y: Any) -> Self:
        self._check_settings()
        X, y = validate_data(self, X, y, dtype=np.float64, order="C", y_numeric=True)
        self._fit_checked(X, y)
        return self

    def predict(self, X: Any) -> Floats:
        return self._checked_apply(X)

    def _targets(self, y: Any) -> Floats:
        return np.array(y, dtype=np.float64)


class ArrayClassifier(ClassifierMixin, ArrayEstimator):  # type: ignore[misc]
    """`_train` takes rows × classes indicators, and `_apply` returns such probabilities."""

    def fit(self, X: Any, y: Any) -> Self:
        self._check_settings()
        X, y = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise InputError(f"The target has only one class, {classes[0]}; it needs two or more.")
        self._fit_checked(X, codes)
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> Floats:
        return self._checked_apply(X)

    def predict(self, X: Any) -> Any:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def to_arrays(self) -> dict[str, np.ndarray[Any, Any]]:
        return super().to_arrays() | {"classes": np.array(self.classes_.tolist())}

    def from_arrays(self, arrays: Mapping[str, np.ndarray[Any, Any]], columns: int) -> Self:
        self.classes_ = arrays["classes"]
        return super().from_arrays(arrays, columns)

    def _targets(self, y: Any) -> Floats:
        return np.array(np.equal.outer(y, np.arange(y.max() + 1)), dtype=np.float64)


def fast_path(
    estimator: ArrayEstimator, candidates: Sequence[Candidate], jobs: Sequence[Job]
) -> list[Floats]:
    """Predict for every candidate and job, with no validation and with work shared."""
    models = [clone(estimator).set_params(**candidate) for candidate in candidates]
    families = defaultdict(list)
    for position, model in enumerate(models):
        model._check_settings()
        own = [value for name, value in vars(model).items() if name not in model._shared]
        families[repr(own)].append(position)
    in_given_order = np.argsort([position for each in families.values() for position in each])
    predictions = []
    for job in jobs:
        y, tables, narrowed = estimator._targets(job.y), [], {}
        for positions in families.values():
            first, *_ = family = [models[position] for position in positions]
            if (most := getattr(first, "max_columns", None)) not in narrowed:
                chosen = first._choose_columns(job.X, y)
                narrowed[most] = _narrowed(job.X, chosen), _narrowed(job.X_new, chosen)
            X, X_new = narrowed[most]
            tables.append(first._predict_family(family, Job(X, y, X_new, first._seed(job.seed))))
        predictions.append(np.concatenate(tables)[in_given_order])
    return predictions


def prepare(estimator: ArrayEstimator) -> None:
    """Check the settings, and compile the kernels once here and not in every worker."""
    X = np.arange(12.0).reshape(6, 2) ** 2
    fast_path(estimator, [{}], [Job(X, np.arange(6.0) // 2, X, seed=0)])


def require(sound: Any) -> None:
    """For `_check_state`."""
    if not sound:
        raise ValueError("the stored arrays do not fit together")


def _narrowed(X: Floats, state: State) -> Floats:
    return np.asarray(X.take(state["columns"], axis=1)) if "columns" in state else X


def _writable(X: Floats) -> Floats:
    # Numba would compile every kernel a second time for read-only arrays.
    return X if X.flags.writeable else X.copy()
