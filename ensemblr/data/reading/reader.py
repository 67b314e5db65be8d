"""The one reader behind every command."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from ensemblr.data.cells.categories import with_ticks
from ensemblr.data.cells.column import Conventions
from ensemblr.data.cells.digits import table_decimal_mark
from ensemblr.data.cells.kinds import as_cells, understand, understand_as
from ensemblr.data.cells.marks import listed_marks
from ensemblr.data.limits import MAX_BYTES, check_limit
from ensemblr.data.names import NameIndex, numbered_copies
from ensemblr.data.reading.frames import frame_layout, read_parquet
from ensemblr.data.reading.layout import Layout, find_layout
from ensemblr.data.reading.sheet import Sheet
from ensemblr.data.table import Table
from ensemblr.display.phrases import column_letter, quoted
from ensemblr.errors import InputError
from ensemblr.options.groups import Names, ReadOptions

Readable: TypeAlias = str | os.PathLike[str] | bytes | pd.DataFrame
_DEFAULTS = ReadOptions()


def read_table(
    source: Readable,
    options: ReadOptions = _DEFAULTS,
    *,
    name: str | None = None,
    features: Sequence[str] = (),
) -> Table:
    """Read a path, '-' for standard input, the bytes of an upload, or a DataFrame.

    A file's content decides its format. For rows to predict, `features` names the model's: they
    show which sheet and row have the header, and every row of the table under it is kept.
    """
    decimal = options.decimal and {"point": ".", "comma": ","}.get(options.decimal, options.decimal)
    marks = listed_marks(options.na)
    style = Conventions(decimal, bool(decimal), options.date_order, marks, options.odd_cells)
    if not isinstance(source, pd.DataFrame):
        source, name = _load(source, name)
        if source.startswith(b"PAR1") and b"\0" in source:
            source = read_parquet(source, name)
    name = name or "the data"
    if isinstance(source, pd.DataFrame):
        layout = frame_layout(source, name, style)
    else:
        sheet = _sheet(source, name, options, features)
        layout = find_layout(sheet, options.header_row, style, features)
        # One program wrote a whole file, but a DataFrame's fields may each be typed their own way.
        style = replace(style, decimal=decimal or table_decimal_mark(layout.contents))
    return _table(name, layout, style, options.text, to_predict=bool(features))


def _sheet(content: bytes, name: str, options: ReadOptions, features: Sequence[str]) -> Sheet:
    """Each format's libraries are imported only for a file of that format."""
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from ensemblr.data.reading.workbooks import read_workbook

        return read_workbook(content, name, options.sheet, features)
    from ensemblr.data.reading.delimited import read_delimited

    return read_delimited(content, name, options)


def _load(source: object, name: str | None) -> tuple[bytes, str]:
    """The content, and what to call it in messages."""
    if isinstance(source, bytes):
        content, name = source, name or "the upload"
    elif source == "-":
        content, name = sys.stdin.buffer.read(MAX_BYTES + 1), name or "standard input"
    elif isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        name = name or path.name
        try:
            check_limit(name, path.stat().st_size, MAX_BYTES, "bytes")
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"Cannot read '{source}': {error.strerror}.") from error
    else:
        raise InputError(f"The data must be a path or a DataFrame, not {type(source).__name__}.")
    check_limit(name, len(content), MAX_BYTES, "bytes")
    if not content:
        raise InputError(f"{name} is empty.")
    return content, name


def _table(name: str, layout: Layout, style: Conventions, text: Names, to_predict: bool) -> Table:
    titles = [title or f"column {column_letter(at)}" for at, title in layout.names.items()]
    names, notes = numbered_copies(titles), layout.notes
    if copies := [new for new, old in zip(names, titles, strict=True) if new != old]:
        notes.append(f"Repeated column names are numbered from left to right: {quoted(copies)}.")
    name_at = dict(zip(layout.names, names, strict=True))
    stray = {name_at[at]: "a second table beside the first" for at in layout.beside}
    for at, title in layout.names.items():
        if re.fullmatch(r"|Unnamed: \d+|\.\.\.\d+|https?://\S+", title):
            stray[name_at[at]] = "stray cells without a column name"

    as_text = NameIndex(names, layout.hint).several(text, "text")
    as_text += [name_at[at] for at in layout.labels]
    contents = dict(zip(names, layout.contents, strict=True))
    columns = {
        title: understand_as("category", as_cells(content), style)
        if title in as_text
        else understand(title, content, style)
        for title, content in contents.items()
    }
    columns = columns if to_predict else with_ticks(columns)
    cells = {title: as_cells(it) for title, it in contents.items() if it is not columns[title]}
    names_by_note: dict[str, list[str]] = {}
    for title, column in columns.items():
        for note in column.notes:
            names_by_note.setdefault(note, []).append(title)
    for note, noted in names_by_note.items():
        notes.append(f"Column{'s' if len(noted) > 1 else ''} {quoted(noted)}: {note}")
    return Table(
        name,
        columns,
        cells,
        style,
        layout.rows + 1,
        notes,
        lambda: layout.as_given().set_axis(names, axis=1),
        stray,
        keeps_every_row=layout.non_samples is None,
        units_row={name_at[at]: unit for at, unit in layout.units.items() if at in name_at},
        non_samples=layout.non_samples,
        hint=layout.hint,
    )
