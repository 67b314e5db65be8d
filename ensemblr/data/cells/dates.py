"""A column read as dates, or as times of day."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ensemblr.arrays import Floats
from ensemblr.data.cells.column import Bools, Cells, Column, Conventions, Problem, matching
from ensemblr.data.cells.digits import as_floats
from ensemblr.data.cells.marks import missing_among_numbers
from ensemblr.data.cells.numbers import with_odd_cells

_CLOCK = r"(?:,?[ T]+\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_YEAR_FIRST = rf"(?:19|20|21|18)\d\d[-/.年]\d\d?[-/.月]\d\d?日?{_CLOCK}|20\d\d-(?:0\d|1[0-2])"
_YEAR_LAST = rf"\d\d?(?:/\d\d?/|-\d\d?-|\. ?\d\d?\. ?)(?:(?:19|20|21|18)\d\d|\d\d){_CLOCK}"
_NAMED_MONTH = (
    rf"(?:\d\d?\.?[ -]{_MONTH}[ -](?:\d\d)?\d\d|{_MONTH}[ -](?:\d\d?,? )?\d{{4}}){_CLOCK}"
)
DATE = f"{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED_MONTH}"
TIME_OF_DAY = r"\d\d?:[0-5]\d(?::[0-5]\d(?:\.\d+)?)?"
_MICROSECONDS_A_DAY = 86_400e6
# A date that has lost its format shows as a count of days: 45352 is 1 March 2024.
_SERIAL = r"[2-6]\d{4}(?:\.\d+)?"
_SERIAL_OF_1970 = 25_569


def read_dates(cells: Cells, conventions: Conventions) -> tuple[Column, Bools]:
    """The column in days since 1970, and which of its cells hold a date."""
    encoded = cells.text.dictionary_encode()
    text, positions = encoded.dictionary, encoded.indices.to_numpy()
    days = np.full(len(text), np.nan)
    rows = matching(text, _YEAR_FIRST)
    days[rows] = _days(_rewritten(text.filter(rows), r"^(\d+)\D(\d+)\D(\d+)日?", r"\1-\2-\3"))
    rows = matching(text, _NAMED_MONTH)
    days[rows] = _days(text.filter(rows))
    rows = matching(text, _SERIAL)
    days[rows] = as_floats(text.filter(rows)) - _SERIAL_OF_1970
    rows = matching(text, _YEAR_LAST)
    doubtful = np.zeros(len(text), dtype=bool)
    days[rows], doubtful[rows] = _year_last(text.filter(rows), conventions.date_order)

    missing = missing_among_numbers(text, conventions)
    is_date = ~missing & (doubtful | ~np.isnan(days))
    column = Column("date", np.where(missing, np.nan, days)[positions])
    if doubtful.any():
        remedy = "Add --date-order dmy (day first) or --date-order mdy (month first)"
        cause = "could have the day or the month first"
        column.problems.append(Problem(doubtful[positions], cause, remedy))
    remedy = "Write it like 2024-01-31, or add --odd-cells missing to count such cells as empty"
    odd = Problem((~missing & ~is_date)[positions], "is not a date", remedy)
    return with_odd_cells(column, odd, conventions), is_date[positions]


def with_serial_dates(name: str, column: Column) -> Column:
    """A column called 'date' as dates, if it holds a spreadsheet's counts of days."""
    if (
        column.kind != "number"
        or column.problems
        or not re.search(r"(?i)(\b|_)dat(e|um)(\b|_)", name)
    ):
        return column
    known = column.values[~np.isnan(column.values)]
    if not known.size or known.min() < 20_000 or known.max() >= 70_000:
        return column
    note = "the numbers are read as a spreadsheet's dates (45352 is 2024-03-01)."
    return Column("date", column.values - _SERIAL_OF_1970, notes=[note])


def read_hours(cells: Cells, conventions: Conventions) -> Column | None:
    """Times such as 18:30 as hours, if the column holds nothing else."""
    filled = ~missing_among_numbers(cells.text, conventions)
    text = cells.text.filter(filled)
    if not filled.any() or not matching(text, TIME_OF_DAY).all():
        return None
    with_seconds = _rewritten(text, r"^(\d+:\d+)$", r"\1:00").to_pylist()
    hours = np.full(len(filled), np.nan)
    hours[filled] = pd.to_timedelta(with_seconds).total_seconds() / 3600
    return Column("number", hours, notes=["times are read as hours (18:30 is 18.5)."])


def as_days(moments: pd.Series) -> Floats:
    if moments.dt.tz is not None:
        moments = moments.dt.tz_convert(None)
    stamps = moments.to_numpy(dtype="datetime64[us]", na_value=np.datetime64("NaT", "us"))
    return np.where(np.isnat(stamps), np.nan, stamps.astype(np.int64) / _MICROSECONDS_A_DAY)


def as_moments(days: Floats) -> np.ndarray:
    milliseconds = np.round(np.nan_to_num(days) * 86_400e3).astype(np.int64)
    moments = milliseconds.astype("datetime64[ms]")
    moments[np.isnan(days)] = np.datetime64("NaT", "ms")
    return moments


def date_text(days: float) -> str:
    return str(as_moments(np.array([days]))[0]).removesuffix(".000").removesuffix("T00:00:00")


def _year_last(text: pa.Array, order: str | None) -> tuple[Floats, Bools]:
    """Dates such as 01/02/2024. One 31/01/2024 in the column settles them all."""
    text = _rewritten(text, r"^(\d+)\D+(\d+)\D+", r"\1/\2/")
    text = _rewritten(text, r"^(\d+/\d+/)([0-6]\d)\b", r"\120\2")
    text = _rewritten(text, r"^(\d+/\d+/)(\d\d)\b", r"\119\2")
    day_first, month_first = (
        _days(_rewritten(text, r"^(\d+)/(\d+)/(\d+)", iso)) for iso in (r"\3-\2-\1", r"\3-\1-\2")
    )
    only_day_first = (np.isnan(month_first) & ~np.isnan(day_first)).any()
    only_month_first = (np.isnan(day_first) & ~np.isnan(month_first)).any()
    if order is None and only_day_first != only_month_first:
        order = "dmy" if only_day_first else "mdy"
    if order is not None:
        return day_first if order == "dmy" else month_first, np.zeros(len(text), dtype=bool)
    doubtful = np.abs(day_first - month_first) > 0
    return np.where(doubtful, np.nan, np.fmin(day_first, month_first)), doubtful


def _rewritten(text: pa.Array, pattern: str, replacement: str) -> pa.Array:
    return pc.replace_substring_regex(text, pattern, replacement, max_replacements=1)


def _days(text: pa.Array) -> Floats:
    days = np.full(len(text), np.nan)
    # The lenient parser is slow, and would take 2024-31-01 for a date.
    lenient = matching(text, r".*(?:[a-z]{2}|,).*")
    swapped = matching(text, r"\d{4}-(?:1[3-9]|[2-9]\d)-.*")
    # Parsed together, pandas 2 gives a time without a zone the zone of the one before it.
    zoned = matching(text, r".*:\d\d.*[z+-].*")
    for rows, form in (
        (~lenient & zoned, "ISO8601"),
        (~lenient & ~zoned, "ISO8601"),
        (lenient & ~swapped, "mixed"),
    ):
        if rows.any():
            texts = pd.Series(text.filter(rows).to_pylist(), dtype=object)
            days[rows] = as_days(pd.to_datetime(texts, format=form, errors="coerce", utc=True))
    return days
