"""What it takes to run something again, and to tell one run from another."""

import hashlib
import importlib.metadata
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ensemblr import __version__
from ensemblr.engine.fingerprint import fingerprint, library_versions
from ensemblr.evaluation.set_aside import Selected
from ensemblr.options.as_typed import as_typed, command_line
from ensemblr.options.declaring import as_strings
from ensemblr.options.groups import Options
from ensemblr.plugin.learner import Learner

HOW_IT_RUNS = ("jobs", "scheduler", "out", "overwrite", "full")  # none of them changes a number


@dataclass(frozen=True, eq=False)
class Record:
    """`kind` is "evaluate" or a study's name. `selected` has one entry per target or dataset."""

    kind: str
    selected: Sequence[Selected]
    options: Options

    @cached_property
    def keywords(self) -> dict[str, Any]:
        given = self.options.given() | {"seed": self.options.seed}
        if "target" in given and as_typed("target", given["target"]) is None:  # it was y itself
            given["target"] = self.selected[0].source.targets
        return {k: v for k, v in given.items() if k not in HOW_IT_RUNS and v is not None}

    @cached_property
    def datasets(self) -> list[dict[str, Any]]:
        return [
            {"name": samples.name, "rows": len(samples), "sha256": _hash_of(samples.frame)}
            | ({"test_sha256": _hash_of(test.table.frame.iloc[test.rows])} if test else {})
            for samples, test in ((each.samples, each.test) for each in self.selected)
        ]

    @cached_property
    def identity(self) -> str:
        """Equal for runs that give the same numbers. Files count by content, not by path."""
        parts: list[Any] = [self.kind, __version__, self.datasets]
        for keyword, value in sorted(self.keywords.items()):
            if keyword == "plugin":
                parts += [Path(path).read_bytes() for path in as_strings(value)]
            elif keyword != "test":
                words = as_typed(keyword, value)
                parts.append(words or [keyword, np.asarray(value) if keyword == "folds" else value])
        return fingerprint(parts)

    def to_dict(self) -> dict[str, Any]:
        data = getattr(self.options, "data", None)
        command = "evaluate" if self.kind == "evaluate" else f"study {self.kind}"
        several = data if isinstance(data, list | tuple) else [data]
        line, python_only = command_line(command, several, self.keywords)
        return {
            "kind": self.kind,
            "identity": self.identity,
            "command": line,
            "python_only": python_only,
            "options": {keyword: _stored(value) for keyword, value in self.keywords.items()},
            "data": self.datasets,
            "versions": _versions(),
        }


def _versions() -> dict[str, str]:
    plugins = importlib.metadata.entry_points(group="ensemblr")
    return (
        {entry.dist.name: entry.dist.version for entry in plugins if entry.dist}
        | {"ensemblr": __version__, "python": platform.python_version()}
        | library_versions()
    )


def _hash_of(frame: pd.DataFrame) -> str:
    """Of the names and values as they were read, so that a file's format plays no part."""
    digest = hashlib.sha256()
    for name, column in frame.items():
        numeric = column.dtype.kind == "f"
        cells = (
            column.to_numpy("<f8").tobytes()
            if numeric
            else column.to_json(date_format="iso").encode()
        )
        digest.update(f"{name!r}{len(cells)}".encode() + cells)
    return digest.hexdigest()


def _stored(value: Any) -> Any:
    if isinstance(value, Learner):
        return {"name": value.name, "estimator": repr(value.estimator)}
    if isinstance(value, pd.DataFrame):
        return f"a DataFrame of {len(value)} rows"
    if isinstance(value, list | tuple | pd.Series | range):
        return [_stored(item) for item in value]
    return value
