"""Runs the checks on learners, and words the outcome."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ensemblr.display.data_formats import plain
from ensemblr.display.document import Block, Bullets, Column, Document, Grid, Heading
from ensemblr.display.presentable import Presentable
from ensemblr.errors import cause
from ensemblr.plugin.checks import (
    CHECKS,
    FAST_PATH_CHECKS,
    INNER_CV_CHECKS,
    Check,
    Subject,
)


@dataclass(frozen=True, eq=False, repr=False)
class Checkup(Presentable):
    """`table` has the columns learner, check, result (passed, FAILED, skipped), reason and task."""

    table: pd.DataFrame

    @property
    def problems(self) -> list[str]:
        failed = self.table[self.table["result"] == "FAILED"]
        return [f"{row.learner} fails '{row.check}': {row.reason}" for row in failed.itertuples()]

    def document(self) -> Document:
        table, problems = self.table, self.problems
        blocks: list[Block] = [
            Grid([Column(c, list(table[c])) for c in ("learner", "task", "check", "result")])
        ]
        blocks += [Heading("What to fix"), Bullets(problems)] if problems else []
        outcome = f"{len(problems)} failed" if problems else "all passed"
        return Document(f"Checks on simulated data: {outcome}", blocks)

    def to_frame(self) -> pd.DataFrame:
        return self.table

    def to_dict(self) -> dict[str, Any]:
        return {"passed": not self.problems, "checks": plain(self.table)}


def check_rows(subject: Subject) -> Iterator[tuple[str, str, str]]:
    """Each check's title, result and reason."""
    learner = subject.learner
    for check in CHECKS + FAST_PATH_CHECKS + (INNER_CV_CHECKS if learner.inner_cv else []):
        title = (
            check.__name__.replace("held_out", "held-out").replace("_", " ").replace(" cv", " CV")
        )
        if check in FAST_PATH_CHECKS and not learner.fast_path:
            yield title, "skipped", "It has no fast path."
        else:
            problem = _problem(check, subject)
            yield title, "FAILED" if problem else "passed", problem or ""


def _problem(check: Check, subject: Subject) -> str | None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return check(subject)
        except (Exception, SystemExit) as error:
            return cause(error)
