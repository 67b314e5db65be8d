"""Whether a target is a number or a class, and its values."""

from dataclasses import replace

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data.cells.column import Column
from ensemblr.data.names import folded
from ensemblr.data.table import Table
from ensemblr.display.phrases import quoted, shown
from ensemblr.errors import InputError, listed
from ensemblr.options.groups import Selection

MOST_CLASSES = 50


def target_column(table: Table, name: str, rows: Ints, selection: Selection) -> Column:
    """A column of numbers, or a category for classes. Text, or exactly two values, is classes."""
    column, task = table.columns[name], selection.task
    if task == "classification":
        return _classes(table, name, selection)
    numbers = column if column.kind == "number" else table.read_as(name, "number")
    values = numbers.values[rows]
    if column.kind == "number" or (column.kind == "category" and not np.isnan(values).all()):
        # Numbers are a category only if --text or a pandas dtype said that they are labels.
        all_numbers = np.array_equal(np.isnan(values), np.isnan(column.values[rows]))
        declared = column.kind == "category" and (all_numbers or _is_text(table, name, selection))
        if declared and not task:
            return _classes(table, name, selection)
        if problem := table.problem(name, rows, numbers):
            labels = table.read_as(name, "category").values[rows]
            if len(np.unique(labels)) <= min(MOST_CLASSES, len(rows) / 2):
                problem += " If these values are classes, add --task classification."
            raise InputError(problem)
        two_values = column.kind == "number" and len(np.unique(values[~np.isnan(values)])) == 2
        return _classes(table, name, selection) if two_values and not task else numbers
    if column.kind == "date" or task:
        holds = "dates" if column.kind == "date" else f"text ({quoted(column.levels, 3)})"
        raise InputError(
            f"The target {shown(name)} holds {holds}, and regression needs numbers. Choose a "
            "numeric column with --target."
        )
    return _classes(table, name, selection)


def target_values(column: Column, name: str, rows: Ints) -> tuple[Floats, tuple[str, ...]]:
    """The targets of rows that each have one, and the classes among them if they are classes."""
    y = column.values[rows]
    if y.min() == y.max():
        value = shown(column.levels[int(y[0])]) if column.levels else f"{y[0]:g}"
        raise InputError(
            f"The target {shown(name)} is constant ({value} in all {len(y):,} rows), so there is "
            "nothing to predict."
        )
    if column.kind == "number":
        return y, ()
    present, codes = np.unique(y, return_inverse=True)
    classes = tuple(column.levels[int(code)] for code in present)
    if len(classes) > min(MOST_CLASSES, len(y) / 2):
        raise InputError(
            f"The target {shown(name)} has {len(classes):,} different values in {len(y):,} rows "
            f"({quoted(classes, 3)}), which is too many for classes: the limit is {MOST_CLASSES}, "
            "and each needs several rows. Is it a column of names? Choose another --target."
        )
    return codes.astype(np.float64), classes


def _is_text(table: Table, name: str, selection: Selection) -> bool:
    return name in table.names.several(getattr(selection, "text", None), "text")


def _classes(table: Table, name: str, selection: Selection) -> Column:
    """Labels that differ only by letter case or spaces are one class, in its commonest spelling."""
    column = table.labels(name)
    if column.levels == ("FALSE", "TRUE"):  # as spreadsheets write booleans
        column = replace(column, levels=("False", "True"))
    if _is_text(table, name, selection):
        return replace(column, notes=[])
    known = ~np.isnan(column.values)
    codes = column.values[known].astype(np.int64)
    first: dict[str, int] = {}
    for code in np.argsort(-np.bincount(codes, minlength=len(column.levels)), kind="stable"):
        first.setdefault(folded(column.levels[code]), int(code))
    usual = np.array([first[folded(level)] for level in column.levels], np.int64)
    values = column.values.copy()
    values[known] = usual[codes]
    pairs = [
        f"{shown(column.levels[code])} as {shown(column.levels[to])}"
        for code, to in enumerate(usual)
        if code != to
    ]
    note = f"In {shown(name)}, read {listed(pairs, 4)} (--text keeps them apart)."
    return replace(column, values=values, notes=[note] if pairs else [])
