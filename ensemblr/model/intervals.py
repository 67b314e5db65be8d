"""Conformal prediction intervals from held-out residuals."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.errors import InputError

MOST_RESIDUALS = 4000  # more are thinned evenly, which moves no quantile that matters


@dataclass(frozen=True, eq=False)
class Calibration:
    """Sorted absolute residuals, from so many independent `units` (samples, or groups).

    With `on_logs` they are differences of logarithms, and intervals grow with the prediction.
    """

    residuals: Floats
    units: int
    on_logs: bool = False

    @classmethod
    def of(cls, observed: Floats, predicted: Floats, units: int, on_logs: bool) -> "Calibration":
        errors = np.log(observed / predicted) if on_logs else observed - predicted
        residuals = np.sort(np.abs(errors))
        kept = np.linspace(0, len(errors) - 1, min(len(errors), MOST_RESIDUALS))
        return cls(residuals[np.ceil(kept).astype(int)], units, on_logs)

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

    def interval(self, predictions: Floats, level: float) -> Floats:
        """Lower and upper ends as two columns; NaN where `shortfall` has a reason."""
        reach = np.nan
        if not self.shortfall(level):
            # The finite-sample correction counts a unit once, however many repeats there were.
            share = min(1.0, level * (self.units + 1) / self.units)
            reach = self.residuals[math.ceil(share * len(self.residuals) - 1e-9) - 1]
        ends = np.array([-reach, reach])
        centres = predictions[:, None]
        intervals: Floats = centres * np.exp(ends) if self.on_logs else centres + ends
        return intervals
