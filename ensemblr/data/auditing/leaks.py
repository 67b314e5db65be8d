"""Features that may give the target away, or that only number the samples."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats
from ensemblr.data.auditing.findings import Finding, Scope, Suspect
from ensemblr.data.names import without_unit
from ensemblr.data.selecting.identifiers import name_words
from ensemblr.data.selecting.replicates import replicate_groups
from ensemblr.display.phrases import quoted, shown

_COPY_CORRELATION = 0.98
# Chinese and Japanese have no spaces, so any two characters in a row count as a word.
_WORD = re.compile(r"(?=([\u3040-\u9fff]{2}))|\b(?!(?:per|the|and|for)\b)([^\W\d](?:\w\w+|\d))")


def other_results(scope: Scope, replicates: str) -> Iterator[Suspect]:
    doubt = "may be measured with the target, or computed from it"
    return _doubtful(scope, replicates, "outputs", _other_outputs(scope), doubt)


def counters(scope: Scope, replicates: str) -> Iterator[Suspect]:
    names = [name for name in scope.numeric if name != scope.roles.time and _counts(scope, name)]
    return _doubtful(scope, replicates, "row number", names, "may only number the samples")


def _doubtful(
    scope: Scope, replicates: str, kind: str, names: list[str], doubt: str
) -> Iterator[Suspect]:
    """Features that only the user can vouch for, unless they have done so by naming them."""
    columns = tuple(name for name in scope.features if name in names)
    rest = [name for name in scope.features if name not in names]
    if columns and rest and not scope.roles.features:
        # Replicates may differ in nothing but these columns.
        categorical = tuple(scope.table.columns[name].kind == "category" for name in rest)
        groups = replicate_groups(scope.matrix(rest), replicates, categorical)
        hint = f"{quoted(columns, 20)} {doubt}."
        yield Suspect(kind, columns, scope.drop_option(columns), hint, groups)


def _counts(scope: Scope, name: str) -> bool:
    """Serial numbers need not count up: they are long, and start with the same digits."""
    known = scope.ordered[name]
    is_serial = scope.could_be_codes(name) and known[0] >= max(1e5, 0.99 * known[-1])
    repeated_years = scope.distinct[name] < len(known) and scope.is_time(name)
    return bool(is_serial) or (scope.counts_up(name) and not repeated_years)


def _other_outputs(scope: Scope) -> list[str]:
    """Results share a word with the target, or follow it: lab sheets put the inputs first."""
    if (target := scope.roles.target) is None:
        return []
    order = [name for name in scope.table.columns if name in scope.features or name == target]
    left, right = order[: order.index(target)], order[order.index(target) + 1 :]
    shared = {name: _words(name) & _words(target) for name in scope.features}
    counts = Counter(word for words in shared.values() for word in words)
    counts = Counter({word: count for word, count in counts.items() if count < len(shared)})
    # For Char_HHV the word is the 'char' of C_char and H_char, not the 'HHV' of Feed_HHV.
    telling = {word for word, count in counts.items() if count == max(counts.values())}
    names = [name for name, words in shared.items() if words & telling]
    for side in (left[::-1], right):
        names += takewhile(lambda name: shared[name] & counts.keys(), side)
    # With the target near the front, the order of the columns says nothing.
    if len(left) >= len(right) or (len(left) > 1 and 3 * len(left) >= len(right)):
        names += [name for name in right if name not in scope.numeric or not _is_set(scope, name)]
    return names


def _words(name: str) -> set[str]:
    """Five letters of each, so that Kohledichte meets Kohleheizwert, and yield meets yields."""
    return {"".join(found)[:5] for found in _WORD.findall(name_words(without_unit(name)))}


def _is_set(scope: Scope, name: str) -> bool:
    """A few values, over and over, were chosen and not measured."""
    return scope.distinct[name] <= min(8, len(scope.rows) / 4)


def copies_of_target(scope: Scope, coded: set[str]) -> Iterator[Finding]:
    """`coded` columns hold a missing-value code, which alone can make a correlation."""
    if (target := scope.roles.target) is None or len(scope.features) < 2:
        return
    y = scope.values(target)
    if scope.classes:
        names = [name for name in scope.features if _sorts_classes(scope.values(name), y)]
    else:
        names = [name for name in scope.numeric if name != target and name not in coded]
        frame = pd.DataFrame(scope.matrix([target, *names])[scope.at_most(5000)])
        # A setting with few levels can order the target perfectly without being a copy of it.
        ranks = frame.loc[:, 2 * frame.nunique() >= frame[0].nunique()].rank()
        strength = pd.concat([each.corrwith(each[0]).abs() for each in (frame, ranks)], axis=1)
        close = (strength.max(axis=1) >= _COPY_CORRELATION) & (frame.count() >= 8)
        names = [name for at, name in enumerate(names, 1) if close[at]]
    if 0 < len(names) < len(scope.features):
        yield Finding(
            "target copy",
            f"The target can be read almost exactly from {quoted(names)} alone. If that is "
            f"computed from the target, or not known before it, add {scope.drop_option(names)}.",
            important=True,
            columns=tuple(names),
        )


def _sorts_classes(values: Floats, classes: Floats) -> bool:
    """Whether sorting the rows by these values leaves the classes in unbroken runs."""
    known = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(values + classes)))
    ordered = classes[known[values[known].argsort(kind="stable")]]
    sizes = np.unique(ordered, return_counts=True)[1]
    by_chance = len(known) - (sizes**2).sum() / max(len(known), 1)
    breaks = np.count_nonzero(np.diff(ordered)) - (len(sizes) - 1)
    return bool(by_chance >= 8 and breaks <= 0.05 * by_chance)


def computed_from_target(scope: Scope) -> Iterator[Finding]:
    """A ratio, product or sum that holds the target hides it from any one correlation."""
    target = scope.roles.target
    names = [name for name in scope.numeric if name != target and scope.distinct[name] > 8]
    if target not in scope.numeric or target is None or not 2 <= len(names) <= 60:
        return
    table = scope.matrix([target, *names])[scope.at_most(300)]
    for form, values in {"sum or difference": table, "ratio or product": np.log(table)}.items():
        usable = np.isfinite(values).mean(axis=0) > 0.8
        values = values[:, usable][np.isfinite(values[:, usable]).all(axis=1)]
        if not usable[0] or len(values) < 20:
            continue
        others = [name for name, kept in zip(names, usable[1:], strict=True) if kept]
        if pair := _exact_pair(values, others):
            yield Finding(
                "target formula",
                f"The target is a {form} of {shown(pair[0])} and {shown(pair[1])}, almost "
                f"exactly. If one of them was computed from the target, leave it out: "
                f"{scope.drop_option([pair[1]])}.",
                important=len(scope.features) > 2,
                columns=(pair[1],),
            )
            return


def _exact_pair(values: Floats, names: list[str]) -> tuple[str, str] | None:
    """Two columns that together, but not alone, explain the first."""
    r = np.corrcoef(values, rowvar=False).reshape(len(names) + 1, -1)
    a, b, between = r[0, 1:, None], r[0, None, 1:], r[1:, 1:]
    explained = (a**2 + b**2 - 2 * a * b * between) / (1 - between**2)
    alone = np.maximum(abs(a), abs(b)) >= _COPY_CORRELATION
    exact = np.argwhere(np.triu((explained > 0.9999) & ~alone & (abs(between) < 0.9999), 1))
    return (names[exact[0][0]], names[exact[0][1]]) if len(exact) else None
