"""Rows of means, totals and the like, which are not samples."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pyarrow.compute as pc

from ensemblr.arrays import Floats, Ints
from ensemblr.data.cells.column import Bools, Cells, Column, Conventions, matching
from ensemblr.data.cells.kinds import understand_as

_TOTALS = r"(?:sub|grand )?totals?|totale|sum|summe|gesamt|somme|suma|合计|合計|总计|итого"
_STATISTICS = (
    r"mean|average|avg|ave|median|min|max|minimum|maximum|range|count|n|samples|var|variance"
    r"|s\.?d|s\.?e\.?m?|std|st\.? ?dev|std\.? ?(?:dev|err|error)|standard (?:deviation|error)"
    r"|cv|rsd|mittelwert|stabw|moyenne|[ée]cart.type|media|promedio|平均值?|标准差|среднее"
)
_LABEL = (
    rf"(?:overall |column )?(?:{_TOTALS}|{_STATISTICS})(?: values?| ?± ?\S+)?"
    r"\.?(?: ?\(.*\))? ?[:=%]?"
)


def find_summaries(columns: Sequence[Cells | Column], filled: Bools, style: Conventions) -> Bools:
    """Mark the summary rows.

    'Average' can be a grade and Max a cow, so a label alone is not enough: the row must also
    stand apart from the samples, or its numbers must be a statistic of the rows above it.
    """
    numbers = cache(lambda: np.column_stack([_numbers(column, style) for column in columns]))
    used = np.flatnonzero(filled.any(axis=1))
    summary = np.zeros(len(filled), dtype=bool)
    if len(used) < 3:
        return summary
    for text in (column.text for column in columns if isinstance(column, Cells)):
        if not pc.any(pc.greater_equal(text, "A")).as_py():  # no cell starts with a letter
            continue
        labelled = np.flatnonzero(matching(text, _LABEL)[used])
        if not labelled.size or len(labelled) > len(used) - 2:
            continue
        runs = np.split(labelled, np.flatnonzero(np.diff(labelled) > 1) + 1)
        last = runs[-1]
        # A mean under each set of replicates.
        starts = [0, *(run[-1] + 1 for run in runs)]
        if len(runs) > 1 and all(
            _any_statistic(numbers(), used[run], used[start : run[0]])
            for start, run in zip(starts, runs[:4], strict=False)
        ):
            summary[used[labelled]] = True
        elif last[0] >= 2 and (filled[used[last[-1] + 1 :]].sum(axis=1) <= 2).all():
            rows, above = used[last], used[: last[0]]
            labels = text.take(rows)
            stands_apart = len(runs) == 1 and (
                rows[0] > above[-1] + 1
                or len(labels.unique()) == len(rows) > 2
                or (len(rows) == 1 and len(above) > 4 and matching(labels, f"(?:{_TOTALS}):?")[0])
            )
            if stands_apart or _any_statistic(numbers(), rows, above):
                summary[rows] = True
    if not summary.any():
        summary[_unlabelled_summary(used, filled, numbers)] = True
    return summary


def _numbers(column: Cells | Column, style: Conventions) -> Floats:
    if isinstance(column, Cells):
        column = understand_as("number", column, style)
    return column.values


def _unlabelled_summary(used: Ints, filled: Bools, numbers: Callable[[], Floats]) -> Ints:
    """The last rows, if a gap or a missing label sets them apart and they hold a statistic."""
    for size in range(1, min(7, len(used) - 4)):
        rows, above = used[-size:], used[:-size]
        unlike = (filled[above].all(axis=0) & ~filled[rows].any(axis=0)).any()
        if not (rows[0] > above[-1] + 1 or unlike):
            continue
        if _any_statistic(numbers(), rows[:1], above, share=1, tolerance=1e-3, least=2):
            return rows
    return used[:0]


@np.errstate(all="ignore")
def _any_statistic(
    numbers: Floats,
    rows: Ints,
    above: Ints,
    *,
    share: float = 0.75,
    tolerance: float = 0.01,
    least: int = 1,
) -> bool:
    """Whether one of the rows is the mean, the sum or the spread of those above, as rounded."""
    samples = numbers[above]
    varying = np.fmax.reduce(samples, initial=-np.inf) > np.fmin.reduce(samples, initial=np.inf)
    samples = samples[:, varying]
    if not samples.size:
        return False
    spread = np.nanstd(samples, axis=0, ddof=1)
    statistics = [np.nanmean(samples, axis=0), np.nansum(samples, axis=0), spread]
    for row in numbers[rows[:12]][:, varying]:
        known = ~np.isnan(row)
        rounding = np.select(
            [row == np.round(row, places) for places in (0, 1, 2)], [0.5, 0.05, 0.005]
        )
        slack = np.maximum(tolerance * spread, np.minimum(rounding * 1.01, 50 * tolerance * spread))
        for statistic in statistics:
            if (np.abs(row - statistic) <= slack).sum() >= max(least, share * known.sum()):
                return True
    return False
