"""The commands fit and predict."""

import os
import sys
from typing import Annotated, Any

import typer

import ensemblr
from ensemblr.cli.options import Data, Format, ModelFile, takes
from ensemblr.cli.output import show, write
from ensemblr.errors import InputError
from ensemblr.files import protecting
from ensemblr.options.commands import FitOptions, PredictOptions


@takes(FitOptions)
def fit(data: Data, format: Format = "table", **keywords: Any) -> None:
    """Save the default ensemble, with its nested CV score and intervals.

    Example: ensemblr fit samples.xlsx --target HHV --out model.ensemblr
    """
    from ensemblr.api.fitting import fit_and_save

    if "out" not in keywords:
        raise InputError("Name the model file to write, such as --out model.ensemblr.")
    options = FitOptions(data, **keywords)
    with protecting(options.input_files()):
        if saved := fit_and_save(options)[1]:
            show(saved, format)


@takes(PredictOptions)
def predict(
    model: ModelFile,
    rows: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE", help="A file, - for stdin, or one sample: C=45 H=6."),
    ] = None,
    **keywords: Any,
) -> None:
    """Predict new rows: the input's columns, then prediction, lower, upper and note.

    Example: ensemblr predict model.ensemblr new.xlsx --out predictions.xlsx
    """
    from ensemblr.display.data_formats import as_csv

    predictions = ensemblr.predict(model, new_rows(rows or []), **keywords)
    if "out" not in keywords:
        write(as_csv(predictions), as_data=True)


def new_rows(words: list[str]) -> str | dict[str, str]:
    if not words and not sys.stdin.isatty():
        return "-"
    if len(words) == 1 and ("=" not in words[0] or os.path.exists(words[0])):  # noqa: PTH110 (a long word is no error)
        return words[0]
    sample = {name: given for name, _, given in (word.rpartition("=") for word in words)}
    if not words or len(sample) < len(words) or not all("=" in word for word in words):
        raise InputError("Give one file, or one sample with each name once, such as C=45 H=6.")
    return sample
