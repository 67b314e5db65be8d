"""Labels that hold rows together."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data.selecting.features import Roles
from ensemblr.data.selecting.identifiers import names_a_source
from ensemblr.data.selecting.replicates import linked, replicate_groups, row_labels
from ensemblr.data.table import Table
from ensemblr.display.phrases import counted, option, shown
from ensemblr.errors import InputError, listed

_DITTO = ('"', "''", "〃", "”", "ditto", "idem", "ibid", "ibid.")


def filled_down(values: Floats) -> Floats:
    latest = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))
    return np.asarray(values[latest])


def fill_down(table: Table, names: list[str]) -> tuple[Table, list[str]]:
    """The table with each empty cell of these columns given the value above it."""
    columns, notes = dict(table.columns), []
    for name in names:
        column = table.labels(name) if columns[name].problems else columns[name]
        dittos = [code for code, level in enumerate(column.levels) if level.lower() in _DITTO]
        values = np.where(np.isin(column.values, dittos) | column.empty, np.nan, column.values)
        filled = np.where(table.empty_rows, np.nan, filled_down(values))
        columns[name] = replace(column, values=filled, notes=[])
        count = int((np.isnan(values) & ~np.isnan(filled)).sum())
        notes.append(f"Filled {counted(count, 'empty cell')} of {shown(name)} from above.")
    return (replace(table, columns=columns) if names else table), notes


def required_labels(table: Table, name: str, rows: Ints, flag: str) -> Floats:
    """The label codes of rows that must each have one."""
    codes = table.labels(name).values[rows]
    if (blank := rows[np.isnan(codes)]).size:
        raise InputError(
            f"{option(flag, name)}: the column is blank in {counted(len(blank), 'row')} "
            f"({table.rows_named(blank)}). If a label is written once for the rows below it, add "
            f"{option('fill-down', name)}. Otherwise fill in the labels, or leave these rows out "
            f"with {option('where', f'{name}!=')}."
        )
    return codes


def sample_groups(
    table: Table, roles: Roles, rows: Ints, X: Floats, categorical: tuple[bool, ...], mode: str
) -> tuple[Ints | None, list[str]]:
    """Labels for the rows that must share a fold (None if there are none), and notes on them."""
    replicates = replicate_groups(X, mode, categorical)
    identical = row_labels(X)
    sizes = np.bincount(identical if replicates is None else replicates)
    notes = []
    if repeated := int(sizes[sizes > 1].sum()):
        nearly = "nearly " if len(sizes) <= identical.max() else ""
        found = f"{repeated:,} rows have {nearly}the same features as another row."
        if replicates is not None:
            rule = "Such replicates share a fold (--replicates apart splits them)."
        elif mode == "apart":
            rule = "They may fall in different folds, as --replicates apart asks."
        else:
            rule = (
                "The features take so few values that new samples would repeat them too, so "
                "they may fall in different folds (--replicates together keeps them in one)."
            )
        notes.append(f"{found} {rule}")
    if not roles.group:
        return replicates, notes

    labels, label_notes = group_labels(table, roles.group, rows)
    groups = labels if replicates is None else joined(labels, replicates)
    if groups.max() < labels.max():
        notes.append(
            f"Replicates link some groups, which leaves {groups.max() + 1} of "
            f"{labels.max() + 1}. --replicates apart keeps the groups as labelled."
        )
    if groups.max() == 0:
        problem = f"{table.names.as_option('group', roles.group)} puts every row in one group."
        raise InputError(" ".join([problem, *notes[1:]]))
    return groups, label_notes + notes


def group_labels(table: Table, names: list[str], rows: Ints) -> tuple[Ints, list[str]]:
    """One label for each combination of the columns' values."""
    columns, notes = [], []
    for name in names:
        codes = required_labels(table, name, rows, "group").astype(np.int64)
        if table.columns[name].kind == "category":
            levels = table.columns[name].levels
            usual = usual_spellings(table, name)
            if changed := [code for code in np.unique(codes) if usual[code] != code]:
                pairs = (f"{shown(levels[at])} with {shown(levels[usual[at]])}" for at in changed)
                notes.append(
                    f"Labels of {shown(name)} that differ only by a slip count as one group: "
                    f"{listed(pairs, 4)}."
                )
            codes = usual[codes]
        columns.append(codes)
    return row_labels(np.column_stack(columns)), notes


def usual_spellings(table: Table, name: str) -> Ints:
    """For each label of a column, the first one that differs from it only in how it was typed."""
    levels, source = table.labels(name).levels, names_a_source(table, name)
    first: dict[str, int] = {}
    pairs = [
        (code, first.setdefault(key, code))
        for code, level in enumerate(levels)
        for key in _spelling_keys(level, source)
    ]
    codes, firsts = np.array(pairs, np.int64).reshape(-1, 2).T
    labels = linked(codes, firsts, len(levels))
    return np.unique(labels, return_index=True)[1][labels]


def _spelling_keys(label: str, source: bool) -> Iterator[str]:
    if not re.search(r"[^\W\d]{2}", label):  # A.1 and A1, or 1.2 and 12, may well differ
        yield label
        return
    text = unicodedata.normalize("NFKC", label).casefold()
    # Punctuation means nothing, except between two digits.
    yield re.sub(r"[\s.,;_()]", "", re.sub(r"(?<=\d)[\s.,;_()]+(?=\d)", "/", text))
    # A full reference says more than it needs to, so it survives a slip in any one word.
    words = re.findall(r"\w+(?:[./]\w+)*", text) if source else []
    for at in range(len(words)):
        if sum(map(str.isdigit, rest := [*words[:at], "?", *words[at + 1 :]])) >= 3:
            yield " ".join(rest)


def joined(first: Ints, second: Ints) -> Ints:
    """Labels under which rows are together whenever either labelling has them together."""
    count = int(first.max()) + 1
    together = linked(first, second + count, count + int(second.max()) + 1)
    return row_labels(together[first, None])
