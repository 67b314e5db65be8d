"""The limits that keep predictions physical."""

import math
from collections.abc import Sequence
from typing import Any

from ensemblr.errors import InputError

Bounds = tuple[float, float]
GivenBounds = str | Sequence[Any] | None
UNBOUNDED = (-math.inf, math.inf)


def read_bounds(given: GivenBounds, default: Bounds = UNBOUNDED) -> Bounds:
    """From "0,100", "0," or a pair. An empty end, or None, is the default's."""
    if given is None:
        return default
    try:
        ends = given.split(",") if isinstance(given, str) else given
        low, high = (
            usual if end is None or str(end).strip() == "" else float(end)
            for end, usual in zip(ends, default, strict=True)
        )
    except (TypeError, ValueError):
        low = high = math.nan
    if not low < high:
        raise InputError(
            f"--bounds takes LOW,HIGH such as 0,100, or 0, for one end; got {given!r}."
        )
    return low, high
