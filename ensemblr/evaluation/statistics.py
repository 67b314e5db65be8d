"""How sure a cross-validated score is. A sample counts once, however many repeats there are."""

import numpy as np
from scipy.special import stdtr, stdtrit

from ensemblr.arrays import Floats, Ints
from ensemblr.evaluation.resampling.plans import Plan

LEVEL = 0.05
# For the report's methods paragraph.
TEST_METHOD = (
    "Per-fold errors were compared by the corrected resampled t-test (Nadeau and Bengio 2003) "
    f"with folds − 1 degrees of freedom and a level of {LEVEL}."
)
INTERVAL_METHOD = (
    "The 95% intervals are t-intervals for the logarithm of the mean squared error, from the "
    "spread between samples, or between groups where there are groups."
)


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


def paired_test(first: Floats, second: Floats, plan: Plan) -> tuple[float, float]:
    """From two models' losses on a plan's held-out rows: a gap that is negative if the first is
    the better, and its two-sided p-value."""
    splits = plan.held_out_splits
    one, other = (np.sqrt(np.bincount(splits, x) / np.bincount(splits)) for x in (first, second))
    differences = one - other
    if np.abs(differences).max() <= 1e-9 * one.max():  # rounding, not a gap
        return 0.0, 1.0
    ratio = len(splits) / sum(len(split.train) for split in plan.outer)
    return float(differences.mean()), corrected_t_test(differences, plan.folds, ratio)


def mean_loss_interval(losses: Floats, units: Ints) -> tuple[float, float]:
    """The ends of the mean loss's 95% interval, as multiples of it. `units` labels each loss with
    its sample, or its group."""
    counts, mean = np.bincount(units), losses.mean()
    count = np.count_nonzero(counts)
    if mean == 0 or count < 2:
        return (1.0, 1.0) if mean == 0 else (np.nan, np.nan)
    shares = (np.bincount(units, losses / mean) - counts) / len(losses)
    error = np.sqrt(shares @ shares * count / (count - 1))
    factor = float(np.exp(stdtrit(count - 1, 1 - LEVEL / 2) * error))
    return 1 / factor, factor
