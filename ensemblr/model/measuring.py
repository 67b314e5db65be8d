"""Measures a new model's effects while its training rows are still at hand."""

from collections.abc import Iterator
from functools import partial

from ensemblr.arrays import Ints
from ensemblr.engine.engine import Engine
from ensemblr.engine.preprocessing.pipeline import Pipeline
from ensemblr.engine.runner import Runner
from ensemblr.engine.workbench import Workbench
from ensemblr.errors import RunError
from ensemblr.evaluation.outcome import Outcome
from ensemblr.evaluation.resampling.splitter import Split
from ensemblr.evaluation.run import categorical
from ensemblr.model.effects import (
    MOST_CURVES,
    Effects,
    Predictor,
    dependence,
    influential,
    shuffle_importance,
    some_rows,
)
from ensemblr.model.model import Model, side_by_side

MOST_HELD_OUT = 600  # rows; further folds are not refitted
MOST_FOLDS = 50


def measure_effects(model: Model, outcome: Outcome, runner: Runner) -> Effects:
    samples, seed = outcome.samples, outcome.protocol.seed
    columns = influential(model.predict_each, samples.X, seed)
    names = {int(at): samples.schema.names[at] for at in columns}
    folds = list(_fold_models(model, outcome, runner))
    importance = shuffle_importance(folds, samples.X, samples.y, names, seed)
    leading = importance.features[:MOST_CURVES]
    return Effects(
        importance, dependence(model.predict_each, model.schema, samples.X, leading, seed)
    )


def _fold_models(
    model: Model, outcome: Outcome, runner: Runner
) -> Iterator[tuple[Predictor, Ints]]:
    """The first repeat's models, fitted again, each with rows that it never saw.

    Under the nested protocol they have their fold's own settings and weights, so they are the very
    models behind the CV score.
    """
    samples, protocol, cv = outcome.samples, outcome.protocol, outcome.cv
    pipeline = Pipeline(
        samples.X,
        samples.y,
        categorical(samples),
        protocol.scaling,
        trim_outliers=protocol.outliers == "iqr" and protocol.name == "nested",
        log_target=protocol.log_target,
    )
    learners = {name: entrant.learner for name, entrant in outcome.entrants.items()}
    engine = Engine(Workbench(pipeline, learners, protocol.seed), runner)
    splits, room = cv.plan.repeats[0], MOST_HELD_OUT
    # From the last: in time order, those folds are trained most like the final model.
    for at in some_rows(len(splits), MOST_FOLDS, protocol.seed)[::-1]:
        train, test = splits[at]
        choices = cv.inner[at] if cv.inner else cv.final
        blends = outcome.stack.fold_blends[at] if cv.inner else {}
        blend = blends.get(model.name, model.blend)
        wanted = {name: choices.candidates[name] for name in [*model.members, *blend.used]}
        fits = engine.fit(wanted, Split(train, test[:0]))
        for name, reason in engine.failed.items():
            raise RunError(f"{name} failed: {reason}")
        members = {name: member for name, (member, _) in fits.items()}
        rows = test[some_rows(len(test), MOST_HELD_OUT, protocol.seed)]
        yield partial(side_by_side, blend, members, model.compared[1:], model.bounds), rows
        if (room := room - len(rows)) <= 0:
            return
