"""From a cross-validated run to the predictor of one of its models."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ensemblr import __version__
from ensemblr.arrays import Floats
from ensemblr.data import Samples, Schema
from ensemblr.display.data_formats import plain
from ensemblr.display.phrases import counted
from ensemblr.engine.fitted import FittedLearner
from ensemblr.errors import InputError, unknown
from ensemblr.evaluation.describing import wording
from ensemblr.evaluation.ensembles import Ensemble
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.evaluation.held_out import HeldOut
from ensemblr.evaluation.run import Run
from ensemblr.model.domain import Domain
from ensemblr.model.intervals.widths import Errors, Widths
from ensemblr.model.predictor import Predictor, Provenance
from ensemblr.model.runs import Runs
from ensemblr.options.groups import GivenBounds
from ensemblr.task.bounds import Bounds, read_bounds


def predictor_of(evaluation: Evaluation, name: str | None, bounds: GivenBounds) -> Predictor:
    """The default model, or the one of that name. `bounds` narrow those of the evaluation."""
    run, name, test = evaluation.run, name or evaluation.default, evaluation.test
    if name in run.failed:
        raise InputError(f"{name} failed, so it cannot be saved: {run.failed[name]}")
    models = {
        each: Ensemble({each: 1.0}) for each in evaluation.fitted
    } | evaluation.stack.ensembles
    if name not in models:
        raise unknown("model", name, models)
    limits, held_out = read_bounds(bounds, evaluation.cv.final.bounds), evaluation.held_out
    if bounds is not None:
        confined = {name: run.task.confine(held_out.predicted[name], limits)}
        held_out = HeldOut(held_out.plan, held_out.predicted | confined)
    apart = [caveat.held_out for caveat in evaluation.caveats if caveat.held_out]
    predictor = assemble(run, name, models[name], evaluation.fitted, held_out, limits, apart)
    provenance = replace(
        predictor.provenance,
        dataset=evaluation.label,
        simulated=evaluation.simulated,
        protocol=run.protocol.name,
        caveats=wording.caveats(evaluation),
        test=plain(run.task.scores(test.y, predictor.predict(test.X))) if test else None,
    )
    return replace(predictor, provenance=provenance)


def assemble(
    run: Run,
    name: str,
    ensemble: Ensemble,
    fitted: Mapping[str, FittedLearner],
    held_out: HeldOut,
    bounds: Bounds,
    apart: Sequence[HeldOut] = (),
) -> Predictor:
    """With the provenance of a run that had no outer loop, as an estimator's has not. Each of
    `apart` has one model's predictions with suspected groups, or later dates, held out."""
    samples = run.samples
    provenance = Provenance(
        dataset=samples.name,
        simulated=False,
        rows=len(samples),
        protocol="un-nested",
        design=wording.design_text(run),
        applies_to=wording.applies_to(run),
        cv=plain(held_out.scores(name)),
        version=__version__,
    )
    schema, inputs = _as_trained(samples), samples.inputs
    predictor = Predictor(
        name,
        samples.target,
        run.task,
        schema,
        inputs if inputs.derived else replace(inputs, schema=schema),
        {member: fitted[member] for member in ensemble.used},
        ensemble,
        None,
        provenance,
        bounds,
        samples.unit,
        domain=(domain := Domain.fit(samples.X, samples.categorical, samples.groups)),
        runs=Runs.of(samples),
    )
    if samples.classes:
        return predictor
    return _with_intervals(predictor, domain, run, held_out, apart)


def _with_intervals(
    predictor: Predictor, domain: Domain, run: Run, held_out: HeldOut, apart: Sequence[HeldOut]
) -> Predictor:
    ensemble = predictor.ensemble
    own = np.column_stack([held_out.predicted[name] for name in predictor.compared])
    stays_positive = not ensemble.intercept and min(ensemble.weights.values()) >= 0
    on_logs = bool(run.protocol.log_target and stays_positive and own.min() > 0)

    def errors(found: HeldOut, each: Floats) -> Errors:
        predicted, disagreement = predictor.signs(each, on_logs)
        observed = np.log(found.observed) if on_logs else found.observed
        return Errors(found.plan, predicted, disagreement, np.abs(observed - predicted))

    widths, calibration = Widths.fit(
        errors(held_out, own),
        [errors(found, np.column_stack(list(found.predicted.values()))) for found in apart],
        run.samples.X,
        domain,
        lambda X: predictor.signs(predictor.predict_each(X), on_logs)[0],
        on_logs,
    )
    return replace(predictor, calibration=calibration, widths=widths)


def _as_trained(samples: Samples) -> Schema:
    """The ranges without the rows that were set aside, such as the paper protocol's outliers."""
    lows, highs = np.fmin.reduce(samples.X), np.fmax.reduce(samples.X)
    features = (
        each if each.levels or np.isnan(low) else replace(each, low=float(low), high=float(high))
        for each, low, high in zip(samples.schema.features, lows, highs, strict=True)
    )
    return Schema(tuple(features))


def beyond_bounds(samples: Samples, bounds: Bounds) -> list[str]:
    beyond = 0 if samples.classes else int((np.clip(samples.y, *bounds) != samples.y).sum())
    note = (
        f"{samples.target} lies outside --bounds in {counted(beyond, 'training row')}. No "
        "prediction or interval can reach such values."
    )
    return [note] if beyond else []
