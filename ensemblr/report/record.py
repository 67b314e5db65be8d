"""What it takes to run something again, and to tell one run from another."""

import hashlib
import importlib.metadata
import platform
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ensemblr import __version__
from ensemblr.data import Samples
from ensemblr.data.options import as_strings
from ensemblr.display.phrases import option
from ensemblr.engine.fingerprint import fingerprint, library_versions
from ensemblr.evaluation.options import Options
from ensemblr.evaluation.set_aside import TestSet
from ensemblr.plugin.learner import Learner

HOW_IT_RUNS = ("jobs", "scheduler", "out", "overwrite")  # none of them changes a number
_TYPABLE = str | int | float | np.number | Path


@dataclass(frozen=True, eq=False)
class Record:
    """`kind` is "evaluate" or a study's name, and `own` holds the options of that study alone.

    `typed` is each dataset as the user named it, where that is known.
    """

    kind: str
    data: Sequence[tuple[Samples, TestSet | None]]
    options: Options
    own: Mapping[str, Any]
    typed: Sequence[object] = ()

    @cached_property
    def keywords(self) -> dict[str, Any]:
        given = self.options.given() | dict(self.own) | {"seed": self.options.run.seed}
        return {k: v for k, v in given.items() if k not in HOW_IT_RUNS and v is not None}

    @cached_property
    def datasets(self) -> list[dict[str, Any]]:
        return [
            {"name": samples.name, "rows": len(samples), "sha256": _hash_of(samples.frame)}
            | ({"test_sha256": _hash_of(test.table.frame.iloc[test.rows])} if test else {})
            for samples, test in self.data
        ]

    @cached_property
    def identity(self) -> str:
        """Equal for runs that give the same numbers. Files count by content, not by path."""
        parts: list[Any] = [self.kind, __version__, self.datasets]
        for keyword, value in sorted(self.keywords.items()):
            if keyword == "plugin":
                parts += [Path(path).read_bytes() for path in as_strings(value)]
            elif keyword != "test":
                words = _words(keyword, value)
                parts.append(words or [keyword, np.asarray(value) if keyword == "folds" else value])
        return fingerprint(parts)

    def to_dict(self) -> dict[str, Any]:
        typed = self.typed or [samples.name for samples, _ in self.data]
        nameless = ("the data", "standard input")
        names = [
            str(n) if isinstance(n, str | Path) and n not in nameless else "DATA" for n in typed
        ]
        words = {keyword: _words(keyword, value) for keyword, value in self.keywords.items()}
        command = "evaluate" if self.kind == "evaluate" else f"study {self.kind}"
        line = ["ensemblr", command, *map(shlex.quote, names), *filter(None, words.values())]
        return {
            "kind": self.kind,
            "identity": self.identity,
            "command": " ".join(line),
            "python_only": ["data"] * ("DATA" in names)
            + [k for k, w in words.items() if w is None],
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
        | {name: importlib.metadata.version(name) for name in ("pandas", "matplotlib")}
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


def _words(keyword: str, value: Any) -> str | None:
    """An option as it is typed. None for a value that only Python can give."""
    flag = keyword.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}"
    if keyword == "settings":
        fixed = {f"{name}.{key}": v for name, own in value.items() for key, v in own.items()}
        flag, value = "set", fixed
    if isinstance(value, Mapping):
        if not all(isinstance(v, _TYPABLE | tuple | None) for v in value.values()):
            return None
        values = [str(v) if name == "*" else f"{name}={v}" for name, v in value.items()]
    elif isinstance(value, _TYPABLE):
        values = [str(value)]
    elif keyword in ("folds", "test") or isinstance(value, Learner):
        return None
    elif all(isinstance(each, _TYPABLE) for each in value):
        values = as_strings(value)
    else:
        return None
    if keyword in ("learners", "tuners", "fractions"):
        values = [",".join(" ".join(values).replace(",", " ").split())]
    return " ".join(option(flag, each) for each in values)


def _stored(value: Any) -> Any:
    if isinstance(value, Learner):
        return {"name": value.name, "estimator": repr(value.estimator)}
    if isinstance(value, pd.DataFrame):
        return f"a DataFrame of {len(value)} rows"
    if isinstance(value, list | tuple | pd.Series | range):
        return [_stored(item) for item in value]
    return value
