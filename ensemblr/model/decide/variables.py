"""What --vary and --fix allow each feature to be."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ensemblr.arrays import Bools, Floats
from ensemblr.data import Feature, Schema, Table, read_table
from ensemblr.data.cells.dates import as_moments, date_text
from ensemblr.data.names import NameIndex, stem
from ensemblr.data.schema import UNSEEN
from ensemblr.display.phrases import option, shown
from ensemblr.errors import InputError, listed, unknown
from ensemblr.options.declaring import as_strings
from ensemblr.options.groups import ReadOptions


class Span(NamedTuple):
    """A range as it was given. A missing end is that of the runs."""

    low: Any = None
    high: Any = None
    step: Any = None


@dataclass(frozen=True)
class Variable:
    """Either `choices`, which are encoded values, or a range. Its steps start at `low`."""

    feature: Feature
    choices: tuple[float, ...] = ()
    low: float = 0.0
    high: float = 0.0
    step: float = 0.0

    @classmethod
    def among(cls, feature: Feature, choices: Iterable[float]) -> "Variable":
        values = tuple(sorted(set(map(float, choices))))
        return cls(feature, values, values[0], values[-1])

    @property
    def varies(self) -> bool:
        return self.high > self.low

    @property
    def text(self) -> str:
        name = self.feature.name
        if self.choices or not self.varies:
            values = listed((value_text(self.feature, v) for v in self.choices or [self.low]), 6)
            return f"{name} ({values})" if self.varies else f"{name} = {values}"
        steps = f" in steps of {self.step:g}" if self.step else ""
        return f"{name} ({self.low:g} to {self.high:g}{steps})"

    def allows(self, values: Floats) -> Bools:
        if self.choices:
            return np.isin(values, self.choices)
        return (self.low <= values) & (values <= self.high)

    def at(self, positions: Floats) -> Floats:
        """The values at these positions from 0 to 1."""
        if not self.choices:
            return self.low + positions * (self.high - self.low)
        count = len(self.choices)
        return np.array(self.choices)[np.minimum(positions * count, count - 1).astype(np.int64)]

    def position(self, values: Floats) -> Floats:
        if not self.choices:
            return np.asarray(np.clip((values - self.low) / (self.high - self.low), 0, 1))
        nearest = np.abs(values[:, None] - self.choices).argmin(axis=1)
        return np.asarray((nearest + 0.5) / len(self.choices))

    def rounded(self, values: Floats) -> Floats:
        """To its steps, or else to the digits that matter in a range of its size."""
        if self.step:
            return tidy(self.low + np.round((values - self.low) / self.step) * self.step)
        digits = 3 - math.floor(math.log10(self.high - self.low) + 1e-9)
        return np.clip(np.round(values, digits), self.low, self.high)

    def within(self, low: float, high: float) -> "Variable | None":
        """The part between these ends, if there is one."""
        if self.choices:
            kept = [each for each in self.choices if low <= each <= high]
            return Variable.among(self.feature, kept) if kept else None
        ends = np.array([max(low, self.low), min(high, self.high)])
        if self.step:
            first, last = np.round((ends - self.low) / self.step, 9)
            ends = tidy(self.low + self.step * np.array([np.ceil(first), np.floor(last)]))
        return replace(self, low=ends[0], high=ends[1]) if ends[0] <= ends[1] else None


def tidy(values: Floats) -> Floats:
    """0.3 for 0.1 + 0.2."""
    largest = np.abs(values).max(initial=0, where=np.isfinite(values)) or 1.0
    return np.round(values, 12 - math.ceil(math.log10(largest))) + 0.0


def value_text(feature: Feature, value: float) -> str:
    if np.isnan(value):
        return "(empty)"
    if feature.kind == "category":
        return "(new)" if value == UNSEEN else feature.levels[int(value)]
    return date_text(value) if feature.kind == "date" else f"{value:.6g}"


def as_frame(schema: Schema, X: Floats) -> pd.DataFrame:
    """Encoded settings as users write them."""

    def cells(feature: Feature, values: Floats) -> Any:
        if feature.kind == "category":
            codes = np.nan_to_num(values, nan=UNSEEN).astype(np.int64)
            return np.array([*feature.levels, None], dtype=object)[codes]
        return as_moments(values) if feature.kind == "date" else values

    return pd.DataFrame({f.name: cells(f, v) for f, v in zip(schema.features, X.T, strict=True)})


def recoded(X: Floats, source: Schema, wanted: Schema) -> Floats:
    """Rows of one schema as rows of another, whose categories may have other levels."""
    if source == wanted:
        return X
    columns, found = (
        dict(zip(source.names, zip(source.features, X.T, strict=True), strict=True)),
        [],
    )
    for feature in wanted.features:
        own, values = columns.get(feature.name, (feature, np.full(len(X), np.nan)))
        if own.levels != feature.levels:
            codes = {level: code for code, level in enumerate(feature.levels)}
            new = np.array([*(codes.get(level, UNSEEN) for level in own.levels), np.nan, UNSEEN])
            values = new[np.nan_to_num(values, nan=-2).astype(np.int64)]
        found.append(values)
    return np.column_stack(found)


def read_rows(source: Any, options: ReadOptions, names: Sequence[str], what: str) -> Table:
    """A second table, with some of these columns."""
    if not isinstance(source, pd.DataFrame | str | Path):
        raise InputError(f"{what} must be a file or a DataFrame; got {type(source).__name__}.")
    label = f"the {what} table" if isinstance(source, pd.DataFrame) else None
    return read_table(source, options, name=label, features=names)


def matching(names: Collection[str], table: Table) -> dict[str, str]:
    """The table's column for each of the names that it has, in any letter case and unit."""
    others = {stem(column): column for column in table.columns if column not in names}
    found = {name: name if name in table.columns else others.get(stem(name)) for name in names}
    return {name: column for name, column in found.items() if column}


