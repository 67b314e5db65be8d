"""Labels typed in more than one way."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np

from ensemblr.data.auditing.findings import Finding, Scope
from ensemblr.data.selecting.groups import usual_spellings
from ensemblr.display.phrases import shown
from ensemblr.errors import listed


def label_slips(scope: Scope, likely: Iterable[str]) -> Iterator[Finding]:
    """Labels that are probably one label typed in two ways."""
    for name in dict.fromkeys([*scope.roles.group, *likely, *scope.features]):
        if scope.table.columns[name].kind != "category" or scope.distinct[name] > 300:
            continue
        levels, usual = scope.table.columns[name].levels, usual_spellings(scope.table, name)
        codes = scope.ordered[name].astype(np.int64)
        counts = Counter(levels[code] for code in usual[codes])
        if len(counts) < scope.distinct[name] and name not in scope.roles.group:
            pairs = [(levels[usual[at]], levels[at]) for at in np.unique(codes) if usual[at] != at]
            yield Finding(
                "label slips",
                f"{shown(name)} has {scope.distinct[name]} spellings of {len(counts)} labels: "
                f"{_pair_list(pairs)}. --group counts these as one.",
            )
        if pairs := _mistyped(counts):
            yield Finding(
                "label slips",
                f"{shown(name)} has labels that may differ only by a typing slip: "
                f"{_pair_list(pairs)}. They count as different until they are spelt alike.",
                important=name in scope.roles.group,
            )


def _pair_list(pairs: list[tuple[str, str]]) -> str:
    return listed((f"{shown(one)} / {shown(other)}" for one, other in pairs), 3)


def _mistyped(counts: Counter[str]) -> list[tuple[str, str]]:
    """Labels with two letters swapped, or one letter off and rare beside the other spelling.

    Nitrate and nitrite, each in many rows, are meant to differ. So are 'site A' and 'site B'.
    """
    alike: dict[str, list[str]] = {}
    for label in counts:
        text = label.lower()
        words = re.finditer(r"[^\W\d_]{4,}", text)
        letters = [at for word in words for at in range(*word.span())]
        for shorter in dict.fromkeys([text, *(text[:at] + text[at + 1 :] for at in letters)]):
            alike.setdefault(shorter, []).append(label)
    return [
        (one, other)
        for one, other in dict.fromkeys(p for near in alike.values() for p in combinations(near, 2))
        if sorted(one.lower()) == sorted(other.lower())
        or not 1 / 3 < counts[one] / counts[other] < 3
    ]
