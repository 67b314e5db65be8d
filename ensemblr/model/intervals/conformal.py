"""Conformal prediction intervals from held-out residuals."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.errors import InputError


@dataclass(frozen=True, eq=False)
class Calibration:
    """Sorted absolute residuals, from so many independent `units` (samples, or groups).

    Each is divided by its row's scale, except in a model of format 1. With `on_logs` they are
    differences of logarithms.
    """

    residuals: Floats
    units: int
    on_logs: bool = False

    @classmethod
    def of(cls, sizes: Floats, weights: Floats, units: int, on_logs: bool) -> "Calibration":
        """The weights make every unit count alike, however many residuals it has."""
        order = np.argsort(sizes)
        shares = np.cumsum(weights[order]) / weights.sum()
        wanted = np.linspace(0, 1, len(sizes) + 1)[1:] - 1e-9
        return cls(sizes[order][np.searchsorted(shares, wanted)], units, on_logs)

    def shortfall(self, level: float) -> str | None:
        """Why there is no interval at this level, if there is none."""
        if not (isinstance(level, Real) and 0 < level < 1):
            raise InputError(f"--level must lie between 0 and 1, such as 0.9; got {level!r}.")
        needed = math.ceil(level / (1 - level) - 1e-9)
        if self.units >= needed:
            return None
        return (
            f"no {100 * level:g}% interval: too few rows (it needs {needed} independent samples "
            f"or groups, and the model had {self.units})"
        )

    def require(self, level: float) -> None:
        if shortfall := self.shortfall(level):
            raise InputError(f"There is {shortfall}. Ask for a lower level.")

    def reach(self, level: float) -> float:
        """The conformal quantile. Its correction for small samples counts a unit once."""
        share = min(1.0, level * (self.units + 1) / self.units)
        return float(self.residuals[max(0, math.ceil(share * len(self.residuals) - 1e-9) - 1)])

    def around(self, predictions: Floats, reach: Floats) -> Floats:
        """Lower and upper ends as two columns."""
        ends, centres = np.column_stack([-reach, reach]), predictions[:, None]
        intervals: Floats = centres * np.exp(ends) if self.on_logs else centres + ends
        return intervals
