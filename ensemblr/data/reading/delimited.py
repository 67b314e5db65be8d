"""CSV, TSV and other delimited text."""

import csv
import io
import re
from itertools import islice

import chardet
import clevercsv
import numpy as np
import pyarrow as pa

from ensemblr.data.cells.column import matching
from ensemblr.data.limits import MAX_ROWS, check_limit, check_shape
from ensemblr.data.options import ReadOptions
from ensemblr.data.reading.grid import Grid
from ensemblr.display.phrases import option
from ensemblr.errors import InputError

# What Excel writes. A table of numbers has too few letters to tell more code pages apart.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " "}


def read_delimited(content: bytes, name: str, options: ReadOptions) -> Grid:
    text, notes = _decode(content, name, options.encoding)
    if re.match(r"""(?i)\s*(<!doctype html|<html|<\?xml|\[?\s*\{\s*")""", text):
        raise InputError(f"{name} is a web page, XML or JSON, not a table. Save it as CSV.")
    check_limit(name, text.count("\n") - 1, MAX_ROWS, "rows")
    delimiter = _delimiter(text, name, options.delimiter)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    batches, rows, width = [], 0, 1
    try:
        while batch := list(islice(reader, 500)):
            rows, width = rows + len(batch), max(width, *map(len, batch))
            check_shape(name, rows - 1, width)
            batches.append(pa.array(batch, pa.list_(pa.string())))
    except csv.Error as error:
        raise InputError(
            f"{name} cannot be split into fields at line {reader.line_num} ({error}). "
            'Look above it for a quotation mark (") that is never closed.'
        ) from error
    if not batches:
        raise InputError(f"{name} is empty.")
    grid = _padded(pa.concat_arrays(batches), width, delimiter, notes)
    if reader.line_num > rows or text.count('"') % 2:
        _refuse_swallowed_rows(grid, name, delimiter)
    if options.delimiter is None:
        _refuse_unsplit_rows(grid, name, delimiter)
    return grid


def _decode(content: bytes, name: str, given: str | None) -> tuple[str, list[str]]:
    encoding = (
        given
        or chardet.detect(content, max_bytes=len(content), include_encodings=_ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise InputError(
            f"{name} is a binary file, not a table. Give CSV or other delimited text, "
            "an Excel or ODS workbook, or Parquet."
        )
    try:
        text = content.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{name} cannot be read as {encoding} ({error}). Save it as 'CSV UTF-8', or name its "
            "encoding, such as --encoding cp1250 or --encoding gb18030."
        ) from error
    guessed = not (given or encoding.lower().startswith("utf") or text.isascii())
    note = f"Read as {encoding} text. If letters look wrong, name another with --encoding."
    return text.replace("\0", "").lstrip("\ufeff").rstrip("\x1a"), [note] if guessed else []


def _delimiter(text: str, name: str, given: str | None) -> str:
    if given is None:
        sample = "\n".join(text[:60_000].splitlines()[:60])
        choices = ",;\t| " if name.lower().endswith((".txt", ".dat", ".prn")) else ",;\t|"
        dialect = clevercsv.Detector().detect(sample, delimiters=list(choices))
        return str(dialect.delimiter or ",") if dialect else ","
    delimiter = _DELIMITERS.get(given.lower(), given)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(
            f"--delimiter takes one character, or comma, semicolon, tab or space, not '{given}'."
        )
    return delimiter


def _padded(rows: pa.Array, width: int, delimiter: str, notes: list[str]) -> Grid:
    counts = np.diff(rows.offsets.to_numpy()).astype(np.int64)
    fields = rows.flatten()
    if len(fields) < len(counts) * width:
        positions = np.full(len(counts) * width, len(fields), dtype=np.int32)
        positions[(np.arange(width) < counts[:, None]).ravel()] = np.arange(len(fields))
        fields = pa.concat_arrays([fields, pa.array([""])]).take(positions)
    return Grid(fields, width, field_counts=counts, delimiter=delimiter, notes=notes)


def _refuse_unsplit_rows(grid: Grid, name: str, delimiter: str) -> None:
    """Row after row of cells such as '5;2' shows that another character separates the fields."""
    rows = np.flatnonzero(grid.filled[:50].any(axis=1))
    cells = grid.block(rows)
    for word in ("semicolon", "tab", *(["space"] if grid.width == 1 else [])):
        mark = _DELIMITERS[word]
        in_row = matching(cells, f".*{mark}.*").reshape(-1, grid.width).any(axis=1)
        # One space may stand between thousands.
        joins = (
            r".*\d +-?(?:\d{1,2}|\d{4,})\b.*|.*\.\d+ +-?\d.*"
            if word == "space"
            else rf".*\d{mark}-?\d.*"
        )
        if mark != delimiter and len(rows) > 1 and in_row.all() and matching(cells, joins).any():
            raise InputError(
                f"{name}: every row has a {word} inside a cell. If that is what separates the "
                f"fields, add --delimiter {word}; if not, add {option('delimiter', delimiter)}."
            )


def _refuse_swallowed_rows(grid: Grid, name: str, delimiter: str) -> None:
    """A stray quotation mark, or a ditto mark, turns the rows after it into one cell."""
    mark = re.escape(delimiter)
    for position in np.flatnonzero(matching(grid.given, r".*\n.*")):
        cell = grid.given[position].as_py()
        has_number = re.search(rf"{mark}-?[\d.,]+({mark}|\n)|\n-?[\d.,]+{mark}", cell)
        if has_number and (cell.count(delimiter) >= grid.width - 1 or cell.endswith("\n")):
            row, column = divmod(int(position), grid.width)
            raise InputError(
                f'{name}, row {row + 1}, field {column + 1}: a quotation mark (") opens here and '
                "takes in what follows. Close it or remove it."
            )
