"""The options of a run. Each field is both a keyword and a command-line option."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

from ensemblr.data import ReadOptions, Selection
from ensemblr.data.options import check_choice
from ensemblr.errors import InputError, unknown
from ensemblr.evaluation.stackers import STACKERS
from ensemblr.plugin.learner import Learner
from ensemblr.plugin.registry import PluginFiles


@dataclass(frozen=True, eq=False)
class RunOptions:
    """None means the default for the protocol and the table's size."""

    learners: str | Sequence[str | Learner] | None = None
    settings: Mapping[str, Mapping[str, Any]] | None = None
    search: str | Mapping[str, str] | None = None
    budget: int | Mapping[str, int] | None = None
    search_folds: int = 3
    plugin: PluginFiles = None
    protocol: str = "nested"
    folds: Any = None  # a number, "loo", or labels (rows, or repeats × rows)
    repeats: int | None = None
    seed: int = 0
    stacker: str = "greedy"
    outliers: str | None = None
    scaling: str | None = None
    log_target: bool = False
    holdout: float | None = None
    test: Any = None  # a file or a DataFrame
    formula: str | Sequence[str] | Mapping[str, str] | None = None
    jobs: int | None = None
    scheduler: str | None = None
    out: str | Path | None = None
    overwrite: bool = False

    def __post_init__(self) -> None:
        check_choice("protocol", self.protocol, ("nested", "paper"))
        check_choice("stacker", self.stacker, tuple(STACKERS))
        check_choice("outliers", self.outliers or "none", ("none", "iqr"))
        check_choice("scaling", self.scaling or "none", ("none", "minmax", "standard"))
        check_whole("search-folds", self.search_folds, 2)
        check_whole("seed", self.seed, 0)
        if self.repeats is not None:
            check_whole("repeats", self.repeats, 1)
        if self.jobs is not None and (not isinstance(self.jobs, Integral) or self.jobs == 0):
            raise InputError(f"--jobs must be 1 or more, or -1 for every core; got {self.jobs!r}.")
        if self.holdout is not None:
            if not (isinstance(self.holdout, Real) and 0 < float(self.holdout) < 1):
                raise InputError(f"--holdout must lie between 0 and 1; got {self.holdout!r}.")
            if self.test is not None:
                raise InputError("Give --test or --holdout, not both.")


def check_whole(option: str, given: Any, least: int) -> int:
    if isinstance(given, bool) or not isinstance(given, Integral) or int(given) < least:
        raise InputError(f"--{option} must be a whole number of at least {least}; got {given!r}.")
    return int(given)


class Options(NamedTuple):
    read: ReadOptions
    selection: Selection
    run: RunOptions

    @classmethod
    def of(cls, keywords: Mapping[str, Any], refuse: Sequence[str] = ()) -> "Options":
        """Sort keywords into their groups. `refuse` names those that mean nothing to the caller."""
        groups = (ReadOptions, Selection, RunOptions)
        names = [[f.name for f in fields(g) if f.name not in refuse] for g in groups]
        known = [name for group in names for name in group]
        for keyword in keywords:
            if keyword not in known:
                raise unknown("option", keyword, known)
        read, selection, run = ({n: keywords[n] for n in own if n in keywords} for own in names)
        return cls(ReadOptions(**read), Selection(**selection), RunOptions(**run))

    def given(self) -> dict[str, Any]:
        """The keywords that differ from their defaults."""
        values = ((f, getattr(group, f.name)) for group in self for f in fields(group))
        return {f.name: value for f, value in values if repr(value) != repr(f.default)}