def read_vary(given: Any, names: NameIndex) -> dict[str, Span | list[Any]]:
    """By column, its range or its choices."""
    found: dict[str, Span | list[Any]] = {}
    for name, value in _assignments(given, names, "vary").items():
        if isinstance(value, str):
            span = re.fullmatch(r"(.*?)\.\.(?!\.)(.*?)(?::(.*))?", value)
            value = tuple(end or None for end in span.groups()) if span else value
        if value is None:
            found[name] = Span()
        elif _is_span(value):
            found[name] = Span(*value)
        elif isinstance(value, str):
            found[name] = [part.strip() for part in value.split("|" if "|" in value else ",")]
        else:
            found[name] = list(value) if isinstance(value, Iterable) else [value]
    return found


def read_fix(given: Any, names: NameIndex, varied: Iterable[str]) -> dict[str, Any]:
    found = _assignments(given, names, "fix")
    for name, value in found.items():
        if name in varied:
            raise InputError(f"{shown(name)} is in both --vary and --fix.")
        if value is None or pd.api.types.is_list_like(value):
            raise InputError(f"--fix takes one value for {shown(name)}, as in --fix feed=straw.")
    return found


def fixed(feature: Feature, value: Any) -> Variable:
    return Variable.among(feature, encoded(feature, [value], "fix"))


def varied(feature: Feature, asked: Span | list[Any], seen: Floats) -> Variable:
    """`seen` are the feature's values in the runs."""
    if isinstance(asked, list):
        return Variable.among(feature, encoded(feature, asked, "vary"))
    name = option("vary", feature.name)
    if feature.kind == "category" and asked == Span():
        return Variable.among(feature, range(len(feature.levels)))
    if feature.kind == "category" and None not in asked[:2] and asked.step is None:
        return varied(feature, list(asked[:2]), seen)
    if feature.kind != "number":
        raise InputError(
            f'{name} is not a number. List its values, as in --vary "feed=straw|wood".'
        )
    if asked == Span() and set(seen[~np.isnan(seen)]) == {0, 1}:  # a switch has no half way
        return Variable.among(feature, (0, 1))
    low, high, step = (
        usual or 0.0 if given is None else float(encoded(feature, [given], "vary")[0])
        for given, usual in zip(asked, (feature.low, feature.high, 0.0), strict=True)
    )
    if low > high:
        raise InputError(f"{name}: the range runs backwards, from {low:g} to {high:g}.")
    if asked.step is not None and not 0 < step <= high - low:
        raise InputError(
            f"{name}: the step must be above 0 and fit between {low:g} and {high:g}; got {step:g}."
        )
    start = math.floor(low / step) * step if step and asked.low is None else low
    return Variable(feature, (), start, high, step).within(low, high) or fixed(feature, low)


