"""The rows and columns that an analysis uses, as arrays."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ensemblr.arrays import Floats, Ints
from ensemblr.data.derived import Inputs
from ensemblr.data.schema import Schema


@dataclass(frozen=True, eq=False)
class Samples:
    name: str
    target: str
    schema: Schema
    X: Floats  # NaN for empty cells, categories as level codes, dates as days
    y: Floats  # numbers, or positions in `classes`
    rows: Ints  # positions in the table
    frame: pd.DataFrame = field(repr=False)  # every column of the table, for these rows
    inputs: Inputs  # what new rows must supply
    unit: str = ""  # the target's
    classes: tuple[str, ...] = ()
    groups: Ints | None = None  # rows with one label must share a fold
    group_columns: tuple[str, ...] = ()
    time: Floats | None = None
    time_column: str | None = None
    fold_labels: Ints | None = None
    by: NDArray[np.object_] | None = None
    by_column: str | None = None
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def categorical(self) -> tuple[bool, ...]:
        return tuple(feature.kind == "category" for feature in self.schema.features)

    def take(self, positions: ArrayLike) -> Self:
        """Some of the samples. The schema and the labels stay as they are."""
        chosen = np.arange(len(self))[np.asarray(positions)]
        return replace(
            self,
            X=self.X[chosen],
            y=self.y[chosen],
            rows=self.rows[chosen],
            frame=self.frame.iloc[chosen].reset_index(drop=True),
            groups=None if self.groups is None else self.groups[chosen],
            time=None if self.time is None else self.time[chosen],
            fold_labels=None if self.fold_labels is None else self.fold_labels[chosen],
            by=None if self.by is None else self.by[chosen],
        )
