"""A column read as dates, or as times of day."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ensemblr.arrays import Bools, Floats
from ensemblr.data.cells.column import Cells, Column, Conventions, Problem, matching
from ensemblr.data.cells.digits import as_floats
from ensemblr.data.cells.marks import missing_among_numbers
from ensemblr.data.cells.numbers import with_odd_cells
from ensemblr.display.phrases import shown

_CLOCK = r"(?:,?[ T]+\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_YEAR_FIRST = rf"(?:19|20|21|18)\d\d[-/.年]\d\d?[-/.月]\d\d?日?{_CLOCK}|20\d\d-(?:0\d|1[0-2])"
_YEAR_LAST = rf"\d\d?(?:/\d\d?/|-\d\d?-|\. ?\d\d?\. ?)(?:(?:19|20|21|18)\d\d|\d\d){_CLOCK}"
_NAMED_MONTH = (
    rf"(?:\d\d?\.?[ -]{_MONTH}[ -](?:\d\d)?\d\d|{_MONTH}[ -](?:\d\d?,? )?\d{{4}}){_CLOCK}"
)
DATE = f"{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED_MONTH}"
_TIME_OF_DAY = r"\d\d?:[0-5]\d(?::[0-5]\d(?:\.\d+)?)?"
# A date that has lost its format shows as a count of days: 45352 is 1 March 2024.
_SERIAL = r"[2-6]\d{4}(?:\.\d+)?"
_SERIAL_OF_1970 = 25_569
_NAMES_A_DATE = re.compile(r"(?i)(\b|_)(dat[ea]|datum|fecha|дата)(\b|_)|(?-i:Date)|日期|日付")


def read_dates(cells: Cells, conventions: Conventions) -> tuple[Column, Bools]:
    """The column in days since 1970, and which of its cells hold a date."""
    encoded = cells.text.dictionary_encode()
    text, positions = encoded.dictionary, encoded.indices.to_numpy()
    text = _rewritten(text, r"^(\d{4})(\d\d)(\d\d)(?:\.0+)?$", r"\1-\2-\3")
    days = np.full(len(text), np.nan)
    rows = matching(text, f"{_YEAR_FIRST}|{_NAMED_MONTH}")
    days[rows] = _days(_rewritten(text.filter(rows), r"^(\d+)\D(\d+)\D(\d+)日?", r"\1-\2-\3"))
    rows = matching(text, _SERIAL)
    days[rows] = as_floats(text.filter(rows)) - _SERIAL_OF_1970
    doubt = _read_year_last(text, days, conventions.date_order)

    missing = missing_among_numbers(text, conventions)
    is_date = ~missing & (doubt.cells | ~np.isnan(days))
    column = Column("date", np.where(missing | doubt.cells, np.nan, days)[positions])
    if doubt.cells.any():
        column.problems.append(Problem(doubt.cells[positions], doubt.cause, doubt.remedy))
    remedy = "Write it like 2024-01-31, or add --odd-cells missing to count such cells as empty"
    odd = Problem((~missing & ~is_date)[positions], "is not a date", remedy)
    return with_odd_cells(column, odd, conventions), is_date[positions]


def may_be_dates(name: str, column: Column) -> bool:
    """Whether numbers are dates such as 20240131, or a spreadsheet's counts of days."""
    known = column.values[~np.isnan(column.values)]
    if column.kind != "number" or column.problems or not known.size:
        return False
    named = bool(_NAMES_A_DATE.search(name))
    if known.min() >= 19_000_101 and known.max() <= 21_001_231:
        # Sample numbers such as 20240101, 20240102 do not leap from one month to the next.
        return named or bool(len(np.unique(known)) > 4 and np.ptp(known // 100))
    return named and known.min() >= 20_000 and known.max() < 70_000


def read_hours(cells: Cells, conventions: Conventions) -> Column | None:
    """Times such as 18:30 as hours, if the column holds nothing else."""
    filled = ~missing_among_numbers(cells.text, conventions)
    text = cells.text.filter(filled)
    if not filled.any() or not matching(text, _TIME_OF_DAY).all():
        return None
    with_seconds = _rewritten(text, r"^(\d+:\d+)$", r"\1:00").to_pylist()
    hours = np.full(len(filled), np.nan)
    hours[filled] = pd.to_timedelta(with_seconds).total_seconds() / 3600
    return Column("number", hours, notes=["times are read as hours (18:30 is 18.5)."])


def as_days(moments: pd.Series) -> Floats:
    if moments.dt.tz is not None:
        moments = moments.dt.tz_convert(None)
    stamps = moments.to_numpy(dtype="datetime64[us]", na_value=np.datetime64("NaT", "us"))
    return np.where(np.isnat(stamps), np.nan, stamps.astype(np.int64) / 86_400e6)


def as_moments(days: Floats) -> np.ndarray:
    milliseconds = np.round(np.nan_to_num(days) * 86_400e3).astype(np.int64)
    moments = milliseconds.astype("datetime64[ms]")
    moments[np.isnan(days)] = np.datetime64("NaT", "ms")
    return moments


def date_text(days: float) -> str:
    return str(as_moments(np.array([days]))[0]).removesuffix(".000").removesuffix("T00:00:00")


def _read_year_last(text: pa.Array, days: Floats, order: str | None) -> Problem:
    """Fill in dates such as 01/02/2024. One 31/01/2024 settles all that are written like it."""
    rows = matching(text, _YEAR_LAST)
    dates = _rewritten(text.filter(rows), r"^(\d+)\D+(\d+)\D+", r"\1/\2/")
    dates = _rewritten(dates, r"^(\d+/\d+/)([0-6]\d)\b", r"\120\2")
    dates = _rewritten(dates, r"^(\d+/\d+/)(\d\d)\b", r"\119\2")
    dmy, mdy = np.full((2, len(text)), np.nan)
    dmy[rows] = _days(_rewritten(dates, r"^(\d+)/(\d+)/(\d+)", r"\3-\2-\1"))
    mdy[rows] = _days(_rewritten(dates, r"^(\d+)/(\d+)/(\d+)", r"\3-\1-\2"))
    telling, twofold = np.isnan(dmy) != np.isnan(mdy), np.abs(dmy - mdy) > 0
    doubtful = twofold & (order is None)
    if order is None and len(orders := set(np.isnan(dmy[telling]))) == 1:
        order = "mdy" if orders.pop() else "dmy"
        # A style is the separator and the length of the year.
        styles = _rewritten(text, r"^\d+(\D)\D*\d+\D+(\d*)\d\d\b.*", r"\1\2")
        styles = _rewritten(styles, r"\d+", "y").dictionary_encode().indices.to_numpy()
        doubtful &= ~np.isin(styles, styles[telling])
    # Set to the other order, a spreadsheet swaps the dates it can and leaves the rest as text.
    converted = matching(text, _YEAR_FIRST)
    swappable = matching(text, r"\d{4}\D\d+\D(?:0?\d|1[0-2])\b.*")
    if converted.sum() > 2 and not twofold.any() and (swappable == converted).all():
        doubtful = converted & telling.any()
    days[rows] = {"dmy": dmy, "mdy": mdy, None: np.fmin(dmy, mdy)}[order][rows]
    cause = "could have the day or the month first"
    if telling.any():
        cause += f": the column has two styles, as {shown(text[telling.argmax()].as_py())} shows"
        return Problem(doubtful, cause, "Write the whole column in one style, such as 2024-01-31")
    return Problem(doubtful, cause, "Add --date-order dmy (day first) or --date-order mdy")


def _rewritten(text: pa.Array, pattern: str, replacement: str) -> pa.Array:
    return pc.replace_substring_regex(text, pattern, replacement, max_replacements=1)


def _days(text: pa.Array) -> Floats:
    no_month = matching(text, r"\d{4}-(?:1[3-9]|[2-9]\d)-.*")  # pandas would take it for the day
    texts = pd.Series(text.to_pylist(), dtype=object).mask(no_month)
    return as_days(pd.to_datetime(texts, format="mixed", errors="coerce", utc=True))
