"""Reasons why the CV score may not hold for what the user will predict, each with its own score."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ensemblr.arrays import Ints
from ensemblr.data import Audit
from ensemblr.data.auditing.findings import REGROUPING, Suspect
from ensemblr.display.document import number
from ensemblr.display.phrases import quoted
from ensemblr.evaluation.choices import CrossValidation, Stack
from ensemblr.evaluation.ensembles import Ensemble
from ensemblr.evaluation.held_out import HeldOut
from ensemblr.evaluation.quick_check import FOLDS, QuickCheck, falls_a_lot, loss_of_the_mean
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.evaluation.resampling.splitter import Splitter
from ensemblr.evaluation.run import Run
from ensemblr.task.task import Task


@dataclass(frozen=True, eq=False)
class Caveat:
    """`text` is what users read. `scores` apply to `applies_to`, and `option` chooses that design.

    `held_out` has the check's predictions, as its only model, where they are from all the features,
    for rows kept apart by group or by time.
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
            groups = caveat.held_out.plan.splitter.units(caveat.held_out.plan.held_out_rows)
            about = {"columns": caveat.columns, "groups": groups, "option": caveat.option}
            return about | caveat.scores
    return None


def other_warnings(audit: Audit, caveats: list[Caveat]) -> list[str]:
    """The audit's important findings that do not repeat a caveat."""
    doubted = {name for it in caveats if it.kind not in REGROUPING for name in it.columns}
    return [
        finding.message
        for finding in audit.findings
        if finding.important and not (finding.columns and doubted.issuperset(finding.columns))
    ]


def find_caveats(run: Run, cv: CrossValidation, stack: Stack, audit: Audit) -> list[Caveat]:
    """The audit's suspects that prove to matter for the default model."""
    name, ensemble = run.default(stack.ensembles)
    splitter, design, task = run.plan.splitter, run.protocol.design, run.task
    if design == "given":
        splitter = replace(splitter, groups=run.plan.labels(run.plan.repeats[0]))
    quick, scale = QuickCheck(run.samples, splitter), loss_of_the_mean(splitter)
    suspects = [it for it in audit.suspects if not (it.regroups and design in ("time", "given"))]
    losses: dict[Caveat, float] = {}

    def add(suspect: Suspect, found: HeldOut, without: tuple[str, ...] = ()) -> None:
        # A second caveat on the same matter must say something worse than the first.
        alike = [
            loss
            for caveat, loss in losses.items()
            if without or caveat.kind == suspect.kind or set(caveat.columns) & set(suspect.columns)
        ]
        before = max([stack.held_out.losses(name).mean(), *alike])
        if falls_a_lot(before, loss := found.losses("check").mean(), scale):
            own = found.scores("check")
            texts = (_score_text(task, scores) for scores in (stack.held_out.scores(name), own))
            applies_to, text = _wording(suspect, without, *texts)
            apart = found if suspect.regroups and not without else None
            about = suspect.option, suspect.columns, own, apart
            losses[Caveat(suspect.kind, text, applies_to, *about)] = loss

    for suspect in suspects:
        if found := quick.confirm(suspect):
            refitted = suspect.regroups and _refitted(run, cv, ensemble, *quick.design(suspect))
            add(suspect, refitted or found)
    # Another result and a group can each stand in for the other, and so pass their own tests.
    if without := tuple(name for it in suspects if not it.regroups for name in it.columns):
        lean = QuickCheck(run.samples, splitter, without)
        for suspect in suspects:
            remains = suspect.regroups and set(without).isdisjoint(suspect.columns)
            if remains and (found := lean.confirm(suspect)):
                option = f"{audit.scope.drop_option(without)} {suspect.option}"
                add(replace(suspect, option=option), found, without)
                break
    return list(losses)


def _refitted(
    run: Run, cv: CrossValidation, ensemble: Ensemble, splitter: Splitter, rows: Ints
) -> HeldOut | None:
    """The user's own model on other folds, at its final settings and weights."""
    plan = Plan(splitter, [splitter.split(rows, FOLDS, "check")])
    wanted = {name: [cv.final.candidates[name]] for name in ensemble.used}
    engine = run.side_engine()
    tables = engine.predict(plan.outer, [wanted] * len(plan.outer), "Checking the score")
    if engine.failed or not tables:
        return None
    predicted = ensemble.combine({name: np.hstack(found)[0] for name, found in tables.items()})
    return HeldOut(plan, {"check": run.task.confine(predicted, cv.final.bounds)})


def _score_text(task: Task, scores: dict[str, float]) -> str:
    first, error = (
        f"{task.metrics[name].title} {number(scores[name], task.metrics[name].style)}"
        for name in (next(iter(task.metrics)), task.error)
    )
    return f"{first} ({error})"


def _wording(
    suspect: Suspect, without: tuple[str, ...], ordinary: str, checked: str
) -> tuple[str, str]:
    """What the second score applies to, and the sentences."""
    names, several = quoted(suspect.columns, 12), len(suspect.columns) > 1
    if suspect.kind == "groups":
        known = f"further samples whose {names} {'are' if several else 'is'} already in the table"
        new = f"a new combination of {names}" if several else f"a new {names}"
    elif suspect.kind == "time":
        known = f"samples within the period that {names} covers"
        new = "later dates" if suspect.hint else f"later values of {names}"
    else:
        real, them = ("are real inputs", "them") if several else ("is a real input", "it")
        doubt = "a result of the same experiment"
        if suspect.kind == "row number":
            doubt = "a sample number or serial number"
        return f"predictions without {names}", (
            f"{ordinary} holds only if {names} {real}. If {'each' if several else 'it'} is "
            f"{doubt}, expect about {checked}, which is what a quick model scores without {them}. "
            f"In that case, add {suspect.option} to the command."
        )
    if without:
        return f"{new}, without {quoted(without, 12)}", (
            f"For {new}, and without {quoted(without, 3)} (which may not be known in advance), "
            f"expect about {checked}. This is what a quick model scores. If that is what you will "
            f"predict, add {suspect.option} to the command."
        )
    return new, (
        f"{ordinary} holds for {known}. For {new}, expect about {checked}. "
        f"If that is what you will predict, add {suspect.option} to the command."
    )
