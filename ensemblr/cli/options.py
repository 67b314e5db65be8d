"""Gives a command the flags of its options' record."""

import inspect
from collections.abc import Callable
from dataclasses import Field
from typing import Annotated, Any

import typer

from ensemblr.cli.output import show
from ensemblr.display import FORMATS
from ensemblr.errors import InputError, RunError, unknown
from ensemblr.options.declaring import OptionGroup, flag_of

Command = Callable[..., None]


def _output_format(name: str) -> str:
    if name not in FORMATS:
        raise unknown("format", name, FORMATS)
    return name


Data = Annotated[
    str, typer.Argument(metavar="DATA", help="A file, - for stdin, or a dataset's name.")
]
ModelFile = Annotated[str, typer.Argument(metavar="MODEL", help="A file that `fit` wrote.")]
Format = Annotated[
    str,
    typer.Option(
        "--format",
        metavar="FORMAT",
        help="table, json, csv, markdown or latex.",
        callback=_output_format,
    ),
]


def takes(record: type[OptionGroup]) -> Callable[[Command], Command]:
    """The options that the user typed arrive in the command's `**keywords`."""
    declared = [each for each in record.accepted() if each.metadata]
    flags = {each.name: each for each in declared if each.metadata["option"].typed}

    def extend(command: Command) -> Command:
        def run(**values: Any) -> None:
            for keyword, each in flags.items():
                if (given := values.pop(keyword)) not in (None, [], ()) and given is not False:
                    parse = each.metadata["option"].parse
                    values[keyword] = parse(given) if parse else given
            command(**values)

        own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        parameters = [*own, *(_parameter(each, record) for each in flags.values())]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        run.__name__, run.__doc__ = command.__name__, command.__doc__
        return run

    return extend


def show_result(work: Callable[[], Any], format: str) -> None:
    """Results that were found are printed, even if their report could not be written."""
    try:
        result = work()
    except (InputError, RunError) as error:
        if error.result is not None:
            show(error.result, format)
        raise
    show(result, format)


def _parameter(each: Field[Any], record: type[OptionGroup]) -> inspect.Parameter:
    option = each.metadata["option"]
    group = next(base for base in record.__mro__ if each.name in inspect.get_annotations(base))
    declared = typer.Option(
        *option.flags or [f"--{flag_of(each.name)}"],
        metavar=option.metavar or " ",  # or a switch would show <bool>, as if it took a value
        help=option.help,
        show_default=False,
        rich_help_panel=getattr(group, "title", None),
    )
    kind, default = (bool, False) if option.typed is bool else (option.typed | None, None)
    return inspect.Parameter(
        each.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[kind, declared],
    )
