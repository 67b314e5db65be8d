"""Running every check on a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ensemblr.data.auditing import dependence, labels, leaks, values
from ensemblr.data.auditing.findings import Finding, Scope, Suspect
from ensemblr.data.selecting.features import find_roles, unused_note, usable_features
from ensemblr.data.selecting.replicates import row_labels
from ensemblr.data.selecting.samples import Samples
from ensemblr.data.selecting.select import candidate_rows
from ensemblr.data.table import Table
from ensemblr.display.phrases import counted
from ensemblr.errors import InputError
from ensemblr.options.groups import Selection

_EVERYTHING = Selection()
_ADVICE = {
    "groups": "The score may not hold for a new group: add {} to test on new groups.",
    "time": "The score may not hold for later dates: add {} to test on later dates.",
}
_DROP = "If so, add {} for an honest score."


@dataclass(frozen=True, eq=False)
class Audit:
    findings: list[Finding]
    suspects: list[Suspect]
    scope: Scope


@np.errstate(all="ignore")  # absurd values are for the findings to report
def audit(
    table: Table, samples: Samples | None = None, selection: Selection = _EVERYTHING
) -> Audit:
    """Point out what could make a score wrong.

    Without samples it covers every row that the selection keeps, and no cell can stop it.
    """
    roles = find_roles(table, selection, None if samples is None else samples.target)
    table, rows, notes = candidate_rows(table, selection)
    if not rows.size:
        raise InputError(" ".join([f"{table.name} has no row with a value in it.", *notes]))
    rows = rows if samples is None else samples.rows
    features, reasons = usable_features(table, roles, rows)
    features = features if samples is None else list(samples.schema.names)
    classes = roles.target is not None and table.columns[roles.target].kind == "category"
    classes = bool(samples.classes) if samples else classes
    scope = Scope(table, rows, roles, features, reasons, classes, table.notes + notes)

    groupings = dependence.groupings(scope)[:4]
    suspects = [
        *leaks.other_results(scope, selection.replicates),
        *groupings,
        *leaks.counters(scope, selection.replicates),
        *islice(dependence.time_orders(scope), 2),
    ]
    codes = values.missing_codes(scope)
    coded = {name for names in codes.values() for name in names}
    findings = [
        *values.unreadable_cells(scope),
        *leaks.copies_of_target(scope, coded),
        *leaks.computed_from_target(scope),
        *(
            Finding(each.kind, f"{each.hint} {_ADVICE.get(each.kind, _DROP).format(each.option)}")
            for each in suspects
            if each.hint
        ),
        *labels.label_slips(scope, (each.columns[0] for each in groupings)),
        *values.odd_values(scope, codes),
        *([Finding("not a feature", unused_note(reasons, roles))] if reasons else []),
        *values.idle_columns(scope),
        *_replicates(scope),
    ]
    findings.sort(key=lambda finding: not finding.important)
    return Audit(findings, suspects, scope)


def _replicates(scope: Scope) -> Iterator[Finding]:
    if not scope.features:
        return
    sets = row_labels(scope.matrix(scope.features))
    sizes = np.bincount(sets)
    if (repeated := sizes[sets] > 1).any():
        first = scope.table.rows_named(scope.rows[sets == sets[repeated][0]])
        count = counted(int((sizes > 1).sum()), "set")
        yield Finding(
            "replicates",
            f"{int(repeated.sum()):,} rows are replicates: {count} with identical features, such "
            f"as {first}.",
        )
