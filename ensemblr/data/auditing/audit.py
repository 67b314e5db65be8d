"""Running every check on a table."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ensemblr.arrays import Ints
from ensemblr.data.auditing import groups, labels, leaks, values
from ensemblr.data.auditing.findings import Finding, Scope
from ensemblr.data.auditing.summary import summarise
from ensemblr.data.options import Selection
from ensemblr.data.selecting.features import find_roles, unused_note, usable_features
from ensemblr.data.selecting.replicates import row_labels
from ensemblr.data.selecting.samples import Samples
from ensemblr.data.selecting.select import candidate_rows
from ensemblr.data.table import Table
from ensemblr.display.phrases import counted
from ensemblr.errors import InputError

_EVERYTHING = Selection()


@dataclass(frozen=True, eq=False)
class Audit:
    findings: list[Finding]
    columns: pd.DataFrame
    likely_groups: tuple[str, ...] | None = None
    likely_group_labels: Ints | None = None  # one for each sample
    group_option: str = ""


@np.errstate(all="ignore")  # absurd values are for the findings to report
def audit(
    table: Table, samples: Samples | None = None, selection: Selection = _EVERYTHING
) -> Audit:
    """Summarise the columns and point out what could make a score wrong.

    Without samples it covers every row that the selection keeps, and no cell can stop it.
    """
    roles = find_roles(table, selection, None if samples is None else samples.target)
    table, rows, notes = candidate_rows(table, selection)
    if not rows.size:
        raise InputError(" ".join([f"{table.name} has no row with a value in it.", *notes]))
    rows = rows if samples is None else samples.rows
    features, reasons = usable_features(table, roles, rows)
    scope = Scope(table, rows, roles, features if samples is None else list(samples.schema.names))

    summary = summarise(scope, reasons)
    groupings = groups.likely_groupings(scope)
    codes = values.missing_codes(scope)
    # Each oddity is reported once, under its most telling cause.
    coded = {name for names in codes.values() for name in names}
    uncoded = [name for name in scope.numeric if name not in coded]
    scales = values.other_scales(scope, uncoded)
    findings = [
        *values.unreadable_cells(scope),
        *leaks.outputs_as_features(scope),
        *leaks.copies_of_target(scope, summary, coded),
        *leaks.computed_from_target(scope),
        *groups.group_findings(groupings),
        *labels.label_slips(scope, groupings[0].columns if groupings else ()),
        *values.coded_as_missing(scope, codes),
        *values.scale_findings(scope, scales),
        *values.outliers(scope, [name for name in uncoded if name not in scales]),
        *leaks.row_counters(scope),
        *([Finding("not a feature", unused_note(reasons, roles))] if reasons else []),
        *values.idle_columns(scope),
        *_replicates(scope),
    ]
    findings.sort(key=lambda finding: not finding.important)
    if not groupings:
        return Audit(findings, summary)
    return Audit(findings, summary, groupings[0].columns, groupings[0].labels, groupings[0].option)


def _replicates(scope: Scope) -> Iterator[Finding]:
    if not scope.features:
        return
    sets = row_labels(np.column_stack([scope.values(name) for name in scope.features]))
    sizes = np.bincount(sets)
    if (repeated := sizes[sets] > 1).any():
        first = scope.table.rows_named(scope.rows[sets == sets[repeated][0]])
        count = counted(int((sizes > 1).sum()), "set")
        yield Finding(
            "replicates",
            f"{int(repeated.sum()):,} rows are replicates: {count} with identical features, such "
            f"as {first}.",
        )
