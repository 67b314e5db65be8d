"""From a dataset's name, a path, a DataFrame, or X and y, to a table and its targets."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ensemblr.data import Samples, Table, read_table, select_samples
from ensemblr.data.derived import derive
from ensemblr.data.expressions import Expression
from ensemblr.errors import InputError, unknown
from ensemblr.options.declaring import as_strings
from ensemblr.options.groups import Data, ReadOptions, Selection
from ensemblr.plugin.dataset import labelled
from ensemblr.plugin.registry import Registry


@dataclass(frozen=True, eq=False)
class Source:
    """A table with its derived columns, and what the user (or a named dataset) selects from it."""

    table: Table
    selection: Selection
    targets: list[str]
    derived: dict[str, Expression]
    simulated: bool = False

    @classmethod
    def open(
        cls, data: Data, reading: ReadOptions, selection: Selection, registry: Registry
    ) -> Self:
        data, target = _joined(data, selection.target)
        data, group = _with_groups(data, selection.group)
        table, usual_target, simulated = open_table(data, reading, registry)
        targets = table.names.several(usual_target if target is None else target, "target")
        table, derived = derive(table, selection.derive, targets)
        features = as_strings(selection.features)
        features = [*features, *derived] if features else []
        selection = replace(
            selection, target=targets or None, features=features or None, group=group
        )
        return cls(table, selection, targets, derived, simulated)

    @property
    def label(self) -> str:
        return labelled(self.table.name, self.simulated)

    def samples(self, target: str | None = None) -> Samples:
        """Their notes tell the whole story, from the file to the rows that are used."""
        samples = select_samples(self.table, self.selection, target, self.derived)
        return replace(samples, notes=[*self.table.notes, *samples.notes])


def open_table(
    data: Any, reading: ReadOptions, registry: Registry
) -> tuple[Table, str | None, bool]:
    """The table, its target if it is a named dataset, and whether it is simulated."""
    if not isinstance(data, str | Path | pd.DataFrame):
        raise InputError(
            "data must be a dataset's name, a path, a DataFrame, or an array X followed by y; "
            f"got {type(data).__name__}."
        )
    is_name = isinstance(data, str) and data != "-" and Path(data).stem == data
    if not is_name or Path(str(data)).is_file():
        return read_table(data, reading), None, False
    if data not in registry.datasets:
        raise unknown("file or dataset", data, registry.datasets)
    dataset = registry.datasets[str(data)]
    return read_table(dataset.load(), reading, name=dataset.name), dataset.target, dataset.simulated


def _joined(X: Any, y: Any) -> tuple[Any, Any]:
    """scikit-learn's X and y as one table and its targets' names. Anything else stays as it is."""
    if not pd.api.types.is_list_like(y) or _are_names(y, X):
        return X, y
    if isinstance(X, str | Path) or np.ndim(X) != 2 or np.ndim(y) > 2:
        raise InputError(
            "target must name columns of the data, or hold the values for a two-dimensional X."
        )
    if len(X) != len(y):
        raise InputError(f"X has {len(X):,} rows, and y has {len(y):,}.")
    features = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X).add_prefix("x")
    targets = named_targets(y)
    if not isinstance(getattr(y, "name", None), str) and not isinstance(y, pd.DataFrame):
        while targets.columns.isin(features.columns).any():
            targets = targets.add_suffix("_")
    features = features.drop(columns=targets.columns, errors="ignore")
    pieces = [features.reset_index(drop=True), targets.reset_index(drop=True)]
    return pd.concat(pieces, axis=1), list(targets.columns)


def _with_groups(data: Any, group: Any) -> tuple[Any, Any]:
    """A label for each row, as scikit-learn's `groups`, becomes a column of the table."""
    is_labels = isinstance(data, pd.DataFrame) and pd.api.types.is_list_like(group)
    if not is_labels or len(group) != len(data) or _are_names(group, data):
        return data, group
    name = "group"
    while name in data.columns:
        name += "_"
    return data.assign(**{name: pd.Categorical(group)}), name


def named_targets(y: Any) -> pd.DataFrame:
    """A column for each target, named y, or y0, y1, …, if it came without a name."""
    targets = pd.DataFrame(y)
    if all(isinstance(name, str) for name in targets.columns):
        return targets
    count = targets.shape[1]
    return targets.set_axis(["y"] if count == 1 else [f"y{at}" for at in range(count)], axis=1)


def _are_names(target: Any, data: Any) -> bool:
    """A list of words as long as the table holds each row's class, unless it names its columns."""
    if isinstance(target, pd.Series | pd.DataFrame) or not all(isinstance(t, str) for t in target):
        return False
    one_for_each_row = not isinstance(data, str | Path) and len(target) == len(data)
    return not one_for_each_row or set(target) <= set(getattr(data, "columns", ()))
