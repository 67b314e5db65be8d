"""CSV, TSV and other delimited text."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensemblr.data.cells.column import matching
from ensemblr.data.limits import MAX_ROWS, check_limit, check_shape
from ensemblr.data.reading.sheet import Sheet
from ensemblr.errors import InputError
from ensemblr.options.groups import ReadOptions

# What Excel writes. A table of numbers has too few letters to tell more code pages apart.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " "}


def read_delimited(content: bytes, name: str, options: ReadOptions) -> Sheet:
    text, notes = _decode(content, name, options.encoding)
    if re.match(r"""(?i)\s*(<!doctype html|<html|<\?xml|\[?\s*\{\s*")""", text):
        raise InputError(f"{name} is a web page, XML or JSON, not a table. Save it as CSV.")
    check_limit(name, text.count("\n") - 1, MAX_ROWS, "rows")
    delimiter = _delimiter(text, name, options.delimiter)
    rows = pa.concat_arrays(list(_split(text, name, delimiter)))
    counts, fields = np.diff(rows.offsets.to_numpy()).astype(np.int64), rows.flatten()
    width = int(counts.max(initial=1))
    check_shape(name, len(rows) - 1, width)
    if len(fields) < len(rows) * width:  # short rows are padded with empty cells
        positions = np.full(len(rows) * width, len(fields), dtype=np.int32)
        positions[(np.arange(width) < counts[:, None]).ravel()] = np.arange(len(fields))
        fields = pa.concat_arrays([fields, pa.array([""])]).take(positions)
    sheet = Sheet(name, fields, width, None, counts, delimiter, notes)
    if text.count("\n") > len(rows) - 1 + text.endswith("\n") or text.count('"') % 2:
        _refuse_swallowed_rows(sheet, delimiter)
    return sheet


def _decode(content: bytes, name: str, given: str | None) -> tuple[str, list[str]]:
    encoding = (
        given
        or chardet.detect(content, max_bytes=len(content), include_encodings=_ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise InputError(
            f"{name} is a binary file, not a table. Give CSV or other delimited text, an Excel or "
            "ODS workbook, or Parquet. If it is text, name its encoding with --encoding."
        )
    others = "such as --encoding gb18030 for Chinese or --encoding cp1251 for Russian"
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{name} cannot be read as {encoding} ({error}). Save it as 'CSV UTF-8', or name its "
            f"encoding, {others}."
        ) from error
    guessed = not (given or encoding.lower().startswith("utf") or text.isascii())
    note = f"Read as {encoding} text. If letters look wrong, name another encoding, {others}."
    return text.replace("\0", "").lstrip("\ufeff").rstrip("\x1a") or "\n", [note] * guessed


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


def _split(text: str, name: str, delimiter: str) -> Iterator[pa.Array]:
    """Batches of rows, each row a list of its fields."""
    if not any(sign in text for sign in ('"', "\n\n", "\n ", f"{delimiter} ")) and delimiter != " ":
        # With nothing to interpret, Arrow splits five times as fast.
        lines = pc.split_pattern(pa.array([text.removesuffix("\n")]), "\n").flatten()
        yield pc.split_pattern(lines, delimiter)
        return
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        while batch := list(islice(reader, 500)):
            yield pa.array(batch, pa.list_(pa.string()))
    except csv.Error as error:
        raise InputError(
            f"{name} cannot be split into fields at line {reader.line_num} ({error}). "
            'Look above it for a quotation mark (") that is never closed.'
        ) from error


def _refuse_swallowed_rows(sheet: Sheet, delimiter: str) -> None:
    """A stray quotation mark, or a ditto mark, turns the rows after it into one cell."""
    mark = re.escape(delimiter)
    for position in np.flatnonzero(matching(sheet.given, r".*\n.*")):
        cell = sheet.given[position].as_py()
        has_number = re.search(rf"{mark}-?[\d.,]+({mark}|\n)|\n-?[\d.,]+{mark}", cell)
        if has_number and (cell.count(delimiter) >= sheet.width - 1 or cell.endswith("\n")):
            row, column = divmod(int(position), sheet.width)
            raise InputError(
                f'{sheet.name}, row {row + 1}, field {column + 1}: a quotation mark (") opens here '
                "and takes in what follows. Close it or remove it."
            )
