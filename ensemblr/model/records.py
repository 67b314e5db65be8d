"""Dataclasses of arrays and numbers, to and from the plain arrays of a model file."""

import itertools
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray


def flattened(value: Any, name: str) -> dict[str, NDArray[Any]]:
    """Each array under its dotted path. Dataclasses may hold dataclasses, and tuples of them."""
    if is_dataclass(value):
        parts = {each.name: getattr(value, each.name) for each in fields(value)}
    elif isinstance(value, tuple):
        parts = {str(at): each for at, each in enumerate(value)}
    else:
        return {} if value is None else {name: np.asarray(value)}
    return {
        k: v for key, part in parts.items() for k, v in flattened(part, f"{name}.{key}").items()
    }


def rebuilt(kind: Any, name: str, arrays: Mapping[str, NDArray[Any]]) -> Any:
    if is_dataclass(kind) and isinstance(kind, type):
        hints = get_type_hints(kind).items()
        return kind(**{key: rebuilt(hint, f"{name}.{key}", arrays) for key, hint in hints})
    if get_origin(kind) is tuple:
        names = (f"{name}.{at}" for at in itertools.count())
        saved = itertools.takewhile(lambda each: holds(each, arrays), names)
        return tuple(rebuilt(get_args(kind)[0], each, arrays) for each in saved)
    return kind(arrays[name].item()) if kind in (bool, int, float) else arrays[name]


def holds(name: str, arrays: Mapping[str, NDArray[Any]]) -> bool:
    return any(path.startswith(f"{name}.") for path in arrays)
