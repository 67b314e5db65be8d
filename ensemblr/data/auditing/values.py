"""Values that are probably not what they seem."""

import re
from collections.abc import Iterator

import numpy as np

from ensemblr.arrays import Bools, Floats
from ensemblr.data.auditing.findings import Finding, Scope
from ensemblr.data.cells.column import has_decimals, number_text
from ensemblr.display.phrases import counted, option, quoted, shown
from ensemblr.errors import listed


def unreadable_cells(scope: Scope) -> Iterator[Finding]:
    for name in scope.table.columns:
        used = name in scope.features or name == scope.roles.target
        problem = scope.table.problem(name, scope.rows)
        if problem and (used or name not in scope.table.stray):
            yield Finding("unreadable", problem, important=used)


def idle_columns(scope: Scope) -> Iterator[Finding]:
    if constant := [name for name in scope.features if scope.distinct[name] == 1]:
        yield Finding("constant", f"Constant, so of no use to a model: {quoted(constant)}.")
    if sparse := [
        name for name in scope.features if 2 * len(scope.ordered[name]) < len(scope.rows)
    ]:
        yield Finding(
            "mostly empty",
            f"Empty in more than half of the rows: {quoted(sparse)}. To do without them, add "
            f"{scope.drop_option(sparse)}.",
        )


def missing_codes(scope: Scope) -> dict[float, list[str]]:
    """Round or all-nines values far outside everything else, with the columns that hold them."""
    codes: dict[float, list[str]] = {}
    for name in scope.numeric:
        ordered = scope.ordered[name]
        for code in {float(ordered[0]), float(ordered[-1])} if scope.distinct[name] > 5 else ():
            nines = re.fullmatch(r"-?99+(\.9+)?", number_text(code))
            if not (nines or re.fullmatch(r"-(1|9|[1-9]00+|(\d)\2\2+)", number_text(code))):
                continue
            rest = ordered[ordered != code]
            gap = max(rest[0] - code, code - rest[-1])
            # -1 among 0, 1, 2 is a level; among 3.4 and 12.9 it is a code.
            only_negative = code < 0 <= rest[0] and (code < -9 or has_decimals(rest))
            repeated = len(ordered) - len(rest) > 1
            if gap > rest[-1] - rest[0] or (only_negative and (nines or repeated)):
                codes.setdefault(code, []).append(name)
    return codes


def odd_values(scope: Scope, codes: dict[float, list[str]]) -> Iterator[Finding]:
    """A column's oddity is reported once, under its most telling cause."""
    for code, names in codes.items():
        count = sum(int((scope.ordered[name] == code).sum()) for name in names)
        yield Finding(
            "missing code",
            f"{number_text(code)} looks like a code for a missing value: {counted(count, 'cell')} "
            f"in {quoted(names, 6)}. If so, add {option('na', number_text(code))}.",
            important=True,
        )
    names = [name for name in scope.numeric if not any(name in it for it in codes.values())]
    cuts = {name: cut for name in names if (cut := _scale_break(scope, name))}
    yield from _other_scales(scope, cuts)
    yield from _outliers(scope, [name for name in names if name not in cuts])


def _other_scales(scope: Scope, cuts: dict[str, float]) -> Iterator[Finding]:
    names_by_rows: dict[bytes, list[str]] = {}
    for name, cut in cuts.items():
        names_by_rows.setdefault(_beyond(scope.values(name), cut).tobytes(), []).append(name)
    for name, *others in names_by_rows.values():
        cut, values = cuts[name], scope.values(name)
        apart = _beyond(values, cut)
        inside, rest = values[apart], values[~apart & ~np.isnan(values)]
        condition = f"{name}{'<' if inside[0] > cut else '>'}{cut:.3g}"
        also = f" The same goes for {quoted(others, 6)}." if others else ""
        yield Finding(
            "other scale",
            f"{shown(name)} is on another scale in {counted(len(inside), 'row')} "
            f"({scope.table.rows_named(scope.rows[apart])}): {inside.min():.4g} to "
            f"{inside.max():.4g}, against {rest.min():.4g} to {rest.max():.4g} elsewhere.{also} "
            f"Check the unit. To leave those rows out, add {option('where', condition)}.",
            important=True,
        )


def _beyond(values: Floats, cut: float) -> Bools:
    return values > cut if np.nanmedian(values) < cut else values <= cut


def _scale_break(scope: Scope, name: str) -> float | None:
    """A value that parts a few runs of neighbouring rows from all others, by a gap that is wider,
    in ratio, than the spread on either side of it."""
    ordered, values = scope.ordered[name], scope.values(name)
    logs = np.log(ordered[ordered > 0])
    if scope.distinct[name] < 15 or len(logs) < max(15, 0.9 * len(ordered)):
        return None
    at = 5 + int(np.diff(logs[4:-4]).argmax())
    gap, sides = logs[at] - logs[at - 1], (logs[:at], logs[at:])
    spread = max(np.ptp(np.quantile(side, [0.1, 0.9], method="nearest")) for side in sides)
    if gap < max(np.log(3), spread) or min(len(np.unique(side)) for side in sides) < 3:
        return None
    cut = float(np.exp(logs[at] - gap / 2))
    apart = _beyond(values[~np.isnan(values)], cut)
    runs = int(apart[0]) + int((apart[1:] & ~apart[:-1]).sum())
    return cut if runs <= 5 and apart.sum() >= 5 * runs else None


def _outliers(scope: Scope, names: list[str]) -> Iterator[Finding]:
    """One line for values beyond the far fences, and a warning for the few that dwarf the rest."""
    counts = []
    for name in names:
        ordered = scope.ordered[name]
        if scope.distinct[name] < 8:
            continue
        low, high = np.quantile(ordered, [0.25, 0.75], method="nearest")
        reach = 3 * (high - low)
        if not reach or (ordered[0] >= low - reach and ordered[-1] <= high + reach):
            continue
        values = scope.values(name)
        far = (values < low - reach) | (values > high + reach)
        rest = values[~far & ~np.isnan(values)]
        distance = np.maximum(values[far] - rest.max(), rest.min() - values[far])
        extreme = values[far][distance.argmax()]
        where = scope.table.rows_named(scope.rows[far])
        if far.sum() <= 3 and distance.min() > 5 * np.ptp(rest):
            yield Finding(
                "outlier",
                f"{shown(name)} reaches {extreme:.6g} in {where}, while the other rows lie "
                f"between {rest.min():.4g} and {rest.max():.4g}. Is it a slip?",
                important=True,
            )
        else:
            where = where if far.sum() <= 3 else counted(int(far.sum()), "row")
            counts.append(f"{shown(name)} ({where}, reaching {extreme:.4g})")
    if counts:
        message = "Unusually high or low values, which are kept"
        yield Finding("outlier", f"{message}: {listed(counts, 8)}.")
