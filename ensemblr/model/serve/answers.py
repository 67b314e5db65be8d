"""From a request's content to predictions. Every value goes through the table reader."""

import json
import threading
from dataclasses import asdict
from typing import Any

import pandas as pd

from ensemblr.data import Feature, Table
from ensemblr.data.cells.column import matching
from ensemblr.data.cells.digits import EITHER_WAY
from ensemblr.display.data_formats import as_csv, plain
from ensemblr.display.phrases import shown
from ensemblr.errors import InputError
from ensemblr.model.model import Model
from ensemblr.options.groups import ReadOptions

MOST_JSON_CELLS = 2_000_000
_SHAPE = "Send one JSON object of feature names and values, or a list of such objects."


class FieldError(InputError):
    """Messages that belong beside fields, by the fields' names."""

    def __init__(self, fields: dict[str, str]) -> None:
        super().__init__(" ".join(f"{name}: {problem}" for name, problem in fields.items()))
        self.fields = fields


class Answers:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._turn = threading.Lock()  # a plugin's estimator need not be safe in threads
        about = {
            target: {"name": each.name, "target": target, "unit": each.unit}
            | asdict(each.provenance)
            for target, each in model.predictors.items()
        }
        self.about = plain({"targets": about} if model.has_several else about[next(iter(model))])

    def to_json(self, body: bytes, level: float) -> dict[str, Any]:
        """One sample's answer, or those of a list of samples under `predictions`."""
        content = _parsed(body)
        table = self.model.read(_frame(content), name="the request")
        try:
            with self._turn:
                columns, flags = self.model.answers_and_flags(table, level)
        except InputError:
            problems = {each.name: _problem(table, each) for each in self.model.schema.features}
            if fields := {name: problem for name, problem in problems.items() if problem}:
                raise FieldError(fields) from None
            raise
        notes = [[note for note, rows in flags.items() if rows[at]] for at in range(len(table))]
        rows = plain(pd.DataFrame(columns).assign(note=list(map("; ".join, notes)), notes=notes))
        answer = rows[0] if isinstance(content, dict) else {"predictions": rows}
        return dict(answer, level=level, notices=table.notes, model=self.about)

    def to_table(
        self, content: bytes, name: str, options: ReadOptions, level: float
    ) -> dict[str, Any]:
        table = self.model.read(content, options, name)
        with self._turn:
            found = self.model.predict_table(table, level)
        answer = {
            "csv": as_csv(found),
            "rows": len(found),
            "noted": int(found["note"].ne("").sum()),
        }
        return answer | {"level": level, "notices": table.notes, "model": self.about}


def _parsed(body: bytes) -> Any:
    try:
        content = json.loads(body)
        json.dumps(content, ensure_ascii=False).encode()  # JSON can spell half a character
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not valid JSON ({error}). {_SHAPE}") from error
    return content


def _frame(content: Any) -> pd.DataFrame:
    rows = content if isinstance(content, list) else [content]
    if not (rows and all(isinstance(row, dict) and row for row in rows)):
        raise InputError(_SHAPE)
    if len(rows) * len(set().union(*rows)) > MOST_JSON_CELLS:
        raise InputError(f"The limit is {MOST_JSON_CELLS:,} values. Send fewer rows at a time.")
    nested = {name for row in rows for name, cell in row.items() if isinstance(cell, list | dict)}
    if nested:
        raise FieldError(dict.fromkeys(sorted(nested), "Give one number or text, or null."))
    return pd.DataFrame(rows, dtype=object)


def _problem(table: Table, feature: Feature) -> str:
    """The reader's complaint, without its advice on command-line options."""
    if not (names := table.names.matches(feature.name)):
        return "This is missing. Send null if its value is unknown."
    for problem in feature.read(table, names[0]).problems:
        at = int(problem.cells.argmax())
        cell = table.cells_of(names[0]).text[at : at + 1]
        text, advice = cell[0].as_py() or "inf", ""
        if feature.kind == "date":
            advice = " Write it as 2024-01-31."
        elif matching(cell, EITHER_WAY)[0]:
            advice = f" Write {text}0 or {text.replace(',', '').replace('.', '')}."
        where = f"Row {at + 1}: " if len(table) > 1 else ""
        return f"{where}{shown(text)} {problem.cause}.{advice}"
    return ""
