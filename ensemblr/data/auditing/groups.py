"""Rows that come from one study or one material."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data.auditing.findings import Finding, Scope
from ensemblr.data.cells.column import has_decimals
from ensemblr.data.selecting.features import mere_labels
from ensemblr.data.selecting.groups import filled_down, usual_spellings
from ensemblr.data.selecting.identifiers import name_words, names_a_source
from ensemblr.data.selecting.replicates import row_labels
from ensemblr.display.phrases import quoted, shown

_GROUP_NAME = re.compile(
    r"(source|batch|lot|group|site|lab|laboratory|subject|patient|animal|plot|farm|sample|specimen"
    r"|experiment|campaign|cluster|donor|participant|plate|core"
    r"|feedstock|material|substrate|biomass)( ?(id|no|nr|name|code|number))?"
    r"|.* id|id"
)
_FEWEST_GROUPS = 3


@dataclass(frozen=True, eq=False)
class Grouping:
    columns: tuple[str, ...]
    labels: Ints
    option: str
    evidence: str


def likely_groupings(scope: Scope) -> list[Grouping]:
    """The best first: a source column, then shared features, then another column of labels."""
    if scope.roles.group:
        return []
    names = [
        name for name in scope.table.columns if name not in (*scope.roles.targets, scope.roles.fold)
    ]
    sources = [name for name in names if names_a_source(scope.table, name)]
    others = [name for name in names if _GROUP_NAME.fullmatch(name_words(name))]
    found = [
        *(_by_label(scope, name) for name in sources),
        _by_shared_features(scope),
        *(_by_label(scope, name) for name in others if name not in sources),
    ]
    return [grouping for grouping in found if grouping]


def _repeats_enough(labels: Ints) -> bool:
    sizes = np.bincount(labels)
    shared = sizes[sizes > 1].sum()
    return bool(len(sizes) >= _FEWEST_GROUPS and 2 * shared >= len(labels) >= 1.25 * sizes.max())


def _by_label(scope: Scope, name: str) -> Grouping | None:
    table = scope.table
    if scope.distinct[name] > 0.75 * len(scope.rows) or has_decimals(scope.values(name)):
        return None
    column = table.labels(name)
    has_blanks = np.isnan(column.values[scope.rows]).any()
    codes = filled_down(column.values)[scope.rows]
    if np.isnan(codes).any():
        return None
    labels = row_labels(usual_spellings(column.levels)[codes.astype(np.int64), None])
    # Three materials are a factor of the design, whereas three studies are groups.
    if not _repeats_enough(labels) or (labels.max() < 4 and not names_a_source(table, name)):
        return None
    option = table.names.as_option("group", [name])
    evidence = f"{shown(name)} sorts the rows into {labels.max() + 1} groups"
    if has_blanks:
        option += " " + table.names.as_option("fill-down", [*scope.roles.fill_down, name])
        evidence += ", if its blank cells mean 'as above'"
    return Grouping((name,), labels, option, evidence)


def _by_shared_features(scope: Scope) -> Grouping | None:
    """Several measurements that repeat together describe one material.

    The factors of a designed experiment repeat as well, but they cross: each new one multiplies
    the number of combinations, while another property of the same material hardly adds to it.
    """
    count = len(scope.rows)
    names = [
        name
        for name in scope.numeric
        if name != scope.roles.target
        and _FEWEST_GROUPS < scope.distinct[name] <= 0.67 * count
        and len(scope.ordered[name]) == count
    ][:60]
    sample = slice(0, 3000)
    codes = {name: row_labels(scope.values(name)[sample, None]) for name in names}
    best: list[str] = []
    seeds = sorted(names, key=lambda name: -codes[name].max())[:12]
    for seed in seeds:
        if seed not in best and len(chosen := _travelling_with(seed, codes)) > len(best):
            best = chosen
    if len(best) < 3:
        return None
    columns = _core_columns(scope, [name for name in names if name in best])
    labels = row_labels(_matrix(scope, columns))
    different_rows = row_labels(_matrix(scope, scope.features)).max() + 1
    # Plain replicates already share a fold.
    if not _repeats_enough(labels) or labels.max() + 1 > 0.9 * different_rows:
        return None
    evidence = f"The rows fall into {labels.max() + 1} blocks that share {quoted(columns, 6)}"
    option = scope.table.names.as_option("group", columns)
    if not scope.roles.features and mere_labels(scope.table, columns, scope.rows):
        option += " " + scope.table.names.as_option("features", scope.features)
    return Grouping(tuple(columns), labels, option, evidence)


def _matrix(scope: Scope, names: list[str]) -> Floats:
    return np.column_stack([scope.values(name) for name in names])


def _travelling_with(seed: str, codes: dict[str, Ints]) -> list[str]:
    """The seed, and the columns that hardly split its blocks although they could."""
    chosen, labels = [seed], codes[seed]
    rows = len(labels)

    def blocks_with(name: str) -> Ints:
        pairs = labels * rows + codes[name]
        return np.unique(pairs, return_inverse=True)[1].astype(np.int64)

    for name in sorted(codes.keys() - {seed}, key=lambda name: (blocks_with(name).max(), name)):
        finer, blocks, levels = blocks_with(name), labels.max() + 1, codes[name].max() + 1
        room = min(rows, blocks * levels) - blocks
        if finer.max() + 1 - blocks <= min(0.2 * room, 0.35 * blocks) and 3 * levels >= blocks:
            chosen.append(name)
            labels = finer
    return chosen


def _core_columns(scope: Scope, names: list[str]) -> list[str]:
    """The leading columns, up to one that would split a material (its moisture, say) in two."""
    size = 3
    blocks = row_labels(_matrix(scope, names[:size])).max()
    while size < min(len(names), 6):
        finer = row_labels(_matrix(scope, names[: size + 1])).max()
        if finer > 1.05 * blocks:
            break
        size, blocks = size + 1, finer
    return names[:size]


def group_findings(groupings: list[Grouping]) -> Iterator[Finding]:
    for rank, grouping in enumerate(groupings[:3]):
        yield Finding(
            "groups",
            f"{grouping.evidence}. With rows of one group in both training and test folds, the "
            "score does not hold for a new group. To test on unseen groups, add "
            f"{grouping.option}.",
            important=rank == 0,
        )
