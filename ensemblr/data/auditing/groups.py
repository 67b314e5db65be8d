"""Rows that come from one study or one material."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data.auditing.findings import Finding, Scope
from ensemblr.data.selecting.groups import filled_down, usual_spellings
from ensemblr.data.selecting.identifiers import name_words, names_a_source
from ensemblr.data.selecting.replicates import row_labels
from ensemblr.data.wording import quoted, shown
from ensemblr.errors import listed

_GROUP_NAME = re.compile(
    r"(source|batch|lot|group|site|lab|laboratory|subject|patient|animal|plot|farm|sample|specimen"
    r"|experiment|campaign|cluster|donor|participant|plate|core)( ?(id|no|nr|name|code|number))?"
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
        name for name in scope.table.columns if name not in (scope.roles.target, scope.roles.fold)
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
    if scope.distinct[name] > 0.75 * len(scope.rows):
        return None
    column = table.labels(name)
    has_blanks = np.isnan(column.values[scope.rows]).any()
    codes = filled_down(column.values)[scope.rows]
    if np.isnan(codes).any():
        return None
    labels = row_labels(usual_spellings(column.levels)[codes.astype(np.int64), None] * 1.0)
    if not _repeats_enough(labels):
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
    labels = row_labels(_matrix(scope, best))
    # Plain replicates already share a fold.
    if (
        not _repeats_enough(labels)
        or labels.max() >= 0.9 * row_labels(_matrix(scope, scope.features)).max()
    ):
        return None
    columns = _fewest_columns(scope, [name for name in names if name in best], int(labels.max()))
    evidence = f"The rows fall into {labels.max() + 1} blocks that share {quoted(columns, 6)}"
    return Grouping(tuple(columns), labels, scope.table.names.as_option("group", columns), evidence)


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


def _fewest_columns(scope: Scope, names: list[str], last_label: int) -> list[str]:
    """The first columns that are enough to tell the blocks apart."""
    for size in range(3, len(names)):
        if row_labels(_matrix(scope, names[:size])).max() == last_label:
            return names[:size]
    return names


def group_findings(groupings: list[Grouping]) -> Iterator[Finding]:
    for rank, grouping in enumerate(groupings[:3]):
        yield Finding(
            "groups",
            f"{grouping.evidence}. With rows of one group in both training and test folds, the "
            f"score does not hold for a new group. To test on unseen groups, add {grouping.option}.",
            important=rank == 0,
        )


def label_slips(scope: Scope, likely: tuple[str, ...]) -> Iterator[Finding]:
    """Labels that are probably one label typed in two ways."""
    for name in dict.fromkeys([*scope.roles.group, *likely, *scope.features]):
        column = scope.table.columns[name]
        if column.kind != "category" or scope.distinct[name] > 300:
            continue
        codes = np.unique(scope.ordered[name]).astype(np.int64)
        levels = tuple(column.levels[code] for code in codes)
        usual = usual_spellings(levels)
        kept = [level for code, level in enumerate(levels) if usual[code] == code]
        if len(kept) < len(levels) and name not in scope.roles.group:
            pairs = [(levels[to], levels[at]) for at, to in enumerate(usual) if at != to]
            yield Finding(
                "label slips",
                f"{shown(name)} has {len(levels)} spellings of {len(kept)} labels: "
                f"{_pair_list(pairs)}. --group counts these as one.",
            )
        if pairs := _near_pairs(kept):
            yield Finding(
                "label slips",
                f"{shown(name)} has labels that may differ only by a slip: {_pair_list(pairs)}. "
                "They count as different until they are spelt alike.",
                important=name in scope.roles.group,
            )


def _pair_list(pairs: list[tuple[str, str]]) -> str:
    return listed((f"{shown(one)} and {shown(other)}" for one, other in pairs), 4)


def _near_pairs(labels: list[str]) -> list[tuple[str, str]]:
    """Long labels a letter apart. Other digits, or 'site A' and 'site B', are meant to differ."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for label in labels:
        if len(label) >= 5:
            marks = re.findall(
                r"\d+[a-z]?|\b\w\b|\b[ivx]+\b|[+-]$", label.lower().replace("_", " ")
            )
            alike.setdefault(tuple(marks), []).append(label)
    pairs = []
    for similar in alike.values():
        for at, label in enumerate(similar):
            others = {other.lower(): other for other in similar[at + 1 :]}
            cutoff = max(0.8, 1 - 1.5 / len(label))
            near = difflib.get_close_matches(label.lower(), others, n=2, cutoff=cutoff)
            pairs += [(label, others[other]) for other in near]
    return pairs
