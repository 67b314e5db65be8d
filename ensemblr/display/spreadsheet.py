"""A table as a file for Excel: .csv or .xlsx."""

import datetime
import io
import math
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from ensemblr.display.data_formats import csv_bytes
from ensemblr.errors import InputError
from ensemblr.files import check_writable, write_atomically, writing

# Excel's limits. One row holds the names.
MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 1_048_575, 16_384, 32_767
# Not 007 or 1E5, which may be names, nor more digits than Excel keeps.
_PLAIN_NUMBER = re.compile(r"-?(?!\d{16})(0|[1-9]\d*)(\.\d+)?([eE][+-]\d{1,2})?", re.ASCII)


def check_table_path(path: str | Path, overwrite: bool, rows: int = 0) -> Path:
    """Refuse, before the work, a file that could not be written. Give `rows` once it is known."""
    path = Path(path).expanduser()
    check_writable(path)
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"--out must be a file name that ends in .csv or .xlsx; got {path}.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Choose another --out, or add --overwrite.")
    if path.suffix.lower() == ".xlsx":
        _check_limit(rows, MOST_ROWS, "rows")
    return path


def write_table(frame: pd.DataFrame, path: str | Path, overwrite: bool) -> Path:
    path = check_table_path(path, overwrite, len(frame))
    if path.suffix.lower() == ".csv":
        content = csv_bytes(frame)
    else:
        with writing(path), TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            content = _workbook(frame, scratch)
    write_atomically(path, content)
    return path


def _check_limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(
            f"An Excel sheet holds at most {most:,} {what}, and this table has {count:,}. "
            "Give --out a name that ends in .csv."
        )


def _workbook(frame: pd.DataFrame, scratch: str) -> bytes:
    import xlsxwriter

    _check_limit(frame.shape[1], MOST_COLUMNS, "columns")
    file = io.BytesIO()
    settings = {"constant_memory": True, "tmpdir": scratch, "remove_timezone": True}
    book = xlsxwriter.Workbook(file, settings)
    sheet = book.add_worksheet()
    bold = book.add_format({"bold": True})
    day, moment = (book.add_format({"num_format": f"yyyy-mm-dd{t}"}) for t in ("", " hh:mm:ss"))

    def write(row: int, column: int, cell: Any) -> None:
        if isinstance(cell, bool):
            sheet.write_boolean(row, column, cell)
        elif isinstance(cell, int | float) and math.isfinite(cell):
            sheet.write_number(row, column, cell)
        elif isinstance(cell, datetime.datetime) and cell.year >= 1900:  # where Excel's dates begin
            sheet.write_datetime(
                row, column, cell, day if cell.time() == datetime.time() else moment
            )
        elif cell is not None and (text := str(cell)):
            _check_limit(len(text), MOST_CHARACTERS, "characters in a cell")
            if text.startswith("<r>"):  # XlsxWriter would take it for markup
                sheet.write_rich_string(row, column, "<", "r", text[2:])
            else:  # not `write`, which makes formulas and links
                sheet.write_string(row, column, text)

    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, bold)
    for column, (name, cells) in enumerate(frame.items()):
        width = max(len(str(name)), 17 if cells.dtype.kind == "M" else 10) + 2
        sheet.set_column(column, column, min(width, 40))
        write(0, column, str(name))
    for row, cells in enumerate(_values(frame), start=1):
        for column, cell in enumerate(cells):
            write(row, column, cell)
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None
    return file.getvalue()


def _values(frame: pd.DataFrame) -> list[list[Any]]:
    """Cells that came from a text file are text, and those that are plainly numbers become so."""
    rows: list[list[Any]] = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    words = {cell for row in rows for cell in row if isinstance(cell, str)}
    numbers = {word: float(word) for word in words if _PLAIN_NUMBER.fullmatch(word)}
    if any(re.fullmatch(r"-?[\d.]+,\d+", word) for word in words):  # then 1.234 may be 1234
        numbers = {word: number for word, number in numbers.items() if "." not in word}
    return [[numbers.get(c, c) if isinstance(c, str) else c for c in row] for row in rows]
