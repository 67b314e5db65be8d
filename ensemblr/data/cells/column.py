"""A column before and after its cells are understood."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ensemblr.arrays import Bools, Floats

Kind = Literal["number", "category", "date"]
UNTICKED = "(empty)"  # the level of an empty cell in a column of ticks
_SPACES = " \t\r\n\xa0\u202f\u2009\u2007\u3000\u200b\ufeff"


@dataclass(frozen=True)
class Cells:
    """Trimmed text, '' where empty. `typed` marks the cells that the source held as numbers."""

    text: pa.Array
    typed: Bools | None = None


@dataclass(frozen=True)
class Problem:
    """Cells that cannot be read. They stop a run only if it uses them."""

    cells: Bools
    cause: str
    remedy: str


@dataclass(frozen=True)
class Column:
    """Values are numbers, days since 1970, or positions in `levels`; NaN where there is none."""

    kind: Kind
    values: Floats
    levels: tuple[str, ...] = ()
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unit: str = ""  # as written in the cells

    @property
    def empty(self) -> Bools:
        """The cells with nothing in them, as opposed to something unreadable."""
        empty: Bools = np.isnan(self.values)
        if self.levels[:1] == (UNTICKED,):
            empty |= self.values == 0
        for problem in self.problems:
            empty &= ~problem.cells
        return empty


@dataclass(frozen=True)
class Conventions:
    """How a whole table writes things. `decimal` is None where nothing shows it."""

    decimal: str | None = None
    decimal_is_given: bool = False
    date_order: str | None = None
    missing_marks: tuple[str, ...] = ()
    odd_cells: str = "stop"
    # What a model knows of the column at hand, so that no cell is judged by its neighbours.
    levels: tuple[str, ...] = ()
    span: tuple[float, float] | None = None
    unit: str = ""


def as_mask(answers: pa.Array) -> Bools:
    return np.asarray(answers.to_numpy(zero_copy_only=False), dtype=bool)


def matching(text: pa.Array, pattern: str) -> Bools:
    """Which cells fit a regular expression from end to end, in any letter case."""
    return as_mask(pc.match_substring_regex(text, f"(?is)^(?:{pattern})$"))


def trimmed(text: pa.Array) -> pa.Array:
    return pc.utf8_trim(text, _SPACES)


def single_spaced(cells: Cells) -> Cells:
    return Cells(pc.replace_substring_regex(cells.text, f"[{_SPACES}]+", " "), cells.typed)


def among(text: pa.Array, choices: Iterable[str]) -> Bools:
    return as_mask(pc.is_in(text, value_set=text_array(choices)))


def text_array(texts: Iterable[str]) -> pa.Array:
    return pa.array(list(texts), pa.string())


def distinct(text: pa.Array) -> tuple[list[str], NDArray[np.int32]]:
    """The different texts, and each cell's position among them."""
    encoded = text.dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def has_decimals(values: Floats) -> bool:
    """Whether any value is not whole. Labels and counts are whole; measurements seldom are."""
    return bool(np.nansum(values % 1))


def number_text(value: float) -> str:
    """A number as a spreadsheet shows it, without losing a digit."""
    return "" if value != value else repr(float(value)).removesuffix(".0")


def cell_text(cell: object) -> str:
    """Any Python value as the text that a spreadsheet would show."""
    if isinstance(cell, float | np.floating):
        return number_text(float(cell))
    if isinstance(cell, datetime.timedelta):
        return number_text(cell.total_seconds() / 3600)
    return str(cell).upper() if isinstance(cell, bool | np.bool_) else str(cell)
