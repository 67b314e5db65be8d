"""What `learners` and `datasets` return."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ensemblr.display.data_formats import plain
from ensemblr.display.document import Column, Document, Grid
from ensemblr.display.presentable import Presentable
from ensemblr.errors import listed
from ensemblr.plugin.dataset import labelled
from ensemblr.plugin.registry import Catalogue, Registry


@dataclass(frozen=True, eq=False, repr=False)
class Listing(Presentable):
    """Tables of what is installed, by kind. The first is the main one."""

    tables: dict[str, pd.DataFrame]

    @property
    def table(self) -> pd.DataFrame:
        return next(iter(self.tables.values()))

    def document(self) -> Document:
        grids = [
            Grid(
                [
                    Column(kind if c == "name" else c, list(table[c]))
                    for c in ("name", "description", "tasks", "from")
                    if c in table
                ]
            )
            for kind, table in self.tables.items()
        ]
        return Document(f"Installed {listed(self.tables)}", grids)

    def to_frame(self) -> pd.DataFrame:
        return self.table

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self.tables))


def list_learners(registry: Registry) -> Listing:
    fields = ("role", "default", "max_rows", "max_cells", "task")
    tables = [_table(registry.learners(task), *fields) for task in ("regression", "classification")]
    both = pd.concat(tables, ignore_index=True)
    learners = both.drop_duplicates("name", ignore_index=True).drop(columns="task")
    learners["default"] = ["by table size" if callable(d) else d for d in learners["default"]]
    learners["tasks"] = learners["name"].map(both.groupby("name")["task"].agg(", ".join))
    searches, stackers = _table(registry.searches, "adaptive"), _table(registry.stackers)
    return Listing({"learners": learners, "searches": searches, "stackers": stackers})


def list_datasets(registry: Registry) -> Listing:
    table = _table(registry.datasets, "target", "simulated")
    table["description"] = list(map(labelled, table["description"], table["simulated"]))
    return Listing({"datasets": table})


def _table(catalogue: Catalogue[Any], *fields: str) -> pd.DataFrame:
    rows = [
        [name, record.description, catalogue.origins[name], *(getattr(record, f) for f in fields)]
        for name, record in catalogue.items()
    ]
    return pd.DataFrame(rows, columns=["name", "description", "from", *fields], dtype=object)
