"""A table as it was read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from ensemblr.arrays import Bools, Ints
from ensemblr.data.cells.column import Cells, Column, Conventions, Kind
from ensemblr.data.cells.dates import as_moments
from ensemblr.data.cells.kinds import as_cells, as_labels, understand_as
from ensemblr.data.cells.units import unit_in
from ensemblr.data.names import NameIndex
from ensemblr.display.phrases import row_list, shown
from ensemblr.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Named columns of numbers, dates and categories.

    A cell that cannot be read is NaN in `frame`, and stops a run only when `check` meets it.
    """

    name: str
    columns: dict[str, Column]
    cells: dict[str, Cells]  # none for the columns that arrived as numbers or dates
    conventions: Conventions
    row_numbers: Ints
    notes: list[str]
    build_original: Callable[[], pd.DataFrame]
    stray: dict[str, str] = field(default_factory=dict)  # why a column is no part of the table
    keeps_every_row: bool = False  # a DataFrame's rows all stay, summaries included
    units_row: dict[str, str] = field(default_factory=dict)
    non_samples: Bools | None = None  # summaries and the like, which a table to predict keeps
    hint: str = ""  # why a column may not be found

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self)} rows, {len(self.columns)} columns>"

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Float, text and datetime columns, with unique names and a RangeIndex."""
        return pd.DataFrame({name: _series(column) for name, column in self.columns.items()})

    @cached_property
    def original(self) -> pd.DataFrame:
        """The same rows and columns, with the cells as they were given."""
        return self.build_original()

    @cached_property
    def names(self) -> NameIndex:
        return NameIndex(self.columns, self.hint)

    @cached_property
    def empty_rows(self) -> Bools:
        return np.asarray(np.all([column.empty for column in self.columns.values()], axis=0))

    def unit(self, name: str) -> str:
        """The unit of a column of numbers, from its cells, a row of units or its name; or ''."""
        if self.columns[name].kind != "number":
            return ""
        return self.columns[name].unit or self.units_row.get(name) or unit_in(name)

    def cells_of(self, name: str) -> Cells:
        return self.cells.get(name) or as_cells(self.columns[name])

    def read_as(self, name: str, kind: Kind, conventions: Conventions | None = None) -> Column:
        """A column as this kind, whatever most of its cells are."""
        if name not in self.cells and kind == self.columns[name].kind:
            return self.columns[name]
        return understand_as(kind, self.cells_of(name), conventions or self.conventions)

    def labels(self, name: str) -> Column:
        return as_labels(self.columns[name], self.cells_of(name), self.conventions)

    def rows_named(self, positions: Ints | Bools) -> str:
        return row_list(self.row_numbers[positions])

    def problem(
        self, name: str, rows: Ints | None = None, column: Column | None = None, remedy: str = ""
    ) -> str:
        """What is wrong with a column's cells in these rows, or ''. `remedy` replaces the usual."""
        for problem in (column or self.columns[name]).problems:
            bad = np.flatnonzero(problem.cells) if rows is None else rows[problem.cells[rows]]
            if bad.size:
                cell = self.cells_of(name).text[int(bad[0])].as_py() or "inf"
                others = f" The same goes for {self.rows_named(bad[1:])}." if bad.size > 1 else ""
                return (
                    f"{self.name}, row {self.row_numbers[bad[0]]}, column {shown(name)}: "
                    f"{shown(cell)} {problem.cause}.{others} {remedy or problem.remedy}."
                )
        return ""

    def check(
        self, name: str, rows: Ints | None = None, column: Column | None = None, advice: str = ""
    ) -> None:
        if problem := self.problem(name, rows, column):
            raise InputError(f"{problem} {advice}".strip())


def _series(column: Column) -> pd.Series:
    if column.kind == "category":
        labels = np.array([*column.levels, None], dtype=object)
        codes = np.where(column.empty, -1, np.nan_to_num(column.values, nan=-1)).astype(int)
        return pd.Series(labels[codes], dtype=object)
    return pd.Series(as_moments(column.values) if column.kind == "date" else column.values)
