"""What a setting may hold, checked with an error that names it."""

import math
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, NamedTuple


class Allowed(NamedTuple):
    words: str
    accepts: Callable[[Any], bool]

    def or_none(self) -> "Allowed":
        return Allowed(f"{self.words}, or None", lambda v: v is None or self.accepts(v))


def whole(least: int) -> Allowed:
    return Allowed(
        f"a whole number of at least {least}", lambda v: isinstance(v, Integral) and int(v) >= least
    )


def one_of(*choices: Any) -> Allowed:
    return Allowed(" or ".join(map(repr, choices)), lambda v: v in choices)


def _number(words: str, accepts: Callable[[float], bool]) -> Allowed:
    return Allowed(words, lambda v: isinstance(v, Real) and math.isfinite(v) and accepts(float(v)))


POSITIVE = _number("a number above 0", lambda v: v > 0)
NON_NEGATIVE = _number("a number of at least 0", lambda v: v >= 0)
FRACTION = _number("a number above 0 and at most 1", lambda v: 0 < v <= 1)
SPLIT_RULES = ["variance", "extratrees"]
FLAG = one_of(True, False)
