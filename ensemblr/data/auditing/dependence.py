"""Rows that may not be independent: one study, one material, or neighbouring dates."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ensemblr.arrays import Ints
from ensemblr.data.auditing.findings import Scope, Suspect
from ensemblr.data.selecting.features import mere_labels
from ensemblr.data.selecting.groups import filled_down, usual_spellings
from ensemblr.data.selecting.identifiers import names_a_source
from ensemblr.data.selecting.replicates import row_labels
from ensemblr.display.phrases import option, quoted, shown

_FEWEST_STUDIES, _FEWEST_GROUPS = 3, 6
_FEWEST_LEVELS = 8  # a feature with fewer is a factor, whose levels new samples will repeat


def groupings(scope: Scope) -> list[Suspect]:
    """The likeliest first: a source, rows that share measurements, then any other label."""
    if scope.roles.group:
        return []
    labels = list(filter(None, (_by_label(scope, name) for name in scope.candidates)))
    labels.sort(key=lambda each: not each.hint)
    sources = [each for each in labels if names_a_source(scope.table, each.columns[0])]
    if shared := _by_shared_measurements(scope):
        # Where a label sorts the rows as the measurements do, it is the better name.
        words = (each for each in labels if each.columns[0] not in scope.numeric)
        groups = np.asarray(shared.values)
        shared = next((each for each in words if (groups == each.values).all()), shared)
    by_groups: dict[bytes, Suspect] = {}
    for each in filter(None, [*sources, shared, *labels]):
        by_groups.setdefault(np.asarray(each.values).tobytes(), each)
    return list(by_groups.values())


def _repeats_enough(labels: Ints, fewest: int = _FEWEST_GROUPS) -> bool:
    sizes = np.bincount(labels)
    shared = sizes[sizes > 1].sum()
    return bool(len(sizes) >= fewest and 2 * shared >= len(labels) >= 1.25 * sizes.max())


def _in_blocks(labels: Ints) -> bool:
    """Whether equal labels are neighbours far more often than in a shuffled table."""
    by_chance = 1 - ((np.bincount(labels) / len(labels)) ** 2).sum()
    return bool(np.mean(np.diff(labels) != 0) < 0.7 * by_chance)


def _by_label(scope: Scope, name: str) -> Suspect | None:
    table, numbers = scope.table, scope.table.columns[name].kind == "number"
    source = names_a_source(table, name)
    if not 3 <= scope.distinct[name] <= 0.75 * len(scope.rows) or scope.is_time(name):
        return None
    if numbers and not (source or scope.could_be_codes(name)):
        return None
    column = table.labels(name)
    blank = np.isnan(column.values[scope.rows])
    usual = np.append(usual_spellings(table, name), -1)
    labels, filled = (
        row_labels(usual[np.nan_to_num(codes[scope.rows], nan=-1).astype(np.int64), None])
        for codes in (column.values, filled_down(column.values))
    )
    typed, evidence = table.names.as_option("group", [name]), ""
    if blank.any() and not blank[0] and (blank.mean() > 0.3 or _in_blocks(filled)):
        labels, evidence = filled, ", if its blank cells mean 'as above'"
        typed += " " + table.names.as_option("fill-down", [*scope.roles.fill_down, name])
    else:
        typed += _without_blanks(scope, name)
    if scope.features == [name]:  # --group alone would leave no feature
        typed += " " + option("features", name)
    # A feature in whole numbers may be a code, or a count that the table was sorted by. Most of
    # a count's rows have one of a few values.
    doubtful = numbers and name in scope.features
    fewest = _FEWEST_LEVELS if name in scope.features else _FEWEST_GROUPS
    if not _repeats_enough(labels, _FEWEST_STUDIES if source else fewest):
        return None
    if doubtful and not (_in_blocks(labels) and 4 * np.bincount(labels).max() <= len(labels)):
        return None
    hint = f"{shown(name)} sorts the rows into {labels.max() + 1} groups{evidence}."
    plain = name not in scope.features or (_in_blocks(labels) and not doubtful)
    return Suspect("groups", (name,), typed, hint if plain else "", labels)


def _by_shared_measurements(scope: Scope) -> Suspect | None:
    """Several measurements that repeat together describe one material."""
    count = len(scope.rows)
    names = [
        name
        for name in scope.numeric
        if name in scope.features
        and 3 < scope.distinct[name] <= 0.67 * count
        and len(scope.ordered[name]) == count
    ][:60]
    codes = {name: row_labels(scope.values(name)[:3000, None]) for name in names}
    seeds = sorted(names, key=lambda name: -codes[name].max())[:12]
    found = [_repeating_with(seed, codes) for seed in seeds]
    # The fewest groups make the strictest test: a column that varies a little splits a material.
    best, _ = min(found, key=lambda each: (-min(len(each[0]), 3), each[1]), default=([], 0))
    columns = [name for name in names if name in best]
    if len(columns) < 2:
        return None
    labels = row_labels(scope.matrix(columns))
    different_rows = row_labels(scope.matrix(scope.features)).max() + 1
    # Plain replicates already share a fold.
    if not _repeats_enough(labels) or labels.max() + 1 > 0.9 * different_rows:
        return None
    while len(columns) > 3 and row_labels(scope.matrix(columns[:-1])).max() == labels.max():
        columns.pop()  # the same groups, with less to type
    typed = scope.table.names.as_option("group", columns)
    if not scope.roles.features and mere_labels(scope.table, columns, scope.rows):
        typed += " " + scope.table.names.as_option("features", scope.features)
    hint = f"The rows fall into {labels.max() + 1} groups that share {quoted(columns, 6)}."
    return Suspect("groups", tuple(columns), typed, hint if len(columns) > 2 else "", labels)


def _repeating_with(seed: str, codes: dict[str, Ints]) -> tuple[list[str], int]:
    """The seed with the columns that hardly split its groups, and the number of groups.

    The factors of a designed experiment repeat as well, but they cross: each new one multiplies
    the number of combinations, while another property of the same material hardly adds to it.
    """
    chosen, labels = [seed], codes[seed]

    def groups_with(name: str) -> int:
        return len(pd.unique(labels * len(labels) + codes[name]))

    for name in sorted(codes.keys() - {seed}, key=lambda name: (groups_with(name), name)):
        groups, levels = labels.max() + 1, codes[name].max() + 1
        room = min(len(labels), groups * levels) - groups
        allowed = min(0.2 * room, (0.35 if len(chosen) < 3 else 0.1) * groups)
        if 3 * levels >= groups and groups_with(name) - groups <= allowed:
            chosen.append(name)
            labels = row_labels(np.column_stack([labels, codes[name]]))
    return chosen, int(labels.max()) + 1


def time_orders(scope: Scope) -> Iterator[Suspect]:
    """Dates and years, then the features that count up, as the days of a campaign do."""
    names = [name for name in scope.candidates if scope.is_time(name)]
    names += [name for name in scope.numeric if scope.counts_up(name)]
    for name in [] if scope.roles.time else dict.fromkeys(names):
        if name in scope.candidates and scope.distinct[name] >= _FEWEST_GROUPS:
            hint = f"{shown(name)} holds dates." if scope.table.columns[name].kind == "date" else ""
            typed = option("time", name) + _without_blanks(scope, name)
            yield Suspect("time", (name,), typed, hint, scope.values(name))


def _without_blanks(scope: Scope, name: str) -> str:
    blank = scope.table.columns[name].empty[scope.rows].any()
    return " " + option("where", f"{name}!=") if blank else ""
