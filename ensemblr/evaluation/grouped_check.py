"""A quick look at how the default model does when the audit's likely groups are kept apart."""

from dataclasses import dataclass, replace

import numpy as np

from ensemblr.data import Audit
from ensemblr.engine.engine import Engine
from ensemblr.evaluation.ensembles import Blend
from ensemblr.evaluation.held_out import CrossValidation
from ensemblr.evaluation.run import Run
from ensemblr.task.metrics import scores


@dataclass(frozen=True)
class GroupedCheck:
    columns: tuple[str, ...]
    groups: int
    rmse: float
    r2: float
    option: str


def grouped_check(run: Run, cv: CrossValidation, blend: Blend, audit: Audit) -> GroupedCheck | None:
    """One grouped cross-validation at the final settings and weights, with nothing retuned."""
    labels, samples = audit.likely_group_labels, run.samples
    if labels is None or samples.group_columns or run.protocol.design in ("time", "given"):
        return None
    splitter, rows = replace(run.plan.splitter, groups=labels), np.arange(len(samples))
    if splitter.units(rows) < 2:
        return None
    splits = splitter.split(rows, min(10, run.protocol.folds), "grouped check")
    wanted = {name: [cv.final.candidates[name]] for name in blend.used}
    engine = Engine(run.engine.bench, run.engine.runner)  # a failure here is not the run's
    tables = engine.predict(splits, [wanted] * len(splits), "Grouped check")
    if engine.failed or not tables:
        return None
    predicted = blend.combine({name: np.hstack(found)[0] for name, found in tables.items()})
    found = scores(samples.y[np.concatenate([split.test for split in splits])], predicted)
    columns = audit.likely_groups or ()
    return GroupedCheck(
        columns, splitter.units(rows), found["rmse"], found["r2"], audit.group_option
    )
