"""Measures a new model's importances while the folds of its run are still at hand."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ensemblr.arrays import Floats, Ints
from ensemblr.engine.fitted import FittedLearner
from ensemblr.engine.runner import Runner
from ensemblr.engine.split import Split
from ensemblr.engine.worker import on_one_thread
from ensemblr.errors import RunError, cause
from ensemblr.evaluation.choices import Choices
from ensemblr.evaluation.ensembles import Ensemble
from ensemblr.evaluation.run import Run
from ensemblr.model.effects import Effects, Importance
from ensemblr.model.explain.importance import shuffle_importance
from ensemblr.model.explain.varying import Predict, Variables, some_rows
from ensemblr.model.predictor import Predictor, side_by_side

MOST_HELD_OUT = 300  # rows; further folds are not refitted
MOST_FOLDS = 50

# Each outer fold's own settings and ensembles; empty where the run was not nested.
ByFold = list[tuple[Choices, dict[str, Ensemble]]]


def with_effects(
    predictor: Predictor, run: Run, by_fold: ByFold, runner: Runner
) -> tuple[Predictor, list[str]]:
    """The predictor with its importances, or a note on why not. It predicts either way."""
    try:
        importance = on_one_thread(partial(held_out_importance, predictor, run, by_fold, runner))
    except Exception as error:  # shuffled rows can upset a plugin's estimator in any way
        note = f"Importance could not be measured, so `explain` will lack it ({cause(error)})."
        return predictor, [note]
    return replace(predictor, effects=Effects(importance)), []


def held_out_importance(
    predictor: Predictor, run: Run, by_fold: ByFold, runner: Runner
) -> Importance:
    """Its first column is the predictor's own, and the others are its members'."""
    samples, variables = run.samples, Variables(predictor)
    supplied = (
        samples.inputs.schema.encode(samples.frame).X if samples.inputs.derived else samples.X
    )
    folds, rows = list(_fold_models(predictor, run, by_fold, runner)), variables.rows_from(supplied)
    return shuffle_importance(folds, variables, rows, samples.y, run.protocol.seed)


def _fold_models(
    predictor: Predictor, run: Run, by_fold: ByFold, runner: Runner
) -> Iterator[tuple[Predict, Ints]]:
    """The first repeat's models, fitted again, each with rows that it never saw.

    Under the nested protocol they have their fold's own settings and weights, so they are the very
    models behind the CV score.
    """

    def predict(ensemble: Ensemble, members: dict[str, FittedLearner], X: Floats) -> Floats:
        raw = side_by_side(ensemble, members, predictor.compared[1:], X)
        return predictor.task.confine(raw, predictor.bounds)

    engine, seed = run.side_engine(runner), run.protocol.seed
    splits, room = run.plan.repeats[0], MOST_HELD_OUT
    # From the last: in time order, those folds are trained most like the final model.
    for at in some_rows(len(splits), MOST_FOLDS, seed)[::-1]:
        settings = {name: member.settings for name, member in predictor.members.items()}
        ensemble, test = predictor.ensemble, splits[at].test
        if by_fold:
            choices, ensembles = by_fold[at]
            ensemble = ensembles.get(predictor.name, ensemble)
            settings = {name: choices.candidates[name] for name in [*settings, *ensemble.used]}
        fits = engine.fit(settings, Split(splits[at].train, test[:0]))
        for name, reason in engine.failed.items():
            raise RunError(f"{name} failed: {reason}")
        members = {name: member for name, (member, _) in fits.items()}
        rows = test[some_rows(len(test), MOST_HELD_OUT, seed)]
        yield partial(predict, ensemble, members), rows
        if (room := room - len(rows)) <= 0:
            return
