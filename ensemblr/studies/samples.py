"""How many samples are enough? The whole nested procedure, on ever larger training sets."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from ensemblr.display.document import Column, Grid, Heading, number
from ensemblr.engine.runner import Runner
from ensemblr.errors import InputError
from ensemblr.evaluation.describing import sections
from ensemblr.evaluation.describing.analysis import Sections
from ensemblr.evaluation.describing.verdict import Verdict, p_text
from ensemblr.evaluation.evaluate import Evaluation, evaluate_run, open_run
from ensemblr.evaluation.held_out import Comparison, HeldOut
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.evaluation.set_aside import Selected
from ensemblr.options.declaring import as_strings
from ensemblr.options.groups import Options
from ensemblr.options.studies import SamplesOptions
from ensemblr.plugin.registry import Registry
from ensemblr.studies import study
from ensemblr.studies.subsets import thinned

FRACTIONS = (0.125, 0.25, 0.5, 0.75)
FEWEST_ROWS, FEWEST_UNITS = 6, 3  # in any training set: less leaves nothing to tune on
Fractions = str | float | Sequence[str | float] | None


def read_fractions(given: Fractions) -> list[float] | None:
    if given is None:
        return None
    words = ",".join(as_strings(given)).split(",")
    values = pd.to_numeric(pd.Series(words), errors="coerce")
    if not (values.between(0, 1, inclusive="right").all() and values.min() < 1):
        raise InputError(
            "--fractions takes shares of the training rows above 0 and up to 1, at least one of "
            f"them below 1, such as 0.25,0.5; got '{','.join(words)}'."
        )
    return sorted({float(value) for value in values if value < 1})


def run_samples(
    selected: Selected, options: SamplesOptions, registry: Registry, runner: Runner
) -> "SamplesStudy":
    samples, fractions = selected.samples, read_fractions(options.fractions)
    settled = study.with_fewer_repeats(options, samples, 2 if len(samples) <= 100 else 1)
    run = open_run(selected, settled, registry, runner)
    cvs = {
        rows: run.cross_validate(True, plan) for rows, plan in _plans(run.plan, fractions).items()
    }
    evaluation = evaluate_run(selected, run, settled)
    # Only now is it known who ran at every size, and one ensemble can be followed through them.
    stacks = {rows: run.stack(cv) for rows, cv in cvs.items()}
    stacks[_mean_rows(run.plan)] = evaluation.stack
    models = dict.fromkeys([evaluation.default, *run.survivors])
    by_rows = {
        rows: HeldOut(run.plan, {name: stack.held_out.predicted[name] for name in models})
        for rows, stack in stacks.items()
    }
    return SamplesStudy(evaluation, options, by_rows)


def _plans(full: Plan, fractions: list[float] | None) -> dict[int, Plan]:
    """By the mean number of training rows. A default fraction that is too small is passed over."""
    plans = {}
    for fraction in fractions or FRACTIONS:
        plan = thinned(full, fraction)
        if _can_tune(plan):
            plans[_mean_rows(plan)] = plan
        elif fractions:
            raise InputError(
                f"--fractions {fraction:g} leaves too little to train on: every training set needs "
                f"{FEWEST_ROWS} rows, from {FEWEST_UNITS} groups if there are groups."
            )
    plans.pop(_mean_rows(full), None)
    if not plans:
        raise InputError("There are too few rows, or groups, to train on a part of them.")
    return plans


def _can_tune(plan: Plan) -> bool:
    trains = [split.train for split in plan.outer]
    if any(len(t) < FEWEST_ROWS or plan.splitter.units(t) < FEWEST_UNITS for t in trains):
        return False
    try:
        return all(len(split.train) for tuning in plan.tunings for split in tuning.inner)
    except InputError:
        return False


def _mean_rows(plan: Plan) -> int:
    return round(np.mean([len(split.train) for split in plan.outer]))


class SamplesStudy(study.Study):
    """`table` has a row for each model and number of training rows."""

    kind, question = "samples", "How many samples are enough?"
    table_names = ("samples", "comparisons")

    def __init__(
        self, evaluation: Evaluation, options: Options, by_rows: dict[int, HeldOut]
    ) -> None:
        super().__init__([evaluation], options)
        self.default, self._by_rows = evaluation.default, by_rows
        self.table = pd.DataFrame(
            {"model": name, "kind": evaluation.kinds[name], "training_rows": rows}
            | each.summary(name)
            for rows, each in by_rows.items()
            for name in each.predicted
        )
        self._verdict = self._judge(evaluation)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        frames = [
            each.to_frame(self.evaluations[0].samples.rows).assign(training_rows=rows)
            for rows, each in self._by_rows.items()
        ]
        return pd.concat(frames, ignore_index=True)

    def details(self) -> dict[str, pd.DataFrame]:
        return {}

    def findings(self) -> Sections:
        wide = self.table.pivot(
            index="model", columns="training_rows", values=f"cv_{self.task.error}"
        )
        wide = wide.sort_values(wide.columns[-1])
        by_rows = [Column.of_numbers(f"{rows:,}", wide[rows], "rows") for rows in wide]
        own = self.table[self.table["model"] == self.default]
        curve = [
            Column.of_numbers("training rows", own["training_rows"], style=".0f"),
            *sections.metric_columns(self.task, own, "cv"),
            *sections.interval_columns(self.task, own),
        ]
        return {
            "main": [
                Heading(
                    f"CV {self.task.error_title} by number of training rows (* the default model)"
                ),
                sections.model_grid(wide, self.default, by_rows),
            ],
            "curve": [
                Heading(f"The learning curve of {self.default}"),
                Grid(curve),
            ],
        }

    def procedure(self) -> str:
        evaluation = self.evaluations[0]
        kept = "its latest rows" if evaluation.protocol.design == "time" else "a random subset"
        if evaluation.samples.group_columns and evaluation.protocol.design != "time":
            kept += " of whole groups"
        return (
            f"Each training set was cut to {kept}, giving {', '.join(map(str, self._by_rows))} "
            "rows on average. Tuning, ranking and weighting were redone within those rows, and "
            "every size was scored on the same held-out rows. Sizes were compared with the full "
            "one from the smallest up, until one showed no difference."
        )

    def _judge(self, evaluation: Evaluation) -> Verdict:
        default, title = self.default, self.task.error_title
        by_size = {f"{rows:,} rows": own.predicted[default] for rows, own in self._by_rows.items()}
        curve, found = HeldOut(evaluation.cv.plan, by_size), []
        *smaller, full = by_size
        # Tests in a fixed order, stopping at the first that finds nothing, need no adjustment.
        for size in smaller:
            found.append(curve.compare(size, full, "fewer rows"))
            if found[-1].finding != "worse":
                break
        # The test misses small gains, so the last step's own figures stand beside it.
        points = dict.fromkeys([smaller[0], smaller[-1], full])
        errors = ", ".join(f"{number(curve.error(size))} with {size}" for size in points)
        sentences = [_on_the_curve(found, full), f"The CV {title} of {default} is {errors}."]
        baselines = [n for n in evaluation.fitted if evaluation.run.is_baseline(n) and n != default]
        found += [evaluation.held_out.compare(default, name, "baseline") for name in baselines]
        if not Verdict("", found).shows_skill:
            sentences.append(
                f"Even with {full} it does not clearly beat the baseline, so a flat curve may mean "
                "far too few samples, or features that say little."
            )
        return Verdict(" ".join(sentences), found)


def _on_the_curve(found: list[Comparison], full: str) -> str:
    worse = [each for each in found if each.finding == "worse"]
    if not worse:
        return f"{found[0].model} score about as well as all {full}."
    gap = f"{worse[-1].model} score worse than {full} ({p_text(worse[-1].p)})"
    if len(worse) == len(found):
        return f"The error is still falling, so more samples would probably help: {gap}."
    return (
        f"{found[-1].model} score about as well as all {full}, but {gap}. More samples may still "
        "bring a gain too small to see here."
    )
