"""What to show, free of any format. All its strings are plain text, never markup."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

UNDEFINED = "n/a"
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
        style = style or _style_for(values)
        return cls(title, [number(value, style) for value in values], True, group)


@dataclass(frozen=True)
class Grid:
    """`marked` is the position of a row to emphasise."""

    columns: Sequence[Column]
    marked: int | None = None

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


Block = Heading | Paragraph | Bullets | Grid


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]


def number(value: float, style: str = "") -> str:
    if not math.isfinite(value):
        return UNDEFINED
    text = format(value, style or _style_for(np.array([value])))
    text = text if len(text) <= 8 else f"{value:.2e}" if value > 0 else f"{value:.1e}"
    return text.removeprefix("-") if not text.strip("-0.%") else text


def settings_text(settings: dict[str, Any]) -> str:
    return ", ".join(
        f"{name}={value:.3g}" if isinstance(value, float) and value < 1000 else f"{name}={value}"
        for name, value in settings.items()
    )


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def _style_for(values: np.ndarray[Any, Any]) -> str:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    typical = np.quantile(sizes, 0.25) if len(sizes) else 1.0
    decimals = 3 - math.floor(math.log10(typical)) - (typical < 1)
    return ".2e" if decimals > 6 else f".{max(decimals, 0)}f"
