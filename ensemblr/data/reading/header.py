"""Finding the column names among titles, export details, group headings and units."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Ints
from ensemblr.data.cells.column import Conventions, matching
from ensemblr.data.cells.dates import DATE
from ensemblr.data.cells.marks import missing_among_numbers
from ensemblr.data.cells.notation import QUANTITY
from ensemblr.data.cells.units import is_unit
from ensemblr.data.names import tidy
from ensemblr.data.reading.sheet import TOP_ROWS, Sheet
from ensemblr.display.phrases import row_list, shown
from ensemblr.errors import InputError

_VALUE = rf"['$€£¥+\-−–]?\s?[.,]?[0-9０-９][^a-z]*(?:e[+-]?\d+|[a-z/%]{{0,5}})|{DATE}|{QUANTITY}"


@dataclass(frozen=True)
class Header:
    names: list[str]  # '' above a column without one
    row: int  # -1 if there is none
    first_data_row: int
    notes: list[str]
    units: dict[int, str]


class _Head:
    """The first rows that hold anything, with what each has above the columns of numbers."""

    def __init__(self, sheet: Sheet, conventions: Conventions, start: int) -> None:
        self.rows: Ints = start + np.flatnonzero(sheet.filled[start:].any(axis=1))[:TOP_ROWS]
        text, shape = sheet.block(self.rows), (len(self.rows), sheet.width)
        filled = sheet.filled[self.rows]
        values = matching(text, _VALUE).reshape(shape)
        words = ~values & ~missing_among_numbers(text, conventions).reshape(shape)
        self.widths = filled.sum(axis=1)
        self.usual_width = np.sort(self.widths)[len(self.rows) * 2 // 3]
        body = np.flatnonzero(2 * self.widths >= self.usual_width)
        body = body[len(body) // 2 :]
        self.numeric = values[body].sum(axis=0) >= np.maximum(1, words[body].sum(axis=0))
        self.values = values[:, self.numeric].sum(axis=1)
        self.words = words[:, self.numeric].sum(axis=1)
        self.lettered = matching(text, r".*[a-df-z].*").reshape(shape)[:, self.numeric]
        self.wide = (4 * self.widths >= 3 * self.usual_width) | (
            (self.words >= max(1, self.numeric.sum() - 1)) & (2 * self.widths >= self.usual_width)
        )


def find_header(
    sheet: Sheet, given_row: int | None, conventions: Conventions, features: Sequence[str]
) -> Header:
    if given_row == 0:
        return Header([""] * sheet.width, -1, 0, [], {})
    if given_row is not None and not (
        0 < given_row <= len(sheet.filled) and sheet.filled[given_row - 1].any()
    ):
        raise InputError(f"--header-row {given_row}: {sheet.name} has nothing in that row.")
    known = given_row - 1 if given_row else sheet.row_naming(features)
    head = _Head(sheet, conventions, known or 0)
    at = _names_position(head, sheet) if known is None else 0
    row = last = int(head.rows[at])
    names = [tidy(cell) for cell in sheet.row(row)]
    notes, units = [], {}
    if (above := np.flatnonzero(sheet.filled[:row].any(axis=1))).size:
        title = next(cell for cell in sheet.row(above[0]) if cell)
        notes.append(
            f"The column names are in row {row + 1}. Skipped {row_list(above + 1)} above them "
            f"({shown(title, 40)})."
        )
        if above[-1] == row - 1 and sheet.filled[row - 1].sum() > 1:
            names = _completed(names, sheet.row(row - 1), heading=True)
    while (at := at + 1) < len(head.rows) - 1 and _is_units_row(head, sheet, at):
        last = int(head.rows[at])
        names = _completed(names, sheet.row(last), heading=False)
        among_units = _mostly_units(sheet.row(last))
        for column, cell in enumerate(sheet.row(last)):
            unit = re.sub(r"^[(\[](.*)[)\]]$", r"\1", tidy(cell))
            likely = is_unit(unit.split(",")[0]) or (among_units and unit.isalpha())
            if likely and not re.fullmatch(r"(?i)n/?a|none|units?|unitless|dimensionless", unit):
                units[column] = unit
        notes.append(f"Row {last + 1} holds units or more of the header, not a sample.")
    return Header(names, row, last + 1, notes, units)


def _names_position(head: _Head, sheet: Sheet) -> int:
    first_wide = int(head.wide.argmax())
    wordy = head.words > head.values
    # The names stand above the samples: full rows of numbers end the search.
    samples = np.flatnonzero((head.widths >= head.usual_width) & (head.values > head.words))
    end = samples[2] if len(samples) > 2 else len(head.rows)
    if (candidates := np.flatnonzero((wordy & head.wide)[:end])).size:
        best = at = int(candidates[0])
        names = sheet.row(head.rows[at])
        # Export details and group headings can be as wide as the names that follow them.
        while (at := at + 1) < len(head.rows) - 1 and wordy[at] and not head.values[at]:
            cells = sheet.row(head.rows[at])
            if _are_better_names(cells, names, gap=head.rows[at] > head.rows[at - 1] + 1):
                best, names = at, cells
        return best
    if not head.values[first_wide] or head.words[first_wide]:
        return first_wide
    cells = sheet.row(head.rows[first_wide])
    if _is_axis([cell for cell, numeric in zip(cells, head.numeric, strict=True) if numeric]):
        return first_wide
    if head.lettered[first_wide].all() and not head.lettered[first_wide + 1 :].any():
        return first_wide  # 24h, 48h, 72h
    if first_wide and wordy[first_wide - 1] and head.widths[first_wide - 1] > 1:
        return first_wide - 1
    row = head.rows[first_wide] + 1
    raise InputError(
        f"{sheet.name}, row {row}: the table starts with numbers, not with column names. Add a row "
        f"of names, or --header-row 0 to call the columns A, B, C... If row {row} holds the "
        f"names, add --header-row {row}."
    )


def _are_better_names(lower: list[str], upper: list[str], *, gap: bool) -> bool:
    if len(set(upper) - {""}) == 1 < len(lower) and all(lower):  # a title
        return True
    # N, S and K could be units, but more likely name elements.
    if _mostly_units([cell if len(cell) != 1 or not cell.isalpha() else "name" for cell in lower]):
        return False
    gain = len(set(lower) - {""}) - len(set(upper) - {""})
    fills_a_blank = any(cell and not above for cell, above in zip(lower, upper, strict=True))
    under_details = gap or any(cell.endswith(":") for cell in upper)
    return gain > 0 or fills_a_blank or (gain == 0 and under_details)


def _is_axis(cells: list[str]) -> bool:
    """Whether these are evenly spaced whole numbers: wavelengths, years or 0, 1, 2."""
    if not all(cell.isdecimal() for cell in cells):
        return False
    steps = set(np.diff([float(cell) for cell in cells]))
    return len(steps) == 1 and steps != {0} and (len(cells) > 4 or cells[:2] == ["0", "1"])


def _count_units(cells: list[str]) -> int:
    return sum(
        bool(is_unit(it) or re.fullmatch(r"[(\[].*[)\]]|units?:?|[-–1]", it)) for it in cells
    )


def _mostly_units(cells: list[str]) -> bool:
    return 2 * _count_units(cells) >= sum(map(bool, cells))


def _is_units_row(head: _Head, sheet: Sheet, at: int) -> bool:
    cells = sheet.row(head.rows[at])
    above_numbers = [cell for cell, numeric in zip(cells, head.numeric, strict=True) if numeric]
    if head.values[at] >= head.words[at] or head.values[at] > _count_units(above_numbers):
        return False
    # One word all along the row ('failed') describes a sample.
    varied = len(set(above_numbers) - {""}) > 1
    return _mostly_units(above_numbers) or (varied and not head.values[at])


def _completed(names: list[str], other_row: list[str], *, heading: bool) -> list[str]:
    """Names with a second header row's help, where they are blank or repeat."""
    totals, result, spanning = Counter(names), [], ""
    for name, cell in zip(names, map(tidy, other_row), strict=True):
        spanning = cell or spanning
        if not name:
            name = cell
        elif totals[name] > 1:
            name = f"{spanning} {name}" if heading else f"{name} {cell}"
        result.append(name.strip())
    return result
