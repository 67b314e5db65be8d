"""From an evaluation to the model of one of its rows."""

from collections.abc import Mapping

import numpy as np

from ensemblr import __version__
from ensemblr.arrays import Floats
from ensemblr.display.data_formats import plain
from ensemblr.errors import InputError, unknown
from ensemblr.model.intervals import Calibration
from ensemblr.model.model import UNBOUNDED, Bounds, Model, Provenance
from ensemblr.resampling.plans import Plan
from ensemblr.results import wording
from ensemblr.results.result import Result
from ensemblr.scoring.metrics import scores
from ensemblr.stacking.blends import Blend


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
        cv=plain(scores(outcome.observed, predicted, plan.cell_repeats)),
        version=__version__,
    )
    return Model(
        name,
        samples.target,
        samples.schema,
        {member: outcome.fitted[member] for member in blend.used},
        blend,
        calibrate(plan, predicted, blend, outcome.protocol.log_target),
        provenance,
        bounds,
        result.notices(),
    )


def calibrate(plan: Plan, predicted: Floats, blend: Blend, log_target: bool) -> Calibration:
    """From predictions for a plan's cells, so grouped folds calibrate on unseen groups."""
    stays_positive = (
        not blend.intercept and min(blend.weights.values()) >= 0 and predicted.min() > 0
    )
    units = plan.splitter.units(np.unique(plan.cell_rows))
    observed = plan.splitter.y[plan.cell_rows]
    return Calibration.of(observed, predicted, units, bool(log_target and stays_positive))
