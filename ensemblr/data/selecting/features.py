"""Which columns are the features."""

from dataclasses import dataclass

from ensemblr.arrays import Ints
from ensemblr.data.cells.column import has_decimals
from ensemblr.data.selecting.identifiers import why_no_feature
from ensemblr.data.table import Table
from ensemblr.display.phrases import quoted, shown
from ensemblr.errors import InputError
from ensemblr.options.groups import Selection


@dataclass(frozen=True)
class Roles:
    """The columns that the options name."""

    target: str | None  # the one under study
    targets: list[str]  # none of them is ever a feature
    features: list[str]
    drop: list[str]
    group: list[str]
    fill_down: list[str]
    time: str | None
    fold: str | None
    by: str | None


def find_roles(table: Table, selection: Selection, target: str | None = None) -> Roles:
    def one(given: str | None, flag: str) -> str | None:
        return None if given is None else table.names.one(given, flag)

    targets = table.names.several(selection.target, "target")
    target = one(target, "target") or next(iter(targets), None)
    roles = Roles(
        target,
        targets if target in (*targets, None) else [*targets, str(target)],
        table.names.several(selection.features, "features"),
        table.names.several(selection.drop, "drop"),
        table.names.several(selection.group, "group"),
        table.names.several(selection.fill_down, "fill-down"),
        one(selection.time, "time"),
        one(selection.fold_column, "fold-column"),
        one(selection.by, "by"),
    )
    for name in roles.targets:
        if name in [*roles.group, roles.time, roles.fold]:
            raise InputError(f"The target {shown(name)} cannot also decide the folds.")
    return roles


def mere_labels(table: Table, group: list[str], rows: Ints) -> list[str]:
    """The group columns that only name a group. Measurements that identify it, such as a
    feedstock's composition, show themselves by their decimals, and remain features."""
    numbers = [name for name in group if table.columns[name].kind == "number"]
    measured = any(has_decimals(table.columns[name].values[rows]) for name in numbers)
    return [name for name in group if not (measured and name in numbers)]


def usable_features(table: Table, roles: Roles, rows: Ints) -> tuple[list[str], dict[str, str]]:
    """The features, and the reason for each column that the user did not leave out themselves."""
    names = [name for name in roles.features or table.columns if name not in roles.drop]
    reasons, labels = {}, [*mere_labels(table, roles.group, rows), roles.fold]
    for name in names:
        if name in roles.targets:
            reasons[name] = "the target" if roles.features else ""
        elif roles.features:
            if table.columns[name].empty[rows].all():
                reasons[name] = "empty"
        elif name in labels:
            reasons[name] = "decides the folds"
        elif why := why_no_feature(table, name, rows):
            reasons[name] = why
    kept = [name for name in names if name not in reasons]
    # Where nothing else could be a feature, a column that counts 1, 2, 3 is the variable.
    kept = kept or [name for name, why in reasons.items() if why == "a row number"]
    return kept, {name: why for name, why in reasons.items() if why and name not in kept}


def choose_features(table: Table, roles: Roles, rows: Ints) -> tuple[list[str], list[str]]:
    """The features, and notes on the columns that are not."""
    kept, reasons = usable_features(table, roles, rows)
    notes = [unused_note(reasons, roles)] if reasons else []
    if roles.drop:
        notes.append(f"Left out by --drop: {quoted(roles.drop)}.")
    if not kept:
        raise InputError(" ".join([f"{table.name} has no feature left to predict from.", *notes]))
    return kept, notes


def unused_note(reasons: dict[str, str], roles: Roles) -> str:
    by_reason: dict[str, list[str]] = {}
    for name, why in reasons.items():
        by_reason.setdefault(why, []).append(name)
    parts = "; ".join(f"{quoted(names)} ({why})" for why, names in by_reason.items())
    advice = "" if roles.features else " To use one, name it in --features."
    return f"Not used as features: {parts}.{advice}"
