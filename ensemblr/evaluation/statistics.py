"""How sure a cross-validated score is. A sample counts once, however many repeats there are.

Held-out losses are not independent, since each row also trains the models that predict the others.
No exact test exists for that, so the allowances below come from simulation (benchmarks/verdict.py).
"""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import entr, ndtr, stdtrit

from ensemblr.arrays import Floats, Ints
from ensemblr.evaluation.resampling.plans import Plan

LEVEL = 0.05
TIME_BLOCKS = 10
MARGIN_PER_UNIT = 2.0  # about what one unit of the training set adds to, or takes from, the loss
MARGIN_FOR_OUTLIER = 0.1  # an outlier that holds all the loss harms some fits more than others
SKEW_ALLOWANCE = 3.0  # a small sample tends to lack the rare large errors

# For the report's methods paragraph.
TEST_METHOD = (
    "Models were compared by an approximate paired sign-flip test on the held-out losses of each "
    f"sample (or group, or period of time), two-sided at a level of {LEVEL}, with a margin and an "
    "inflated variance to allow for overlapping training sets."
)
INTERVAL_METHOD = (
    "The 95% intervals are t-intervals for the mean loss, from the spread between samples (or "
    "groups, or periods of time), with the upper end extended to allow for skewness."
)


def independent_units(plan: Plan) -> Ints:
    """Labels each held-out row with its period of time, or else its group, or else itself."""
    rows, groups, time = plan.held_out_rows, plan.splitter.groups, plan.splitter.time
    if time is not None:
        return periods_of(time[rows])
    return rows if groups is None else groups[rows]


def periods_of(time: Floats) -> Ints:
    moments = np.unique(time, return_inverse=True)[1]
    periods: Ints = moments * TIME_BLOCKS // (moments.max() + 1)
    return periods


def paired_test(first_losses: Floats, second_losses: Floats, plan: Plan) -> tuple[float, float]:
    """From two models' losses on a plan's held-out rows: the gap between their root mean losses,
    which is negative if the first is the better, and its two-sided p-value."""
    gap = float(np.sqrt(first_losses.mean()) - np.sqrt(second_losses.mean()))
    sizes, *totals = _by_unit(independent_units(plan), first_losses, second_losses)
    better, worse = totals if gap < 0 else totals[::-1]
    concentration = np.sum((better / better.sum()) ** 2) if better.any() else 0.0
    margin = MARGIN_PER_UNIT / _effective_count(sizes) + MARGIN_FOR_OUTLIER * concentration
    gains = worse - better * (1 + margin)
    if not 0 < gains.sum() < np.inf:
        return gap, 1.0
    # Samples that predict each other share their luck. A few whole groups have little to share.
    inflation = max(1.0, 4 / 3 - 1 / len(sizes))
    return gap, float(2 * ndtr(-sign_flip_score(gains) / np.sqrt(inflation)))


def sign_flip_score(gains: Floats) -> float:
    """How unlikely so large a total is if each gain could as well be a loss, as a normal deviate.

    It is the saddlepoint approximation's leading term. Unlike Student's t, it does not shrink when
    one gain is far larger than the rest.
    """
    scaled = gains / np.abs(gains).max()

    def log_chance(log_tilt: float) -> float:
        return float(np.sum(np.logaddexp(0, -np.exp(log_tilt) * scaled) - np.log(2)))

    least = minimize_scalar(log_chance, bounds=(-10, 60), method="bounded", options={"xatol": 1e-3})
    return float(np.sqrt(max(0.0, -2 * least.fun)))


def holm(p_values: Floats) -> Floats:
    """Adjusted so that the chance of any false finding among them stays at the level."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def mean_loss_interval(losses: Floats, units: Ints) -> tuple[float, float]:
    """The ends of the mean loss's 95% interval, as multiples of it. `units` labels the losses as
    `independent_units` does."""
    sizes, totals = _by_unit(units, losses)
    if not totals.any():
        return 1.0, 1.0
    if len(sizes) < 2:
        return np.nan, np.nan
    shares = sizes / sizes.sum()
    # A large group pulls the mean towards itself, and so understates its own deviation.
    error = np.sqrt(np.sum((totals / totals.sum() - shares) ** 2 / (1 - shares)))
    reach = float(stdtrit(max(1.0, _effective_count(sizes) - 1), 1 - LEVEL / 2) * error)
    return float(np.exp(-reach)), 1 + reach + SKEW_ALLOWANCE * reach**2


def _by_unit(units: Ints, *losses: Floats) -> list[Floats]:
    """Each unit's number of losses, then its total of each kind."""
    sizes = np.bincount(units).astype(float)
    return [each[sizes > 0] for each in (sizes, *(np.bincount(units, x) for x in losses))]


def _effective_count(sizes: Floats) -> float:
    """As many units of equal size would hold the rows as evenly."""
    return float(np.exp(entr(sizes / sizes.sum()).sum()))
