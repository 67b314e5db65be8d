"""Labels typed in more than one way."""

import difflib
import re
from collections.abc import Iterator

import numpy as np

from ensemblr.data.auditing.findings import Finding, Scope
from ensemblr.data.selecting.groups import usual_spellings
from ensemblr.display.phrases import shown
from ensemblr.errors import listed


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
    return listed((f"{shown(one)} / {shown(other)}" for one, other in pairs), 3)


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
