"""From a comparison to a model in use."""

import logging
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from ensemblr.data import ReadOptions
from ensemblr.data.options import as_strings
from ensemblr.engine.runner import open_runner
from ensemblr.errors import InputError, listed, unknown
from ensemblr.evaluation.evaluate import evaluate_source
from ensemblr.evaluation.options import Options
from ensemblr.evaluation.result import Result
from ensemblr.evaluation.source import Data, Source
from ensemblr.model.bounds import GivenBounds, read_bounds
from ensemblr.model.building import model_of, with_effects
from ensemblr.model.file import read_model
from ensemblr.model.model import Model, NewRows
from ensemblr.model.saving import SavedModel, check_destination, save_model
from ensemblr.plugin.registry import PluginFiles, Registry

_AFTER_EVALUATION = {"jobs", "scheduler", "plugin", "overwrite"}

_log = logging.getLogger("ensemblr")


def fit(
    data: Data | Result,
    target: str | None = None,
    *,
    model: str | None = None,
    bounds: GivenBounds = None,
    out: str | Path | None = None,
    **keywords: Any,
) -> Model:
    """The default ensemble, or the row that `model` names, with its nested CV score.

    `data` and the keywords are those of `evaluate`; a `Result` in place of `data` spares the
    comparison. `bounds` keeps predictions within (low, high). `out` is a file to save the model to.
    """
    options = Options.of({"target": target, **keywords}, refuse=("holdout", "test", "formula"))
    limits, run = read_bounds(bounds), options.run
    registry = Registry(run.plugin)
    path = Path(out).expanduser() if out else None
    if path:
        check_destination(path, run.overwrite)
    if isinstance(data, Result) and (late := sorted(options.given().keys() - _AFTER_EVALUATION)):
        raise InputError(f"A Result is already evaluated, so give {listed(late)} to `evaluate`.")
    if model in registry.learners and run.learners is None and not run.settings:
        options = Options.of({"target": target, **keywords, "learners": model})
    with open_runner(run.jobs, run.scheduler, None) as runner:
        if not isinstance(data, Result):
            source = Source.open(data, options, registry)
            data = Result(evaluate_source(source, options, registry, runner, needed=model))
        fitted = with_effects(model_of(data, model, limits), data.outcome, runner)
    for notice in save_model(fitted, path, registry).file_notices() if path else ():
        _log.warning("%s", notice)
    return fitted


def save(
    model: Model, path: str | Path, *, plugin: PluginFiles = None, overwrite: bool = False
) -> SavedModel:
    """Write a model file, and say what it holds."""
    path = Path(path).expanduser()
    check_destination(path, overwrite)
    return save_model(model, path, Registry(plugin))


def load(
    path: str | Path, *, trust: str | Sequence[str] | None = None, plugin: PluginFiles = None
) -> Model:
    """Open a model file. `trust` names the third-party types that may be built from it."""
    return read_model(Path(path).expanduser(), Registry(plugin), as_strings(trust))


def predict(
    model: Model | str | Path,
    data: NewRows,
    *,
    level: float = 0.9,
    bounds: GivenBounds = None,
    trust: str | Sequence[str] | None = None,
    plugin: PluginFiles = None,
    **reading: Any,
) -> pd.DataFrame:
    """The input's columns, then prediction, lower, upper and note: one row for each of its rows.

    `data` is a DataFrame, a file or one sample's dict. Other keywords say how to read a file.
    """
    opened = as_model(model, trust, plugin)
    shortfall = opened.calibration.shortfall(level)
    table = opened.read(data, read_options(reading))
    predictions = opened.predict_table(table, level, bounds)
    interval = f"There is {shortfall}." if shortfall else f"Intervals are at {100 * level:g}%."
    for notice in (*table.notes, f"{opened.description} {interval}"):
        _log.info("%s", notice)
    return predictions.set_axis(data.index) if isinstance(data, pd.DataFrame) else predictions


def as_model(
    model: Model | str | Path, trust: str | Sequence[str] | None, plugin: PluginFiles
) -> Model:
    if not isinstance(model, Model | str | Path):
        raise InputError(
            f"model must be a model file, or what `fit` returns; got {type(model).__name__}."
        )
    return model if isinstance(model, Model) else load(model, trust=trust, plugin=plugin)


def read_options(keywords: dict[str, Any]) -> ReadOptions:
    known = [field.name for field in fields(ReadOptions)]
    for keyword in keywords.keys() - known:
        raise unknown("option", keyword, known)
    return ReadOptions(**keywords)
