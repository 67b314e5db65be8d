"""What `optimise` and `suggest` return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ensemblr.arrays import Ints
from ensemblr.display.data_formats import plain
from ensemblr.display.document import (
    WIDTH,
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
from ensemblr.model.decide.goals import Aim

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ANSWERS = ("prediction", "lower", "upper")
MOST_ROWS_SHOWN = 40
MOST_INPUTS_SHOWN = 30


@dataclass(frozen=True, eq=False, repr=False)
class Decision(Presentable):
    """`table` has the settings, best first, then the columns of `predict`. `best_runs` has the
    best run so far for each aim, and `runs` all that are known, with their measured outputs."""

    title: str
    table: pd.DataFrame
    best_runs: pd.DataFrame
    runs: pd.DataFrame
    summary: list[str]
    notes: list[str]
    aims: Sequence[Aim]
    outputs: Mapping[str, str]  # the ending of each one's columns
    level: float
    simulated: bool
    facts: dict[str, Any] = field(default_factory=dict)  # more keys for JSON
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)  # more columns for people

    def figure(self) -> "Figure":
        """The trade-off between the aims, beside the runs so far."""
        from ensemblr.model.decide.drawing import draw_front  # matplotlib is slow to import

        if len(self.aims) < 2:
            raise InputError("The figure shows a trade-off, so it needs two or three aims.")
        return draw_front(self)

    def answers(self, name: str) -> list["pd.Series[float]"]:
        """An output's prediction, lower and upper end; or just the values of any other column."""
        if name not in self.outputs:
            return [self.table[name]]
        return [self.table[kind + self.outputs[name]] for kind in ANSWERS]

    def document(self) -> Document:
        blocks: list[Block] = [*map(Paragraph, self.summary), *self._grids()]
        if len(self.table) > MOST_ROWS_SHOWN:
            blocks.append(
                Paragraph(f"These are the first {MOST_ROWS_SHOWN} rows. --out saves all.")
            )
        blocks += [Heading("Notes"), Bullets(self.notes)] if self.notes else []
        return Document(self.title, blocks)

    def notices(self) -> list[str]:
        return [*self.summary, *self.notes]

    def to_frame(self) -> pd.DataFrame:
        return self.table

    def to_dict(self) -> dict[str, Any]:
        aims = {aim.name: "maximise" if aim.sign > 0 else "minimise" for aim in self.aims}
        content = {"aims": aims, **self.facts, "level": self.level, "simulated": self.simulated}
        tables = {
            key: frame.astype(object).where(frame.notna(), None)
            for key, frame in (("table", self.table), ("best_runs", self.best_runs))
        }
        return dict(plain(content | tables | {"summary": self.summary, "notes": self.notes}))

    def _grids(self) -> list[Grid]:
        count, best = min(len(self.table), MOST_ROWS_SHOWN), self.best_runs
        blank = [""] * len(best)

        def cells(values: "pd.Series[Any]", name: str) -> list[Any]:
            return [*values.iloc[:count], *best.get(name, [None] * len(best))]

        answers = {kind + end for end in self.outputs.values() for kind in ANSWERS} | {"note"}
        inputs = [name for name in self.table if name not in answers]
        fixed = self.facts.get("fixed", ())  # the notes give those, if the best run has them too
        shown = [n for n in inputs if n not in fixed or len(set(cells(self.table[n], n))) > 1]
        columns = [
            Column(
                name,
                [*map(_cell, cells(self.table[name], name))],
                self.table[name].dtype.kind in "fi",
            )
            for name in shown[:MOST_INPUTS_SHOWN]
        ]
        for name in self.outputs:
            predicted, lower, upper = self.answers(name)
            ranges = [
                interval_text(*ends) for ends in zip(lower[:count], upper[:count], strict=True)
            ]
            values = np.array(cells(predicted, name), np.float64)
            columns.append(Column.of_numbers(name, values))
            columns.append(Column(f"{100 * self.level:g}% interval", ranges + blank, True))
        columns += [Column(name, [*own[:count], *blank]) for name, own in self.labels.items()]
        names = Column("", [*map(str, range(1, count + 1)), *["best run"] * len(best)])
        grids = [[names]]
        for at, column in enumerate(columns):
            together = columns[at : at + 1 + (column.title in self.outputs)]  # with its interval
            if _width([*grids[-1], *together]) > WIDTH:  # the table goes on underneath
                grids.append([names])
            grids[-1].append(column)
        return [Grid(own) for own in grids if len(own) > 1]


def interval_text(lower: float, upper: float) -> str:
    return f"{number(lower)} to {number(upper)}" if np.isfinite(lower) else ""


def joined(given: pd.DataFrame, answers: Mapping[str, Any]) -> pd.DataFrame:
    """The inputs, then the answers. An input gives way if it has the name of one of those."""
    given = given.rename(columns=lambda name: f"{name} (input)" if name in answers else name)
    return given.assign(**answers)


def indexed_like(table: pd.DataFrame, source: object, rows: Ints) -> pd.DataFrame:
    """With the index of the DataFrame that its rows came from, or their positions in a file."""
    return table.set_axis(source.index[rows] if isinstance(source, pd.DataFrame) else rows)


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.6g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


def _width(columns: Sequence[Column]) -> int:
    return sum(max(map(len, [each.title, *each.cells])) + 2 for each in columns) - 2
