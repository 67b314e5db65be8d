"""Comparing learners, and looking at what there is to compare."""

from ensemblr.api.reporting import run_and_report
from ensemblr.engine.runner import Runner
from ensemblr.evaluation.describing.result import Result
from ensemblr.evaluation.evaluate import evaluate_targets
from ensemblr.evaluation.inspection import Inspection
from ensemblr.evaluation.selection import select_targets
from ensemblr.evaluation.source import Source
from ensemblr.options.commands import EvaluateOptions, InspectOptions
from ensemblr.options.declaring import command
from ensemblr.options.groups import PluginFiles
from ensemblr.plugin.listing import Listing, list_datasets, list_learners
from ensemblr.plugin.registry import Registry


@command(EvaluateOptions)
def evaluate(options: EvaluateOptions) -> Result:
    """Compare learners, their ensembles and the baselines by repeated cross-validation.

    `data` is a dataset's name, a path or a DataFrame, and `target` names its columns to predict.
    `evaluate(X, y)` works too. `learners` may hold `Learner`s of your own, `settings` is a mapping
    such as {"rf": {"mtry": 2}}, and `folds` may be labels (rows, or repeats × rows).
    """
    registry = Registry(options.plugin)
    selected, unusable = select_targets(options.data, options, registry)

    def work(runner: Runner) -> Result:
        evaluations, failed = evaluate_targets(selected, options, registry, runner)
        return Result(evaluations, options, unusable | failed)

    return run_and_report(Result.kind, selected, options, work)


@command(InspectOptions)
def inspect(options: InspectOptions) -> Inspection:
    """How a table is read, and what looks wrong with it."""
    return Inspection.of(Source.open(options.data, options, options, Registry(options.plugin)))


def learners(plugin: PluginFiles = None) -> Listing:
    """The installed learners, search strategies and stackers, and where each came from."""
    return list_learners(Registry(plugin))


def datasets(plugin: PluginFiles = None) -> Listing:
    """The named datasets, and where each came from."""
    return list_datasets(Registry(plugin))
