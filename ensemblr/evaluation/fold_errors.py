"""Models' squared errors on the same held-out rows."""

from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.evaluation.statistics import holm, mean_loss_interval, paired_test


@dataclass(frozen=True, eq=False)
class FoldErrors:
    plan: Plan
    squares: dict[str, Floats]

    def compare(self, pairs: list[tuple[str, str]]) -> list[tuple[float, float]]:
        tests = [paired_test(self.squares[a], self.squares[b], self.plan) for a, b in pairs]
        adjusted = holm(np.array([p for _, p in tests])).tolist()
        return [(gap, p) for (gap, _), p in zip(tests, adjusted, strict=True)]

    def fold_rmse(self, name: str) -> Floats:
        splits = self.plan.held_out_splits
        result: Floats = np.sqrt(np.bincount(splits, self.squares[name]) / np.bincount(splits))
        return result

    def interval_factor(self, name: str) -> float:
        rows, groups = self.plan.held_out_rows, self.plan.splitter.groups
        units = rows if groups is None else groups[rows]
        return float(np.sqrt(mean_loss_interval(self.squares[name], units)[1]))
