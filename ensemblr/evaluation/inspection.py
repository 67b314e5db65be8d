"""What `inspect` returns."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ensemblr.data import Finding, audit
from ensemblr.data.auditing.findings import Scope
from ensemblr.data.cells.dates import date_text
from ensemblr.display.data_formats import plain
from ensemblr.display.document import (
    Block,
    Bullets,
    Column,
    Document,
    Grid,
    Heading,
    Paragraph,
    number,
)
from ensemblr.display.presentable import Presentable
from ensemblr.errors import InputError
from ensemblr.evaluation.source import Source
from ensemblr.plugin.dataset import labelled


@dataclass(frozen=True, eq=False, repr=False)
class Inspection(Presentable):
    """How a table was read, each column's summary, and what looks wrong with it."""

    name: str
    simulated: bool
    rows: int
    target: str | None
    notes: list[str]
    table: pd.DataFrame
    findings: list[Finding]
    obstacle: str | None  # the error that `evaluate` would stop with

    @classmethod
    def of(cls, source: Source) -> Self:
        target, samples, obstacle = next(iter(source.targets), None), None, None
        try:
            samples = source.samples() if target else None
        except InputError as error:  # a table that cannot be evaluated is the one to inspect
            obstacle = str(error)
        audited = audit(source.table, samples, source.selection)
        scope = audited.scope
        about = len(scope.rows), target, samples.notes if samples else scope.notes
        found = _summary(scope), audited.findings, obstacle
        return cls(source.table.name, source.simulated, *about, *found)

    def document(self) -> Document:
        table = self.table
        numbers, dated = table[table["kind"] == "number"], table[table["dates"] != ""]

        def words(rows: pd.DataFrame, *names: str) -> list[Column]:
            return [Column(name, list(rows[name])) for name in names if any(rows[name])]

        counts = [Column.of_numbers(it, table[it], style=".0f") for it in ("missing", "distinct")]
        figures = [
            Column(name, [number(value, ".4g") for value in numbers[name]], numeric=True)
            for name in ("min", "median", "max", "sd")
        ] + [
            Column.of_numbers(name.title(), numbers[name], style=".2f")
            for name in ("spearman", "pearson")
            if name in table
        ]
        blocks: list[Block] = [
            Heading("How it was read"),
            Bullets(self.notes or ["Every row and column was taken as it stands."]),
            Heading("Columns"),
            Grid([*words(table, "column", "kind", "unit", "role"), *counts]),
        ]
        if len(numbers):
            against = f", and correlations with {self.target}" if "pearson" in table else ""
            blocks += [Heading(f"Numbers{against}"), Grid([*words(numbers, "column"), *figures])]
        if len(dated):
            blocks += [Heading("Dates"), Grid(words(dated, "column", "dates"))]
        blocks += [
            Heading("What to check"),
            Bullets([finding.message for finding in self.findings] or ["Nothing looks wrong."]),
        ]
        if self.obstacle:
            blocks.append(Paragraph(f"`evaluate` would stop: {self.obstacle}", important=True))
        if not self.target:
            blocks.append(Paragraph("Add --target COLUMN for correlations and the leak checks."))
        label = labelled(self.name, self.simulated)
        return Document(f"{label}: {self.rows:,} rows, {len(table)} columns", blocks)

    def notices(self) -> list[str]:
        messages = [finding.message for finding in self.findings]
        return [*self.notes, *messages, *filter(None, [self.obstacle])]

    def to_frame(self) -> pd.DataFrame:
        return self.table.assign(dataset=labelled(self.name, self.simulated))

    def to_dict(self) -> dict[str, Any]:
        content = {
            "dataset": {
                "name": self.name,
                "label": labelled(self.name, self.simulated),
                "rows": self.rows,
                "target": self.target,
                "features": list(self.table.query("role == 'feature'")["column"]),
                "simulated": self.simulated,
            },
            "notes": self.notes,
            "columns": self.table,
            "findings": [asdict(finding) for finding in self.findings],
            "obstacle": self.obstacle,
        }
        return dict(plain(content))


@np.errstate(all="ignore")  # absurd values are for the findings to report
def _summary(scope: Scope) -> pd.DataFrame:
    """One line for each column."""
    table, target = scope.table, scope.roles.target
    values = pd.DataFrame({name: scope.values(name) for name in table.columns})
    kinds = pd.Series({name: column.kind for name, column in table.columns.items()})
    roles = dict.fromkeys(values, "not used") | dict.fromkeys(scope.features, "feature")
    roles |= {name: f"{roles[name]} ({why})" for name, why in scope.unused.items()}
    size = values.abs().max().replace(0, 1)  # squares of huge numbers overflow
    numbers, scaled = values.loc[:, kinds == "number"], (values / size).loc[:, kinds != "category"]
    summary = {
        "kind": kinds,
        "role": roles | ({target: "target"} if target else {}),
        "missing": values.isna().sum(),
        "distinct": scope.distinct,
        "min": numbers.min(),
        "median": (numbers / 2).median() * 2,
        "max": numbers.max(),
        "mean": (scaled.mean() * size)[numbers.columns],
        "sd": (scaled.std() * size)[numbers.columns],
    }
    if target in scope.numeric:
        x = scaled[scaled[target].notna()]
        y = (x * 0).add(x[target], axis=0)  # the target in the rows that each column has
        others = (x.count() > 2) & (x.min() < x.max()) & (y.min() < y.max()) & (x.columns != target)
        summary["spearman"] = x.rank().corrwith(y.rank())[others].clip(-1, 1)
        summary["pearson"] = x.corrwith(y)[others].clip(-1, 1)
    summary["unit"] = {name: table.unit(name) for name in values}
    summary["dates"] = dict.fromkeys(values, "") | {
        name: f"{date_text(days.min())} to {date_text(days.max())}"
        for name, days in values.loc[:, (kinds == "date") & values.notna().any()].items()
    }
    return pd.DataFrame(summary, index=values.columns).reset_index(names="column")
