"""Descriptive statistics of the rows and columns that were used."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats
from ensemblr.data import Feature, Samples
from ensemblr.data.cells.column import Kind
from ensemblr.data.cells.dates import date_text
from ensemblr.display.document import Block, Column, Grid, Heading, Paragraph, numbers_in, style_for
from ensemblr.errors import listed
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.evaluation.set_aside import TestSet

MOST_SHOWN = 60  # features; tables/data.csv has them all
MOST_LEVELS = 8
_SHOWN = {"mean": "mean", "sd": "SD", "min": "min", "median": "median", "max": "max"}


@dataclass(frozen=True, eq=False)
class UsedData:
    """One table's features and then its targets, in every row that some target used.

    `frame` has floats for numbers and dates, and text for categories.
    """

    label: str
    frame: pd.DataFrame
    columns: dict[str, Feature]
    targets: list[str]

    def of_kind(self, kind: str) -> pd.DataFrame:
        return self.frame[[name for name, each in self.columns.items() if each.kind == kind]]

    @cached_property
    def statistics(self) -> pd.DataFrame:
        numbers = self.of_kind("number")
        size = 2.0 ** np.frexp(numbers.abs().max().astype(float) / 2)[1]  # or cubes could overflow
        scaled = numbers / size
        found = {"mean": scaled.mean(), "sd": scaled.std(), "min": scaled.min()}
        shares = {"lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75}
        found |= {name: scaled.quantile(share) for name, share in shares.items()}
        found["max"] = scaled.max()
        values = {name: _levels_text(own) for name, own in self.of_kind("category").items()}
        values |= {name: _dates_text(own) for name, own in self.of_kind("date").items()}
        columns = {
            "role": {n: "target" if n in self.targets else "feature" for n in self.columns},
            "kind": {name: each.kind for name, each in self.columns.items()},
            "unit": {name: each.unit for name, each in self.columns.items()},
            "rows": self.frame.count(),
            "empty": self.frame.isna().sum(),
            **{name: each * size for name, each in found.items()},
            "skewness": scaled.skew(),
            "values": values,
            "dataset": self.label,
        }
        return pd.DataFrame(columns, index=list(self.columns)).reset_index(names="column")

    def blocks(self) -> list[Block]:
        every = self.statistics
        table = every[(every.index < MOST_SHOWN) | (every["role"] == "target")]
        numbers, others = table[table["kind"] == "number"], table[table["kind"] != "number"]
        blocks: list[Block] = [
            Heading(f"Descriptive statistics of the {len(self.frame):,} rows used ({self.label})")
        ]
        if len(numbers):
            skewness = Column.of_numbers("skewness", numbers["skewness"], style=".2f")
            blocks.append(Grid([*_naming(numbers), *_in_each_rows_style(numbers), skewness]))
        if len(others):
            blocks.append(Grid([*_naming(others), Column("values (rows)", list(others["values"]))]))
        if more := len(every) - len(table):
            blocks.append(Paragraph(f"tables/data.csv also has the other {more:,} features."))
        return blocks


def used_data(by_label: Mapping[str, Evaluation]) -> list[UsedData]:
    """Several targets share their table, and several datasets do not."""
    by_source: dict[object, list[Evaluation]] = {}
    for evaluation in by_label.values():
        by_source.setdefault(evaluation.selected.source, []).append(evaluation)
    return [_of_one_table(evaluations) for evaluations in by_source.values()]


def with_unit(name: str, unit: str) -> str:
    return name if f"{unit})" in name or unit in ("", *name.split()) else f"{name} ({unit})"


def _of_one_table(evaluations: list[Evaluation]) -> UsedData:
    features = {f.name: f for each in evaluations for f in each.samples.schema.features}
    targets = {each.samples.target: _as_feature(each) for each in evaluations}
    frame = pd.concat(map(_rows_of, evaluations))
    if len(evaluations) > 1:
        frame = frame.groupby(level=0).first()
    columns = features | targets
    return UsedData(evaluations[0].label, frame[list(columns)], columns, list(targets))


def _as_feature(evaluation: Evaluation) -> Feature:
    samples = evaluation.samples
    kind: Kind = "category" if samples.classes else "number"
    return Feature(samples.target, kind, samples.classes, unit=samples.unit)


def _rows_of(evaluation: Evaluation) -> pd.DataFrame:
    """Rows that were held out of the same table belong to the data as much as the others."""
    samples, test = evaluation.samples, evaluation.test
    parts: list[Samples | TestSet] = (
        [samples, test] if test and test.table is evaluation.selected.source.table else [samples]
    )
    values = np.vstack([np.column_stack([part.X, part.y]) for part in parts])
    columns = zip([*samples.schema.features, _as_feature(evaluation)], values.T, strict=True)
    rows = np.concatenate([part.rows for part in parts])
    return pd.DataFrame({each.name: _decoded(each, own) for each, own in columns}, rows)


def _decoded(feature: Feature, values: Floats) -> object:
    if feature.kind != "category":
        return values
    return np.array([*feature.levels, None], object)[np.nan_to_num(values, nan=-1).astype(int)]


def _levels_text(values: pd.Series) -> str:
    counts = values.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    return listed((f"{level} ({count:,})" for level, count in counts.items()), MOST_LEVELS)


def _dates_text(days: pd.Series) -> str:
    return f"{date_text(days.min())} to {date_text(days.max())}" if days.count() else ""


def _naming(table: pd.DataFrame) -> list[Column]:
    names = [
        with_unit(name, unit) + (", target" if role == "target" else "")
        for name, unit, role in table[["column", "unit", "role"]].to_numpy()
    ]
    return [Column("column", names), Column.of_numbers("n", table["rows"], style=".0f")]


def _in_each_rows_style(table: pd.DataFrame) -> list[Column]:
    rows = [_row_cells(*values) for values in table[list(_SHOWN)].to_numpy()]
    columns = zip(_SHOWN.values(), zip(*rows, strict=True), strict=True)
    return [Column(title, cells, numeric=True) for title, cells in columns]


def _row_cells(mean: float, sd: float, *others: float) -> list[str]:
    """Each row has a unit of its own. Its spread says how many decimals tell its values apart."""
    style = style_for([3 * sd if sd > 0 else mean])
    # Values that agree in their first five figures, as times and coordinates do, need more.
    shared = int(np.log10(max(abs(mean) / sd, 1))) if sd > 0 else 0
    first, *rest = numbers_in([mean, *others], f".{shared + 3}g" if shared >= 5 else style)
    return [first, *numbers_in([sd], style), *rest]
