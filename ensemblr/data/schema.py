"""The inputs that a model expects, and new rows put into that form."""

import warnings
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ensemblr.arrays import Bools, Floats, Ints
from ensemblr.data.cells.categories import label_key
from ensemblr.data.cells.column import UNTICKED, Column, Kind, matching
from ensemblr.data.cells.dates import date_text
from ensemblr.data.cells.units import same_unit, split_name, unit_in
from ensemblr.data.limits import MAX_LEVELS
from ensemblr.data.names import folded, other_formula, stem
from ensemblr.data.reading.reader import Readable, read_table
from ensemblr.data.table import Table
from ensemblr.display.phrases import option, quoted, shown
from ensemblr.errors import InputError
from ensemblr.options.groups import ReadOptions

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

    def read(self, table: Table, name: str) -> Column:
        """A column of new rows as this feature, whatever the rows look like."""
        span = None if self.low is None or self.high is None else (self.low, self.high)
        known = replace(table.conventions, levels=self.levels, span=span, unit=self.unit)
        return table.read_as(name, self.kind, known)


@dataclass(frozen=True, eq=False)
class Encoded:
    """New rows as a model's input. `flags` has each note, and the rows that it is about."""

    X: Floats
    flags: dict[str, Bools]
    empty: Bools  # the rows with no value in any feature

    @property
    def notes(self) -> list[str]:
        return list(row_notes(self.flags, len(self.X)))


@dataclass(frozen=True)
class Schema:
    features: tuple[Feature, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @classmethod
    def learn(cls, frame: pd.DataFrame) -> tuple[Self, Floats]:
        """The schema of a DataFrame whose every column is a feature, and its rows encoded."""
        table, factors = read_table(frame), {}
        for name in table.columns:
            if problem := table.problem(name, remedy=_IN_PANDAS):
                # 3, 4, 5 and 'rotary', each many times over, are levels and not measurements.
                factors[name] = table.read_as(name, "category")
                most = min(FACTOR_LEVELS, len(table) / 3)
                if name not in table.cells or len(factors[name].levels) > most:
                    raise InputError(problem)
        if factors:
            notice = f"Read as categories, being a few numbers and words: {quoted(factors)}."
            warnings.warn(notice, stacklevel=2)
        table, rows = replace(table, columns=table.columns | factors), np.arange(len(table))
        described = [describe_feature(table, name, rows) for name in table.columns]
        features, values = zip(*described, strict=True)
        return cls(features), np.column_stack(values)

    def to_dict(self) -> dict[str, Any]:
        return {"features": [asdict(it) | {"levels": list(it.levels)} for it in self.features]}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        try:
            return cls(tuple(map(_saved_feature, saved["features"])))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"The list of the model's inputs is damaged: {error}") from error

    def read(self, source: Readable, options: ReadOptions, name: str | None = None) -> Table:
        """A table of rows to predict."""
        return read_table(source, options, name=name, features=self.names)

    def encode(self, table: Table | pd.DataFrame) -> Encoded:
        """One row of X for each row of the table, each read against the schema alone."""
        if not isinstance(table, Table):
            table = read_table(table)
        X = np.empty((len(table), len(self.features)))
        # With nothing but tick columns, an empty row is a sample like any other.
        empty = np.full(len(table), any(UNTICKED not in it.levels for it in self.features))
        unreadable, flags = np.zeros_like(empty), []
        samples = None if table.non_samples is None else np.flatnonzero(~table.non_samples)
        for at, (feature, name) in enumerate(zip(self.features, self._find(table), strict=True)):
            column = feature.read(table, name)
            table.check(name, samples, column)
            empty &= np.isnan(column.values)
            unreadable |= np.isnan(column.values) & ~column.empty
            X[:, at] = _codes(feature, column) if feature.kind == "category" else column.values
            flags += _flags(feature, X[:, at])
            if column.unit and not feature.unit:
                with_unit = matching(table.cells[name].text, r"[$€£¥].*|.*[^\d.]")
                note = f"is in {shown(column.unit)}, and the model does not know its own unit"
                flags.append((with_unit, feature.name, note))
        X[unreadable] = np.nan
        empty |= unreadable
        notes = {f"{name} {what}": rows & ~empty for rows, name, what in flags}
        return Encoded(X, notes | {"the row has no value to predict from": empty}, empty)

    def _find(self, table: Table) -> list[str]:
        """The table's column for each feature."""
        taken, by_stem = set(self.names).intersection(table.columns), defaultdict(list)
        for name in (name for name in table.columns if name not in taken):
            for key in {stem(name), folded(name)}:
                by_stem[key].append(name)
        found, absent, reasons = list[str](), list[str](), list[str]()
        for feature in self.features:
            keys = folded(feature.name), folded(split_name(feature.name)[0])
            alike = dict.fromkeys(name for key in keys for name in by_stem[key])
            names = [feature.name] if feature.name in taken else alike
            conflicts = {
                name: _conflict(feature, name, table.units_row.get(name)) for name in names
            }
            fits = [name for name in names if not conflicts[name] and name not in found]
            fits = [name for name in fits if folded(name) == folded(feature.name)] or fits
            if len(fits) > 1:
                raise InputError(
                    f"The model needs one column {shown(feature.name)}, and {table.name} has "
                    f"{quoted(fits)}. Rename or remove all but one."
                )
            if feature.name in taken and not fits:
                raise InputError(f"{table.name}: {conflicts[feature.name]}")
            found += fits
            if not fits:
                absent.append(feature.name)
                reasons += conflicts.values()
        if absent:
            lack = f"{table.name} lacks the column{'s' * (len(absent) > 1)} {quoted(absent)}"
            has = f"It has: {quoted(table.columns, 40)}."
            parts = [f"{lack} that the model needs.", *reasons[:3], has, table.hint]
            raise InputError(" ".join(filter(None, parts)))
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
        return replace(Feature(name, column.kind, (), *ends), unit=table.unit(name)), values
    present, values[known] = np.unique(values[known], return_inverse=True)
    if len(present) > MAX_LEVELS:
        raise InputError(
            f"Column {shown(name)} has {len(present):,} categories, and the limit is "
            f"{MAX_LEVELS:,}. Leave it out with {option('drop', name)}."
        )
    return Feature(name, "category", tuple(column.levels[int(code)] for code in present)), values


