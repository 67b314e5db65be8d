"""Digits with separators: 1,234.5 and 1.234,5."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensemblr.arrays import Bools, Floats
from ensemblr.data.cells.column import Cells, Column, Conventions, matching


def _pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+(?:[{decimal}]\d*)?"
    return rf"[+-]?(?:(?:\d+[{decimal}]?\d*|[{decimal}]\d+)(?:e[+-]?\d+)?|{grouped})"


_WITH_POINT, _WITH_COMMA = _pattern(".", ","), _pattern(",", ".")
EITHER_WAY = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"


def both_readings(text: pa.Array) -> tuple[Floats, Floats]:
    """Each cell's value with a decimal point, and with a decimal comma. NaN where it has none."""
    point, comma = np.full((2, len(text)), np.nan)
    fits = matching(text, _WITH_POINT)
    point[fits] = as_floats(pc.replace_substring(text.filter(fits), ",", ""))
    fits = matching(text, _WITH_COMMA)
    ungrouped = pc.replace_substring(text.filter(fits), ".", "")
    comma[fits] = as_floats(pc.replace_substring(ungrouped, ",", "."))
    return point, comma


def as_floats(text: pa.Array) -> Floats:
    return np.asarray(text.cast(pa.float64()).to_numpy(zero_copy_only=False), dtype=np.float64)


def decimal_mark(point: Floats, comma: Floats) -> str | None:
    """The mark that the cells with only one reading show, if they agree but for a slip or two."""
    points = int((~np.isnan(point) & np.isnan(comma)).sum())
    commas = int((np.isnan(point) & ~np.isnan(comma)).sum())
    return "." if points > 10 * commas else "," if commas > 10 * points else None


def table_decimal_mark(columns: Sequence[Cells | Column]) -> str | None:
    """The decimal mark of a table, from rows spread over its length."""
    samples = []
    for cells in (column for column in columns if isinstance(column, Cells)):
        rows = np.arange(0, len(cells.text), 1 + len(cells.text) * len(columns) // 20_000)
        samples.append(cells.text.take(rows if cells.typed is None else rows[~cells.typed[rows]]))
    return decimal_mark(*both_readings(pa.concat_arrays(samples))) if samples else None


def settle(point: Floats, comma: Floats, conventions: Conventions) -> tuple[Floats, Bools]:
    """One value for each cell of a column, and the cells such as 1,234 that stay in doubt."""
    values = np.where(np.isnan(point), comma, point)
    twofold = (point != comma) & ~np.isnan(point) & ~np.isnan(comma)
    if not twofold.any():
        return values, twofold
    if conventions.decimal_is_given:
        chosen = point if conventions.decimal == "." else comma
        return np.where(twofold, chosen, values), np.zeros_like(twofold)

    has_comma = np.abs(point) > np.abs(comma)
    mark = decimal_mark(point, comma) or conventions.decimal
    small, big = np.sort(np.abs([point, comma]), axis=0)
    if conventions.span:
        # The other rows may confirm what the model's range suggests, but never overrule it.
        low, high = np.sort(np.abs(conventions.span)) * [0.5 * (np.prod(conventions.span) > 0), 2]
        large = (small < low) & (big <= high)
        slip = np.where(has_comma, big > high, ~large)
    else:
        # 1.250 is a decimal unless it stands among the likes of 980; and among 0.9 and 1.3 the
        # cell 1,234 is more likely a slip than a thousand.
        others = np.abs(values[~twofold & ~np.isnan(values)])
        large = twofold & bool(others.size and not mark and (others >= 100).mean() >= 0.5)
        slip = twofold & bool(others.size and others.max() < 20)
    as_thousands = (has_comma == (mark == ".")) & bool(mark)
    doubtful = twofold & np.where(as_thousands, slip, large | (has_comma & (not mark)))
    return np.where(doubtful, np.nan, np.where(twofold & (mark == ","), comma, values)), doubtful
