"""Opening a model, and predicting with it. Nothing here imports what only fitting needs."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ensemblr.display.spreadsheet import check_table_path, write_table
from ensemblr.errors import InputError
from ensemblr.model.file import read_model
from ensemblr.model.model import Model
from ensemblr.options.commands import PredictOptions
from ensemblr.options.declaring import as_strings, command
from ensemblr.options.groups import PluginFiles
from ensemblr.plugin.registry import Registry

_log = logging.getLogger("ensemblr")


def load(
    path: str | Path, *, trust: str | Sequence[str] | None = None, plugin: PluginFiles = None
) -> Model:
    """Open a model file. `trust` names the third-party types that may be built from it."""
    return read_model(Path(path).expanduser(), Registry(plugin), as_strings(trust))


@command(PredictOptions)
def predict(options: PredictOptions) -> pd.DataFrame:
    """The input's columns, then prediction, lower, upper and note: one row for each of its rows.

    `data` is a DataFrame, a file or one sample's dict.
    """
    if options.out:
        check_table_path(options.out, options.overwrite)
    model, data, level = (
        as_model(options.model, options.trust, options.plugin),
        options.data,
        options.level,
    )
    table = model.read(data, options)
    if options.out:
        check_table_path(options.out, options.overwrite, len(table))
    predictions = model.predict_table(table, level, options.bounds)
    for notice in table.notes:
        _log.info("%s", notice)
    for each in model.predictors.values():
        shortfall = each.calibration and each.calibration.shortfall(level)
        interval = f"There is {shortfall}." if shortfall else f"Intervals are at {100 * level:g}%."
        _log.info("%s %s", each.description, interval if each.calibration else "")
    if options.out:
        _log.info("Wrote %s", write_table(predictions, options.out, options.overwrite))
    return predictions.set_axis(data.index) if isinstance(data, pd.DataFrame) else predictions


def as_model(
    model: Any, trust: str | Sequence[str] | None, plugin: PluginFiles, explained: bool = False
) -> Model:
    """From a model, its file or a fitted estimator. With `explained`, it has its effects."""
    if isinstance(model, str | Path):
        return load(model, trust=trust, plugin=plugin)
    if hasattr(model, "explained_model"):
        if not hasattr(model, "model_"):
            raise InputError(f"This {type(model).__name__} is not fitted yet. Call its fit first.")
        model = model.explained_model() if explained else model.model_
    if not isinstance(model, Model):
        raise InputError(
            "model must be a model file, what `fit` returns, or a fitted EnsembleRegressor or "
            f"EnsembleClassifier; got {type(model).__name__}."
        )
    return model
