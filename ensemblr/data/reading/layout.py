"""Which rows and columns of a file are the table."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import pandas as pd

from ensemblr.arrays import Bools, Ints
from ensemblr.data.cells.column import Cells, Column, Conventions, among, matching
from ensemblr.data.reading.header import Header, find_header
from ensemblr.data.reading.sheet import Sheet
from ensemblr.data.reading.summaries import find_summaries
from ensemblr.display.phrases import column_letter, counted, row_list, shown
from ensemblr.errors import InputError, listed

_NAMES_THE_ROWS = r"(?i)\b(no|nr)\b|id\b|name|sample|run|code|label|index|date|#"


@dataclass(frozen=True)
class Layout:
    """The table in a file or a DataFrame. Rows and columns go by their positions there."""

    rows: Ints
    names: dict[int, str]
    contents: Sequence[Cells | Column]
    as_given: Callable[[], pd.DataFrame]
    notes: list[str] = field(default_factory=list)
    units: dict[int, str] = field(default_factory=dict)
    labels: Sequence[int] = ()  # columns that are categories whatever they hold
    beside: Sequence[int] = ()  # columns of a second table
    non_samples: Bools | None = None  # summaries and the like that were kept; None if not sought
    hint: str = ""  # why a column may not be found


def find_layout(
    sheet: Sheet, header_row: int | None, conventions: Conventions, features: Sequence[str]
) -> Layout:
    if not sheet.filled.any():
        raise InputError(f"{sheet.name} is empty.")
    header = find_header(sheet, header_row, conventions, features)
    rows = np.arange(header.first_data_row, len(sheet.filled))
    notes = [*sheet.notes, *header.notes]

    def leave_out(unwanted: Bools, what: str, verb: str = "Left out") -> Ints:
        if unwanted.any():
            notes.append(f"{verb} {row_list(rows[unwanted] + 1)}: {what}.")
        return rows[~unwanted]

    rows = table_rows = leave_out(_footnotes(sheet, rows), "text below the table")
    header = _with_row_names(sheet, header, rows, is_sure=header_row is not None)
    beside = _second_tables(sheet, header, rows)
    own = sorted(set(range(sheet.width)).difference(beside))
    verb = "Kept" if features else "Left out"
    rows = leave_out(_repeated_headers(sheet, header, rows), "the header again", verb)
    cells, searched = [sheet.cells(rows, column) for column in own], rows
    summaries = find_summaries(cells, sheet.filled[rows][:, own], conventions)
    samples = leave_out(summaries, "a summary (mean, total or the like) of the samples", verb)
    rows = table_rows if features else samples
    if (blank := _blank_rows(sheet, rows)).any():
        notes.append(f"Ignored {counted(int(blank.sum()), 'empty row')}.")
        rows = rows[~blank]
    if not rows.size:
        raise InputError(f"{sheet.name} has column names but no rows under them.")
    notes += _check_field_counts(sheet, header, rows)

    used, names = np.asarray(sheet.filled[rows].any(axis=0)), {}
    for at, title in enumerate(header.names):
        if title and at in beside and title in (header.names[other] for other in own):
            title += f" in column {column_letter(at)}"
        if title or used[at]:
            names[at] = title if header.row >= 0 else column_letter(at)
    if empty := [column_letter(at) for at in range(sheet.width) if at not in names]:
        notes.append(f"Ignored {counted(len(empty), 'empty column')} ({listed(empty)}).")
    if not (np.array_equal(rows, searched) and own == list(names)):
        cells = [sheet.cells(rows, column) for column in names]
    hints = list(sheet.notes)
    if sheet.delimiter and (len(names) == 1 or re.search("[;\t|]", "".join(sheet.row(header.row)))):
        hints.append("If several names run together, name their separator with --delimiter.")
    return Layout(
        rows,
        names,
        cells,
        lambda: pd.DataFrame(
            {at: sheet.given.take(rows * sheet.width + at).to_pandas() for at in names}
        ),
        notes,
        header.units,
        beside=[at for at in beside if at in names],
        non_samples=~np.isin(rows, samples),
        hint=" ".join(hints),
    )


def _with_row_names(sheet: Sheet, header: Header, rows: Ints, *, is_sure: bool) -> Header:
    """R puts no name above a column of row names, so each name stands one column too far left."""
    rows = rows[sheet.filled[rows].any(axis=1)]
    *names, last = header.names
    if last or not (names and all(names)) or len(rows) < 2 or not sheet.filled[rows, -1].all():
        return header
    first = sheet.cells(rows, 0).text.to_pylist()
    counts_up = first == [str(number + 1) for number in range(len(rows))]
    are_names = len(set(first)) == len(first) and not any(cell[:1].isdigit() for cell in first)
    if sheet.field_counts is not None and sheet.field_counts[header.row] < sheet.width:
        # Between commas, an unquoted decimal comma in every row would look the same.
        plain = counts_up and len(rows) > 4 if sheet.delimiter == "," else counts_up or are_names
        units = {at + 1: unit for at, unit in header.units.items()}
        return replace(header, names=["", *names], units=units) if plain else header
    # A sheet cannot show that its header is short: the last column may just lack a name.
    suspect = (counts_up or are_names) and not re.search(_NAMES_THE_ROWS, names[0])
    if suspect and not is_sure and matching(sheet.cells(rows, len(names)).text, r".?\d.*").any():
        raise InputError(
            f"{sheet.name}, row {header.row + 1} has {len(names)} names for {sheet.width} columns, "
            f"so each may stand one column too far left: {shown(names[0])} is above "
            f"{shown(first[0])}. Give every column a name, or add --header-row {header.row + 1} "
            "to take the names as they stand."
        )
    return header


def _second_tables(sheet: Sheet, header: Header, rows: Ints) -> list[int]:
    """The columns that are set apart from the table by two empty ones, or by one if they also end
    elsewhere. One empty column alone may just part the inputs from the results."""
    filled = sheet.filled[rows]
    used = np.flatnonzero(filled.any(axis=0) | np.array(header.names, dtype=bool))
    blocks = np.split(used, np.flatnonzero(np.diff(used) > 1) + 1)
    in_use = [np.flatnonzero(filled[:, block].any(axis=1)) for block in blocks]
    ends = np.array([positions.max(initial=0) for positions in in_use])
    sizes = [(len(block) > 1) * len(it) for block, it in zip(blocks, in_use, strict=True)]
    main = next(at for at, size in enumerate(sizes) if 2 * size >= max(sizes))
    gaps = np.insert(np.diff(used)[np.diff(used) > 1] - 1, main, 0)  # on the side of the table
    apart = (gaps > 1) | (np.abs(ends - ends[main]) > max(2, ends[main] / 5))
    return [int(column) for block in compress(blocks, apart) for column in block]


def _repeated_headers(sheet: Sheet, header: Header, rows: Ints) -> Bools:
    repeated = np.full(len(rows), header.row >= 0 and sheet.width > 1)
    for column, cell in enumerate(sheet.row(header.row) if repeated.any() else []):
        repeated[repeated] = among(sheet.cells(rows[repeated], column).text, [cell])
    return repeated


def _footnotes(sheet: Sheet, rows: Ints) -> Bools:
    """Lone remarks under the last sample. A lone 'S12' is a sample whose cells are empty."""
    footnotes = np.zeros(len(rows), dtype=bool)
    widths = sheet.filled[rows].sum(axis=1)
    last = int(np.flatnonzero(widths > 1)[-1]) if (widths > 1).any() else len(rows)
    for at in last + 1 + np.flatnonzero(widths[last + 1 :])[:50]:
        text = "".join(sheet.row(rows[at]))
        after_gap = not widths[last + 1 : at].all()
        footnotes[at] = bool(
            re.search(r"^[*#†`]|: |^(\S+\s+){3}", text) or (after_gap and text[0].isalpha())
        )
    return footnotes


def _blank_rows(sheet: Sheet, rows: Ints) -> Bools:
    """Empty cells above the last sample stay a row, so that predictions line up with the file."""
    empty = ~np.asarray(sheet.filled[rows].any(axis=1))
    outside = np.logical_and.accumulate(empty[::-1])[::-1]
    if sheet.field_counts is not None and sheet.width > 1:
        outside |= sheet.field_counts[rows] <= 1  # a blank line has no cells at all
    elif sheet.field_counts is not None:
        outside &= sheet.field_counts[rows] == 0  # "" is how a lone empty cell is written
    return np.asarray(empty & outside)


def _check_field_counts(sheet: Sheet, header: Header, rows: Ints) -> list[str]:
    """A separator too many or too few moves cells under the wrong names."""
    if sheet.field_counts is None or header.row < 0:
        return []
    named = max(at for at, title in enumerate(header.names) if title or not at) + 1
    expected = max(named, int(sheet.field_counts[header.row]))
    spills = (sheet.field_counts[rows] > expected) & sheet.filled[rows, named:].any(axis=1)
    if (long := rows[spills]).size:
        row = int(long[0])
        extra = [cell for cell in sheet.row(row) if cell][-1]
        raise InputError(
            f"{sheet.name}, row {row + 1} has {sheet.field_counts[row]} fields, but the header in "
            f"row {header.row + 1} has {expected}; {shown(extra)} is left over. Put quotation "
            "marks round cells that hold the separator, or name the right one with --delimiter, "
            "or the right header with --header-row."
        )
    if (short := rows[sheet.field_counts[rows] < named]).size:
        return [f"Fewer fields than the header in {row_list(short + 1)}: the last count as empty."]
    return []
