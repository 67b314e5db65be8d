"""Deciding what a column holds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ensemblr.arrays import Bools
from ensemblr.data.cells import dates
from ensemblr.data.cells.categories import read_categories
from ensemblr.data.cells.column import (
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
from ensemblr.data.cells.marks import UNSAVED_FORMULA, missing_among_numbers
from ensemblr.data.cells.notation import QUANTITY
from ensemblr.data.cells.numbers import plain_numbers, read_numbers
from ensemblr.display.phrases import counted


def understand(name: str, content: Cells | Column, conventions: Conventions) -> Column:
    """Read a column as what most of its cells are."""
    column = _guess(content, conventions) if isinstance(content, Cells) else content
    if dates.may_be_dates(name, column):
        found, is_date = dates.read_dates(as_cells(column), conventions)
        if (is_date | column.empty).all():
            note = "the numbers are dates (20240301 or 45352 is 2024-03-01)."
            return replace(found, notes=[note])
    return column


def _guess(cells: Cells, conventions: Conventions) -> Column:
    return plain_numbers(cells, conventions) or _with_unsaved(_commonest(cells, conventions), cells)


def _commonest(cells: Cells, conventions: Conventions) -> Column:
    if not matching(cells.text.unique(), r".*\pN.*").any():
        words = read_categories(cells, conventions, join_case=True)
        return words if words.levels else Column("number", words.values)
    cells = single_spaced(cells)
    filled = ~missing_among_numbers(cells.text, conventions)
    text = cells.text.filter(filled)
    sample = text.take(np.arange(0, len(text), 1 + len(text) // 1000))
    if 2 * matching(sample, dates.DATE).sum() > len(sample):
        column, is_date = dates.read_dates(cells, conventions)
        if 2 * is_date.sum() > len(text):
            return column
    # 1:10 is a ratio; a leading zero or seconds show a clock.
    is_clock = matching(sample, r"0\d:.*|.*:.*:.*").any()
    if is_clock and (hours := dates.read_hours(cells, conventions)):
        return hours

    column, is_number = read_numbers(cells, conventions)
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
        return _with_unsaved(read_categories(cells, conventions, join_case=False), cells)
    cells = single_spaced(cells)
    if kind == "date":
        return _with_unsaved(dates.read_dates(cells, conventions)[0], cells)
    column = dates.read_hours(cells, conventions) or read_numbers(cells, conventions)[0]
    return _with_unsaved(column, cells)


def _with_unsaved(column: Column, cells: Cells) -> Column:
    if (unsaved := among(cells.text, [UNSAVED_FORMULA])).any():
        remedy = "Open the workbook in a spreadsheet program, such as Excel, and save it from there"
        column.problems.insert(0, Problem(unsaved, "is a formula with no saved value", remedy))
    return column


def as_cells(column: Cells | Column) -> Cells:
    """The text of a column, even one that arrived as numbers or dates."""
    if isinstance(column, Cells):
        return column
    values, positions = np.unique(column.values, return_inverse=True)
    write = dates.date_text if column.kind == "date" else number_text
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
    codes, values = pd.factorize(column.values, sort=True)
    levels = tuple(map(dates.date_text if column.kind == "date" else number_text, values))
    values = np.where(codes < 0, np.nan, codes)
    return replace(column, kind="category", values=values, levels=levels)
