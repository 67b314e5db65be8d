"""From an evaluation to the model of one of its rows."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ensemblr import __version__
from ensemblr.arrays import Floats
from ensemblr.data import Samples, Schema
from ensemblr.data.options import as_strings
from ensemblr.display.data_formats import plain
from ensemblr.display.phrases import counted
from ensemblr.engine.runner import Runner
from ensemblr.engine.worker import on_one_thread
from ensemblr.errors import InputError, cause, unknown
from ensemblr.evaluation import wording
from ensemblr.evaluation.ensembles import Blend
from ensemblr.evaluation.outcome import Outcome
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.evaluation.result import Result
from ensemblr.model.bounds import UNBOUNDED, Bounds
from ensemblr.model.intervals import Calibration
from ensemblr.model.measuring import measure_effects
from ensemblr.model.model import Model, Provenance
from ensemblr.task.metrics import scores


def model_of(result: Result, name: str | None = None, bounds: Bounds = UNBOUNDED) -> Model:
    outcome = result.outcome
    name, samples, plan = name or outcome.default, outcome.samples, outcome.cv.plan
    if name in outcome.failed:
        raise InputError(f"{name} failed, so it cannot be saved: {outcome.failed[name]}")
    blends: Mapping[str, Blend] = {
        n: Blend({n: 1.0}) for n in outcome.fitted
    } | outcome.stack.blends
    if name not in blends:
        raise unknown("model", name, blends)
    blend, predicted = blends[name], np.clip(outcome.stack.predicted[name], *bounds)
    provenance = Provenance(
        dataset=outcome.label,
        simulated=outcome.simulated,
        rows=len(samples),
        protocol=outcome.protocol.name,
        design=wording.design_text(outcome),
        applies_to=wording.applies_to(outcome),
        cv=plain(scores(outcome.observed, predicted, plan.held_out_repeats)),
        version=__version__,
    )
    return Model(
        name,
        samples.target,
        _as_trained(samples),
        {member: outcome.fitted[member] for member in blend.used},
        blend,
        calibrate(plan, predicted, blend, outcome.protocol.log_target),
        provenance,
        bounds,
        tuple(as_strings(outcome.options.read.na)),
        remarks=[*result.notices(), *_beyond_bounds(samples, bounds)],
    )


def with_effects(model: Model, outcome: Outcome, runner: Runner) -> Model:
    """The model with what `explain` shows. If that cannot be measured, the model is still good."""
    try:
        effects = on_one_thread(partial(measure_effects, model, outcome, runner))
    except Exception as error:  # shuffled rows can upset a plugin's estimator in any way
        remark = f"Importance could not be measured, so `explain` will lack it ({cause(error)})."
        return replace(model, remarks=[*model.remarks, remark])
    return replace(model, effects=effects)


def calibrate(plan: Plan, predicted: Floats, blend: Blend, log_target: bool) -> Calibration:
    """From predictions for a plan's cells, so grouped folds calibrate on unseen groups."""
    stays_positive = (
        not blend.intercept and min(blend.weights.values()) >= 0 and predicted.min() > 0
    )
    units = plan.splitter.units(np.unique(plan.held_out_rows))
    observed = plan.splitter.y[plan.held_out_rows]
    return Calibration.of(observed, predicted, units, bool(log_target and stays_positive))


def _as_trained(samples: Samples) -> Schema:
    """The ranges without the rows that were set aside, such as the paper protocol's outliers."""
    lows, highs = np.fmin.reduce(samples.X), np.fmax.reduce(samples.X)
    features = (
        each if each.levels or np.isnan(low) else replace(each, low=float(low), high=float(high))
        for each, low, high in zip(samples.schema.features, lows, highs, strict=True)
    )
    return Schema(tuple(features))


def _beyond_bounds(samples: Samples, bounds: Bounds) -> list[str]:
    beyond = int((np.clip(samples.y, *bounds) != samples.y).sum())
    remark = (
        f"{samples.target} lies outside --bounds in {counted(beyond, 'training row')}. No "
        "prediction or interval can reach such values."
    )
    return [remark] if beyond else []
