"""Saves a model, and says what was saved."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ensemblr.display.data_formats import plain
from ensemblr.display.document import (
    Block,
    Bullets,
    Column,
    Document,
    Grid,
    Heading,
    Paragraph,
    settings_text,
)
from ensemblr.display.presentable import Presentable
from ensemblr.errors import InputError, cause, listed
from ensemblr.files import check_writable, write_atomically
from ensemblr.model.file import is_model_file, model_entries, model_from, types_to_trust, zipped
from ensemblr.model.members import SKOPS_ENTRY, trust_options
from ensemblr.model.model import Model
from ensemblr.model.predictor import Predictor
from ensemblr.plugin.learner import TRAINING_ROWS
from ensemblr.plugin.registry import Registry


@dataclass(frozen=True, eq=False, repr=False)
class SavedModel(Presentable):
    """A model, and facts about its file."""

    model: Model
    path: Path
    holding_rows: list[str]
    perhaps_holding_rows: list[str]
    trust: list[str]

    def notices(self) -> list[str]:
        return [*self.model.notes, *self.file_notices()]

    def file_notices(self) -> list[str]:
        notices = []
        if self.holding_rows:
            needs = listed(self.holding_rows)
            notices.append(f"The file holds training rows, which are needed by {needs}.")
        if self.perhaps_holding_rows:
            notices.append(
                f"The file may hold training rows in {listed(self.perhaps_holding_rows)}."
            )
        if self.trust:
            notices.append(f"Opening the file needs {trust_options(self.trust)}")
        for each in self.model.predictors.values():
            if shortfall := each.calibration and each.calibration.shortfall(0.9):
                notices.append(f"For {each.target} there will be {shortfall}.")
        return notices

    def document(self) -> Document:
        blocks: list[Block] = []
        for predictor in self.model.predictors.values():
            table = _members(predictor)
            columns = [
                Column("member", list(table["member"])),
                Column.of_numbers("weight", table["weight"], style=".2f"),
                Column("settings", list(table["settings"])),
            ]
            blocks += [Paragraph(predictor.description), Grid(columns)]
        blocks += [Heading("Notes"), Bullets(notices)] if (notices := self.notices()) else []
        name = "the model" if self.model.has_several else self.model.predictor.name
        return Document(f"Saved {name} to {self.path}", blocks)

    def to_frame(self) -> pd.DataFrame:
        tables = [
            _members(each).assign(**{"target": target} if self.model.has_several else {})
            for target, each in self.model.predictors.items()
        ]
        return pd.concat(tables, ignore_index=True)

    def to_dict(self) -> dict[str, Any]:
        model = self.model
        described = {
            target: {"name": each.name, "target": target, "task": each.task.name}
            | asdict(each.provenance)
            | asdict(each.ensemble)
            | {"features": each.schema.names}
            | ({"classes": model.classes} if model.classes else {})
            for target, each in model.predictors.items()
        }
        body = {"targets": described} if model.has_several else described[model.predictor.target]
        return dict(
            plain({"path": self.path} | body | {"trust": self.trust, "notes": self.notices()})
        )


def _members(predictor: Predictor) -> pd.DataFrame:
    weights, facts = predictor.ensemble.weights, predictor.provenance
    rows = [(n, weights[n], settings_text(m.settings)) for n, m in predictor.members.items()]
    table = pd.DataFrame(rows, columns=["member", "weight", "settings"])
    return table.assign(dataset=facts.dataset, applies_to=facts.applies_to)


def check_destination(path: Path, overwrite: bool) -> None:
    """An older model may be replaced; any other file only if the user says so."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'model.ensemblr'}.")
    check_writable(path)
    if path.exists() and path.stat().st_size and not (overwrite or is_model_file(path)):
        raise InputError(f"{path} exists and is not a model. Choose another name, or --overwrite.")


def save_model(model: Model, path: Path, registry: Registry) -> SavedModel:
    """Written only once it is known to open again."""
    entries = model_entries(model, registry)
    trust = types_to_trust(entries)
    try:
        model_from(entries, "The model", registry, trust)
    except Exception as error:
        raise InputError(
            f"The model would not open again, so it was not saved. {cause(error)}"
        ) from error
    write_atomically(path, zipped(entries))

    def members_with(entry: str) -> list[str]:
        names = dict.fromkeys(name for each in model.predictors.values() for name in each.members)
        return [n for n in names if any(path.endswith(f"members/{n}/{entry}") for path in entries)]

    holding = members_with(f"estimator/{TRAINING_ROWS}.npy")
    if any(each.domain for each in model.predictors.values()):
        holding.append("the intervals, the check for unfamiliar rows, explain and optimise")
    return SavedModel(model, path, holding, members_with(SKOPS_ENTRY), trust)
