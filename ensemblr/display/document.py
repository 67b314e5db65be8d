"""What to show, free of any format. All its strings are plain text, never markup."""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

UNDEFINED = "n/a"
WIDTH = 80  # characters in a line of the terminal
LONGEST_NUMBER = 9  # characters; a longer one gets fewer decimals, or an exponent
NARROW_TEXT = (12, 26)  # characters; text wraps to a third, within these, before its table splits
# Control characters and direction overrides, which could rewrite a terminal or reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    important: bool = False


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Column:
    """`group` is a heading that neighbouring columns share."""

    title: str
    cells: Sequence[str]
    numeric: bool = False
    group: str = ""

    @classmethod
    def of_numbers(cls, title: str, values: Any, group: str = "", style: str = "") -> "Column":
        """In the format `style`, or else with about three figures and aligned decimal points."""
        values = np.asarray(values, np.float64)
        cells = (
            [number(v, style) for v in values] if style else numbers_in(values, style_for(values))
        )
        return cls(title, cells, True, group)

    def width(self, measure: Callable[[str], float] = len) -> float:
        """With no cell wrapped."""
        return max(map(measure, [self.title, self.group, *self.cells]))

    def least_width(self, measure: Callable[[str], float] = len) -> float:
        """Text can wrap, and a number cannot."""
        width = self.width(measure)
        return width if self.numeric else min(width, float(np.clip(width / 3, *NARROW_TEXT)))


@dataclass(frozen=True)
class Grid:
    """`marked` is the position of a row to emphasise."""

    columns: Sequence[Column]
    marked: int | None = None

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each shared heading with its number of columns; nothing if no column has one."""
        names = [column.group for column in self.columns]
        runs = itertools.groupby(names) if any(names) else ()
        return [(name, len(list(run))) for name, run in runs]

    def split(self, room: float, gap: float, measure: Callable[[str], float] = len) -> list["Grid"]:
        """Tables that each fit in `room`, and each begin with the first column. The columns of a
        group stay together if they can."""
        first, *others = self.columns

        def fits(columns: list[Column]) -> bool:
            return sum(each.least_width(measure) + gap for each in [first, *columns]) - gap <= room

        parts: list[list[Column]] = [[]]
        for name, run in itertools.groupby(others, lambda column: column.group):
            group = list(run)
            for piece in [group] if name and fits(group) else [[column] for column in group]:
                if parts[-1] and not fits(parts[-1] + piece):
                    parts.append([])
                parts[-1] += piece
        return [replace(self, columns=[first, *part]) for part in parts]


Block = Heading | Paragraph | Bullets | Grid


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]


def number(value: float, style: str = "") -> str:
    """In the format `style`, or else with about three figures."""
    if not math.isfinite(value):
        return UNDEFINED
    text = format(value, style or style_for([value]))
    if len(text.removeprefix("-")) > LONGEST_NUMBER and not style.endswith(("e", "g")):
        return f"{number(100 * value)}%" if style.endswith("%") else number(value)
    return text.removeprefix("-") if not text.strip("-0.%") else text


def style_for(values: ArrayLike) -> str:
    """The format that gives most of these values at least three figures."""
    sizes = np.abs(np.asarray(values, np.float64))
    sizes = sizes[np.isfinite(sizes) & (sizes != 0)]
    typical = np.quantile(sizes, 0.25) if len(sizes) else 1.0
    decimals = 3 - math.floor(math.log10(typical)) - (typical < 1)
    return f".{max(decimals, 0)}f" if -4 < decimals <= 6 else ".2e"


def numbers_in(values: Iterable[float], style: str) -> list[str]:
    """In one style, but for any value that it would round to something else."""

    def suits(value: float) -> bool:
        return math.isfinite(value) and abs(float(format(value, style)) - value) <= abs(value) / 20

    return [number(value, style if suits(value) else "") for value in map(float, values)]


def settings_text(settings: dict[str, Any]) -> str:
    return ", ".join(
        f"{name}={value:.3g}" if isinstance(value, float) and value < 1000 else f"{name}={value}"
        for name, value in settings.items()
    )


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)
