"""The one reader behind every command."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ensemblr.arrays import Ints
from ensemblr.data.cells.column import Cells, Column, Conventions
from ensemblr.data.cells.dates import with_serial_dates
from ensemblr.data.cells.digits import table_decimal_mark
from ensemblr.data.cells.kinds import as_cells, understand, understand_as
from ensemblr.data.cells.marks import listed_marks
from ensemblr.data.limits import check_shape
from ensemblr.data.names import NameIndex, numbered_copies
from ensemblr.data.options import ReadOptions, as_strings
from ensemblr.data.reading.delimited import read_delimited
from ensemblr.data.reading.frames import label_text, read_parquet, series_content
from ensemblr.data.reading.grid import Grid
from ensemblr.data.reading.layout import find_layout
from ensemblr.data.reading.sources import Source, load
from ensemblr.data.reading.workbooks import read_workbook
from ensemblr.data.table import Table
from ensemblr.display.phrases import column_letter, quoted
from ensemblr.errors import InputError

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DEFAULTS = ReadOptions()


def read_table(
    source: Source | pd.DataFrame, options: ReadOptions = _DEFAULTS, *, name: str | None = None
) -> Table:
    """Read a path, '-' for standard input, the bytes of an upload, or a DataFrame.

    A file's content decides its format, so a misleading extension does no harm.
    """
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, name or "the data", options)
    content, name = load(source, name)
    if content.startswith(_WORKBOOK_SIGNATURES):
        return _from_grid(read_workbook(content, name, options.sheet), name, options)
    if content.startswith(b"PAR1") and b"\0" in content:
        return _from_frame(read_parquet(content, name), name, options)
    return _from_grid(read_delimited(content, name, options), name, options)


def _conventions(options: ReadOptions) -> Conventions:
    decimal = options.decimal and {"point": ".", "comma": ","}.get(options.decimal, options.decimal)
    marks = listed_marks(options.na)
    return Conventions(decimal, bool(decimal), options.date_order, marks, options.odd_cells)


def _from_grid(grid: Grid, name: str, options: ReadOptions) -> Table:
    layout = find_layout(grid, name, options.header_row, _conventions(options))
    starts = layout.rows * grid.width
    return _table(
        name,
        dict(zip(layout.columns, layout.names, strict=True)),
        layout.cells,
        lambda: pd.DataFrame(
            {at: grid.given.take(starts + at).to_pandas() for at in layout.columns}
        ),
        layout.rows + 1,
        layout.notes,
        options,
        from_file=True,
    )


def _from_frame(frame: pd.DataFrame, name: str, options: ReadOptions) -> Table:
    check_shape(name, *frame.shape)
    if frame.empty:
        raise InputError(f"{name} is empty: it has no {'columns' if len(frame) else 'rows'}.")
    conventions = _conventions(options)
    contents = [series_content(series, conventions) for _, series in frame.items()]
    headings = dict(enumerate(map(label_text, frame.columns)))
    # A category dtype says that 1, 2 and 3 are labels.
    categorical = {
        at for at, dtype in enumerate(frame.dtypes) if isinstance(dtype, pd.CategoricalDtype)
    }
    return _table(
        name,
        headings,
        contents,
        lambda: frame.reset_index(drop=True),
        np.arange(1, len(frame) + 1),
        [],
        options,
        from_file=False,
        categorical=categorical,
    )


def _table(
    name: str,
    headings: dict[int, str],
    contents: Sequence[Cells | Column],
    as_given: Callable[[], pd.DataFrame],
    row_numbers: Ints,
    notes: list[str],
    options: ReadOptions,
    *,
    from_file: bool,
    categorical: Iterable[int] = (),
) -> Table:
    titles = [heading or f"column {column_letter(at)}" for at, heading in headings.items()]
    names = numbered_copies(titles)
    if copies := [new for new, old in zip(names, titles, strict=True) if new != old]:
        notes.append(f"Repeated column names are numbered from left to right: {quoted(copies)}.")
    unnamed = frozenset(
        title
        for title, heading in zip(names, headings.values(), strict=True)
        if re.fullmatch(r"|Unnamed: \d+|\.\.\.\d+|https?://\S+", heading)
    )
    as_text = {names[at] for at in categorical}
    if as_strings(options.text):
        as_text.update(NameIndex(names).several(options.text, "text"))

    by_name = dict(zip(names, contents, strict=True))
    cells = {title: content for title, content in by_name.items() if isinstance(content, Cells)}
    conventions = _conventions(options)
    # One program wrote a whole file, but a DataFrame's fields may each be typed their own way.
    if not conventions.decimal and from_file:
        conventions = replace(conventions, decimal=table_decimal_mark(list(cells.values())))
    columns = {}
    for title, content in by_name.items():
        if title in as_text:
            cells[title] = content if isinstance(content, Cells) else as_cells(content)
            columns[title] = understand_as("category", cells[title], conventions)
        else:
            column = understand(content, conventions) if isinstance(content, Cells) else content
            columns[title] = with_serial_dates(title, column)
    return Table(
        name,
        columns,
        cells,
        conventions,
        row_numbers,
        notes + _column_notes(columns),
        lambda: as_given().set_axis(names, axis=1),
        unnamed,
        keeps_every_row=not from_file,
    )


def _column_notes(columns: dict[str, Column]) -> list[str]:
    names_by_note: dict[str, list[str]] = {}
    for name, column in columns.items():
        for note in column.notes:
            names_by_note.setdefault(note, []).append(name)
    return [
        f"Column{'s' if len(names) > 1 else ''} {quoted(names)}: {note}"
        for note, names in names_by_note.items()
    ]
