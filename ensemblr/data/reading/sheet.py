"""The cells of a file, before anything is known about headers or types."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensemblr.arrays import Bools, Ints
from ensemblr.data.cells.column import Cells, as_mask, trimmed
from ensemblr.data.names import stem

TOP_ROWS = 150  # in which the column names are looked for


@dataclass(frozen=True, eq=False)
class Sheet:
    """A rectangle of cells, row after row in one array. Row 0 is the user's row 1."""

    name: str
    given: pa.Array
    width: int
    typed: Bools | None = None  # for a workbook: the cells that hold numbers
    field_counts: Ints | None = None  # for delimited text: how many fields each row had
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)

    @cached_property
    def text(self) -> pa.Array:
        return trimmed(self.given)

    @cached_property
    def filled(self) -> Bools:
        return as_mask(pc.not_equal(self.text, "")).reshape(-1, self.width)

    def row(self, row: int) -> list[str]:
        return list(self.text[row * self.width : (row + 1) * self.width].to_pylist())

    def row_naming(self, names: Sequence[str]) -> int | None:
        """The first row near the top that holds all of these names, whatever their units."""
        wanted = set(map(stem, names))
        rows = np.flatnonzero(self.filled.any(axis=1))[:TOP_ROWS].tolist() if wanted else []
        return next((row for row in rows if wanted <= set(map(stem, self.row(row)))), None)

    def cells(self, rows: Ints, column: int) -> Cells:
        positions = rows * self.width + column
        typed = None if self.typed is None else self.typed[positions]
        return Cells(self.text.take(positions), typed)

    def block(self, rows: Ints) -> pa.Array:
        return self.text.take((rows[:, None] * self.width + np.arange(self.width)).ravel())
