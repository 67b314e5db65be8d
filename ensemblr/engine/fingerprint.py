"""A hash of data, settings and code, which decides whether saved work may be reused."""

import ast
import dataclasses
import hashlib
import importlib.metadata
import importlib.util
import io
import os
import sys
import sysconfig
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np
from packaging.requirements import Requirement


def fingerprint(thing: Any) -> str:
    """Equal in two processes for equal things. Where in doubt it differs, and work is redone."""
    description = io.BytesIO()
    describer = _Describer(description)
    try:
        describer.dump(thing)
        code = repr([library_versions(), _code_behind(describer.packages)])
    except Exception:  # it holds something like an open file
        return os.urandom(32).hex()
    return hashlib.sha256(description.getvalue() + code.encode()).hexdigest()


@cache
def library_versions() -> dict[str, str]:
    """The installed version of each library that ensemblr or an installed plugin requires."""
    plugins = importlib.metadata.entry_points(group="ensemblr")
    required = [Requirement(r) for p in plugins if p.dist for r in p.dist.requires or ()]
    names = {r.name for r in required if not r.marker or r.marker.evaluate({"extra": ""})}
    installed = importlib.metadata.distributions
    return {name: d.version for name in sorted(names) for d in [*installed(name=name)][:1]}


class _Describer(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles to compare, never to load, and notes the packages whose code it meets.

    cloudpickle writes out the code that cannot be imported, as in a notebook, with all it uses.
    """

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.packages: set[str] = set()

    def persistent_id(self, thing: Any) -> Any:
        """A stand-in for what pickle can write in more than one way."""
        if isinstance(thing, ModuleType | type | FunctionType):
            module = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
            self.packages.add(str(module).partition(".")[0])
        elif isinstance(thing, str):
            return thing.encode(errors="surrogatepass")
        elif isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
            return str(thing.dtype), thing.shape, hashlib.sha256(thing.tobytes()).digest()
        elif isinstance(thing, np.generic):
            return str(thing.dtype), thing.tobytes()
        elif isinstance(thing, list | tuple):
            return type(thing).__name__, *thing
        elif isinstance(thing, set | frozenset):
            return "set", *sorted(thing, key=repr)
        elif isinstance(thing, Mapping):  # code counts by its content, wherever its file is
            return "mapping", *(item for item in thing.items() if item[0] != "__file__")
        elif isinstance(thing, CodeType):  # without the name of a notebook's cell
            return thing.co_code, thing.co_consts, thing.co_names
        elif dataclasses.is_dataclass(thing):  # without what it has cached
            return type(thing), *(getattr(thing, f.name, None) for f in dataclasses.fields(thing))
        return None

    def reducer_override(self, thing: Any) -> Any:
        reduced = super().reducer_override(thing)
        if isinstance(thing, type) and isinstance(reduced, tuple) and len(reduced) > 2:
            return type, (thing.__name__, thing.__bases__), *reduced[2:]  # without its random id
        return reduced


def _code_behind(packages: set[str]) -> list[tuple[str, list[str]]]:
    """These packages, and all that they import, however indirectly and even inside a function."""
    found: dict[str, list[str]] = {}
    while waiting := packages - found.keys():
        for package in waiting:
            found[package], imported = (_our_state if package == "ensemblr" else _state)(package)
            packages = packages | imported
    return sorted(found.items())


def _state(package: str) -> tuple[list[str], set[str]]:
    """An installed library's version; or the hashes of editable code, and what it imports."""
    places = _locations(package)
    if any({"site-packages", "dist-packages"} & set(place.parts) for place in places):
        return _versions_of(package), set()
    places = [place for place in places if not place.is_relative_to(sysconfig.get_path("stdlib"))]
    files = [file for p in places for file in (sorted(p.rglob("*.py")) if p.is_dir() else [p])]
    read = [_read(file.read_bytes()) for file in files]
    return [digest for digest, _ in read], {name for _, imported in read for name in imported}


_our_state = cache(_state)
_distributions = cache(importlib.metadata.packages_distributions)


@cache
def _versions_of(package: str) -> list[str]:
    return [importlib.metadata.version(name) for name in _distributions().get(package, ())]


def _locations(package: str) -> list[Path]:
    """A package's folders or a module's file, found without importing it."""
    if module := sys.modules.get(package):
        places = getattr(module, "__path__", None) or [getattr(module, "__file__", None)]
    elif spec := importlib.util.find_spec(package):
        places = spec.submodule_search_locations or [spec.origin]
    else:
        return []
    return [Path(place) for place in places if place and Path(place).exists()]


@cache
def _read(source: bytes) -> tuple[str, set[str]]:
    """A file's hash, and the packages that it imports."""
    modules = []
    with suppress(SyntaxError, ValueError):  # compiled code, or a file that nothing can import
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                modules += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                modules.append(node.module)
    return hashlib.sha256(source).hexdigest(), {name.partition(".")[0] for name in modules}
