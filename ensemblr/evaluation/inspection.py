"""What `inspect` returns."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import pandas as pd

from ensemblr.data import Audit, Finding, audit
from ensemblr.data.selecting.select import candidate_rows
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
    audit: Audit
    obstacle: str | None  # the error that `evaluate` would stop with

    @classmethod
    def of(cls, source: Source) -> Self:
        table, selection, samples, obstacle = source.table, source.selection, None, None
        target = next(iter(source.targets), None)
        try:
            samples = source.samples() if target else None
        except InputError as error:  # a table that cannot be evaluated is the one to inspect
            obstacle = str(error)
        audited = audit(table, samples, selection)
        _, rows, notes = candidate_rows(table, selection)
        count, notes = (
            (len(samples), samples.notes) if samples else (len(rows), table.notes + notes)
        )
        return cls(table.name, source.simulated, count, target, notes, audited, obstacle)

    @property
    def table(self) -> pd.DataFrame:
        return self.audit.columns

    @property
    def findings(self) -> list[Finding]:
        return self.audit.findings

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
