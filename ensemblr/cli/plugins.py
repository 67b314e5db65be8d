"""The commands plugin new and plugin check."""

from typing import Annotated, Any

import typer

import ensemblr
from ensemblr.cli.options import Format, takes
from ensemblr.cli.output import show, write
from ensemblr.options.groups import PluginOptions

app = typer.Typer(
    no_args_is_help=True,
    help="Write and check learners of your own.\n\nExample: ensemblr plugin new huber",
)


@app.command()
def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The new learner's name.")],
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="The folder to make. Default: ensemblr-NAME.")
    ] = None,
) -> None:
    """Write an installable package with a working learner and its test.

    Example: ensemblr plugin new huber
    """
    from ensemblr.display.phrases import shell_word

    folder = ensemblr.plugin_new(name, out)
    place = shell_word(str(folder) if folder.is_absolute() else f"./{folder}")
    steps = f"  pip install -e {place}\n  ensemblr plugin check {name}\n"
    write(f"Wrote {folder}. Its learner is under src/. Next:\n\n{steps}", as_data=False)


@app.command()
@takes(PluginOptions)
def check(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A learner, or a .py plugin file.")],
    format: Format = "table",
    **keywords: Any,
) -> None:
    """Say whether a learner behaves as ensemblr needs. Exits 1 if it does not.

    Example: ensemblr plugin check my_learner.py
    """
    checkup = ensemblr.plugin_check(name, **keywords)
    show(checkup, format)
    raise typer.Exit(1 if checkup.problems else 0)
