"""The commands under `study`."""

from typing import Annotated, Any

import typer

import ensemblr
from ensemblr.cli.options import Data, Format, show_result, takes
from ensemblr.options.studies import FeaturesOptions, SamplesOptions, SizesOptions, TunersOptions

app = typer.Typer(
    no_args_is_help=True,
    help="Ask which features, how many samples, how large an ensemble, or which search.\n\n"
    "Example: ensemblr study samples dataset-ab",
)

Datasets = Annotated[
    list[str], typer.Argument(metavar="DATA...", help="Files or datasets' names, one or several.")
]


@app.command()
@takes(FeaturesOptions)
def features(data: Data, format: Format = "table", **keywords: Any) -> None:
    """Which measurements can be dropped, and the smallest set that scores as well.

    Example: ensemblr study features samples.xlsx --target HHV
    """
    show_result(lambda: ensemblr.study_features(data, **keywords), format)


@app.command()
@takes(SizesOptions)
def sizes(data: Datasets, format: Format = "table", **keywords: Any) -> None:
    """Error against ensemble size, for each stacker.

    Example: ensemblr study sizes dataset-a dataset-b dataset-ab
    """
    show_result(lambda: ensemblr.study_sizes(data, **keywords), format)


@app.command()
@takes(SamplesOptions)
def samples(data: Data, format: Format = "table", **keywords: Any) -> None:
    """Learning curves: error against the number of training rows.

    Example: ensemblr study samples dataset-ab --out curves
    """
    show_result(lambda: ensemblr.study_samples(data, **keywords), format)


@app.command()
@takes(TunersOptions)
def tuners(data: Data, format: Format = "table", **keywords: Any) -> None:
    """SMA against random search and default settings, at an equal budget.

    Example: ensemblr study tuners dataset-ab --learners gbrt,svr --budget 60
    """
    show_result(lambda: ensemblr.study_tuners(data, **keywords), format)
