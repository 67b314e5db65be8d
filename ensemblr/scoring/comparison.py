"""How sure a cross-validated score is. A sample counts once, however many repeats there are."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from ensemblr.arrays import Floats, Ints
from ensemblr.resampling.plans import Plan

LEVEL = 0.05


def corrected_t_test(differences: Floats, folds: int, test_to_train: float) -> float:
    """The two-sided p-value of Nadeau and Bengio's (2003) test on paired fold differences.

    The degrees of freedom are folds − 1, since repeats add no new samples.
    """
    mean, variance = differences.mean(), differences.var(ddof=1)
    if variance == 0:
        return float(mean == 0)
    error = np.sqrt(variance * (1 / len(differences) + test_to_train))
    return float(2 * stdtr(folds - 1, -abs(mean) / error))


def holm(p_values: Floats) -> Floats:
    """Adjusted so that the chance of any false finding among them stays at the level."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


@dataclass(frozen=True, eq=False)
class FoldErrors:
    """Models' squared errors on the same cells of a plan."""

    plan: Plan
    squares: dict[str, Floats]

    def compare(self, pairs: list[tuple[str, str]]) -> list[tuple[float, float]]:
        """For each (a, b): a's mean fold RMSE less b's, and the p-value adjusted over the pairs."""
        held_out = len(self.plan.cell_rows)
        ratio = held_out / sum(len(split.train) for split in self.plan.outer)
        by_fold = {name: self.fold_rmse(name) for pair in pairs for name in pair}
        gaps, p_values = [], []
        for first, second in pairs:
            differences = by_fold[first] - by_fold[second]
            if np.abs(differences).max() <= 1e-9 * by_fold[first].max():  # rounding, not a gap
                differences = np.zeros_like(differences)
            gaps.append(float(differences.mean()))
            p_values.append(corrected_t_test(differences, self.plan.folds, ratio))
        return list(zip(gaps, holm(np.array(p_values)).tolist(), strict=True))

    def fold_rmse(self, name: str) -> Floats:
        splits = self.plan.cell_splits
        result: Floats = np.sqrt(np.bincount(splits, self.squares[name]) / np.bincount(splits))
        return result

    def interval_factor(self, name: str) -> float:
        """RMSE divided and multiplied by this is its 95% interval."""
        rows, groups = self.plan.cell_rows, self.plan.splitter.groups
        return rmse_interval_factor(self.squares[name], rows if groups is None else groups[rows])


def rmse_interval_factor(squares: Floats, units: Ints) -> float:
    """A t-interval for log MSE, from the spread between samples (or groups)."""
    counts, mse = np.bincount(units), squares.mean()
    count = np.count_nonzero(counts)
    if mse == 0 or count < 2:
        return 1.0 if mse == 0 else np.nan
    shares = (np.bincount(units, squares / mse) - counts) / len(squares)
    error = np.sqrt(shares @ shares * count / (count - 1))
    return float(np.exp(stdtrit(count - 1, 1 - LEVEL / 2) * error / 2))
