"""A hash of data, settings and code, which decides whether saved work may be reused."""

import dataclasses
import hashlib
import importlib.metadata
import inspect
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

NUMERICAL_LIBRARIES = ["numpy", "scipy", "numba", "scikit-learn", "xgboost", "scikit-fuzzy"]


def fingerprint(thing: Any) -> str:
    """Equal in two processes for equal things. Where in doubt it differs, and work is redone."""
    digest = hashlib.sha256(repr(library_versions()).encode())
    for piece in _pieces(thing, {}):
        digest.update(len(piece).to_bytes(8) + piece)
    return digest.hexdigest()


@cache
def library_versions() -> dict[str, str]:
    installed = importlib.metadata.distributions
    return {name: d.version for name in NUMERICAL_LIBRARIES for d in installed(name=name)}


def _pieces(thing: Any, seen: dict[int, Any]) -> Iterator[bytes]:
    if isinstance(thing, np.ndarray) and thing.dtype != object:
        yield f"{thing.dtype}{thing.shape}".encode() + thing.tobytes()
    elif thing is None or isinstance(thing, str | bytes | int | float | np.generic):
        yield repr(thing).encode()
    elif (parts := _parts(thing, seen)) is None:
        yield cloudpickle.dumps(thing)
    else:
        yield f"{type(thing).__name__}{len(parts)}".encode()
        for part in parts:
            yield from _pieces(part, seen)


def _parts(thing: Any, seen: dict[int, Any]) -> list[Any] | None:
    """What a thing's behaviour depends on, or None if only pickling can tell."""
    if isinstance(thing, list | tuple):
        return list(thing)
    if isinstance(thing, set | frozenset):
        return sorted(thing, key=repr)
    if isinstance(thing, Mapping):
        return list(thing.items())
    if id(thing) in seen:
        return [list(seen).index(id(thing))]
    seen[id(thing)] = thing
    if isinstance(thing, CodeType):
        return [thing.co_code, thing.co_consts, thing.co_names]
    if isinstance(thing, partial):
        return [thing.func, thing.args, thing.keywords]
    if isinstance(thing, ModuleType | type | FunctionType):
        return _parts_of_code(thing)
    if dataclasses.is_dataclass(thing):
        return [type(thing), *(getattr(thing, f.name) for f in dataclasses.fields(thing))]
    if hasattr(thing, "get_params"):
        return [type(thing), thing.get_params(deep=False), vars(thing)]
    return None


def _parts_of_code(thing: ModuleType | type | FunctionType) -> list[Any]:
    """Code is its package's files. Outside a package it is the live object, as in a notebook."""
    name = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__ or ""
    package = sys.modules.get(top := name.partition(".")[0])
    parts: list[Any] = [name, getattr(thing, "__qualname__", "")]
    if isinstance(thing, FunctionType):
        parts += [cell.cell_contents for cell in thing.__closure__ or ()]
    if top in sys.stdlib_module_names and top != "__main__":
        return [*parts, sysconfig.get_python_version()]
    if folders := getattr(package, "__path__", None):
        return parts + [_hash_of_sources(Path(folder)) for folder in folders]
    if isinstance(thing, FunctionType):
        used = [thing.__globals__.get(word) for word in _names_in(thing.__code__)]
        return [*parts, thing.__code__, thing.__defaults__, thing.__kwdefaults__, *used]
    if isinstance(thing, type):
        own = {key: value for key, value in vars(thing).items() if _is_own_member(key, value)}
        return [*parts, thing.__bases__, [_unwrapped(value) for value in own.values()], list(own)]
    return [*parts, Path(thing.__file__).read_bytes() if thing.__file__ else None]


def _names_in(code: CodeType) -> list[str]:
    nested = [_names_in(const) for const in code.co_consts if isinstance(const, CodeType)]
    return [*code.co_names, *(name for names in nested for name in names)]


def _is_own_member(key: str, value: Any) -> bool:
    """Not the bookkeeping that Python and scikit-learn add to a class."""
    added = key.startswith(("__", "_abc_", "_sklearn_")) or key.endswith("_request")
    return inspect.isfunction(value) or not added


def _unwrapped(member: Any) -> Any:
    return getattr(member, "__func__", None) or getattr(member, "fget", None) or member


@cache
def _hash_of_sources(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()
