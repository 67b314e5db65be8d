"""Rows of means, totals and the like, which are not samples."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensemblr.arrays import Floats, Ints
from ensemblr.data.cells.column import Bools, Cells, Column, Conventions, among, matching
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
    numbers = cache(lambda: np.column_stack([_numbers(column, style) for column in columns]))
    used = np.flatnonzero(filled.any(axis=1))
    summary = np.zeros(len(filled), dtype=bool)
    if len(used) < 3:
        return summary
    for text in (column.text for column in columns if isinstance(column, Cells)):
        if pc.any(pc.greater_equal(text, "A")).as_py():  # a cell starts with a letter
            summary[_labelled_summary(text, used, filled, numbers)] = True
    if not summary.any():
        summary[_unlabelled_summary(used, filled, numbers)] = True
    return summary


def _labelled_summary(
    text: pa.Array, used: Ints, filled: Bools, numbers: Callable[[], Floats]
) -> Ints:
    telling = matching(text, _LABEL)[used]
    if not telling.any():
        return used[:0]
    labelled = np.flatnonzero(telling | matching(text, _COMPANION)[used])
    runs = np.split(labelled, np.flatnonzero(np.diff(labelled) > 1) + 1)
    runs = [run for run in runs if telling[run].any()]
    first, last = runs[0], runs[-1]
    starts = [0, *(run[-1] + 1 for run in runs)]
    if (
        len(runs) > 1
        and all(  # under each set of replicates
            _any_statistic(numbers(), used[run], used[start : run[0]])
            for start, run in zip(starts, runs[:4], strict=False)
        )
    ):
        return used[np.concatenate(runs)]
    if len(runs) == 1 and first[0] == 0:  # on top
        rows, below = used[first], used[len(first) :]
        return rows if _any_statistic(numbers(), rows, below, least=2) else used[:0]
    if last[0] < 2 or (filled[used[last[-1] + 1 :]].sum(axis=1) > 2).any():
        return used[:0]
    rows, above = used[last], used[: last[0]]
    if len(runs) == 1 and _stands_apart(text, rows, above):
        return rows
    is_a_category = among(text.take(rows), text.take(above).unique().to_pylist()).all()
    return rows if not is_a_category and _any_statistic(numbers(), rows, above) else used[:0]


def _stands_apart(text: pa.Array, rows: Ints, above: Ints) -> bool:
    labels = text.take(rows)
    if rows[0] > above[-1] + 1:
        return True
    if len(labels.unique()) < len(rows) or len(above) < 5:
        return False
    among_names = len(text.take(above).unique()) > 0.9 * len(above)
    telling = f"{_TOTALS}|{_MEANS}" if among_names else _TOTALS
    return len(rows) > 2 or bool(matching(labels, f"(?:{telling}):?").any())


def _numbers(column: Cells | Column, style: Conventions) -> Floats:
    if isinstance(column, Cells):
        column = understand_as("number", column, style)
    return column.values


def _unlabelled_summary(used: Ints, filled: Bools, numbers: Callable[[], Floats]) -> Ints:
    """The last rows, if a gap or a missing label sets them apart and they hold a statistic."""
    for size in range(1, min(7, len(used) - 4)):
        rows, above = used[-size:], used[:-size]
        first_column = int(filled[above[-1]].argmax())
        unnamed = filled[above, first_column].all() and not filled[rows, first_column].any()
        if not (rows[0] > above[-1] + 1 or unnamed):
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
    """Whether one of the rows is the mean, sum, spread or maximum of the others, as rounded."""
    samples = numbers[above]
    varying = np.fmax.reduce(samples, initial=-np.inf) > np.fmin.reduce(samples, initial=np.inf)
    samples = samples[:, varying]
    if not samples.size:
        return False
    spread = np.nanstd(samples, axis=0, ddof=1)
    statistics = [np.nanmean(samples, axis=0), np.nansum(samples, axis=0), spread]
    largest = np.nanmax(samples, axis=0)
    for row in numbers[rows[:12]][:, varying]:
        known = ~np.isnan(row)
        if len(rows) > 1 and (row == largest).sum() >= max(2, known.sum()):  # Min with Max
            return True
        rounding = np.select(
            [row == np.round(row, places) for places in (0, 1, 2)], [0.5, 0.05, 0.005]
        )
        slack = np.maximum(tolerance * spread, np.minimum(rounding * 1.01, 50 * tolerance * spread))
        for statistic in statistics:
            if (np.abs(row - statistic) <= slack).sum() >= max(least, share * known.sum()):
                return True
    return False