def _saved_feature(saved: Mapping[str, Any]) -> Feature:
    name, kind = str(saved["name"]), saved["kind"]
    if kind not in ("number", "category", "date"):
        raise ValueError(f"unknown kind {kind!r}")
    low, high = (None if saved[end] is None else float(saved[end]) for end in ("low", "high"))
    unit = str(saved.get("unit", unit_in(name) if kind == "number" else ""))
    return Feature(name, kind, tuple(map(str, saved["levels"])), low, high, unit)


def _conflict(feature: Feature, name: str, unit_below: str | None) -> str:
    """Why a column with a name like the feature's holds something else, or ''."""
    if name == feature.name.upper() and len(stem(name)) > 2:  # in capitals, case tells nothing
        name = feature.name
    (symbol, after), (own_symbol, own_after) = split_name(name), split_name(feature.name)
    unit = unit_below or (unit_in(name) if name != feature.name else "")
    if folded(name) == folded(own_symbol) or folded(symbol) == folded(feature.name):
        own_after = ""  # one name only adds to the other: 'yield (dry)' and 'yield (dry) (%)'
    for theirs, ours in ((unit, feature.unit), (after, own_after)):
        if not same_unit(theirs, ours):
            return (
                f"{shown(name)} is in {shown(theirs)}, but the model was fitted on {shown(ours)}. "
                "Convert the values, and correct the unit."
            )
    # T is a temperature and t a time, unless their units agree.
    other_letter = len(symbol) == 1 and symbol.swapcase() == own_symbol != symbol
    in_doubt = not (unit and feature.unit) and (unit or symbol in "Tt")
    if other_formula(symbol, own_symbol) or (other_letter and in_doubt):
        return f"{shown(name)} is another symbol. If it means the same, rename it."
    return ""


def _codes(feature: Feature, column: Column) -> Floats:
    exact = {level: float(code) for code, level in enumerate(feature.levels)}
    alike = defaultdict(list)
    for level in () if exact.keys() >= set(column.levels) else exact:
        alike[label_key(level)].append(level)
    if UNTICKED in exact:
        alike.update({key: [UNTICKED] for key in ("0", "no") if key not in alike})

    def code(label: str) -> float:
        found = [it for it in alike.get(label_key(label), ()) if not other_formula(it, label)]
        return exact[found[0]] if len(found) == 1 else UNSEEN

    codes = [exact[label] if label in exact else code(label) for label in column.levels]
    positions = np.nan_to_num(column.values, nan=-1).astype(np.int64)
    return np.array([*codes, exact.get(UNTICKED, np.nan)])[positions]


def _flags(feature: Feature, values: Floats) -> list[tuple[Bools, str, str]]:
    checks = [(np.isnan(values), "is empty (imputed)")]
    if feature.kind == "category":
        checks.append((values == UNSEEN, "is a category not seen in training"))
    elif feature.low is not None and feature.high is not None:
        ends = feature.low, feature.high
        # The limits as they are shown count as inside too.
        low, high = (float(f"{end:.6g}") if feature.kind == "number" else end for end in ends)
        outside = (values < min(low, ends[0])) | (values > max(high, ends[1]))
        checks.append((outside, f"is outside the training range ({feature.range_text})"))
    return [(rows, feature.name, what) for rows, what in checks if rows.any()]


def row_notes(flags: Mapping[str, Bools], count: int) -> NDArray[np.object_]:
    """Rows with the same flags share one string, so a million notes take little time or room."""
    notes, positions = [""], np.zeros(count, dtype=np.int64)
    for note, rows in flags.items():
        earlier, which = np.unique(positions[rows], return_inverse=True)
        positions[rows] = len(notes) + which
        notes += [f"{notes[at]}{'; ' * bool(at)}{note}" for at in earlier.tolist()]
    return np.array(notes, dtype=object)[positions]
