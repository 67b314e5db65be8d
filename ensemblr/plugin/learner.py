"""A learner: a name, a scikit-learn estimator and a search space."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from ensemblr.arrays import Floats, Ints
from ensemblr.errors import InputError, unknown
from ensemblr.plugin.space import Candidate, SpaceSpec

TRAINING_ROWS = "training_rows"  # `to_arrays` gives any such rows this name, so users can be told

Scaling = Literal["none", "standard", "minmax"]
SpaceSource = SpaceSpec | Callable[[int, int], SpaceSpec]


@dataclass(frozen=True, eq=False)
class Job:
    """One training set, already preprocessed, and the rows to predict from it.

    For a classifier, `y` holds the codes 0, 1, … of at least two classes, each of them present.
    """

    X: Floats
    y: Floats
    X_new: Floats
    seed: int


FastPath = Callable[[Any, Sequence[Candidate], Sequence[Job]], Sequence[Floats]]
InnerCV = Callable[
    [Any, Sequence[Candidate], Job, Sequence[tuple[Ints, Ints]]], tuple[Floats, Sequence[Floats]]
]


@dataclass(frozen=True)
class Recipe:
    """How a learner takes part in the paper protocol: what is searched and what is fixed."""

    space: SpaceSource
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Learner:
    """A learner. Only `name` and `estimator` are required.

    A regressor serves numeric targets, and a classifier serves classes. One name may stand for one
    of each.

    space: settings to tune, as lists or `Range`s; a list of such mappings; or a function of
        (rows, features) that returns either.
    known_as: its names in other packages, such as caret. A user who types one is told ours.
    ranges: a wider space, used when the user asks for a search strategy or a budget.
    search, budget: the default strategy (grid for lists, else random) and number of candidates.
    scaling: what the core does to the features of each training set.
    max_rows, max_cells: past these (rows × columns) it runs only when asked for by name.
    role: a "baseline" always runs and joins no ensemble; a "reference" is a learner that the
        verdict also compares with.
    default: whether it runs when the user names no learners, or a function of (rows, features)
        that says so.
    paper: its part in the paper protocol, whose default learners are those that have one.
    replaces: for a setting that the user may fix, the searched settings that it makes pointless.
    fast_path: `(estimator, candidates, jobs)` to one candidates × new rows array per job, with a
        third axis of class probabilities for a classifier. It returns what the plain
        clone-fit-predict loop would.
    inner_cv: for a learner too costly to refit in every inner fold. `(estimator, candidates, job,
        splits)` to the plain loop's array for `job.X_new`, and one array for each (train, test)
        pair of positions in the job's training rows. The latter only tune and weight, so they may
        share hyperparameters that were fitted on the whole job.
    inner_cv_from: the fewest samples for which `inner_cv` is used.
    prepare: called with the estimator before any fit. The place to compile, to refuse a bad
        setting by raising InputError, and to be skipped by raising ImportError with the remedy.
    """

    name: str
    estimator: Any
    space: SpaceSource = field(default_factory=dict)
    _: KW_ONLY
    description: str = ""
    known_as: Sequence[str] = ()
    ranges: SpaceSource | None = None
    search: str | None = None
    budget: int | None = None
    scaling: Scaling = "none"
    max_rows: int | None = None
    max_cells: int | None = None
    role: Literal["learner", "reference", "baseline"] = "learner"
    default: bool | Callable[[int, int], bool] = True
    paper: Recipe | None = None
    replaces: Mapping[str, Sequence[str]] = field(default_factory=dict)
    fast_path: FastPath | None = None
    inner_cv: InnerCV | None = None
    inner_cv_from: int = 0
    prepare: Callable[[Any], None] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not re.fullmatch(r"(?!ens\d+$)\w[\w-]*", self.name):
            raise InputError(
                "A learner's name is made of letters, digits, '-' and '_', and is not ens2, "
                f"ens3, …; got {self.name!r}."
            )
        methods = ("fit", "predict", "get_params", "set_params")
        if isinstance(self.estimator, type) or not all(hasattr(self.estimator, m) for m in methods):
            raise InputError(
                f"Learner '{self.name}' needs an instance of a scikit-learn regressor or "
                f"classifier, such as Ridge(); got {self.estimator!r}."
            )
        if self.scaling not in ("none", "standard", "minmax"):
            raise unknown("scaling", self.scaling, ["none", "standard", "minmax"])

    @property
    def task(self) -> str:
        """Either "regression" or "classification", as the estimator says."""
        return task_of(self.estimator)

    def runs_by_default(self, rows: int, features: int) -> bool:
        return self.default(rows, features) if callable(self.default) else self.default


def task_of(estimator: Any) -> str:
    from sklearn.base import is_classifier

    tagged = hasattr(estimator, "__sklearn_tags__")
    classifies = is_classifier(estimator) if tagged else hasattr(estimator, "predict_proba")
    return "classification" if classifies else "regression"
