"""Labels that hold rows together."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats, Ints
from ensemblr.data.selecting.features import Roles
from ensemblr.data.selecting.replicates import replicate_groups, row_labels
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
        values = np.where(np.isin(column.values, dittos), np.nan, column.values)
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
    sizes = np.bincount(row_labels(X) if replicates is None else replicates)
    notes = []
    if repeated := int(sizes[sizes > 1].sum()):
        found = f"{repeated:,} rows have the same features as another row."
        if replicates is not None:
            rule = "Identical rows share a fold (--replicates apart splits them)."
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
            f"Identical rows link some groups, which leaves {groups.max() + 1} of "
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
            usual = usual_spellings(levels)
            if changed := [code for code in np.unique(codes) if usual[code] != code]:
                pairs = (f"{shown(levels[at])} with {shown(levels[usual[at]])}" for at in changed)
                notes.append(
                    f"Labels of {shown(name)} that differ only by a slip count as one group: "
                    f"{listed(pairs, 4)}."
                )
            codes = usual[codes]
        columns.append(codes)
    return row_labels(np.column_stack(columns)), notes


def usual_spellings(levels: tuple[str, ...]) -> Ints:
    """For each label, the first one that differs from it only in the way it was typed."""
    first: dict[str, int] = {}
    return np.array(
        [first.setdefault(_spelling_key(level), code) for code, level in enumerate(levels)],
        dtype=np.int64,
    )


def _spelling_key(label: str) -> str:
    if not re.search(r"[^\W\d]{2}", label):  # A.1 and A1, or 1.2 and 12, may well differ
        return label
    text = unicodedata.normalize("NFKC", label).casefold()
    # Year, volume and first page fix a citation. Its author gets misspelt, and Excel counts its
    # last page up when the cell is dragged down.
    if cited := re.search(r"\b((?:19|20)\d\d)\W+(\d+)[,:] ?(\d+) ?[-–] ?\d+\.?$", text):
        return " ".join([text[0], *cited.groups()])
    # Punctuation means nothing, except between two digits.
    return re.sub(r"[\s.,;_()]", "", re.sub(r"(?<=\d)[\s.,;_()]+(?=\d)", "/", text))


def joined(first: Ints, second: Ints) -> Ints:
    """Labels under which rows are together whenever either labelling has them together."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and seldom needed

    size = int(first.max() + second.max()) + 2
    links = coo_array((np.ones(len(first)), (first, second + first.max() + 1)), shape=(size, size))
    components = csgraph.connected_components(links, directed=False)[1]
    return np.asarray(pd.factorize(components[first])[0], dtype=np.int64)
