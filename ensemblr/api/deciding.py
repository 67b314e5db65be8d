"""The best settings, and the next experiments."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ensemblr.api.predicting import as_model
from ensemblr.display.spreadsheet import check_table_path, write_table
from ensemblr.engine.worker import on_one_thread
from ensemblr.errors import InputError, RunError
from ensemblr.evaluation.source import open_table
from ensemblr.files import check_writable, write_atomically
from ensemblr.model.decide.campaign import Campaign
from ensemblr.model.decide.cases import optimise_each
from ensemblr.model.decide.decision import Decision
from ensemblr.model.decide.optimising import Optimiser
from ensemblr.model.decide.suggesting import Suggester
from ensemblr.model.decide.variables import read_rows
from ensemblr.options.deciding import DecisionOptions, OptimiseOptions, SuggestOptions
from ensemblr.options.declaring import command
from ensemblr.plugin.registry import Registry

_log = logging.getLogger("ensemblr")


@command(OptimiseOptions)
def optimise(options: OptimiseOptions) -> Decision:
    """The settings that a model predicts to be best, beside the best run in its training data.

    The result's `table` has the features, then the columns of `predict`, best row first. With two
    or three aims it is the Pareto front, and `figure()` draws it. In `vary`, a feature takes None,
    `(low, high)`, `(low, high, step)`, or a set or list of the values to choose from.
    """
    optimiser = Optimiser(as_model(options.model, options.trust, options.plugin), options)
    figure = _figure_path(options, len(optimiser.aims))
    if options.for_each is not None:
        return _decided(partial(optimise_each, optimiser), options)
    return _decided(optimiser.decide, options, figure)


@command(SuggestOptions)
def suggest(options: SuggestOptions) -> Decision:
    """The next batch of experiments, from ten or more runs.

    The result's `table` has the features, then the columns of `predict`, and keeps the index of
    `candidates`. Each note starts with the row's purpose: gain or explore.
    """
    table, _, simulated = open_table(options.data, options, Registry(options.plugin))
    candidates = None
    if options.candidates is not None:
        reading = replace(options, sheet=None, header_row=None, text=None)  # those are the runs'
        candidates = read_rows(options.candidates, reading, list(table.columns), "candidates")
    campaign = Campaign.read(table, simulated, candidates, options)
    return _decided(Suggester(campaign, options).decide, options)


optimize = optimise


def _figure_path(options: OptimiseOptions, aims: int) -> Path | None:
    if options.figure and aims < 2:
        raise InputError("--figure shows a trade-off, so it needs two or three aims.")
    if aims < 2 or not (options.figure or options.out):
        return None
    beside = options.out and check_table_path(options.out, options.overwrite).with_suffix(".png")
    check_writable(path := Path(options.figure or beside or "").expanduser())
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"--figure must be a file name that ends in .png or .svg; got {path}.")
    if path.exists() and not options.overwrite:
        raise InputError(f"{path} exists. Choose another --figure, or add --overwrite.")
    return path


def _decided(
    decide: Callable[[], Decision], options: DecisionOptions, figure: Path | None = None
) -> Decision:
    if options.out:
        check_table_path(options.out, options.overwrite)
    decision: Decision = on_one_thread(decide)
    try:
        if options.out:
            _log.info("Wrote %s", write_table(decision.table, options.out, options.overwrite))
        if figure:
            from ensemblr.display.figure_style import figure_bytes  # matplotlib is slow to import

            write_atomically(figure, figure_bytes(decision.figure(), figure.suffix[1:].lower()))
            _log.info("Wrote %s", figure)
    except (InputError, RunError) as error:
        error.result = decision
        raise
    return decision
