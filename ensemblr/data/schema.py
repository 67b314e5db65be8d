"""The inputs that a model expects, and new rows put into that form."""

import warnings
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats, Ints
from ensemblr.data.cells.categories import label_key
from ensemblr.data.cells.column import Bools, Column, Kind
from ensemblr.data.cells.dates import date_text
from ensemblr.data.limits import MAX_LEVELS
from ensemblr.data.names import NameIndex, folded, without_unit
from ensemblr.data.options import ReadOptions
from ensemblr.data.reading.reader import read_table
from ensemblr.data.reading.sources import Source
from ensemblr.data.table import Table
from ensemblr.display.phrases import option, quoted, shown
from ensemblr.errors import InputError

UNSEEN = -1.0
FACTOR_LEVELS = 10
_IN_PANDAS = "Correct the cell, use pandas.to_numeric, or give the column astype('category')"


@dataclass(frozen=True)
class Feature:
    """One input. `low` and `high` are its training range, in days since 1970 for a date."""

    name: str
    kind: Kind = "number"
    levels: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None
    unit: str = ""

    @property
    def range_text(self) -> str:
        if self.low is None or self.high is None:
            return ""
        write = date_text if self.kind == "date" else "{:.6g}".format
        return f"{write(self.low)} to {write(self.high)}"


@dataclass(frozen=True, eq=False)
class Encoded:
    """New rows as a model's input, with one note for each row ('' where all is well)."""

    X: Floats
    notes: list[str]
    empty: Bools  # the rows with no value in any feature


