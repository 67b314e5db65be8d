"""A model as `fit` makes it and `load` returns it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats
from ensemblr.data import ReadOptions, Schema, Table, read_table
from ensemblr.data.options import as_strings
from ensemblr.display.document import number
from ensemblr.engine.fitted import FittedLearner
from ensemblr.errors import InputError, RunError, cause
from ensemblr.evaluation.ensembles import Blend
from ensemblr.model.bounds import UNBOUNDED, Bounds, GivenBounds, read_bounds
from ensemblr.model.effects import Effects
from ensemblr.model.intervals import Calibration

NewRows: TypeAlias = pd.DataFrame | Table | str | Path | dict[str, Any]
OUTPUT_COLUMNS = ("prediction", "lower", "upper", "note")
BLOCK_CELLS = 200_000  # rows are predicted a block at a time, which stays in the processor's cache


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
    missing_marks: tuple[str, ...] = ()  # --na at fitting, which holds for new rows too
    effects: Effects = field(default_factory=Effects)
    remarks: list[str] = field(default_factory=list)  # from fitting; they are not saved

    def __repr__(self) -> str:
        return f"<Model: {self.description}>"

    @property
    def description(self) -> str:
        """The model's origin and its error, and what that error applies to."""
        facts = self.provenance
        rmse, r2 = (np.nan if (value := facts.cv[n]) is None else value for n in ("rmse", "r2"))
        kind = "nested" if facts.protocol == "nested" else "the paper protocol's optimistic"
        return (
            f"{self.name} predicts {self.target}, fitted on {facts.rows:,} rows of "
            f"{facts.dataset}. CV RMSE {number(rmse)} and R² {number(r2, '.3f')} ({kind} "
            f"{facts.design}). The error and the intervals apply to {facts.applies_to}."
        )

    @property
    def compared(self) -> list[str]:
        """The model's name, then its members' if it is an ensemble."""
        return list(dict.fromkeys([self.name, *self.members]))

    def predict(self, rows: NewRows) -> Floats:
        """One prediction per row. Columns are matched by name."""
        return np.clip(self._unbounded(self.schema.encode(self.read(rows)).X), *self.bounds)

    def predict_interval(self, rows: NewRows, level: float = 0.9) -> Floats:
        """Rows × (lower, upper). New observations fall inside at about the rate `level`."""
        self.calibration.require(level)
        return np.clip(self.calibration.interval(self.predict(rows), level), *self.bounds)

    def predict_table(
        self, rows: NewRows, level: float = 0.9, bounds: GivenBounds = None
    ) -> pd.DataFrame:
        """The input's columns and index, then prediction, lower, upper and note."""
        shortfall, limits = self.calibration.shortfall(level), read_bounds(bounds, self.bounds)
        table = self.read(rows)
        encoded = self.schema.encode(table)
        raw = self._unbounded(encoded.X)
        predictions = np.clip(raw, *limits)
        lower, upper = np.clip(self.calibration.interval(predictions, level), *limits).T
        notes = np.array(encoded.notes, dtype=object)
        _add(notes, "no prediction: a value is too large to compute with", np.isnan(raw))
        _add(notes, "prediction moved to the bound", (raw < limits[0]) | (raw > limits[1]))
        if shortfall:
            _add(notes, shortfall)
        if self.provenance.simulated:  # a saved table has no other place to say so
            _add(notes, "the model was fitted on a simulated stand-in")
        given = table.original.rename(columns=lambda name: _apart(name, table))
        found = given.assign(prediction=predictions, lower=lower, upper=upper, note=notes)
        found.attrs = {"model": self.description, "level": level}
        return found.set_axis(rows.index) if isinstance(rows, pd.DataFrame) else found

    def predict_each(self, X: Floats) -> Floats:
        """One column for each of `compared`, from rows that `schema.encode` made."""
        return side_by_side(self.blend, self.members, self.compared[1:], self.bounds, X)

    def read(
        self, rows: NewRows | bytes, options: ReadOptions | None = None, name: str | None = None
    ) -> Table:
        """New rows as a table."""
        if isinstance(rows, Table):
            return rows
        if isinstance(rows, dict):
            if any(map(pd.api.types.is_list_like, rows.values())):
                raise InputError("A dict is one sample, with one value for each name.")
            rows, name = pd.DataFrame([rows]), "the sample"
        if not isinstance(rows, pd.DataFrame | str | Path | bytes):
            raise InputError(
                "Columns are matched by name, so give a DataFrame, a file or a dict; "
                f"got {type(rows).__name__}."
            )
        options = options or ReadOptions()
        marks = [*self.missing_marks, *as_strings(options.na)]
        return read_table(rows, replace(options, na=marks), name=name)

    def _unbounded(self, X: Floats) -> Floats:
        try:
            with np.errstate(all="ignore"):
                raw = predict_blend(self.blend, self.members, X)
        except Exception as error:  # a plugin's estimator may raise anything
            raise RunError(f"{self.name} could not predict these rows ({cause(error)}).") from error
        return np.where(np.isfinite(raw), raw, np.nan)


def predict_blend(blend: Blend, members: Mapping[str, FittedLearner], X: Floats) -> Floats:
    return side_by_side(blend, members, (), UNBOUNDED, X)[:, 0]


def side_by_side(
    blend: Blend,
    members: Mapping[str, FittedLearner],
    shown: Sequence[str],
    bounds: Bounds,
    X: Floats,
) -> Floats:
    """The blend's predictions as the first column, then those of the members in `shown`."""

    def columns(block: Floats) -> Floats:
        own = {name: member.predict(block) for name, member in members.items()}
        return np.column_stack([blend.combine(own), *(own[name] for name in shown)])

    return np.clip(_in_blocks(columns, X, 1 + len(shown)), *bounds)


def _in_blocks(function: Callable[[Floats], Floats], X: Floats, outputs: int) -> Floats:
    size, found = max(256, BLOCK_CELLS // X.shape[1]), np.empty((len(X), outputs))
    for first in range(0, len(X), size):
        found[first : first + size] = function(X[first : first + size])
    return found


def _add(notes: np.ndarray[Any, Any], note: str, rows: Any = slice(None)) -> None:
    """Rows with the same notes go on sharing one string."""
    positions, earlier = pd.factorize(notes[rows])
    longer = [f"{text}; {note}" if text else note for text in earlier]
    notes[rows] = np.array(longer, dtype=object)[positions]


def _apart(name: str, table: Table) -> str:
    """An input column's name, changed if it is one of ours."""
    if name in OUTPUT_COLUMNS:
        while name in table.columns:
            name += " (input)"
    return name
