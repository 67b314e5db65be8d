"""Rows of means, totals and the like, which are not samples."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensemblr.arrays import Bools, Floats, Ints
from ensemblr.data.cells.column import Cells, Column, Conventions, among, matching
from ensemblr.data.cells.kinds import understand_as

_TOTALS = r"(?:sub|grand )?totals?|totale|sum|summe|gesamt|somme|suma|合计|合計|总计|итого"
_MEANS = r"mean|average|avg|ave|mittelwert|moyenne|media|promedio|平均值?|среднее"
_STATISTICS = (
    r"median|min|max|minimum|maximum|variance|s\.?d|s\.?e\.?m|std|st\.? ?dev|stabw|标准差"
    r"|std\.? ?(?:dev|err|error)|standard (?:deviation|error)|[ée]cart.type"
)
_ENDING = r"(?: values?| ?± ?\S+| (?:of|over|all)\b.*)?\.?(?: ?\(.*\))? ?[:=%]?"
_LABEL = rf"(?:overall |column )?(?:{_TOTALS}|{_MEANS}|{_STATISTICS}){_ENDING}"
# Alone, these are as likely to be a category (N for no, Se for selenium).
_COMPANION = rf"(?:n|count|samples|range|var|cv|rsd|s\.?e){_ENDING}"


def find_summaries(columns: Sequence[Cells | Column], filled: Bools, style: Conventions) -> Bools:
    """Mark the summary rows.

    'Average' can be a grade and Max a cow, so a label alone is not enough: the row must also
    stand apart from the samples, or its numbers must be a statistic of theirs.
    """

    @cache
    def numbers() -> Floats:
        read = (
            understand_as("number", it, style) if isinstance(it, Cells) else it for it in columns
        )
        return np.column_stack([column.values for column in read])

    used = np.flatnonzero(filled.any(axis=1))
    summary = np.zeros(len(filled), dtype=bool)
    for text in (column.text for column in columns if isinstance(column, Cells)):
        if len(used) > 2 and pc.any(pc.greater_equal(text, "A")).as_py():  # a cell holds a word
            summary[_labelled(text, used, filled, numbers)] = True
    # Without a label, a gap or a missing name must set the last rows apart.
    for size in range(1, min(7, len(used) - 4)):
        rows, above = used[-size:], used[:-size]
        first = filled[:, filled[above[-1]].argmax()]
        apart = rows[0] > above[-1] + 1 or (not first[rows].any() and first[above].all())
        if apart and not summary.any():
            summary[rows] = _any_statistic(numbers(), rows[:1], above, 2, share=1, tolerance=1e-3)
    return summary


def _labelled(text: pa.Array, used: Ints, filled: Bools, numbers: Callable[[], Floats]) -> Ints:
    telling = matching(text, _LABEL)[used]
    if not telling.any():
        return used[:0]
    labelled = np.flatnonzero(telling | matching(text, _COMPANION)[used])
    runs = np.split(labelled, np.flatnonzero(np.diff(labelled) > 1) + 1)
    runs = [run for run in runs if telling[run].any()]
    # On top, at the bottom, or under each set of replicates.
    starts = [0, *(run[-1] + 1 for run in runs)]
    rows, above, below = used[runs[-1]], used[: runs[-1][0]], used[starts[-1] :]
    if not above.size:
        return rows if _any_statistic(numbers(), rows, below, 2) else used[:0]
    sets = [(used[run], used[start : run[0]]) for start, run in zip(starts, runs[:4], strict=False)]
    if len(runs) > 1 and all(_any_statistic(numbers(), *pair) for pair in sets):
        return used[np.concatenate(runs)]
    labels, others = text.take(rows), text.take(above).unique()
    is_a_category = among(labels, others.to_pylist()).all()
    if len(above) < 2 or is_a_category or (filled[below].sum(axis=1) > 2).any():
        return used[:0]
    plain = f"{_TOTALS}|{_MEANS}" if len(others) > 0.9 * len(above) else _TOTALS
    marked = len(rows) > 2 or matching(labels, f"(?:{plain}):?").any()
    stands_out = marked and len(labels.unique()) == len(rows)  # many of one label are a category
    apart = len(runs) == 1 and (rows[0] > above[-1] + 1 or (stands_out and len(above) > 4))
    return rows if apart or _any_statistic(numbers(), rows, above) else used[:0]


@np.errstate(all="ignore")
def _any_statistic(
    numbers: Floats,
    rows: Ints,
    of: Ints,
    least: int = 1,
    share: float = 0.75,
    tolerance: float = 0.01,
) -> bool:
    """Whether one of the rows is the mean, sum, spread or maximum of the others, as rounded."""
    samples = numbers[of]
    largest = np.fmax.reduce(samples, initial=-np.inf)
    varying = largest > np.fmin.reduce(samples, initial=np.inf)
    samples = samples[:, varying]
    if not samples.size:
        return False
    spread = np.nanstd(samples, axis=0, ddof=1)
    statistics = np.array([np.nanmean(samples, axis=0), np.nansum(samples, axis=0), spread])
    for row in numbers[rows[:12]][:, varying]:
        known = (~np.isnan(row)).sum()
        if len(rows) > 1 and (row == largest[varying]).sum() >= max(2, known):  # Min with Max
            return True
        rounding = np.select([row == row.round(places) for places in range(3)], [0.5, 0.05, 0.005])
        slack = np.clip(rounding * 1.01, tolerance * spread, 50 * tolerance * spread)
        if (np.abs(row - statistics) <= slack).sum(axis=1).max() >= max(least, share * known):
            return True
    return False
