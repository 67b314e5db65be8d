"""The sizes past which input is refused. They stand well above what a lab brings."""

from ensemblr.display.phrases import column_letter, shown
from ensemblr.errors import InputError

MAX_BYTES = 1_000_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 100_000_000
MAX_EMPTY_CELLS = 3_000_000
MAX_LEVELS = 1_000
MIN_SAMPLES = 5


def check_limit(name: str, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(
            f"{name} has more than {limit:,} {what}, which is the limit. "
            "Keep only the rows and columns that you need, or split the table."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    check_limit(name, rows, MAX_ROWS, "rows")
    check_limit(name, columns, MAX_COLUMNS, "columns")
    check_limit(name, rows * columns, MAX_CELLS, "cells")


def check_reach(name: str, sheet: str, end: tuple[int, int], file_size: int) -> None:
    """A sheet with more cells than its file has bytes is nearly empty, yet each takes memory."""
    rows, columns = end[0] + 1, end[1] + 1
    if rows * columns > MAX_EMPTY_CELLS + 2 * file_size or columns > MAX_COLUMNS:
        raise InputError(
            f"Sheet {shown(sheet)} of {name} has cells as far out as row {rows:,} and column "
            f"{column_letter(end[1])}, which is too far to read. Delete the stray cells (Ctrl+End "
            "jumps there), or copy the table into a new workbook."
        )
    check_shape(name, rows - 1, columns)
