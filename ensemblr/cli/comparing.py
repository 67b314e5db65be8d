"""The commands evaluate, inspect, learners and datasets."""

from typing import Any

import ensemblr
from ensemblr.cli.options import (
    COLUMNS,
    LEARNERS,
    PROTOCOL,
    READING,
    RUNNING,
    Data,
    Format,
    takes,
)
from ensemblr.cli.output import show


@takes(COLUMNS, LEARNERS, PROTOCOL, READING, RUNNING)
def evaluate(data: Data, format: Format = "table", **keywords: Any) -> None:
    """Compare the learners and their ensembles by repeated cross-validation.

    Example: ensemblr evaluate samples.xlsx --target HHV --out results
    """
    show(ensemblr.evaluate(data, **keywords), format)


@takes(COLUMNS, READING, LEARNERS.only("plugin"))
def inspect(data: Data, format: Format = "table", **keywords: Any) -> None:
    """Show how a file is read, and what looks wrong with it.

    Example: ensemblr inspect samples.xlsx --target HHV
    """
    show(ensemblr.inspect(data, **keywords), format)


@takes(LEARNERS.only("plugin"))
def learners(format: Format = "table", **keywords: Any) -> None:
    """List the learners and search strategies, and where they came from.

    Example: ensemblr learners --plugin my_learner.py
    """
    show(ensemblr.learners(**keywords), format)


@takes(LEARNERS.only("plugin"))
def datasets(format: Format = "table", **keywords: Any) -> None:
    """List the named datasets, and where they came from.

    Example: ensemblr datasets --format json
    """
    show(ensemblr.datasets(**keywords), format)
