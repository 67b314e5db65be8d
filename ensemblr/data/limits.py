"""The sizes past which input is refused. They stand well above what a lab brings."""

from ensemblr.errors import InputError

MAX_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 100_000_000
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
