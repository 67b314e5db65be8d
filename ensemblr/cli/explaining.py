"""The command explain."""

from typing import Annotated, Any

import typer

import ensemblr
from ensemblr.cli.options import Format, ModelFile, takes
from ensemblr.cli.output import show
from ensemblr.cli.using import new_rows
from ensemblr.errors import InputError
from ensemblr.options.explaining import ExplainOptions


@takes(ExplainOptions)
def explain(
    model: ModelFile,
    sample: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME=VALUE", help="One sample to break down: C=45 H=6."),
    ] = None,
    format: Format = "table",
    **keywords: Any,
) -> None:
    """Show what drives the ensemble and each of its members, or one prediction.

    Example: ensemblr explain model.ensemblr --out explanation
    """
    if sample:  # as for predict, a lone word is a file
        given = new_rows(sample)
        if (keyword := "data" if isinstance(given, str) else "sample") in keywords:
            raise InputError(f"{given} is a second file. A sample is typed as in C=45 H=6.")
        keywords[keyword] = given
    show(ensemblr.explain(model, **keywords), format)
