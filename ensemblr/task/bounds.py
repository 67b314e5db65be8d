"""The limits that keep predictions physical."""

import math
from collections.abc import Mapping, Sequence

from ensemblr.data.names import NameIndex
from ensemblr.errors import InputError
from ensemblr.options.groups import GivenBounds

Bounds = tuple[float, float]
UNBOUNDED = (-math.inf, math.inf)


def bounds_by_target(given: GivenBounds, targets: Sequence[str]) -> dict[str, GivenBounds]:
    """What the user gave for each target. In a mapping, "*" stands for all the others."""
    if not isinstance(given, Mapping):
        return dict.fromkeys(targets, given)
    names = NameIndex(targets)
    own = {names.one(name, "bounds"): ends for name, ends in given.items() if name != "*"}
    return {target: own.get(target, given.get("*")) for target in targets}


def read_bounds(given: GivenBounds, default: Bounds = UNBOUNDED) -> Bounds:
    """From "0,100", "0," or a pair. An empty end, or None, is the default's, but two of them ask
    for no bounds at all."""
    if given is None:
        return default
    try:
        ends = given.split(",") if isinstance(given, str) else given
        low, high = (None if end is None or not str(end).strip() else float(end) for end in ends)
    except (TypeError, ValueError):
        low = high = math.nan
    if low is None:
        if high is None:
            return UNBOUNDED
        # A ceiling under the default floor lifts that floor.
        low = default[0] if default[0] < high else -math.inf
    if not low < (high := default[1] if high is None else high):
        raise InputError(
            "--bounds takes LOW,HIGH such as 0,100, with the lower limit first. Leave an end empty "
            f"to set only the other, as in '0,'; got {given!r}."
        )
    return low, high
