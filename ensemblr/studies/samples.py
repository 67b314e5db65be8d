"""How many samples are enough? The whole nested procedure, on ever larger training sets."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats
from ensemblr.data.options import as_strings
from ensemblr.display.document import Block, Column, Grid, Heading, number
from ensemblr.engine.runner import Runner
from ensemblr.errors import InputError
from ensemblr.evaluation import scoreboard, summary, wording
from ensemblr.evaluation.cross_validation import cross_validate
from ensemblr.evaluation.evaluate import evaluate_source, open_run
from ensemblr.evaluation.options import Options
from ensemblr.evaluation.outcome import Outcome
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.evaluation.source import Source
from ensemblr.evaluation.verdict import Comparison, Verdict, compare, p_text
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
    source: Source,
    options: Options,
    registry: Registry,
    runner: Runner,
    fractions: list[float] | None,
) -> "SamplesStudy":
    samples = source.samples()
    settled = study.with_fewer_repeats(options, samples, 2 if len(samples) <= 100 else 1)
    run = open_run(source, settled, registry, runner)[0]
    plans = _plans(run.plan, fractions)
    outcome = evaluate_source(source, settled, registry, runner)
    run.engine.failed |= outcome.failed
    cvs = {}
    for rows, plan in plans.items():
        entrants = {name: run.entrants[name] for name in run.survivors}
        cvs[rows] = cross_validate(run.engine, entrants, plan, run.protocol, nested=True)
    cvs[_mean_rows(run.plan)] = outcome.cv
    # Only now is it known who ran at every size, and one ensemble can be followed through them.
    stacks = {rows: cv.stack(run.members, run.protocol.stacker) for rows, cv in cvs.items()}
    default = run.default(stacks[max(stacks)].blends)[0]
    models = dict.fromkeys([default, *run.survivors])
    predicted = {rows: {n: stack.predicted[n] for n in models} for rows, stack in stacks.items()}
    outcome = replace(
        outcome, failed=run.engine.failed, warnings=run.engine.warnings | outcome.warnings
    )
    return SamplesStudy(outcome, options, fractions, default, predicted)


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
        return all(len(split.train) for splits in plan.inner() for split in splits)
    except InputError:
        return False


def _mean_rows(plan: Plan) -> int:
    return round(np.mean([len(split.train) for split in plan.outer]))


class SamplesStudy(study.Study):
    """`table` has a row for each model and number of training rows."""

    name, question = "samples", "How many samples are enough?"
    adjustment = "sizes tested from the smallest up until one showed no difference"

    def __init__(
        self,
        outcome: Outcome,
        options: Options,
        fractions: list[float] | None,
        default: str,
        predicted: dict[int, dict[str, Floats]],
    ) -> None:
        super().__init__([outcome], options, {"fractions": fractions})
        self.default, self._predicted = default, predicted
        self.table = pd.DataFrame(
            {"model": name, "kind": outcome.kinds[name], "training_rows": rows}
            | study.cv_scores(outcome, values)
            for rows, by_model in predicted.items()
            for name, values in by_model.items()
        )
        self.verdict = self._verdict(outcome)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        frames = [
            scoreboard.held_out_predictions(
                study.with_predictions(self.outcomes[0], by_model), list(by_model)
            ).assign(training_rows=rows)
            for rows, by_model in self._predicted.items()
        ]
        return pd.concat(frames, ignore_index=True)

    def details(self) -> dict[str, pd.DataFrame]:
        return {}

    def sections(self) -> list[Block]:
        wide = self.table.pivot(index="model", columns="training_rows", values="cv_rmse")
        wide = wide.sort_values(wide.columns[-1])
        by_rows = [Column.of_numbers(f"{rows:,}", wide[rows], "rows") for rows in wide]
        own = self.table[self.table["model"] == self.default]
        curve = [
            Column.of_numbers("training rows", own["training_rows"], style=".0f"),
            *summary.metric_columns(own, "cv"),
            Column.of_numbers("from", own["cv_rmse_low"], "RMSE 95%"),
            Column.of_numbers("to", own["cv_rmse_high"], "RMSE 95%"),
        ]
        return [
            Heading("CV RMSE by the mean number of training rows (* the default model)"),
            summary.model_grid(wide, self.default, by_rows),
            Heading(f"The learning curve of {self.default}"),
            Grid(curve),
        ]

    def method(self) -> str:
        outcome = self.outcomes[0]
        kept = "its latest rows" if outcome.protocol.design == "time" else "a random subset"
        if outcome.samples.group_columns and outcome.protocol.design != "time":
            kept += " of whole groups"
        return (
            f"{wording.protocol_text(outcome)} Each training set was cut to {kept}, giving "
            f"{', '.join(map(str, self._predicted))} rows on average. Tuning, ranking and "
            f"{outcome.protocol.stacker} weights were redone within those rows, and every size was "
            "scored on the same held-out rows."
        )

    def _verdict(self, outcome: Outcome) -> Verdict:
        table, default = self.table, self.default
        curve = {f"{rows:,} rows": each[default] for rows, each in self._predicted.items()}
        rmse = pd.Series(table[table["model"] == default]["cv_rmse"].to_numpy(), list(curve))
        *smaller, full = curve
        errors, found = study.errors_of(outcome, curve), []
        # Tests in a fixed order, stopping at the first that finds nothing, need no adjustment.
        for size in smaller:
            found += compare(errors, rmse, [(size, full)])
            if found[-1].finding != "worse":
                break
        # The test misses small gains, so the last step's own figures stand beside it.
        points = dict.fromkeys([smaller[0], smaller[-1], full])
        errors_at = ", ".join(f"{number(rmse[size])} with {size}" for size in points)
        sentences = [f"The CV RMSE of {default} is {errors_at}.", _on_the_curve(found, rmse, full)]
        most = max(self._predicted)
        last = table[table["training_rows"] == most].set_index("model")
        if pairs := [(default, n) for n in last.index[last["kind"] == "baseline"] if n != default]:
            errors = study.errors_of(outcome, self._predicted[most])
            against = compare(errors, last["cv_rmse"], pairs)
            found += against
            sentences += [
                f"Even with {full} it is not shown to beat {each.against}, so a flat curve may "
                "mean far too few samples, or features that say little."
                for each in against
                if each.finding != "better"
            ]
        return Verdict(" ".join(sentences), found)


def _on_the_curve(found: list[Comparison], rmse: pd.Series, full: str) -> str:
    worse = [each for each in found if each.finding == "worse"]
    if not worse:
        return f"This data does not show that {full} do better ({p_text(found[0].p)})."
    gap = f"With {worse[-1].model} it is worse than with {full} ({p_text(worse[-1].p)})"
    if len(worse) == len(found):
        return f"{gap}: the error is still falling, so more samples would probably help."
    enough = found[-1].model
    return (
        f"{gap}. The fewest that cannot be told from {full} are {enough} (CV RMSE "
        f"{number(rmse[enough])}), which does not show that more samples would not help."
    )
