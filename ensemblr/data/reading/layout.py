"""Which rows and columns of a file are the table."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ensemblr.arrays import Ints
from ensemblr.data.cells.column import Bools, Cells, Conventions, among
from ensemblr.data.reading.grid import Grid
from ensemblr.data.reading.header import Header, find_header
from ensemblr.data.reading.summaries import find_summaries
from ensemblr.display.phrases import column_letter, counted, row_list, shown
from ensemblr.errors import InputError, listed


@dataclass(frozen=True)
class Layout:
    rows: Ints
    columns: list[int]
    names: list[str]
    cells: list[Cells]
    notes: list[str]


def find_layout(grid: Grid, name: str, header_row: int | None, conventions: Conventions) -> Layout:
    if not grid.filled.any():
        raise InputError(f"{name} is empty.")
    header = find_header(grid, name, header_row, conventions)
    rows = np.arange(header.first_data_row, len(grid.filled))
    header = _with_row_names(grid, header)
    notes = [*grid.notes, *header.notes]

    def leave_out(unwanted: Bools, what: str) -> Ints:
        if unwanted.any():
            notes.append(f"Left out {row_list(rows[unwanted] + 1)}: {what}.")
        return rows[~unwanted]

    rows = leave_out(_repeated_headers(grid, header, rows), "the header again")
    rows = leave_out(_footnotes(grid, rows), "text below the table")
    cells = [grid.cells(rows, column) for column in range(grid.width)]
    before = rows
    summaries = find_summaries(cells, grid.filled[rows], conventions)
    rows = leave_out(summaries, "a summary (mean, total or the like) of the samples")
    if (blank := _blank_rows(grid, rows)).any():
        notes.append(f"Ignored {counted(int(blank.sum()), 'empty row')}.")
        rows = rows[~blank]
    if not rows.size:
        raise InputError(f"{name} has column names but no rows under them.")
    notes += _check_field_counts(grid, header, rows, name)

    used = np.asarray(grid.filled[rows].any(axis=0))
    columns = [at for at in range(grid.width) if used[at] or header.names[at]]
    if empty := [column_letter(at) for at in sorted(set(range(grid.width)) - set(columns))]:
        notes.append(f"Ignored {counted(len(empty), 'empty column')} ({listed(empty)}).")
    if len(rows) < len(before):
        cells = [grid.cells(rows, column) for column in range(grid.width)]
    names = [header.names[at] or ("" if header.row >= 0 else column_letter(at)) for at in columns]
    return Layout(rows, columns, names, [cells[at] for at in columns], notes)


def _with_row_names(grid: Grid, header: Header) -> Header:
    """R's write.table puts no field above the row names, so its header is one field short."""
    if grid.field_counts is None or header.row < 0:
        return header
    rows = header.first_data_row + np.flatnonzero(grid.filled[header.first_data_row :].any(axis=1))
    short = grid.field_counts[header.row] == grid.width - 1
    if not (short and len(rows) > 1 and (grid.field_counts[rows] == grid.width).all()):
        return header
    first = grid.cells(rows, 0).text.to_pylist()
    counts_up = first == [str(number + 1) for number in range(len(rows))]
    are_names = len(set(first)) == len(first) and not any(cell[:1].isdigit() for cell in first)
    # Between commas, an unquoted decimal comma in every row would look the same.
    plain = counts_up and len(rows) > 4 if grid.delimiter == "," else counts_up or are_names
    if plain and grid.filled[rows, -1].all():
        return replace(header, names=["", *header.names[:-1]])
    return header


def _repeated_headers(grid: Grid, header: Header, rows: Ints) -> Bools:
    repeated = np.full(len(rows), header.row >= 0 and grid.width > 1)
    for column, cell in enumerate(grid.row(header.row) if repeated.any() else []):
        repeated[repeated] = among(grid.cells(rows[repeated], column).text, [cell])
        if not repeated.any():
            break
    return repeated


def _footnotes(grid: Grid, rows: Ints) -> Bools:
    """Lone remarks under the last sample. A lone 'S12' is a sample whose cells are empty."""
    footnotes = np.zeros(len(rows), dtype=bool)
    widths = grid.filled[rows].sum(axis=1)
    if not (widths > 1).any():
        return footnotes
    last = int(np.flatnonzero(widths > 1)[-1])
    for at in last + 1 + np.flatnonzero(widths[last + 1 :])[:50]:
        text = "".join(grid.row(rows[at]))
        after_gap = not widths[last + 1 : at].all()
        footnotes[at] = bool(
            re.search(r"^[*#†`]|: |^(\S+\s+){3}", text) or (after_gap and text[0].isalpha())
        )
    return footnotes


def _blank_rows(grid: Grid, rows: Ints) -> Bools:
    """Empty cells above the last sample stay a row, so that predictions line up with the file."""
    empty = ~np.asarray(grid.filled[rows].any(axis=1))
    outside = np.logical_and.accumulate(empty[::-1])[::-1]
    if grid.field_counts is not None and grid.width > 1:
        outside |= grid.field_counts[rows] <= 1  # a blank line has no cells at all
    elif grid.field_counts is not None:
        outside &= grid.field_counts[rows] == 0  # "" is how a lone empty cell is written
    return np.asarray(empty & outside)


def _check_field_counts(grid: Grid, header: Header, rows: Ints, name: str) -> list[str]:
    """A separator too many or too few moves cells under the wrong names."""
    if grid.field_counts is None or header.row < 0:
        return []
    named = max(at for at, title in enumerate(header.names) if title or not at) + 1
    expected = max(named, int(grid.field_counts[header.row]))
    spills = (grid.field_counts[rows] > expected) & grid.filled[rows, named:].any(axis=1)
    if (long := rows[spills]).size:
        row = int(long[0])
        extra = [cell for cell in grid.row(row) if cell][-1]
        raise InputError(
            f"{name}, row {row + 1} has {grid.field_counts[row]} fields, but the header in row "
            f"{header.row + 1} has {expected}; {shown(extra)} is left over. Put quotation marks "
            "round cells that hold the separator, or name the right one with --delimiter, or "
            "the right header with --header-row."
        )
    if (short := rows[grid.field_counts[rows] < named]).size:
        return [f"Fewer fields than the header in {row_list(short + 1)}: the last count as empty."]
    return []