@dataclass(frozen=True)
class Schema:
    features: tuple[Feature, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Self:
        """Every column of a DataFrame as a feature, for a caller who has no reading options."""
        table = read_table(frame)
        factors = [name for name in table.cells if _is_factor(table, name)]
        for name in table.columns:
            if name not in factors and (problem := table.problem(name, remedy=_IN_PANDAS)):
                raise InputError(problem)
        if factors:
            notice = f"Read as categories, being a few numbers and words: {quoted(factors)}."
            warnings.warn(notice, stacklevel=2)
            table = read_table(frame, ReadOptions(text=factors))
        rows = np.arange(len(table))
        return cls(tuple(describe_feature(table, name, rows)[0] for name in table.columns))

    @classmethod
    def learn(cls, frame: pd.DataFrame) -> tuple[Self, Floats]:
        """The schema of a DataFrame whose every column is a feature, and its rows encoded."""
        schema = cls.from_frame(frame)
        return schema, schema.encode(frame).X

    def to_dict(self) -> dict[str, Any]:
        return {
            "features": [asdict(item) | {"levels": list(item.levels)} for item in self.features]
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        try:
            return cls(tuple(map(_saved_feature, saved["features"])))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"The description of the model's inputs is damaged: {error}"
            ) from error

    def encode(self, table: Table | pd.DataFrame) -> Encoded:
        """One row of X for each row of the table. The schema, not the table, decides the types."""
        if not isinstance(table, Table):
            table = read_table(table)
        X = np.empty((len(table), len(self.features)))
        flags: list[tuple[Ints, str]] = []
        for at, (feature, name) in enumerate(zip(self.features, self._find(table), strict=True)):
            column = table.read_as(name, feature.kind)
            table.check(name, column=column)
            values = _codes(feature, column) if feature.kind == "category" else column.values
            X[:, at] = values
            flags += _flags(feature, values)
        return Encoded(X, _row_notes(flags, len(table)), np.asarray(np.isnan(X).all(axis=1)))

    def read(
        self, source: Source | pd.DataFrame, options: ReadOptions, name: str | None = None
    ) -> Table:
        """A table of rows to predict."""
        return read_table(source, options, name=name)

    def _find(self, table: Table) -> list[str]:
        """The table's column for each feature."""
        taken = set(self.names).intersection(table.columns)
        others = NameIndex(name for name in table.columns if name not in taken)
        found, absent = [], []
        for name in self.names:
            matches = [name] if name in taken else others.matches(name)
            if not matches:  # 'C' serves for 'C (wt%)', but 'C (mol%)' does not
                bare = folded(without_unit(name))
                matches = [other for other in others.names if folded(other) == bare]
            if len(matches) > 1:
                raise InputError(
                    f"The model needs one column {shown(name)}, and {table.name} has "
                    f"{quoted(matches)}. Rename or remove all but one."
                )
            if matches and matches[0] not in found:
                found.append(matches[0])
            else:
                absent.append(name)
        if absent:
            raise InputError(
                f"{table.name} lacks the column{'s' if len(absent) > 1 else ''} {quoted(absent)} "
                f"that the model needs. It has: {quoted(table.columns, 40)}."
            )
        return found


def describe_feature(table: Table, name: str, rows: Ints) -> tuple[Feature, Floats]:
    """A column as a feature, and its values, knowing only the levels and range of these rows."""
    column = table.columns[name]
    advice = f"{option('text', name)} reads the column as a category; {option('drop', name)}"
    table.check(name, rows, advice=f"{advice} leaves it out.")
    values = column.values[rows]
    known = ~np.isnan(values)
    if column.kind != "category":
        ends = (float(values[known].min()), float(values[known].max())) if known.any() else ()
        return Feature(name, column.kind, (), *ends or (None, None), table.unit(name)), values
    present, values[known] = np.unique(values[known], return_inverse=True)
    if len(present) > MAX_LEVELS:
        raise InputError(
            f"Column {shown(name)} has {len(present):,} categories, and the limit is "
            f"{MAX_LEVELS:,}. Leave it out with {option('drop', name)}."
        )
    return Feature(name, "category", tuple(column.levels[int(code)] for code in present)), values


def _is_factor(table: Table, name: str) -> bool:
    """3, 4, 5 and 'rotary', each many times over, are levels and not measurements."""
    most = min(FACTOR_LEVELS, len(table) / 3)
    return bool(table.problem(name)) and len(table.cells[name].text.unique()) <= most


def _saved_feature(saved: Mapping[str, Any]) -> Feature:
    if saved["kind"] not in ("number", "category", "date"):
        raise ValueError(f"unknown kind {saved['kind']!r}")
    low, high = (None if saved[end] is None else float(saved[end]) for end in ("low", "high"))
    levels, unit = tuple(map(str, saved["levels"])), str(saved.get("unit", ""))
    return Feature(str(saved["name"]), saved["kind"], levels, low, high, unit)


def _codes(feature: Feature, column: Column) -> Floats:
    exact = {level: float(code) for code, level in enumerate(feature.levels)}
    loose: dict[str, float] = {}
    if not exact.keys() >= set(column.levels):
        for level, code in exact.items():
            loose[label_key(level)] = UNSEEN if label_key(level) in loose else code
    codes = [
        exact[label] if label in exact else loose.get(label_key(label), UNSEEN)
        for label in column.levels
    ]
    return np.array([*codes, np.nan])[np.nan_to_num(column.values, nan=-1).astype(np.int64)]


def _flags(feature: Feature, values: Floats) -> list[tuple[Ints, str]]:
    checks = [(np.isnan(values), "is empty (imputed)")]
    if feature.kind == "category":
        checks.append((values == UNSEEN, "is a category not seen in training"))
    elif feature.low is not None and feature.high is not None:
        outside = (values < feature.low) | (values > feature.high)
        if outside.any():
            checks.append((outside, f"is outside the training range ({feature.range_text})"))
    return [(np.flatnonzero(rows), f"{feature.name} {what}") for rows, what in checks if rows.any()]


def _row_notes(flags: list[tuple[Ints, str]], count: int) -> list[str]:
    """Rows with the same flags share one string, so a million notes take little time or room."""
    notes, positions = [""], np.zeros(count, dtype=np.int64)
    for rows, flag in flags:
        earlier, which = np.unique(positions[rows], return_inverse=True)
        positions[rows] = len(notes) + which
        notes += [f"{notes[at]}; {flag}" if at else flag for at in earlier.tolist()]
    return list(np.array(notes, dtype=object)[positions].tolist())
