"""The cells of a file, before anything is known about headers or types."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensemblr.arrays import Ints
from ensemblr.data.cells.column import Bools, Cells, as_mask, trimmed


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

    def cells(self, rows: Ints, column: int) -> Cells:
        positions = rows * self.width + column
        typed = None if self.typed is None else self.typed[positions]
        return Cells(self.text.take(positions), typed)

    def block(self, rows: Ints) -> pa.Array:
        return self.text.take((rows[:, None] * self.width + np.arange(self.width)).ravel())
