"""Comparing learners, and looking at what there is to compare."""

from dataclasses import fields
from typing import Any

from ensemblr.api.reporting import run_and_report
from ensemblr.evaluation.evaluate import evaluate_source
from ensemblr.evaluation.inspection import Inspection
from ensemblr.evaluation.options import Options, RunOptions
from ensemblr.evaluation.result import Result
from ensemblr.evaluation.source import Data, Source
from ensemblr.plugin.listing import Listing, list_datasets, list_learners
from ensemblr.plugin.registry import PluginFiles, Registry


def evaluate(data: Data, target: str | None = None, **keywords: Any) -> Result:
    """Compare learners, their ensembles and the baselines by repeated cross-validation.

    `data` is a dataset's name, a path or a DataFrame. Every command-line option is a keyword of the
    same name, with `_` for `-`; `--set` is `settings`. The usual ones:

    features, drop: columns, as a list or as "a,c:f".
    learners: names, or `Learner`s of your own.
    settings: values to fix, such as {"rf": {"mtry": 2}}.
    folds, repeats, seed: `folds` is a number, "loo", or labels (rows, or repeats × rows).
    group: the columns whose rows must share a fold.
    protocol: "nested", or "paper" to compare with published caret results.
    jobs: worker processes. The numbers do not depend on it.
    out: a folder for the report, where finished work is also saved as it goes.
    """
    options = Options.of({"target": target, **keywords})
    registry = Registry(options.run.plugin)
    source = Source.open(data, options, registry)
    return run_and_report(
        "evaluate",
        [(data, source)],
        options,
        {},
        lambda runner: Result(evaluate_source(source, options, registry, runner)),
    )


def inspect(data: Data, target: str | None = None, **keywords: Any) -> Inspection:
    """How a table is read, and what looks wrong with it. It takes `evaluate`'s data options."""
    of_a_run = [field.name for field in fields(RunOptions) if field.name != "plugin"]
    options = Options.of({"target": target, **keywords}, refuse=of_a_run)
    return Inspection.of(Source.open(data, options, Registry(options.run.plugin)))


def learners(plugin: PluginFiles = None) -> Listing:
    """The installed learners and search strategies, and where each came from."""
    return list_learners(Registry(plugin))


def datasets(plugin: PluginFiles = None) -> Listing:
    """The named datasets, and where each came from."""
    return list_datasets(Registry(plugin))
