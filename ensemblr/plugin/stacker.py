"""A stacker: how the members of an ensemble are weighted."""

from collections.abc import Callable
from dataclasses import dataclass

from ensemblr.arrays import Floats


@dataclass(frozen=True)
class Stacker:
    """`weigh(predictions, observed)` returns the members' weights and an intercept.

    `predictions` is members × values, best-ranked member first. For classes, the values are the
    probabilities of every class in every row, and `observed` holds 1 or 0 for each. `description`
    ends the sentence "The members were weighted …" in a report's methods.
    """

    name: str
    weigh: Callable[[Floats, Floats], tuple[Floats, float]]
    description: str = ""
