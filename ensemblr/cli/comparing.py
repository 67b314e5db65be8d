"""The commands evaluate, inspect, learners and datasets."""

from typing import Any

import ensemblr
from ensemblr.cli.options import Data, Format, show_result, takes
from ensemblr.cli.output import show
from ensemblr.options.commands import EvaluateOptions, InspectOptions
from ensemblr.options.groups import PluginOptions


@takes(EvaluateOptions)
def evaluate(data: Data, format: Format = "table", **keywords: Any) -> None:
    """Compare the learners and their ensembles by repeated cross-validation.

    Example: ensemblr evaluate samples.xlsx --target HHV --out results
    """
    show_result(lambda: ensemblr.evaluate(data, **keywords), format)


@takes(InspectOptions)
def inspect(data: Data, format: Format = "table", **keywords: Any) -> None:
    """Show how a file is read, and what looks wrong with it.

    Example: ensemblr inspect samples.xlsx --target HHV
    """
    show(ensemblr.inspect(data, **keywords), format)


@takes(PluginOptions)
def learners(format: Format = "table", **keywords: Any) -> None:
    """List the learners, search strategies and stackers, and where they came from.

    Example: ensemblr learners --plugin my_learner.py
    """
    show(ensemblr.learners(**keywords), format)


@takes(PluginOptions)
def datasets(format: Format = "table", **keywords: Any) -> None:
    """List the named datasets, and where they came from.

    Example: ensemblr datasets --format json
    """
    show(ensemblr.datasets(**keywords), format)
