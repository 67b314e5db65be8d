"""Search spaces: which candidates a learner may be tuned over."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from ensemblr.errors import InputError

Candidate = dict[str, Any]
SpaceSpec = Mapping[str, Any] | Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Range:
    """Every value from `low` to `high`, both included; whole numbers if both ends are ints."""

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        if self.low > self.high or (self.log and self.low <= 0):
            raise InputError(f"{self} needs low <= high, and low > 0 if log=True.")

    def at(self, position: float) -> float:
        """The value at a position from 0 to 1."""
        whole = isinstance(self.low, Integral) and isinstance(self.high, Integral)
        # Reaching to high + 1 gives the two end integers the same share as the others.
        top = self.high + 1 if whole else self.high
        if self.log:
            value = self.low * (top / self.low) ** position
        else:
            value = self.low + (top - self.low) * position
        return min(math.floor(value) if whole else float(value), self.high)


class Space:
    """One or several blocks, each mapping a setting to a list of values, a Range or one value."""

    def __init__(self, spec: SpaceSpec) -> None:
        blocks = [spec] if isinstance(spec, Mapping) else list(spec) or [{}]
        self.blocks = [{name: _axis(name, axis) for name, axis in b.items()} for b in blocks]
        self.names = list(dict.fromkeys(name for block in self.blocks for name in block))

    @property
    def finite(self) -> bool:
        """Whether the space lists its values, so that a grid covers it."""
        return not any(isinstance(a, Range) for block in self.blocks for a in block.values())

    @property
    def dimensions(self) -> int:
        """The length of the points that `at` takes."""
        return len(self.names) + (len(self.blocks) > 1)

    def at(self, point: Sequence[float] | np.ndarray[Any, Any]) -> Candidate:
        """The candidate at a point of the unit cube. Integer settings come out as integers."""
        block = _pick(self.blocks, point[-1]) if len(self.blocks) > 1 else self.blocks[0]
        return {
            name: _pick(block[name], position)
            for name, position in zip(self.names, point, strict=False)
            if name in block
        }

    def grid(self, points: int = 3) -> list[Candidate]:
        """Every combination, with `points` evenly spaced values from each Range."""
        positions = np.linspace(0, 1, points)
        candidates: list[Candidate] = []
        for block in self.blocks:
            axes = [
                [axis.at(p) for p in positions] if isinstance(axis, Range) else axis
                for axis in block.values()
            ]
            candidates += [dict(zip(block, row, strict=True)) for row in itertools.product(*axes)]
        return distinct(candidates)

    def without(self, names: Iterable[str]) -> "Space":
        """The space with some settings no longer searched."""
        gone = set(names)
        return Space([{n: a for n, a in block.items() if n not in gone} for block in self.blocks])


def candidate_key(candidate: Candidate) -> str:
    """Equal for equal candidates, whose values need not be hashable."""
    return repr(sorted(candidate.items()))


def distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The candidates without repeats, in order."""
    return list({candidate_key(candidate): candidate for candidate in candidates}.values())


def _axis(name: str, axis: Any) -> Range | list[Any]:
    if isinstance(axis, Range):
        return axis
    if not isinstance(axis, list | tuple | range | np.ndarray):
        return [axis]
    if len(axis) == 0:
        raise InputError(f"The search space lists no value for '{name}'.")
    return [value.item() if isinstance(value, np.generic) else value for value in axis]


def _pick(axis: Range | list[Any], position: float) -> Any:
    if isinstance(axis, Range):
        return axis.at(position)
    return axis[min(int(position * len(axis)), len(axis) - 1)]
