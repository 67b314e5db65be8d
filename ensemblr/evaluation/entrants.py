"""Decides which learners run, with which fixed settings and which search."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from ensemblr.errors import InputError, cause, unknown
from ensemblr.evaluation.options import RunOptions, check_whole
from ensemblr.plugin.learner import Learner
from ensemblr.plugin.registry import Registry
from ensemblr.plugin.search import Search
from ensemblr.plugin.space import Candidate, Space, distinct
from ensemblr.seeds import seed_for

PAPER_CANDIDATES = 10
MOST_CANDIDATES = 100_000


@dataclass(frozen=True, eq=False)
class Entrant:
    """A learner as it takes part in one run. Its estimator already holds the `fixed` settings.

    `candidates` is None where an adaptive search finds them as it goes.
    """

    learner: Learner
    fixed: Candidate
    space: Space
    search: Search
    budget: int | None
    candidates: list[Candidate] | None


@dataclass(frozen=True)
class Field:
    """Who runs, who was left out for the table's size, and who failed before starting."""

    entrants: dict[str, Entrant]
    skipped: dict[str, str]
    failed: dict[str, str]


def choose_entrants(options: RunOptions, registry: Registry, shape: tuple[int, int]) -> Field:
    learners, skipped = _learners(options, registry, shape)
    for option in ("settings", "search", "budget"):
        by_name = getattr(options, option)
        for name in by_name if isinstance(by_name, Mapping) else ():
            if name not in learners and name not in skipped and name != "*":
                raise unknown(f"learner in this run's {option}:", name, learners)
    field = Field({}, skipped, {})
    for name, learner in learners.items():
        try:
            field.entrants[name] = _entrant(learner, options, registry, shape)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
        except Exception as error:
            field.failed[name] = cause(error)
    return field


def _learners(
    options: RunOptions, registry: Registry, shape: tuple[int, int]
) -> tuple[dict[str, Learner], dict[str, str]]:
    installed, asked = registry.learners, options.learners
    skipped = {}
    if asked is None:
        paper = options.protocol == "paper"
        usual = [
            each
            for each in installed.values()
            if (each.paper if paper else each.runs_by_default(*shape))
        ]
        skipped = {each.name: why for each in usual if (why := _impractical(each, *shape))}
        chosen = [each for each in usual if each.name not in skipped]
    else:
        chosen = []
        for each in [asked] if isinstance(asked, str | Learner) else asked:
            if not isinstance(each, str | Learner):
                raise InputError(
                    f"learners holds {each!r}; give a name, or ensemblr.Learner(name, estimator)."
                )
            names = each.replace(",", " ").split() if isinstance(each, str) else []
            chosen += [each] if isinstance(each, Learner) else map(installed.find, names)
    by_name: dict[str, Learner] = {}
    for learner in chosen:
        if by_name.setdefault(learner.name, learner) is not learner:
            raise InputError(f"Two different learners are named '{learner.name}'.")
    if not by_name:
        raise InputError("No learner is chosen. `ensemblr learners` lists them.")
    baselines = {n: b for n, b in installed.items() if b.role == "baseline" and b.default}
    return by_name | {n: b for n, b in baselines.items() if n not in by_name}, skipped


def _impractical(learner: Learner, rows: int, features: int) -> str | None:
    if learner.max_rows and rows > learner.max_rows:
        return f"too slow past {learner.max_rows:,} rows"
    if learner.max_cells and rows * features > learner.max_cells:
        return f"too slow past {learner.max_cells:,} cells (rows × features)"
    return None


def _entrant(
    learner: Learner, options: RunOptions, registry: Registry, shape: tuple[int, int]
) -> Entrant:
    recipe = learner.paper if options.protocol == "paper" else None
    search_name, budget = _for(learner, options.search), _for(learner, options.budget)
    if budget is not None and check_whole("budget", budget, 1) > MOST_CANDIDATES:
        raise InputError(f"--budget is at most {MOST_CANDIDATES:,}; got {budget:,}.")
    spec = recipe.space if recipe else learner.space
    if not recipe and learner.ranges and (budget or search_name not in (None, "grid")):
        # A search option that names no learner does not start tuning one that is meant untuned.
        named = any(
            isinstance(o, Mapping) and learner.name in o for o in (options.search, options.budget)
        )
        spec = learner.ranges if learner.space or named else spec
    fixed = dict((options.settings or {}).get(learner.name, {}))
    space = Space(spec(*shape) if callable(spec) else spec)
    known = learner.estimator.get_params()
    for name in (*fixed, *space.names):
        if name not in known:
            raise unknown("setting", name, known)
    space = space.without([*fixed, *(n for name in fixed for n in learner.replaces.get(name, ()))])
    estimator = clone(learner.estimator).set_params(
        **{**(recipe.settings if recipe else {}), **fixed}
    )
    if learner.prepare:
        learner.prepare(estimator)

    search = registry.searches.find(
        search_name or learner.search or ("grid" if space.finite else "random")
    )
    budget = budget or (PAPER_CANDIDATES if recipe else learner.budget) or search.budget
    candidates: list[Candidate] | None = None
    if not space.names:
        candidates = [{}]
    elif not search.adaptive:
        rng = np.random.default_rng(seed_for(options.seed, f"{learner.name} candidates"))
        candidates = distinct(next(search.propose(space, budget, rng)))
    return Entrant(replace(learner, estimator=estimator), fixed, space, search, budget, candidates)


def _for(learner: Learner, option: Any) -> Any:
    """An option's value for one learner. In a mapping, "*" stands for all the others."""
    return option.get(learner.name, option.get("*")) if isinstance(option, Mapping) else option
