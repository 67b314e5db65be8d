"""The steps of `evaluate`, in order."""

from dataclasses import replace

import numpy as np

from ensemblr.data import audit
from ensemblr.engine.runner import Runner
from ensemblr.errors import unknown
from ensemblr.evaluation.formulas import read_formulas
from ensemblr.evaluation.grouped_check import grouped_check
from ensemblr.evaluation.options import Options
from ensemblr.evaluation.outcome import Outcome
from ensemblr.evaluation.run import Run
from ensemblr.evaluation.set_aside import TestSet, set_aside
from ensemblr.evaluation.source import Source
from ensemblr.plugin.registry import Registry


def evaluate_source(
    source: Source, options: Options, registry: Registry, runner: Runner, needed: str | None = None
) -> Outcome:
    """`needed` names a model that the caller is after, so that a slip in it costs no fits."""
    run, test = open_run(source, options, registry, runner)
    samples = run.samples
    models = [*run.entrants, *(f"ens{size}" for size in range(2, len(run.members) + 1))]
    if needed and needed not in models:
        raise unknown("model", needed, models)
    formulas = read_formulas(options.run.formula, run.entrants)
    final_fit = {f.name: f.predict(source.table, samples.rows, samples.target) for f in formulas}
    on_test = {f.name: f.predict(test.table, test.rows, samples.target) for f in formulas if test}
    from_formulas = {name: values[run.plan.held_out_rows] for name, values in final_fit.items()}
    audited = audit(source.table, samples, source.selection)

    cv = run.cross_validate(nested=run.protocol.name == "nested")
    fits = run.fit(cv, run.survivors, predict=True)
    stack = cv.stack(run.members, run.protocol.stacker)
    default, blend = run.default(stack.blends)

    final_fit |= {name: predictions for name, (_, predictions) in fits.items()}
    if test:
        on_test |= {name: fitted.predict(test.X) for name, (fitted, _) in fits.items()}
    for predictions in filter(None, (final_fit, on_test)):
        predictions |= {name: each.combine(predictions) for name, each in stack.blends.items()}
    kinds = {name: "baseline" if run.is_baseline(name) else "learner" for name in fits}
    kinds |= dict.fromkeys(stack.blends, "ensemble") | dict.fromkeys(from_formulas, "baseline")
    return Outcome(
        samples=samples,
        simulated=source.simulated,
        options=options,
        protocol=run.protocol,
        entrants={name: run.entrants[name] for name in fits},
        formulas=formulas,
        kinds=kinds,
        default=default,
        cv=cv,
        stack=replace(
            stack,
            predicted=stack.predicted | from_formulas,
            optimistic=stack.optimistic | from_formulas,
        ),
        fitted={name: fitted for name, (fitted, _) in fits.items()},
        final_fit=final_fit,
        test=test,
        on_test=on_test,
        audit=audited,
        grouped_check=grouped_check(run, cv, blend, audited),
        failed=run.engine.failed,
        skipped=run.skipped,
        warnings={name: text for name, text in run.engine.warnings.items() if name in fits},
    )


def open_run(
    source: Source, options: Options, registry: Registry, runner: Runner
) -> tuple[Run, TestSet | None]:
    """The run, with every option checked and nothing fitted yet, and its test set."""
    samples, test = set_aside(source, source.samples(), options)
    run, folds = options.run, options.run.folds
    # Fold labels come one for each row of the data, some of which may not be samples.
    if np.ndim(folds) and np.shape(folds)[-1] == len(source.table):
        run = replace(run, folds=np.asarray(folds)[..., samples.rows])
    return Run(samples, run, registry, runner), test
