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
from ensemblr.errors import unknown
from ensemblr.evaluation.evaluate import evaluate_source
from ensemblr.evaluation.options import Options
from ensemblr.evaluation.source import Data, Source
from ensemblr.model.building import model_of
from ensemblr.model.file import read_model
from ensemblr.model.model import Model, NewRows, as_table, read_bounds
from ensemblr.model.saving import SavedModel, check_destination, error_text, save_model
from ensemblr.registry import PluginFiles, Registry
from ensemblr.results.result import Result

_log = logging.getLogger("ensemblr")


def fit(
    data: Data | Result,
    target: str | None = None,
    *,
    model: str | None = None,
    bounds: str | Sequence[Any] | None = None,
    out: str | Path | None = None,
    **keywords: Any,
) -> Model:
    """The default ensemble, or the row that `model` names, with its nested CV score.

    `data` and the keywords are those of `evaluate`; a `Result` in place of `data` costs no new
    fits. `bounds` keeps predictions within (low, high). `out` is a file to save the model to.
    """
    options = Options.of({"target": target, **keywords}, refuse=("holdout", "test", "formula"))
    limits, run = read_bounds(bounds), options.run
    registry = Registry(run.plugin)
    if out:
        check_destination(Path(out), run.overwrite)
    if not isinstance(data, Result):
        if model in registry.learners and run.learners is None and not run.settings:
            options = Options.of({"target": target, **keywords, "learners": model})
        source = Source.open(data, options, registry)
        with open_runner(run.jobs, run.scheduler, None) as runner:
            data = Result(evaluate_source(source, options, registry, runner, needed=model))
    fitted = model_of(data, model, limits)
    if out:
        save_model(fitted, Path(out), registry)
    return fitted


def save(
    model: Model, path: str | Path, *, plugin: PluginFiles = None, overwrite: bool = False
) -> SavedModel:
    """Write a model file, and say what it holds."""
    check_destination(Path(path), overwrite)
    return save_model(model, Path(path), Registry(plugin))


def load(
    path: str | Path, *, trust: str | Sequence[str] | None = None, plugin: PluginFiles = None
) -> Model:
    """Open a model file. `trust` names the third-party types that may be built from it."""
    return read_model(Path(path), Registry(plugin), as_strings(trust))


def predict(
    model: Model | str | Path,
    data: NewRows,
    *,
    level: float = 0.9,
    bounds: str | Sequence[Any] | None = None,
    trust: str | Sequence[str] | None = None,
    plugin: PluginFiles = None,
    **reading: Any,
) -> pd.DataFrame:
    """The input's columns, then prediction, lower, upper and note: one row for each of its rows.

    `data` is a DataFrame, a file or one sample's dict. Other keywords say how to read a file.
    """
    known = [field.name for field in fields(ReadOptions)]
    for keyword in reading.keys() - known:
        raise unknown("option", keyword, known)
    opened = model if isinstance(model, Model) else load(model, trust=trust, plugin=plugin)
    table = as_table(data, ReadOptions(**reading))
    predictions = opened.predict_table(table, level, bounds)
    shortfall = opened.calibration.shortfall(level)
    interval = f"There is {shortfall}." if shortfall else f"Intervals are at {100 * level:g}%."
    for notice in (*table.notes, f"{error_text(opened)} {interval}"):
        _log.info("%s", notice)
    return predictions
