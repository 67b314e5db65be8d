"""A hash of data, settings and code, which decides whether saved work may be reused."""

import ast
import dataclasses
import hashlib
import importlib.metadata
import importlib.util
import io
import marshal
import os
import pickle
import sys
import sysconfig
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np
from packaging.requirements import Requirement


def fingerprint(thing: Any) -> str:
    """Equal in two processes for equal things. Where in doubt it differs, and work is redone."""
    description = io.BytesIO()
    describer = _Describer(description)
    describer.fast = True  # equal objects look alike, whether or not they are one object
    try:
        describer.dump(thing)
        describer.dump([library_versions(), _code_behind(describer.packages)])
    except Exception:  # it contains itself, or holds something like an open file
        return os.urandom(32).hex()
    return hashlib.sha256(description.getvalue()).hexdigest()


@cache
def library_versions() -> dict[str, str]:
    """The installed version of each library that ensemblr or an installed plugin requires."""
    plugins = importlib.metadata.entry_points(group="ensemblr")
    required = [Requirement(r) for p in plugins if p.dist for r in p.dist.requires or ()]
    names = {r.name for r in required if not r.marker or r.marker.evaluate({"extra": ""})}
    installed = importlib.metadata.distributions
    return {name: d.version for name in sorted(names) for d in [*installed(name=name)][:1]}


class _Describer(pickle.Pickler):
    """Pickles to compare, never to load. It notes the packages whose code it meets."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=4)
        self.packages: set[str] = set()

    def persistent_id(self, thing: Any) -> Any:
        """What stands in for a thing that pickle would refuse, or write in more than one way."""
        if isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
            return str(thing.dtype), thing.shape, hashlib.sha256(thing.tobytes()).digest()
        if isinstance(thing, set | frozenset):
            return sorted(thing, key=repr)
        if isinstance(thing, Mapping):
            return list(thing.items())
        if isinstance(thing, ModuleType | type | FunctionType):
            return self._code(thing)
        if dataclasses.is_dataclass(thing):
            return type(thing), [getattr(thing, f.name, None) for f in dataclasses.fields(thing)]
        return None

    def _code(self, thing: ModuleType | type | FunctionType) -> Any:
        module = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__ or "__main__"
        package, name = module.partition(".")[0], getattr(thing, "__qualname__", "")
        self.packages.add(package)
        in_a_file = package in sys.builtin_module_names or _locations(package)
        if not in_a_file or (isinstance(thing, type) and "<locals>" in name):
            return cloudpickle.dumps(thing)  # as in a notebook: with all that it refers to
        if isinstance(thing, FunctionType):
            held = [cell.cell_contents for cell in thing.__closure__ or ()]
            return marshal.dumps(thing.__code__, 2), held, thing.__defaults__, thing.__kwdefaults__
        return module, name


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
