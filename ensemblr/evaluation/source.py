"""From a dataset's name, a path or a DataFrame to a table."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from ensemblr.data import Samples, Selection, Table, read_table, select_samples
from ensemblr.errors import InputError, unknown
from ensemblr.evaluation.options import Options
from ensemblr.plugin.registry import Registry

Data: TypeAlias = str | Path | pd.DataFrame


@dataclass(frozen=True, eq=False)
class Source:
    """A table, what the user (or a named dataset) selects from it, and any table to test on."""

    table: Table
    selection: Selection
    simulated: bool = False
    test: Table | None = None

    @classmethod
    def open(cls, data: Data, options: Options, registry: Registry) -> "Source":
        if not isinstance(data, str | Path | pd.DataFrame):
            raise InputError(
                f"data must be a dataset's name, a path or a DataFrame; got {type(data).__name__}."
            )
        test = None if options.run.test is None else read_table(options.run.test, options.read)
        is_name = isinstance(data, str) and data != "-" and Path(data).stem == data
        if not (is_name and not Path(str(data)).is_file()):
            return cls(read_table(data, options.read), options.selection, test=test)
        if data not in registry.datasets:
            raise unknown("file or dataset", data, registry.datasets)
        dataset = registry.datasets[str(data)]
        table = read_table(dataset.load(), options.read, name=dataset.name)
        selection = replace(options.selection, target=options.selection.target or dataset.target)
        return cls(table, selection, dataset.simulated, test)

    def samples(self) -> Samples:
        """Their notes tell the whole story, from the file to the rows that are used."""
        samples = select_samples(self.table, self.selection)
        return replace(samples, notes=[*self.table.notes, *samples.notes])


def labelled(name: str, simulated: bool) -> str:
    """A table's name as every output shows it."""
    return f"{name} (simulated stand-in)" if simulated else name
