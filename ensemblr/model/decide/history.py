"""The runs so far: the best of them, and the mixtures that they keep to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from scipy.linalg import qr

from ensemblr.arrays import Bools, Floats
from ensemblr.data import Schema
from ensemblr.model.decide.goals import ROUNDED, Aim, Quantity, Requirement, Values
from ensemblr.model.decide.region import differences
from ensemblr.model.decide.variables import Variable

MIXTURE_SCATTER = 0.04  # of a sum, beside that of its parts
MOST_PARTS = 100
SIMILAR = 0.1  # of a feature's range


@dataclass(frozen=True, eq=False)
class History:
    """`values` are the runs' features and measured outputs; NaN where one was not measured."""

    schema: Schema
    X: Floats
    values: Values

    def meeting(self, requirements: Sequence[Requirement]) -> Bools:
        met = np.ones(len(self.X), bool)
        for each in requirements:
            if set(each.names) <= set(self.values):
                met &= replace(each, cautious=()).breach(self.values, ROUNDED) == 0
        return met

    def best(
        self,
        aim: Aim,
        requirements: Sequence[Requirement],
        variables: Mapping[str, Variable],
        nearby: bool = False,
    ) -> int | None:
        """The best run of those that meet the requirements and that the variables allow. A
        condition that no run meets is passed over. With `nearby`, a fixed number needs only be
        about right."""
        costs = aim.cost(self.values)
        kept = np.isfinite(costs)
        if not kept.any():
            return None
        conditions = [self.allowed(v) for v in variables.values() if v.feature.levels]
        if nearby:
            given = [variables.get(name) for name in self.schema.names]
            point = np.array([[np.nan if not v or v.varies else v.low for v in given]])
            spans = np.array([(f.high or 0) - (f.low or 0) for f in self.schema.features])
            apart = differences(self.schema, self.X, point, spans)[:, 0]
            conditions.append(apart <= apart[kept].min() + SIMILAR)
        conditions += [self.meeting([each]) for each in requirements]
        for condition in [*conditions, *map(self.allowed, variables.values())]:
            kept = kept & condition if (kept & condition).any() else kept
        return int(np.where(kept, costs, np.inf).argmin())

    def allowed(self, variable: Variable) -> Bools:
        return variable.allows(self.values[variable.feature.name])

    @cached_property
    def mixtures(self) -> list[Requirement]:
        """The sets of features that add up to the same total in the runs, but for rounding."""
        numbers = [
            feature.name
            for feature, values in zip(self.schema.features, self.X.T, strict=True)
            if feature.kind == "number" and np.isfinite(values).sum() > 0.8 * len(values)
            and np.nanmin(values) >= 0 and np.nanstd(values) > 1e-9 * np.nanmax(values)
        ]  # fmt: skip
        if not 2 <= len(numbers) <= MOST_PARTS:
            return []
        parts = np.column_stack([self.values[name] for name in numbers])
        parts = parts[np.isfinite(parts).all(axis=1)]
        if (found := _constant_sums(parts, numbers)) or len(parts) < 10:
            return found
        # A mistyped cell would hide a mixture, so try again without the oddest tenth of the runs.
        leverage = np.sum(np.linalg.qr(parts - parts.mean(axis=0))[0] ** 2, axis=1)
        return _constant_sums(parts[np.argsort(leverage)[: -(len(parts) // 10)]], numbers)


def _constant_sums(parts: Floats, names: Sequence[str]) -> list[Requirement]:
    if len(parts) < len(names) + 2 or not (spread := parts.std(axis=0)).all():
        return []
    variances, directions = np.linalg.eigh(np.corrcoef(parts.T))
    if not len(flat := directions[:, variances < MIXTURE_SCATTER**2].T):
        return []
    # In echelon form, each relation has a feature that is in no other.
    own = qr(flat, pivoting=True)[2][: len(flat)]
    found = []
    for weights in np.linalg.solve(flat[:, own], flat) / spread * spread[own, None]:
        inside = np.round(weights) == 1
        totals = parts[:, inside].sum(axis=1)
        if totals.std() < MIXTURE_SCATTER * np.linalg.norm(spread[inside]):
            left = Quantity.sum_of(*compress(names, inside))
            right = Quantity.number(_roundest(float(np.median(totals)), totals.std()))
            found.append(Requirement(f"{left.text} = {right.text}", left, "=", right))
    return found


def _roundest(value: float, slack: float) -> float:
    rounded = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return next(each for each in rounded if abs(each - value) <= slack + 1e-9 * value)
