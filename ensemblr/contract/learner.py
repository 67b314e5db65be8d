"""A learner: a name, a scikit-learn regressor and a search space."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, NamedTuple

from ensemblr.arrays import Floats
from ensemblr.contract.space import Candidate, SpaceSpec
from ensemblr.errors import InputError, unknown

Scaling = Literal["none", "standard", "minmax"]
SpaceSource = SpaceSpec | Callable[[int, int], SpaceSpec]


class Job(NamedTuple):
    """One training set, already preprocessed, and the rows to predict from it."""

    X: Floats
    y: Floats
    X_new: Floats
    seed: int


FastPath = Callable[[Any, Sequence[Candidate], Sequence[Job]], Sequence[Floats]]


@dataclass(frozen=True)
class Recipe:
    """How a learner takes part in the paper protocol: what is searched and what is fixed."""

    space: SpaceSource
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Learner:
    """A learner. Only `name` and `estimator` are required.

    space: settings to tune, as lists or `Range`s; a list of such mappings; or a function of
        (rows, features) that returns either.
    ranges: a wider space, used when the user asks for a search strategy or a budget.
    search, budget: the default strategy (grid for lists, else random) and number of candidates.
    scaling: what the core does to the features of each training set.
    max_rows, max_cells: past these (rows × columns) it runs only when asked for by name.
    role: a "baseline" always runs and joins no ensemble; a "reference" is a learner that the
        verdict also compares with.
    default: whether it runs when the user names no learners.
    paper: its part in the paper protocol, whose default learners are those that have one.
    replaces: for a setting that the user may fix, the searched settings that it makes pointless.
    fast_path: `(estimator, candidates, jobs)` to one candidates × new rows array per job. It
        returns what the plain clone-fit-predict loop would.
    prepare: called with the estimator before any fit. The place to compile, and to refuse a bad
        setting by raising InputError.
    """

    name: str
    estimator: Any
    space: SpaceSource = field(default_factory=dict)
    _: KW_ONLY
    description: str = ""
    ranges: SpaceSource | None = None
    search: str | None = None
    budget: int | None = None
    scaling: Scaling = "none"
    max_rows: int | None = None
    max_cells: int | None = None
    role: Literal["learner", "reference", "baseline"] = "learner"
    default: bool = True
    paper: Recipe | None = None
    replaces: Mapping[str, Sequence[str]] = field(default_factory=dict)
    fast_path: FastPath | None = None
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
                f"Learner '{self.name}' needs an instance of a scikit-learn regressor, such as "
                f"Ridge(); got {self.estimator!r}."
            )
        if self.scaling not in ("none", "standard", "minmax"):
            raise unknown("scaling", self.scaling, ["none", "standard", "minmax"])
