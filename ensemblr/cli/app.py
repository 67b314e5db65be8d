"""Puts the commands together, and turns errors into messages and exit codes."""

import atexit
import gc
import sys
from typing import Annotated, Any

import typer

import ensemblr.engine
from ensemblr import __version__
from ensemblr.cli import comparing, deciding, explaining, plugins, serving, studies, using
from ensemblr.cli.output import prepare_streams, results_only, tell, write
from ensemblr.errors import InputError, RunError

app = typer.Typer(
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    comparing.evaluate,
    comparing.inspect,
    using.fit,
    using.predict,
    explaining.explain,
    deciding.optimise,
    deciding.suggest,
    serving.serve,
    comparing.learners,
    comparing.datasets,
):
    app.command()(command)
app.command("optimize", hidden=True)(deciding.optimise)
app.add_typer(studies.app, name="study")
app.add_typer(plugins.app, name="plugin")


def _show_version(asked: bool) -> None:
    if asked:
        write(f"ensemblr {__version__}\n", as_data=False)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Predict your experiments, with scores that hold on new data, and plan the next ones.

    Example: ensemblr evaluate dataset-ab
    """


def _keeping_stdout_clean(command: Any) -> Any:
    """Round what each command does, and not round its --help."""
    if hasattr(command, "commands"):
        for inner in command.commands.values():
            _keeping_stdout_clean(inner)
    else:
        command.callback = results_only()(command.callback)
    return command


def main(arguments: list[str] | None = None) -> None:
    prepare_streams()
    ensemblr.engine.owns_the_process = arguments is None
    if arguments is None:
        # Sweeping the libraries' objects, as they load and at exit, is a third of a short command.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    command = _keeping_stdout_clean(typer.main.get_command(app))
    try:
        # On Windows, Typer would take --na "*" for a pattern of file names.
        command.main(arguments, prog_name="ensemblr", windows_expand_args=False)
    except (InputError, RunError) as error:
        tell(f"Error: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
