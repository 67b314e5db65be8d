"""Deciding what a column holds."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ensemblr.data.cells.categories import read_categories
from ensemblr.data.cells.column import (
    Bools,
    Cells,
    Column,
    Conventions,
    Kind,
    Problem,
    among,
    matching,
    number_text,
    single_spaced,
    text_array,
)
from ensemblr.data.cells.dates import (
    DATE,
    TIME_OF_DAY,
    date_text,
    may_be_dates,
    read_dates,
    read_hours,
)
from ensemblr.data.cells.marks import UNSAVED_FORMULA, missing_among_numbers
from ensemblr.data.cells.notation import QUANTITY
from ensemblr.data.cells.numbers import plain_numbers, read_numbers
from ensemblr.display.phrases import counted


def understand_all(
    contents: Mapping[str, Cells | Column], conventions: Conventions, as_text: Collection[str]
) -> dict[str, Column]:
    """Every column of a table, as what most of its cells are."""
    columns = {}
    for name, content in contents.items():
        if name in as_text:
            columns[name] = understand_as("category", as_cells(content), conventions)
            continue
        column = content
        if isinstance(column, Cells):
            column = plain_numbers(column, conventions) or _understand(
                single_spaced(column), conventions
            )
        if may_be_dates(name, column):
            dates, _ = read_dates(as_cells(column), conventions)
            column = column if dates.problems or dates.notes else dates
            dates.notes.append("the numbers are read as dates (20240301 and 45352 are 2024-03-01).")
        columns[name] = _with_unsaved(column, content)
    return columns


def _understand(cells: Cells, conventions: Conventions) -> Column:
    filled = ~missing_among_numbers(cells.text, conventions)
    text = cells.text.filter(filled)
    sample = text.take(np.arange(0, len(text), 1 + len(text) // 1000))
    if 2 * matching(sample, DATE).sum() > len(sample):
        column, is_date = read_dates(cells, conventions)
        if 2 * is_date.sum() > len(text):
            return column
    # 1:10 is a ratio; a leading zero or seconds show a clock.
    is_clock = matching(sample, TIME_OF_DAY).all() and matching(sample, r"0\d:.*|.*:.*:.*").any()
    if is_clock and (column := read_hours(cells, conventions)):
        return column

    column, is_number = read_numbers(cells, conventions)
    if not len(text):
        words = read_categories(cells, conventions, join_case=True)
        return words if words.levels else column
    if _mostly_numbers(text, is_number[filled]):
        return column
    column = read_categories(cells, conventions, join_case=True)
    if numbers := int(is_number.sum()):
        mix = f"{counted(len(text) - numbers, 'word')} with {counted(numbers, 'number')}"
        column.notes.append(f"mixes {mix}, and is read as a category.")
    return column


def understand_as(kind: Kind, cells: Cells, conventions: Conventions) -> Column:
    """Read a column whose kind is already known, so that each cell counts on its own."""
    if kind == "number" and (column := plain_numbers(cells, conventions)):
        return column
    if kind == "category":
        column = read_categories(cells, conventions, join_case=False)
    elif kind == "date":
        column = read_dates(single_spaced(cells), conventions)[0]
    else:
        column = (
            read_hours(cells, conventions) or read_numbers(single_spaced(cells), conventions)[0]
        )
    return _with_unsaved(column, cells)


def _with_unsaved(column: Column, content: Cells | Column) -> Column:
    if isinstance(content, Cells) and (unsaved := among(content.text, [UNSAVED_FORMULA])).any():
        remedy = "Open the workbook in a spreadsheet program, such as Excel, and save it from there"
        column.problems.insert(0, Problem(unsaved, "is a formula with no saved value", remedy))
    return column


def as_cells(column: Cells | Column) -> Cells:
    """The text of a column, even one that arrived as numbers or dates."""
    if isinstance(column, Cells):
        return column
    values, positions = np.unique(column.values, return_inverse=True)
    write = date_text if column.kind == "date" else number_text
    text = text_array("" if np.isnan(value) else write(value) for value in values)
    return Cells(text.take(positions), np.full(len(positions), column.kind == "number"))


def _mostly_numbers(text: pa.Array, is_number: Bools) -> bool:
    numbers, others = text.filter(is_number), text.filter(~is_number)
    if not len(others):
        return True
    if not len(numbers):
        # 12.3a and 14.1b are measurements; 20-60 and 60-100 alone are classes.
        return bool(matching(others, r"-?\d*[.,]\d+\s*(?:[a-z]{1,3}|\([\d.,]+\))").mean() > 0.5)
    words = others.filter(~matching(others, QUANTITY))
    if 2 * len(words) <= len(text):
        return True
    # Many different numbers beside one or two words, such as 'ambient', are still measurements.
    return bool(4 * len(numbers) >= len(text) and len(numbers.unique()) > 3 * len(words.unique()))


def as_labels(column: Column, cells: Cells, conventions: Conventions) -> Column:
    """Any column as labels, for groups, folds and conditions."""
    if column.kind == "category":
        return column
    too_long = (np.abs(column.values) > 1e15).any()  # for a float to keep every digit
    if column.problems or (column.kind == "number" and (column.notes or too_long)):
        return read_categories(cells, conventions, join_case=True)
    known = ~np.isnan(column.values)
    values, positions = np.unique(column.values[known], return_inverse=True)
    codes = np.full(len(known), np.nan)
    codes[known] = positions
    write = date_text if column.kind == "date" else number_text
    return replace(column, kind="category", values=codes, levels=tuple(map(write, values)))
