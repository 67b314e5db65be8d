"""Reasons why the CV score may not hold for what the user will predict, each with its own score."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ensemblr.data import Audit, Table
from ensemblr.display.document import number
from ensemblr.evaluation.choices import CrossValidation
from ensemblr.evaluation.ensembles import Ensemble
from ensemblr.evaluation.held_out import HeldOut
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.evaluation.run import Run


@dataclass(frozen=True, eq=False)
class Caveat:
    """`text` is what users read. `scores` apply to `applies_to`, and `option` chooses that design.

    `held_out` has the check's predictions, as its only model, where they are for rows kept apart
    by group or by time.
    """

    kind: str
    text: str
    applies_to: str
    option: str
    columns: tuple[str, ...]
    scores: dict[str, float]
    held_out: HeldOut | None = None

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "held_out"}


def grouped_check(caveats: list[Caveat]) -> dict[str, Any] | None:
    """The caveat about groups, in the form of the JSON's `grouped_check`."""
    for caveat in caveats:
        if caveat.kind == "groups" and caveat.held_out:
            splitter = caveat.held_out.plan.splitter
            groups = splitter.units(np.arange(len(splitter.y)))
            about = {"columns": caveat.columns, "groups": groups, "option": caveat.option}
            return about | caveat.scores
    return None


def find_caveats(
    run: Run, cv: CrossValidation, ensemble: Ensemble, table: Table, audit: Audit
) -> list[Caveat]:
    """One grouped cross-validation at the final settings and weights, with nothing retuned."""
    labels, samples, task = audit.likely_group_labels, run.samples, run.task
    if labels is None or samples.group_columns or run.protocol.design in ("time", "given"):
        return []
    splitter, rows = replace(run.plan.splitter, groups=labels), np.arange(len(samples))
    if splitter.units(rows) < 2:
        return []
    plan = Plan(splitter, [splitter.split(rows, min(10, run.protocol.folds), "grouped check")])
    wanted = {name: [cv.final.candidates[name]] for name in ensemble.used}
    engine = run.side_engine()
    tables = engine.predict(plan.outer, [wanted] * len(plan.outer), "Grouped check")
    if engine.failed or not tables:
        return []
    predicted = ensemble.combine({name: np.hstack(found)[0] for name, found in tables.items()})
    held_out = HeldOut(plan, {"check": task.confine(predicted, cv.final.bounds)})
    scores = held_out.scores("check")
    text = (
        f"With the {splitter.units(rows)} groups kept apart, the {task.error_title} is "
        f"{number(scores[task.error])}. For the full result, run again with {audit.group_option}"
    )
    columns = audit.likely_groups or ()
    return [Caveat("groups", text, "a new group", audit.group_option, columns, scores, held_out)]