def encoded(feature: Feature, values: Sequence[Any], flag: str) -> Floats:
    """Typed values are read as a file's cells are, with their units and in any letter case."""
    if not values:
        raise InputError(f"{option(flag, feature.name)} has no value.")
    if feature.kind == "number":
        values = [int(each) if isinstance(each, bool | np.bool_) else each for each in values]
    table = read_table(pd.DataFrame({feature.name: values}), name=f"--{flag}")
    column = feature.read(table, next(iter(table.columns)))
    for value, number in zip(values, column.values, strict=True):
        if not np.isfinite(number) and not (feature.levels and value in ("", *feature.levels)):
            kind = f"a {feature.kind}" + (f" in {feature.unit}" if feature.unit else "")
            hint = " A range is written 150..300." if flag == "vary" else ""
            raise InputError(
                f"{option(flag, feature.name)}: {shown(str(value))} is not {kind}.{hint}"
            )
    codes = Schema((feature,)).encode(table).X[:, 0]
    for value, code in zip(values, codes, strict=True):
        if feature.levels and not code >= 0:
            raise unknown(f"value of {shown(feature.name)} in --{flag}:", value, feature.levels)
    return codes


def _is_span(value: Any) -> bool:
    """A tuple of two or three, or a list of two numbers. Any other collection holds choices."""
    if isinstance(value, tuple) and len(value) in (2, 3):
        return not (len(value) == 3 and all(isinstance(v, str) and v[:1].isalpha() for v in value))
    return isinstance(value, list) and len(value) == 2 and all(isinstance(v, Real) for v in value)


def _assignments(given: Any, names: NameIndex, flag: str) -> dict[str, Any]:
    """From a mapping, or from texts such as `temp=150..300,time`. A bare name has None."""
    pairs: list[tuple[str, Any]] = []
    if isinstance(given, Mapping | pd.Series):
        pairs, given = [(names.one(name, flag), value) for name, value in given.items()], None
    for text in as_strings(given):
        pieces, open_value = text.split(","), False
        while pieces:
            # Names may hold commas and equals signs, so the longest run that names something wins.
            for size in range(min(len(pieces), 6), 0, -1):
                if new := _assignment(",".join(pieces[:size]), size > 1, names, flag):
                    pairs += new
                    open_value = new[-1][1] is not None
                    break
            else:
                if open_value and "=" not in pieces[0]:
                    pairs[-1] = pairs[-1][0], f"{pairs[-1][1]},{pieces[0].strip()}"
                elif pieces[0].strip():
                    raise names.unknown(pieces[0].partition("=")[0].strip(), flag)
            pieces = pieces[size:]
    found = dict(pairs)
    if len(found) < len(pairs):
        twice = next(name for name in found if [each for each, _ in pairs].count(name) > 1)
        raise InputError(f"{shown(twice)} is in --{flag} twice.")
    return found


def _assignment(text: str, joined: bool, names: NameIndex, flag: str) -> list[tuple[str, Any]]:
    if text.strip() and names.matches(text.strip()):
        return [(names.one(text.strip(), flag), None)]
    name, _, value = map(str.strip, text.rpartition("="))
    if name and names.matches(name) and not (joined and "," in value):
        return [(names.one(name, flag), value)]
    ends = text.split(":")
    if len(ends) == 2 and not joined and all(map(names.matches, ends)):
        return [(each, None) for each in names.several(text, flag)]
    return []
