"""Applying a selection to a table."""

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data.cells.column import Bools
from ensemblr.data.limits import MIN_SAMPLES
from ensemblr.data.options import Selection, as_strings
from ensemblr.data.reading.summaries import find_summaries
from ensemblr.data.schema import Schema, describe_feature
from ensemblr.data.selecting.conditions import rows_meeting
from ensemblr.data.selecting.features import Roles, choose_features, find_roles
from ensemblr.data.selecting.groups import fill_down, group_labels, joined, required_labels
from ensemblr.data.selecting.replicates import replicate_groups, row_labels
from ensemblr.data.selecting.samples import Samples
from ensemblr.data.table import Table
from ensemblr.display.phrases import counted, option, quoted, shown
from ensemblr.errors import InputError


def select_samples(table: Table, selection: Selection) -> Samples:
    """The samples for one target. `notes` accounts for every row and column left out."""
    if selection.target is None:
        raise InputError(
            f"Name the column to predict with --target. {table.name} has: "
            f"{quoted(table.columns, 60)}."
        )
    target = table.names.one(selection.target, "target")
    roles = find_roles(table, selection)
    table, rows, notes = candidate_rows(table, selection)

    def leave_out(unwanted: Bools, why: str) -> Ints:
        if unwanted.any():
            notes.append(
                f"Left out {counted(int(unwanted.sum()), 'row')} {why} "
                f"({table.rows_named(rows[unwanted])}); {int((~unwanted).sum()):,} are used."
            )
        return rows[~unwanted]

    _check_target_kind(table, target)
    table.check(target, rows)
    rows = leave_out(table.columns[target].empty[rows], f"without a value for {shown(target)}")
    _check_enough(table, rows, notes)
    names, feature_notes = choose_features(table, roles, rows)
    if selection.missing == "drop":
        gaps = np.any([table.columns[name].empty[rows] for name in names], axis=0)
        rows = leave_out(np.asarray(gaps), "with an empty feature")
        _check_enough(table, rows, notes)
    y = table.columns[target].values[rows]
    if y.min() == y.max():
        raise InputError(
            f"The target {shown(target)} is constant ({y[0]:g} in all {len(y):,} rows), so there "
            "is nothing to predict."
        )

    features, values = zip(*(describe_feature(table, name, rows) for name in names), strict=True)
    X = np.column_stack(values)
    groups, group_notes = _groups(table, roles, rows, X, selection.replicates)
    return Samples(
        name=table.name,
        target=target,
        schema=Schema(features),
        X=np.ascontiguousarray(X),
        y=y,
        rows=rows,
        frame=table.frame.iloc[rows].reset_index(drop=True),
        groups=groups,
        group_columns=tuple(roles.group),
        time=None if roles.time is None else _time(table, roles.time, rows),
        time_column=roles.time,
        fold_labels=None if roles.fold is None else _fold_labels(table, roles.fold, rows),
        by=None if roles.by is None else _by_labels(table, roles.by, rows),
        by_column=roles.by,
        notes=notes + feature_notes + _imputation_notes(X, names) + group_notes,
    )


def candidate_rows(table: Table, selection: Selection) -> tuple[Table, Ints, list[str]]:
    """The table after --fill-down, and its rows that hold a sample and meet --where."""
    kept = ~table.empty_rows
    notes = [] if kept.all() else [f"Ignored {counted(int((~kept).sum()), 'empty row')}."]
    if table.keeps_every_row and (summaries := _summary_rows(table)).any():
        kept &= ~summaries
        notes.append(f"Left out {table.rows_named(summaries)}: a summary of the samples.")
    table, fill_notes = fill_down(table, table.names.several(selection.fill_down, "fill-down"))
    notes += fill_notes
    if conditions := as_strings(selection.where):
        meeting = kept & rows_meeting(table, conditions)
        typed = " ".join(option("where", condition) for condition in conditions)
        notes.append(f"{typed} keeps {int(meeting.sum()):,} of {counted(int(kept.sum()), 'row')}.")
        kept = meeting
    return table, np.flatnonzero(kept), notes


def _summary_rows(table: Table) -> Bools:
    contents = [table.cells.get(name, column) for name, column in table.columns.items()]
    filled = np.column_stack([~column.empty for column in table.columns.values()])
    return find_summaries(contents, filled, table.conventions)


def _check_target_kind(table: Table, target: str) -> None:
    column = table.columns[target]
    if column.kind == "number":
        return
    numbers = table.read_as(target, "number")
    if column.kind == "category" and not np.isnan(numbers.values).all():
        table.check(target, column=numbers, advice="The target must be a number in every row.")
    holds = "dates" if column.kind == "date" else f"text ({quoted(column.levels, 3)})"
    raise InputError(
        f"The target {shown(target)} holds {holds}. ensemblr predicts numbers: choose a numeric "
        "column with --target."
    )


def _check_enough(table: Table, rows: Ints, notes: list[str]) -> None:
    if len(rows) < MIN_SAMPLES:
        message = (
            f"Too few rows: {table.name} has {len(rows)} to use, and {MIN_SAMPLES} are needed."
        )
        raise InputError(" ".join([message, *notes]))


def _imputation_notes(X: Floats, names: list[str]) -> list[str]:
    gaps = np.isnan(X)
    if not gaps.any():
        return []
    holed = [name for name, column in zip(names, gaps.T, strict=True) if column.any()]
    return [
        f"{counted(int(gaps.sum()), 'empty cell')} in {quoted(holed, 6)} will be imputed within "
        f"each fold. --missing drop leaves out their {counted(int(gaps.any(axis=1).sum()), 'row')}."
    ]


def _groups(
    table: Table, roles: Roles, rows: Ints, X: Floats, mode: str
) -> tuple[Ints | None, list[str]]:
    replicates = replicate_groups(X, mode)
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


def _time(table: Table, name: str, rows: Ints) -> Floats:
    column = table.columns[name]
    if column.kind == "category":
        raise InputError(
            f"{option('time', name)} needs dates (such as 2024-01-31) or numbers, but the column "
            f"holds text: {quoted(column.levels, 3)}."
        )
    table.check(name, rows)
    required_labels(table, name, rows, "time")
    return column.values[rows]


def _fold_labels(table: Table, name: str, rows: Ints) -> Ints:
    codes = required_labels(table, name, rows, "fold-column")
    folds, labels = np.unique(codes, return_inverse=True)
    if len(folds) < 2:
        raise InputError(f"{option('fold-column', name)} puts every row in one fold.")
    return labels.astype(np.int64)


def _by_labels(table: Table, name: str, rows: Ints) -> np.ndarray:
    column = table.labels(name)
    codes = np.nan_to_num(column.values[rows], nan=-1).astype(np.int64)
    return np.array([*column.levels, "(empty)"], dtype=object)[codes]
