"""Explaining a model."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ensemblr.api.predicting import as_model
from ensemblr.data import Table
from ensemblr.data.names import NameIndex
from ensemblr.display.phrases import counted, quoted, row_list
from ensemblr.errors import InputError
from ensemblr.model.explain.explainer import Explainer, Rows, Sample
from ensemblr.model.explain.explanation import Explanation
from ensemblr.model.explain.varying import Variables
from ensemblr.model.model import Model
from ensemblr.model.predictor import Predictor
from ensemblr.options.declaring import command
from ensemblr.options.explaining import ExplainOptions
from ensemblr.plugin.dataset import labelled
from ensemblr.plugin.registry import Registry

INTERVAL_LEVEL = 0.9

_log = logging.getLogger("ensemblr")


@command(ExplainOptions)
def explain(options: ExplainOptions) -> Explanation:
    """The ensemble and its members side by side: importance, partial dependence, interactions,
    SHAP values and rules, and with `sample` or `row` the breakdown of one prediction.

    Importance is the one that `fit` measured on held-out rows. The rest is worked out over the
    training rows, or over those of `data` (a dataset's name, a path or a DataFrame).
    """
    if options.row is not None and options.data is None:
        raise InputError("--row picks a row of --data. Add --data FILE.")
    if options.row is not None and options.sample is not None:
        raise InputError("Give either --row or one sample's values, not both.")
    model = as_model(options.model, options.trust, options.plugin, explained=True)
    targets = NameIndex(model).several(options.target, "target") or list(model)
    table, simulated = (None, False) if options.data is None else _read(model, options)
    sample = _sample(model, table, options)
    known = (name for each in targets for name in Variables(model.predictors[each]).schema.names)
    asked = NameIndex(dict.fromkeys(known)).several(options.features, "features")
    explainers = {}
    for target in targets:
        predictor = model.predictors[target]
        rows = _rows(predictor, table, simulated)
        own = [name for name in asked if name in Variables(predictor).column]
        if rows is None:
            _require_stored(predictor, own, options, table)
        explainers[target] = Explainer(
            predictor,
            rows,
            own,
            sample and _encoded_sample(model[target], *sample),
            options.shap_rows,
            options.seed,
            table.notes if table else (),
        )
    explanation = Explanation(
        explainers, model.has_several and (len(targets) > 1 or not options.target)
    )
    if options.out:
        written = explanation.write(options.out, options.overwrite)
        _log.info("Wrote %d files to %s.", len(written), options.out)
    return explanation


def _read(model: Model, options: ExplainOptions) -> tuple[Table, bool]:
    """The table of `data`, and whether it is simulated."""
    data = options.data
    is_name = isinstance(data, str) and Path(data).stem == data and not Path(data).is_file()
    if is_name and (dataset := Registry(options.plugin).datasets.get(str(data))):
        name = labelled(dataset.name, dataset.simulated)
        return model.read(dataset.load(), options, name), dataset.simulated
    return model.read(_named(model, data), options), False


def _named(model: Model, rows: Any) -> Any:
    """An array has the model's columns in their order, as it has for an estimator."""
    names = list(model.schema.names)
    if isinstance(rows, pd.Series | Mapping):
        return dict(rows)
    if isinstance(rows, np.ndarray) and rows.ndim in (1, 2) and rows.shape[-1] == len(names):
        return pd.DataFrame(np.atleast_2d(rows), columns=names)
    return rows


def _usable(table: Table, X: Any) -> Any:
    """The positions of the rows that are samples, and have some value."""
    usable = ~np.isnan(X).all(axis=1)
    return np.flatnonzero(usable if table.non_samples is None else usable & ~table.non_samples)


def _rows(predictor: Predictor, table: Table | None, simulated: bool) -> Rows | None:
    """Those of `data`, or else the model's own. A lone row of `data` is a sample to break down."""
    if table is not None:
        X = predictor.inputs.schema.encode(table).X
        if not len(usable := _usable(table, X)):
            raise InputError(f"{table.name} has no row with values.")
        if len(usable) > 1:
            return Rows(table.name, X[usable], usable, simulated)
    if not (runs := predictor.runs):
        return None
    return Rows("the training rows", runs.inputs[runs.typical], runs.rows[runs.typical])


def _sample(
    model: Model, table: Table | None, options: ExplainOptions
) -> tuple[Table, int, str] | None:
    """The table that holds the sample to break down, its position there, and what to call it."""
    if options.sample is not None:
        typed = model.read(_named(model, options.sample))
        if len(typed) != 1:
            raise InputError(f"sample must be one row; got {counted(len(typed), 'row')}.")
        return typed, 0, "the sample"
    if table is None:
        return None
    found = _usable(table, model.schema.encode(table).X)
    if options.row is not None:
        numbers = table.row_numbers[found]
        if not len(found := found[numbers == options.row]):
            where = f" Its samples are in {row_list(numbers)}." if len(numbers) else ""
            raise InputError(f"{table.name} has no sample in row {options.row}.{where}")
    if len(found) != 1:
        return None
    return table, found[0], f"row {table.row_numbers[found[0]]} of {table.name}"


def _encoded_sample(model: Model, table: Table, at: int, name: str) -> Sample:
    supplied = model.predictor.inputs.schema.encode(table).X[[at]]
    if np.isnan(supplied).all():
        raise InputError(f"There is no value to predict from in {name}.")
    answers = model.answers(table, INTERVAL_LEVEL)
    return Sample(name, supplied, {column: values[at] for column, values in answers.items()})


def _require_stored(
    predictor: Predictor, asked: list[str], options: ExplainOptions, table: Table | None
) -> None:
    """A file of format 1 holds no rows, so it can show only what was stored in it."""
    if table is not None or options.sample is not None or options.shap_rows is not None:
        raise InputError(
            "SHAP values compare a sample with others, and this model file holds no rows. Add "
            "--data FILE with at least 2 rows, or fit the model again."
        )
    stored = {curve.feature for curve in predictor.effects.curves}
    if absent := [name for name in asked if name not in stored]:
        raise InputError(f"The file has no curve for {quoted(absent)}. Add --data FILE.")
