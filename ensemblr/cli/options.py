"""Each option is declared once here, and means the same in every command that takes it."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import typer

from ensemblr.cli import parsing

Command = Callable[..., None]


class Option(NamedTuple):
    """`keyword` is the API's. An option that the user does not give is not passed on."""

    keyword: str
    kind: Any
    metavar: str | None
    help: str
    parse: Callable[[Any], Any] | None = None
    flag: str | None = None


class Panel(NamedTuple):
    title: str
    options: list[Option]

    def without(self, *keywords: str) -> "Panel":
        return Panel(self.title, [each for each in self.options if each.keyword not in keywords])

    def only(self, *keywords: str) -> "Panel":
        return Panel(self.title, [each for each in self.options if each.keyword in keywords])


Several = list[str]
# fmt: off
COLUMNS = Panel("Rows and columns", [
    Option("target", str, "COLUMN", "The column to predict. Required for a file."),
    Option("features", Several, "COLUMNS", "Use only these, such as C,H,temp:time."),
    Option("drop", Several, "COLUMNS", "Leave these out."),
    Option("where", Several, "CONDITION", "Keep only rows such as agent=air or 'T>=500'."),
    Option("missing", str, "RULE", "Rows with empty features: impute (default) or drop."),
    Option("group", Several, "COLUMNS", "Rows with the same label share a fold at every level."),
    Option("fill_down", Several, "COLUMNS", "A blank cell takes the label above it."),
    Option("replicates", str, "RULE", "Identical rows: auto (default), together or apart."),
    Option("time", str, "COLUMN", "Train only on the past."),
    Option("fold_column", str, "COLUMN", "Take the folds from this column."),
    Option("by", str, "COLUMN", "Also score within each category."),
])
READING = Panel("Reading a file", [
    Option("sheet", str, "NAME", "The workbook's sheet."),
    Option("header_row", int, "N", "The row that holds the column names."),
    Option("na", Several, "MARK", "One more mark for a missing value, such as --na=-200."),
    Option("odd_cells", str, "RULE", "Cells like <0.01: stop (default), missing or estimate."),
    Option("text", Several, "COLUMNS", "Read these as categories."),
    Option("decimal", str, "MARK", "point or comma."),
    Option("date_order", str, "ORDER", "dmy or mdy."),
    Option("delimiter", str, "CHAR", "What separates the fields."),
    Option("encoding", str, "NAME", "The text's encoding, such as cp1252."),
])
LEARNERS = Panel("Learners", [
    Option("learners", Several, "NAMES", "Such as rf,svr. Default: all that suit the table."),
    Option("settings", Several, "NAME.KEY=VALUE", "Fix one, such as rf.mtry=2.",
           parsing.settings, "--set"),
    Option("search", Several, "STRATEGY", "grid, random or sma; for one learner, svr=sma.",
           parsing.by_learner),
    Option("budget", Several, "N", "Candidates to try; for one learner, svr=30.",
           parsing.by_learner),
    Option("search_folds", int, "N", "Folds inside an adaptive search. Default: 3."),
    Option("stacker", str, "NAME", "greedy (default), linear or mean."),
    Option("formula", Several, "NAME=EXPR", "Add a fixed equation as a baseline."),
    Option("plugin", Several, "FILE", "Load a single-file plugin."),
])
PROTOCOL = Panel("Protocol", [
    Option("protocol", str, "NAME", "nested (default), or paper to compare with caret."),
    Option("folds", str, "N", "A number, or loo. Default: by the table's size.", parsing.value),
    Option("repeats", int, "N", "Default: by the table's size."),
    Option("seed", int, "N", "Default: 0."),
    Option("outliers", str, "RULE", "none or iqr. Default: iqr under paper only."),
    Option("scaling", str, "RULE", "none, minmax or standard. Default: minmax under paper only."),
    Option("log_target", bool, None, "Fit on the logarithm, score in the original units."),
    Option("holdout", float, "FRACTION", "Set this share of the rows aside as a test."),
    Option("test", str, "FILE", "Also score on this file."),
])
RUNNING = Panel("Running", [
    Option("jobs", int, "N", "Worker processes. Default: every core for a long run."),
    Option("scheduler", str, "ADDRESS", "Run on this Dask scheduler."),
    Option("out", str, "DIR", "Write the report here, and save work as it goes."),
    Option("overwrite", bool, None, "Replace what another run left at --out."),
])
MODEL_FILE = Panel("Opening the model", [
    Option("trust", Several, "TYPE", "Allow this third-party type in the file."),
    *LEARNERS.only("plugin").options,
])
INTERVALS = Panel("Predictions", [
    Option("level", float, "RATE", "The intervals' coverage. Default: 0.9."),
    Option("bounds", str, "LOW,HIGH", "Keep predictions within these, such as 0,100."),
])
# fmt: on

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
        callback=parsing.output_format,
    ),
]


def takes(*panels: Panel) -> Callable[[Command], Command]:
    """Give a command these options. Those that the user typed arrive in its `**keywords`."""
    options = {each.keyword: (each, panel.title) for panel in panels for each in panel.options}

    def extend(command: Command) -> Command:
        def run(**values: Any) -> None:
            for keyword, (option, _) in options.items():
                if (given := values.pop(keyword)) not in (None, [], ()) and given is not False:
                    values[keyword] = option.parse(given) if option.parse else given
            command(**values)

        own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        parameters = [*own, *(_parameter(*entry) for entry in options.values())]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        run.__name__, run.__doc__ = command.__name__, command.__doc__
        return run

    return extend


def _parameter(option: Option, panel: str) -> inspect.Parameter:
    declared = typer.Option(
        option.flag or "--" + option.keyword.replace("_", "-"),
        metavar=option.metavar,
        help=option.help,
        show_default=False,
        rich_help_panel=panel,
    )
    kind, default = (bool, False) if option.kind is bool else (option.kind | None, None)
    return inspect.Parameter(
        option.keyword,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[kind, declared],
    )
