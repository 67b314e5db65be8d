"""The commands study sizes, study samples and study tuners."""

from typing import Annotated, Any

import typer

import ensemblr
from ensemblr.cli.options import (
    COLUMNS,
    LEARNERS,
    PROTOCOL,
    READING,
    RUNNING,
    Data,
    Format,
    Option,
    Panel,
    Several,
    takes,
)
from ensemblr.cli.output import show
from ensemblr.studies import REFUSED

app = typer.Typer(
    no_args_is_help=True,
    help="Ask how large an ensemble, how many samples, or which search.\n\n"
    "Example: ensemblr study samples dataset-ab",
)

Datasets = Annotated[
    list[str], typer.Argument(metavar="DATA...", help="Files or datasets' names, one or several.")
]
_FRACTIONS = Option(
    "fractions", Several, "SHARES", "Of the training rows. Default: 0.125,0.25,0.5,0.75, and all."
)
_TUNERS = Option("tuners", Several, "NAMES", "Search strategies to compare. Default: sma,random.")


def _panels(study: str, *own: Option) -> list[Panel]:
    shared = (COLUMNS, LEARNERS, PROTOCOL, READING, RUNNING)
    return [Panel("This study", list(own)), *(each.without(*REFUSED[study]) for each in shared)]


@app.command()
@takes(*_panels("sizes"))
def sizes(data: Datasets, format: Format = "table", **keywords: Any) -> None:
    """Error against ensemble size, for each stacker.

    Example: ensemblr study sizes dataset-a dataset-b dataset-ab
    """
    show(ensemblr.study_sizes(data, **keywords), format)


@app.command()
@takes(*_panels("samples", _FRACTIONS))
def samples(data: Data, format: Format = "table", **keywords: Any) -> None:
    """Learning curves: error against the number of training rows.

    Example: ensemblr study samples dataset-ab --out curves
    """
    show(ensemblr.study_samples(data, **keywords), format)


@app.command()
@takes(*_panels("tuners", _TUNERS))
def tuners(data: Data, format: Format = "table", **keywords: Any) -> None:
    """SMA against random search and default settings, at an equal budget.

    Example: ensemblr study tuners dataset-ab --learners gbrt,svr --budget 60
    """
    show(ensemblr.study_tuners(data, **keywords), format)
