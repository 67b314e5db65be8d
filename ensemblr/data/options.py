"""What a user can say about a table. Each field is both a keyword and a command-line option."""

from collections.abc import Sequence
from dataclasses import dataclass

from ensemblr.errors import unknown

# One name, a comma-separated string with ranges (`a,c:f`), or a list of such strings.
Names = str | Sequence[str] | None


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. The defaults work everything out, and stop where a file is ambiguous."""

    sheet: str | int | None = None
    na: str | float | Sequence[str | float] | None = ()
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    date_order: str | None = None
    text: Names = None
    odd_cells: str = "stop"

    def __post_init__(self) -> None:
        check_choice("decimal", self.decimal or "point", ("point", "comma", ".", ","))
        check_choice("date-order", self.date_order or "dmy", ("dmy", "mdy"))
        check_choice("odd-cells", self.odd_cells, ("stop", "missing", "estimate"))


@dataclass(frozen=True)
class Selection:
    """Which rows and columns of a table are the samples, and which rows belong together."""

    target: str | None = None
    features: Names = None
    drop: Names = None
    where: str | Sequence[str] | None = None
    group: Names = None
    fill_down: Names = None
    time: str | None = None
    fold_column: str | None = None
    by: str | None = None
    missing: str = "impute"
    replicates: str = "auto"

    def __post_init__(self) -> None:
        check_choice("missing", self.missing, ("impute", "drop"))
        check_choice("replicates", self.replicates, REPLICATE_MODES)


REPLICATE_MODES = ("auto", "together", "apart")


def check_choice(option: str, given: str, allowed: tuple[str, ...]) -> None:
    if given not in allowed:
        raise unknown(f"value for --{option}", given, allowed)


def as_strings(given: object) -> list[str]:
    """An option that takes one value or several, as a list."""
    if given is None:
        return []
    if isinstance(given, str) or not hasattr(given, "__iter__"):
        return [str(given)]
    return [str(item) for item in given]
