"""Explaining a model."""

import logging
from dataclasses import replace
from functools import partial

from ensemblr.api.predicting import as_model
from ensemblr.engine.worker import on_one_thread
from ensemblr.errors import InputError, import_extra
from ensemblr.evaluation.source import open_table
from ensemblr.model.explain.explanation import Explanation
from ensemblr.model.explain.findings import find
from ensemblr.options.declaring import as_strings, command
from ensemblr.options.explaining import ExplainOptions
from ensemblr.plugin.dataset import labelled
from ensemblr.plugin.registry import Registry

_log = logging.getLogger("ensemblr")


@command(ExplainOptions)
def explain(options: ExplainOptions) -> Explanation:
    """The ensemble and its members side by side: importance, partial dependence, SHAP and rules.

    Importance is the one that `fit` measured on held-out rows, whatever `data` is. `data` (a
    dataset's name, a path or a DataFrame) adds SHAP values, and gives partial dependence its rows.
    """
    if options.shap_rows is not None:
        if options.data is None:
            raise InputError("--shap-rows needs rows to explain. Add --data FILE.")
        import_extra("shap", "shap")
    model, table = as_model(options.model, options.trust, options.plugin, explained=True), None
    if options.data is not None:
        reading = replace(options, na=[*model.missing_marks, *as_strings(options.na)])
        table, _, simulated = open_table(options.data, reading, Registry(options.plugin))
        table = replace(table, name=labelled(table.name, simulated))
    work = partial(find, model.predictor, table, options.features, options.shap_rows, options.seed)
    explanation = Explanation(on_one_thread(work))
    if options.out:
        written = explanation.write(options.out, options.overwrite)
        _log.info("Wrote %d files to %s.", len(written), options.out)
    return explanation
