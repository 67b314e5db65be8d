"""From a comparison to a saved model."""

import logging
from dataclasses import replace
from pathlib import Path

from ensemblr.api.predicting import as_model
from ensemblr.engine.runner import Runner, open_runner
from ensemblr.errors import InputError, listed
from ensemblr.evaluation.describing import wording
from ensemblr.evaluation.describing.result import Result
from ensemblr.evaluation.evaluate import evaluate_targets
from ensemblr.evaluation.selection import select_targets
from ensemblr.files import protecting
from ensemblr.model.building import beyond_bounds, predictor_of
from ensemblr.model.measuring import with_effects
from ensemblr.model.model import Model
from ensemblr.model.saving import SavedModel, check_destination, save_model
from ensemblr.options.commands import AnyModel, FitOptions
from ensemblr.options.declaring import as_strings, command
from ensemblr.options.groups import PluginFiles
from ensemblr.plugin.registry import Registry
from ensemblr.task.bounds import bounds_by_target

_AFTER_EVALUATION = {"model", "bounds", "out", "jobs", "scheduler", "plugin", "overwrite"}

_log = logging.getLogger("ensemblr")


@command(FitOptions)
def fit(options: FitOptions) -> Model:
    """The default ensemble, or the model that `model` names, with its nested CV score.

    `data` and the keywords are those of `evaluate`; a `Result` in place of `data` spares the
    comparison.
    """
    model, saved = fit_and_save(options)
    for notice in saved.file_notices() if saved else ():
        _log.warning("%s", notice)
    return model


def fit_and_save(options: FitOptions) -> tuple[Model, SavedModel | None]:
    registry, result = Registry(options.plugin), options.data
    path = Path(options.out).expanduser() if options.out else None
    with protecting(result.options.input_files() if isinstance(result, Result) else ()):
        if path:
            check_destination(path, options.overwrite)
    if isinstance(result, Result) and (late := sorted(options.given().keys() - _AFTER_EVALUATION)):
        raise InputError(f"A Result is already evaluated, so give {listed(late)} to `evaluate`.")
    with open_runner(options.jobs, options.scheduler, None) as runner:
        if not isinstance(result, Result):
            selected, unusable = select_targets(result, options, registry)
            alone = any(options.model == each.name for each in registry.all_learners)
            if alone and options.learners is None and not options.settings:
                options = replace(options, learners=options.model)
            evaluations, failed = evaluate_targets(
                selected, options, registry, runner, options.model
            )
            result = Result(evaluations, options, unusable | failed)
        model = _model_of(result, options, runner)
    return model, save_model(model, path, registry) if path else None


def _model_of(result: Result, options: FitOptions, runner: Runner) -> Model:
    bounds = bounds_by_target(options.bounds, [*result, *result.failed_targets])
    caveats = {text for each in result.evaluations for text in wording.caveats(each)}
    predictors = {}
    # The description has the caveats, so the notes need not.
    notes = [note for note in result.notices() if not any(text in note for text in caveats)]
    for evaluation in result.evaluations:
        target = evaluation.samples.target
        predictor = predictor_of(evaluation, options.model, bounds[target])
        by_fold = list(zip(evaluation.cv.inner, evaluation.stack.fold_ensembles, strict=True))
        predictors[target], own = with_effects(predictor, evaluation.run, by_fold, runner)
        notes += [*beyond_bounds(evaluation.samples, predictor.bounds), *own]
    return Model(predictors, tuple(as_strings(result.options.na)), notes, result.has_several)


def save(
    model: AnyModel, path: str | Path, *, plugin: PluginFiles = None, overwrite: bool = False
) -> SavedModel:
    """Write a model, or a fitted estimator, to a model file, and say what the file holds."""
    path = Path(path).expanduser()
    check_destination(path, overwrite)
    return save_model(as_model(model, None, plugin, explained=True), path, Registry(plugin))
