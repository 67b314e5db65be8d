"""Whether a best setting lies on the edge of its range, where a wider range might do better."""

from numbers import Real
from typing import Any

from ensemblr.plugin.space import Range, Space

MARGIN = 0.02  # of a range, on its own scale: a random draw never hits the very end


def edge(space: Space, setting: str, value: Any) -> str:
    """Either "low" or "high". Empty for a value that is inside its range, or has no order."""
    limits = _limits(space, setting, MARGIN)
    if limits is None or not _is_number(value):
        return ""
    return "low" if value <= limits[0] else "high" if value >= limits[1] else ""


def ends(space: Space, setting: str) -> tuple[float, float] | None:
    return _limits(space, setting, 0.0)


def _limits(space: Space, setting: str, margin: float) -> tuple[float, float] | None:
    values: list[Any] = []
    ranged = False
    for axis in (block[setting] for block in space.blocks if setting in block):
        ranged |= isinstance(axis, Range)
        values += [axis.at(margin), axis.at(1 - margin)] if isinstance(axis, Range) else axis
    # Of two listed values, each would be an edge.
    if not all(map(_is_number, values)) or len(set(values)) < (2 if ranged else 3):
        return None
    return min(values), max(values)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
