"""Saves a model, and says what was saved."""

import os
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
from ensemblr.files import write_atomically
from ensemblr.model.file import is_model_file, model_entries, model_from, types_to_trust, zipped
from ensemblr.model.members import SKOPS_ENTRY, trust_options
from ensemblr.model.model import Model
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
        return [*self.model.remarks, *self.file_notices()]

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
        if shortfall := self.model.calibration.shortfall(0.9):
            notices.append(f"There will be {shortfall}.")
        return notices

    def document(self) -> Document:
        table, notices = self.to_frame(), self.notices()
        columns = [
            Column("member", list(table["member"])),
            Column.of_numbers("weight", table["weight"], style=".2f"),
            Column("settings", list(table["settings"])),
        ]
        blocks: list[Block] = [Paragraph(self.model.description), Grid(columns)]
        blocks += [Heading("Notes"), Bullets(notices)] if notices else []
        return Document(f"Saved {self.model.name} to {self.path}", blocks)

    def to_frame(self) -> pd.DataFrame:
        model = self.model
        rows = [
            (n, model.blend.weights[n], settings_text(m.settings)) for n, m in model.members.items()
        ]
        table = pd.DataFrame(rows, columns=["member", "weight", "settings"])
        return table.assign(
            dataset=model.provenance.dataset, applies_to=model.provenance.applies_to
        )

    def to_dict(self) -> dict[str, Any]:
        model = self.model
        head = {"path": self.path, "name": model.name, "target": model.target}
        tail = {"features": model.schema.names, "trust": self.trust, "notes": self.notices()}
        return dict(plain(head | asdict(model.provenance) | asdict(model.blend) | tail))


def check_destination(path: Path, overwrite: bool) -> None:
    """An older model may be replaced; any other file only if the user says so."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'model.ensemblr'}.")
    if path.exists() and path.stat().st_size and not (overwrite or is_model_file(path)):
        raise InputError(f"{path} exists and is not a model. Choose another name, or --overwrite.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"Cannot write {path}: {folder} is not a folder that you can write in.")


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
        return [name for name in model.members if f"members/{name}/{entry}" in entries]

    holding = members_with("estimator/training_rows.npy")
    return SavedModel(model, path, holding, members_with(SKOPS_ENTRY), trust)
