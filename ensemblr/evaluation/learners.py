"""Decides which learners run, with which fixed settings and which search."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from ensemblr.errors import InputError, cause, unknown
from ensemblr.evaluation.protocol import PRESETS
from ensemblr.options.declaring import check_whole
from ensemblr.options.groups import Options
from ensemblr.plugin.learner import Learner
from ensemblr.plugin.registry import Registry
from ensemblr.plugin.search import Search
from ensemblr.plugin.space import Candidate, Space, distinct
from ensemblr.seeds import seed_for

RECIPE_CANDIDATES = 10
MOST_CANDIDATES = 100_000


@dataclass(frozen=True, eq=False)
class LearnerSetup:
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
class ChosenLearners:
    """Those that run, those that are left out, and those that failed before starting."""

    setups: dict[str, LearnerSetup] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)


def choose_learners(
    options: Options, registry: Registry, shape: tuple[int, int], task: str = "regression"
) -> ChosenLearners:
    learners, skipped = _learners(options, registry, shape, task)
    for option in ("settings", "search", "budget"):
        by_name = getattr(options, option)
        for name in by_name if isinstance(by_name, Mapping) else ():
            if name not in learners and name not in skipped and name != "*":
                raise unknown(f"learner in this run's {option}:", name, learners)
    chosen = ChosenLearners(skipped=skipped)
    for name, learner in learners.items():
        try:
            chosen.setups[name] = _set_up(learner, options, registry, shape)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
        except ImportError as error:
            chosen.skipped[name] = " ".join(str(error).split())
        except (Exception, SystemExit) as error:
            chosen.failed[name] = cause(error)
    asked = [name for name, each in learners.items() if each.role != "baseline"]
    if asked and all(name in skipped for name in asked):
        raise InputError(" ".join(f"{name} cannot run: {skipped[name]}" for name in asked))
    return chosen


def _learners(
    options: Options, registry: Registry, shape: tuple[int, int], task: str
) -> tuple[dict[str, Learner], dict[str, str]]:
    installed, asked = registry.learners(task), options.learners
    others = {each.name: each for each in registry.all_learners if each.name not in installed}
    wrong_task = "it is a classifier, and the target is a number."
    if task == "classification":
        wrong_task = "it predicts numbers, and the target is classes."

    def is_usual(learner: Learner) -> bool:
        follows_recipes = PRESETS[options.protocol].recipes and task == "regression"
        return bool(learner.paper) if follows_recipes else learner.runs_by_default(*shape)

    def find(name: str | Learner) -> Learner:
        learner = name if isinstance(name, Learner) else others.get(name) or installed.find(name)
        if learner.task != task:
            raise InputError(f"{learner.name} cannot run: {wrong_task}")
        return learner

    skipped = {}
    if asked is None:
        usual = list(filter(is_usual, installed.values()))
        skipped = {each.name: why for each in usual if (why := _impractical(each, *shape))}
        chosen = [each for each in usual if each.name not in skipped]
        skipped |= {name: wrong_task for name, each in others.items() if is_usual(each)}
    else:
        chosen = []
        for each in [asked] if isinstance(asked, str | Learner) else asked:
            if not isinstance(each, str | Learner):
                raise InputError(
                    f"learners holds {each!r}; give a name, or ensemblr.Learner(name, estimator)."
                )
            chosen += map(find, each.replace(",", " ").split() if isinstance(each, str) else [each])
    by_name: dict[str, Learner] = {}
    for learner in chosen:
        if by_name.setdefault(learner.name, learner) is not learner:
            raise InputError(f"Two different learners are named '{learner.name}'.")
    if not by_name:
        raise InputError("No learner is chosen. `ensemblr learners` lists them.")
    baselines = [
        b for b in installed.values() if b.role == "baseline" and b.runs_by_default(*shape)
    ]
    return by_name | {b.name: b for b in baselines if b.name not in by_name}, skipped


def _impractical(learner: Learner, rows: int, features: int) -> str | None:
    remedy = "Naming it in --learners runs it anyway."
    if learner.max_rows and rows > learner.max_rows:
        return f"too slow past {learner.max_rows:,} rows. {remedy}"
    if learner.max_cells and rows * features > learner.max_cells:
        return f"too slow past {learner.max_cells:,} cells (rows × features). {remedy}"
    return None


def _set_up(
    learner: Learner, options: Options, registry: Registry, shape: tuple[int, int]
) -> LearnerSetup:
    recipe = learner.paper if PRESETS[options.protocol].recipes else None
    search_name, budget = _for(learner, options.search), _for(learner, options.budget)
    if budget is not None and check_whole("budget", budget, 1) > MOST_CANDIDATES:
        raise InputError(f"--budget is at most {MOST_CANDIDATES:,}; got {budget:,}.")
    for_lists = registry.default_search("lists").name
    spec = recipe.space if recipe else learner.space
    if not recipe and learner.ranges and (budget or search_name not in (None, for_lists)):
        # A search option that names no learner does not start tuning one that is meant untuned.
        named = any(
            isinstance(o, Mapping) and learner.name in o for o in (options.search, options.budget)
        )
        spec = learner.ranges if learner.space or named else spec
    given = (options.settings or {}).get(learner.name, {})
    lists = {name: v for name, v in given.items() if isinstance(v, list | range | np.ndarray)}
    fixed = {name: value for name, value in given.items() if name not in lists}
    space = Space(spec(*shape) if callable(spec) else spec)
    known = learner.estimator.get_params()
    for name in (*given, *space.names):
        if name not in known:
            raise unknown("setting", name, known)
    space = space.without([*given, *(n for name in given for n in learner.replaces.get(name, ()))])
    space = Space([block | lists for block in space.blocks])
    estimator = clone(learner.estimator).set_params(
        **{**(recipe.settings if recipe else {}), **fixed}
    )
    if learner.prepare:
        listed = [{name: value} for name, values in lists.items() for value in values]
        for settings in listed or [{}]:
            learner.prepare(clone(estimator).set_params(**settings))

    if lists and space.finite:  # the user's own grid is tried whole
        usual_search, usual_budget = for_lists, None
    else:
        usual = registry.default_search("lists" if space.finite else "ranges").name
        usual_search = learner.search or usual
        usual_budget = RECIPE_CANDIDATES if recipe else learner.budget
    search = registry.searches.find(search_name or usual_search)
    budget = budget or usual_budget or search.budget
    candidates: list[Candidate] | None = None
    if not space.names:
        candidates = [{}]
    elif not search.adaptive:
        rng = np.random.default_rng(seed_for(options.seed, f"{learner.name} candidates"))
        candidates = distinct(next(search.propose(space, budget, rng)))
    learner = replace(learner, estimator=estimator)
    return LearnerSetup(learner, fixed, space, search, budget, candidates)


def _for(learner: Learner, option: Any) -> Any:
    """An option's value for one learner. In a mapping, "*" stands for all the others."""
    return option.get(learner.name, option.get("*")) if isinstance(option, Mapping) else option
