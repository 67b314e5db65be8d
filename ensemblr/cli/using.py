"""The commands fit and predict."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import ensemblr
from ensemblr.cli.options import (
    COLUMNS,
    INTERVALS,
    LEARNERS,
    MODEL_FILE,
    PROTOCOL,
    READING,
    RUNNING,
    Data,
    Format,
    ModelFile,
    takes,
)
from ensemblr.cli.output import show, write
from ensemblr.errors import InputError


@takes(
    COLUMNS.without("by"),
    LEARNERS.without("formula"),
    PROTOCOL.without("holdout", "test"),
    INTERVALS.only("bounds"),
    READING,
    RUNNING.without("out"),
)
def fit(
    data: Data,
    out: Annotated[str, typer.Option(metavar="FILE", help="The model file to write.")],
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="A row other than the default ensemble.")
    ] = None,
    format: Format = "table",
    **keywords: Any,
) -> None:
    """Save the default ensemble, with its nested CV score and intervals.

    Example: ensemblr fit samples.xlsx --target HHV --out model.ensemblr
    """
    from ensemblr.model.saving import check_destination

    saving = {name: keywords[name] for name in ("plugin", "overwrite") if name in keywords}
    # Before the fits, not after.
    check_destination(Path(out).expanduser(), saving.get("overwrite", False))
    show(ensemblr.save(ensemblr.fit(data, model=model, **keywords), out, **saving), format)


@takes(INTERVALS, MODEL_FILE, READING)
def predict(
    model: ModelFile,
    rows: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE", help="A file, - for stdin, or one sample: C=45 H=6."),
    ] = None,
    **keywords: Any,
) -> None:
    """Write CSV: the input's columns, then prediction, lower, upper and note.

    Example: ensemblr predict model.ensemblr new.xlsx > predictions.csv
    """
    from ensemblr.display.data_formats import as_csv

    write(as_csv(ensemblr.predict(model, _new_rows(rows or []), **keywords)), as_data=True)


def _new_rows(words: list[str]) -> str | dict[str, str]:
    if not words and not sys.stdin.isatty():
        return "-"
    if len(words) == 1 and ("=" not in words[0] or os.path.exists(words[0])):  # noqa: PTH110 (a long word is no error)
        return words[0]
    sample = {name: given for name, _, given in (word.partition("=") for word in words)}
    if not words or len(sample) < len(words) or not all("=" in word for word in words):
        raise InputError("Give one file, or one sample with each name once, such as C=45 H=6.")
    return sample
