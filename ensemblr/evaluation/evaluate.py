"""The steps of `evaluate` for one target, in order, and what they leave."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ensemblr.arrays import Floats
from ensemblr.data import Audit, Samples, audit
from ensemblr.engine.fitted import FittedLearner
from ensemblr.engine.runner import Runner
from ensemblr.errors import InputError, RunError, unknown
from ensemblr.evaluation.caveats import Caveat, find_caveats
from ensemblr.evaluation.choices import CrossValidation, Stack, with_ensembles
from ensemblr.evaluation.formulas import Formula, read_formulas
from ensemblr.evaluation.held_out import HeldOut
from ensemblr.evaluation.protocol import Protocol
from ensemblr.evaluation.run import Run
from ensemblr.evaluation.selection import options_for
from ensemblr.evaluation.set_aside import Selected, TestSet
from ensemblr.options.groups import Options
from ensemblr.plugin.registry import Registry
from ensemblr.task.task import Task


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """All that was computed for one target, before any of it is worded."""

    selected: Selected
    run: Run
    cv: CrossValidation
    stack: Stack
    fitted: dict[str, FittedLearner]
    formulas: list[Formula]
    final_fit: dict[str, Floats]  # by model, predictions for the samples that it was fitted on
    on_test: dict[str, Floats]
    audit: Audit
    caveats: list[Caveat]

    @property
    def samples(self) -> Samples:
        return self.run.samples

    @property
    def test(self) -> TestSet | None:
        return self.selected.test

    @property
    def task(self) -> Task:
        return self.run.task

    @property
    def protocol(self) -> Protocol:
        return self.run.protocol

    @property
    def held_out(self) -> HeldOut:
        return self.stack.held_out

    @property
    def label(self) -> str:
        return self.selected.source.label

    @property
    def simulated(self) -> bool:
        return self.selected.source.simulated

    @property
    def default(self) -> str:
        return self.run.default(self.stack.ensembles)[0]

    @property
    def members(self) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind == "learner"]

    @property
    def kinds(self) -> dict[str, str]:
        """Every model of the table: "learner", "ensemble" or "baseline"."""
        return (
            {name: "baseline" if self.run.is_baseline(name) else "learner" for name in self.fitted}
            | dict.fromkeys(self.stack.ensembles, "ensemble")
            | {formula.name: "baseline" for formula in self.formulas}
        )


def open_run(selected: Selected, options: Options, registry: Registry, runner: Runner) -> Run:
    """The run, with every option checked and nothing fitted yet."""
    return Run(selected.samples, options_for(selected, options), registry, runner)


def evaluate_targets(
    selected: Sequence[Selected],
    options: Options,
    registry: Registry,
    runner: Runner,
    needed: str | None = None,
) -> tuple[list[Evaluation], dict[str, str]]:
    """Also says why any of several targets failed; the others finish. `needed` names a model that
    the caller is after, so that a slip in it costs no fits."""
    evaluations, errors = [], {}
    for each in selected:
        try:
            run = open_run(each, options, registry, runner)
            models = [*run.setups, *(f"ens{size}" for size in range(2, len(run.members) + 1))]
            if needed and needed not in models:
                raise unknown("model", needed, models)
            evaluations.append(evaluate_run(each, run, options))
        except (InputError, RunError) as error:
            errors[each.samples.target] = error
    if not evaluations:
        raise next(iter(errors.values()))
    return evaluations, {target: str(error) for target, error in errors.items()}


def evaluate_run(selected: Selected, run: Run, options: Options) -> Evaluation:
    source, samples, test = selected.source, selected.samples, selected.test
    formulas = read_formulas(options.formula, run.setups)
    by_formula = {f.name: f.predict(source.table, samples.rows, source.targets) for f in formulas}
    on_test = {f.name: f.predict(test.table, test.rows, source.targets) for f in formulas if test}
    audited = audit(source.table, samples, source.selection)

    cv = run.cross_validate(run.protocol.nested)
    fits = run.fit(cv, run.survivors, predict=True)
    stack = run.stack(cv)

    fitted = {name: learner for name, (learner, _) in fits.items()}
    final_fit = {name: predictions for name, (_, predictions) in fits.items()}
    if test:
        predictions = {name: learner.predict(test.X) for name, learner in fitted.items()}
        on_test |= with_ensembles(predictions, stack.ensembles, cv.final)
    fixed = {name: values[run.plan.held_out_rows] for name, values in by_formula.items()}
    stack = replace(
        stack,
        held_out=HeldOut(run.plan, stack.held_out.predicted | fixed),
        unnested=HeldOut(run.plan, stack.unnested.predicted | fixed),
    )
    return Evaluation(
        selected,
        run,
        cv,
        stack,
        fitted,
        formulas,
        with_ensembles(final_fit, stack.ensembles, cv.final) | by_formula,
        on_test,
        audited,
        find_caveats(run, cv, stack, audited),
    )
