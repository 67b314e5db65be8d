"""A model as `fit` makes it and `load` returns it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats
from ensemblr.data import ReadOptions, Schema, Table, read_table
from ensemblr.engine.fitted import FittedLearner
from ensemblr.errors import InputError
from ensemblr.model.intervals import Calibration
from ensemblr.stacking.blends import Blend

Bounds = tuple[float, float]
NewRows = pd.DataFrame | Table | str | Path | dict[str, Any]
UNBOUNDED = (-math.inf, math.inf)
OUTPUT_COLUMNS = ("prediction", "lower", "upper", "note")
BLOCK_ROWS = 50_000  # encoding multiplies columns, so it is done a block at a time


@dataclass(frozen=True)
class Provenance:
    """Where a model came from, and how well it did. `dataset` says so if it is simulated."""

    dataset: str
    simulated: bool
    rows: int
    protocol: str
    design: str
    applies_to: str
    cv: dict[str, float | None]
    version: str


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """`members` are those with weight. New rows are a DataFrame, a file or one sample's dict."""

    name: str
    target: str
    schema: Schema
    members: dict[str, FittedLearner]
    blend: Blend
    calibration: Calibration
    provenance: Provenance
    bounds: Bounds = UNBOUNDED
    remarks: list[str] = field(default_factory=list)  # from fitting; they are not saved

    def __repr__(self) -> str:
        return f"<Model {self.name} of {self.target}, fitted on {self.provenance.dataset}>"

    def predict(self, rows: NewRows) -> Floats:
        """One prediction per row. Columns are matched by name."""
        return self.predict_matrix(self.schema.encode(as_table(rows)).X)

    def predict_interval(self, rows: NewRows, level: float = 0.9) -> Floats:
        """Rows × (lower, upper). New observations fall inside at about the rate `level`."""
        self.calibration.require(level)
        return np.clip(self.calibration.interval(self.predict(rows), level), *self.bounds)

    def predict_table(
        self, rows: NewRows, level: float = 0.9, bounds: str | Sequence[Any] | None = None
    ) -> pd.DataFrame:
        """The input's columns, then prediction, lower, upper and note."""
        table, shortfall = as_table(rows), self.calibration.shortfall(level)
        limits = self.bounds if bounds is None else read_bounds(bounds)
        encoded = self.schema.encode(table)
        raw = predict_blend(self.blend, self.members, encoded.X)
        predictions = np.clip(raw, *limits)
        lower, upper = np.clip(self.calibration.interval(predictions, level), *limits).T
        notes = list(encoded.notes)
        for note, flagged in (
            ("prediction moved to the bound", predictions != raw),
            (shortfall, True),
        ):
            for row in np.flatnonzero(np.broadcast_to(flagged, len(notes))) if note else ():
                notes[row] = f"{notes[row]}; {note}".removeprefix("; ")
        given = table.original.rename(columns={name: f"{name} (input)" for name in OUTPUT_COLUMNS})
        return given.assign(prediction=predictions, lower=lower, upper=upper, note=notes)

    def predict_matrix(self, X: Floats) -> Floats:
        """From rows that `schema.encode` has already turned into numbers."""
        return np.clip(predict_blend(self.blend, self.members, X), *self.bounds)


def predict_blend(blend: Blend, members: Mapping[str, FittedLearner], X: Floats) -> Floats:
    def blended(block: Floats) -> Floats:
        return blend.combine({name: member.predict(block) for name, member in members.items()})

    blocks = [X[first : first + BLOCK_ROWS] for first in range(0, len(X), BLOCK_ROWS)]
    return np.concatenate([np.empty(0), *map(blended, blocks)])


def as_table(rows: NewRows, options: ReadOptions | None = None) -> Table:
    if isinstance(rows, Table):
        return rows
    if isinstance(rows, dict):
        return read_table(pd.DataFrame([rows]), options or ReadOptions(), name="the sample")
    if not isinstance(rows, pd.DataFrame | str | Path):
        raise InputError(
            "Columns are matched by name, so give a DataFrame, a file or a dict; "
            f"got {type(rows).__name__}."
        )
    return read_table(rows, options or ReadOptions())


def read_bounds(given: str | Sequence[Any] | None) -> Bounds:
    """From "0,100", "0," or a pair. An empty end, or None, is open."""
    if given is None:
        return UNBOUNDED
    try:
        ends = given.split(",") if isinstance(given, str) else given
        low, high = (
            open_end if end is None or str(end).strip() == "" else float(end)
            for end, open_end in zip(ends, UNBOUNDED, strict=True)
        )
    except (TypeError, ValueError):
        low = high = math.nan
    if not low < high:
        raise InputError(
            f"--bounds takes LOW,HIGH such as 0,100, or 0, for one end; got {given!r}."
        )
    return low, high
