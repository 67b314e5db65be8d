"""From a cross-validated run to the predictor of one of its models."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ensemblr import __version__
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
from ensemblr.model.intervals import Calibration
from ensemblr.model.predictor import Predictor, Provenance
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
    predictor = assemble(run, name, models[name], evaluation.fitted, held_out, limits)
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
) -> Predictor:
    """With the provenance of a run that had no outer loop, as an estimator's has not."""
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
    return Predictor(
        name,
        samples.target,
        run.task,
        schema,
        inputs if inputs.derived else replace(inputs, schema=schema),
        {member: fitted[member] for member in ensemble.used},
        ensemble,
        None if samples.classes else calibrate(held_out, name, ensemble, run.protocol.log_target),
        provenance,
        bounds,
        samples.unit,
    )


def calibrate(held_out: HeldOut, name: str, ensemble: Ensemble, log_target: bool) -> Calibration:
    """From held-out predictions, so grouped folds calibrate on unseen groups."""
    predicted, plan = held_out.predicted[name], held_out.plan
    stays_positive = (
        not ensemble.intercept and min(ensemble.weights.values()) >= 0 and predicted.min() > 0
    )
    units = plan.splitter.units(np.unique(plan.held_out_rows))
    return Calibration.of(held_out.observed, predicted, units, bool(log_target and stays_positive))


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
