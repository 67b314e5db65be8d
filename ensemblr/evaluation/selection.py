"""Reads a table once, and selects the samples of each of its targets once."""

from dataclasses import replace

import numpy as np

from ensemblr.data import read_table
from ensemblr.data.selecting.select import no_target
from ensemblr.display.phrases import quoted
from ensemblr.errors import InputError
from ensemblr.evaluation.set_aside import Selected, select
from ensemblr.evaluation.source import Source
from ensemblr.options.groups import Data, Options
from ensemblr.plugin.registry import Registry
from ensemblr.task.bounds import bounds_by_target


def select_targets(
    data: Data, options: Options, registry: Registry
) -> tuple[list[Selected], dict[str, str]]:
    """Also says why any of several targets cannot be used. The others go on."""
    source = Source.open(data, options, options, registry)
    if not source.targets:
        raise no_target(source.table)
    bounds_by_target(options.bounds, source.targets)  # a slip in a name shows now
    test = None if options.test is None else read_table(options.test, options)
    selected, errors = [], {}
    for target in source.targets:
        try:
            selected.append(select(source, target, options, test))
        except InputError as error:
            errors[target] = error
    if not selected:
        raise next(iter(errors.values()))
    if len(source.targets) > 1:
        if classes := [each.samples.target for each in selected if each.samples.classes]:
            raise InputError(
                f"Several targets must all be numbers, and {quoted(classes)} holds classes. Give "
                "it a run of its own, or add --task regression if it is a number with two values."
            )
        if options.formula:
            raise InputError("A --formula predicts one target, so give a single --target with it.")
    return selected, {target: str(error) for target, error in errors.items()}


def select_one(data: Data, options: Options, registry: Registry, command: str) -> Selected:
    """For a command that takes a single target."""
    (first, *_), _ = select_targets(data, options, registry)
    if len(targets := first.source.targets) > 1:
        raise InputError(f"{command} takes one --target at a time; got {quoted(targets)}.")
    return first


def options_for(selected: Selected, options: Options) -> Options:
    """This target's own bounds, and fold labels cut from the table's rows to the samples'."""
    source, folds = selected.source, np.asarray(options.folds)
    if folds.shape[-1:] == (len(source.table),):
        options = replace(options, folds=folds[..., selected.samples.rows])
    bounds = bounds_by_target(options.bounds, source.targets)[selected.samples.target]
    return replace(options, bounds=bounds)
