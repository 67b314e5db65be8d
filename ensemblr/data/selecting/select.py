"""Applying a selection to a table."""

from collections.abc import Mapping

import numpy as np

from ensemblr.arrays import Bools, Floats, Ints
from ensemblr.data.cells.column import Column
from ensemblr.data.derived import Inputs
from ensemblr.data.expressions import Expression
from ensemblr.data.limits import MIN_SAMPLES
from ensemblr.data.reading.summaries import find_summaries
from ensemblr.data.schema import Schema, describe_feature
from ensemblr.data.selecting.conditions import rows_meeting
from ensemblr.data.selecting.features import choose_features, find_roles
from ensemblr.data.selecting.groups import fill_down, required_labels, sample_groups
from ensemblr.data.selecting.samples import Samples
from ensemblr.data.selecting.target import target_column, target_values
from ensemblr.data.table import Table
from ensemblr.display.phrases import counted, option, quoted, shown
from ensemblr.errors import InputError
from ensemblr.options.declaring import as_strings
from ensemblr.options.groups import Selection


def select_samples(
    table: Table,
    selection: Selection,
    target: str | None = None,
    derived: Mapping[str, Expression] | None = None,
) -> Samples:
    """The samples for one target, by default the first. `notes` accounts for every row and column
    left out. `derived` are the table's columns that were computed from others."""
    roles = find_roles(table, selection, target)
    if (target := roles.target) is None:
        raise no_target(table)
    table, rows, notes = candidate_rows(table, selection)

    def leave_out(unwanted: Bools, why: str) -> Ints:
        if unwanted.any():
            notes.append(
                f"Left out {counted(int(unwanted.sum()), 'row')} {why} "
                f"({table.rows_named(rows[unwanted])}); {int((~unwanted).sum()):,} are used."
            )
        return rows[~unwanted]

    column = target_column(table, target, rows, selection)
    rows = leave_out(np.isnan(column.values[rows]), f"without a value for {shown(target)}")
    _check_enough(table, rows, notes)
    names, feature_notes = choose_features(table, roles, rows)
    if selection.missing == "drop":
        gaps = np.any([_gaps(table.columns[name])[rows] for name in names], axis=0)
        rows = leave_out(np.asarray(gaps), "with an empty feature")
        _check_enough(table, rows, notes)
    y, classes = target_values(column, target, rows)

    features, values = zip(*(describe_feature(table, name, rows) for name in names), strict=True)
    X = np.column_stack(values)
    categorical = tuple(feature.kind == "category" for feature in features)
    groups, group_notes = sample_groups(table, roles, rows, X, categorical, selection.replicates)
    return Samples(
        name=table.name,
        target=target,
        schema=Schema(features),
        X=np.ascontiguousarray(X),
        y=y,
        rows=rows,
        frame=table.frame.iloc[rows].reset_index(drop=True),
        inputs=Inputs.of(Schema(features), derived or {}, table, rows),
        unit="" if classes else table.unit(target),
        classes=classes,
        groups=groups,
        group_columns=tuple(roles.group),
        time=None if roles.time is None else _time(table, roles.time, rows),
        time_column=roles.time,
        fold_labels=None if roles.fold is None else _fold_labels(table, roles.fold, rows),
        by=None if roles.by is None else _by_labels(table, roles.by, rows),
        by_column=roles.by,
        notes=notes
        + (column.notes if classes else [])
        + feature_notes
        + _imputation_notes(X, names)
        + group_notes,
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


def no_target(table: Table) -> InputError:
    return InputError(
        f"Name the column to predict with --target. {table.name} has: {quoted(table.columns, 60)}."
    )


def _gaps(column: Column) -> Bools:
    return np.isnan(column.values) & column.empty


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
