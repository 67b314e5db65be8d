"""Runs the checks on learners, and words the outcome."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ensemblr.display.data_formats import plain
from ensemblr.display.document import Block, Bullets, Column, Document, Grid, Heading
from ensemblr.display.presentable import Presentable
from ensemblr.engine.worker import on_one_thread
from ensemblr.errors import InputError, cause
from ensemblr.evaluation.entrants import choose_entrants
from ensemblr.evaluation.options import RunOptions
from ensemblr.plugin.checks import CHECKS, FAST_PATH_CHECKS, FEATURES, ROWS, Check, Subject
from ensemblr.plugin.learner import Learner
from ensemblr.plugin.registry import PluginFiles, Registry
from ensemblr.plugin.space import distinct

MOST_CANDIDATES = 12


@dataclass(frozen=True, eq=False, repr=False)
class Checkup(Presentable):
    """`table` has the columns learner, check, result (passed, FAILED, skipped) and reason."""

    table: pd.DataFrame

    @property
    def problems(self) -> list[str]:
        failed = self.table[self.table["result"] == "FAILED"]
        return [f"{row.learner} fails '{row.check}': {row.reason}" for row in failed.itertuples()]

    def document(self) -> Document:
        table, problems = self.table, self.problems
        blocks: list[Block] = [Grid([Column(c, list(table[c])) for c in table.columns[:3]])]
        blocks += [Heading("What to fix"), Bullets(problems)] if problems else []
        outcome = f"{len(problems)} failed" if problems else "all passed"
        return Document(f"Checks on simulated data: {outcome}", blocks)

    def to_frame(self) -> pd.DataFrame:
        return self.table

    def to_dict(self) -> dict[str, Any]:
        return {"passed": not self.problems, "checks": plain(self.table)}


def plugin_check(subject: str | Learner, plugin: PluginFiles = None) -> Checkup:
    """Check a Learner, a registered learner by name, or every learner in a single-file plugin."""
    is_file = isinstance(subject, str) and subject.endswith(".py")
    registry = Registry(plugin := str(subject) if is_file else plugin)
    if is_file:
        found = registry.learners
        learners = [found[name] for name in found if found.origins[name] == registry.files[0]]
        if not learners:
            raise InputError(f"{subject} registers no learner.")
    else:
        learners = [subject if isinstance(subject, Learner) else registry.learners.find(subject)]
    rows = [row for learner in learners for row in _rows(learner, registry, plugin)]
    return Checkup(pd.DataFrame(rows, columns=["learner", "check", "result", "reason"]))


def _rows(learner: Learner, registry: Registry, plugin: PluginFiles) -> Iterator[list[str]]:
    field = choose_entrants(RunOptions(learners=[learner]), registry, (ROWS, FEATURES))
    if learner.name in field.failed:
        yield [learner.name, "can be set up", "FAILED", field.failed[learner.name]]
        return
    entrant = field.entrants[learner.name]
    points = np.random.default_rng(0).random((3, entrant.space.dimensions))
    candidates = entrant.candidates or distinct(map(entrant.space.at, points))
    subject = Subject(entrant.learner, candidates[:MOST_CANDIDATES], plugin)
    for check in CHECKS + FAST_PATH_CHECKS:
        title = check.__name__.replace("held_out", "held-out").replace("_", " ")
        if check in FAST_PATH_CHECKS and not learner.fast_path:
            yield [learner.name, title, "skipped", "It has no fast path."]
        else:
            problem = _problem(check, subject)
            yield [learner.name, title, "FAILED" if problem else "passed", problem or ""]


def _problem(check: Check, subject: Subject) -> str | None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            problem: str | None = on_one_thread(partial(check, subject))
        except Exception as error:
            return cause(error)
    return problem
