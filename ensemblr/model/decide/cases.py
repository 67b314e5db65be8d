"""--for-each: the best settings for each row of a file, such as a list of feedstocks."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats
from ensemblr.data import Schema, Table
from ensemblr.display.phrases import counted, quoted
from ensemblr.errors import InputError
from ensemblr.model.decide.decision import Decision, indexed_like
from ensemblr.model.decide.optimising import NoSettingError, Optimiser
from ensemblr.model.decide.variables import Variable, as_frame, matching, read_rows, recoded
from ensemblr.model.decide.verdict import doubts
from ensemblr.options.declaring import as_strings

MOST_CASES = 1000


def optimise_each(optimiser: Optimiser) -> Decision:
    """A row with no possible setting keeps its place, and its note says why."""
    options, schema = optimiser.options, optimiser.model.schema
    cases, columns, own = _read(optimiser)
    encoded = own.encode(cases)
    if not len(rows := np.flatnonzero(~encoded.empty)):
        raise InputError(f"{cases.name} has no row to optimise for.")
    solved: dict[bytes, tuple[Floats, str]] = {}
    for key, values in {values.tobytes(): values for values in encoded.X[rows]}.items():
        pairs = zip(own.features, values, strict=True)
        problem = optimiser.pose({f.name: Variable.among(f, [value]) for f, value in pairs})
        try:
            solved[key] = optimiser.solve(problem, options.top or 1, lenient=True), ""
        except NoSettingError as error:
            solved[key] = recoded(values[None], own, schema), str(error)
    found, reasons = zip(*(solved[values.tobytes()] for values in encoded.X[rows]), strict=True)
    counts = [len(each) for each in found]
    X, rows, failures = np.vstack(found), rows.repeat(counts), np.repeat(reasons, counts)

    given = cases.original.iloc[rows].reset_index(drop=True)
    settings = as_frame(schema, X)
    for name in (each.name for each in own.features if each.levels):  # a new category has no code
        settings[name] = settings[name].fillna(given[columns[name]])
    settings = pd.concat([given.drop(columns=[*columns.values()]), settings], axis=1)
    shared = [each for each in problem.variables if each.feature.name not in own.names]
    kept = [each for each in shared if each.feature.name not in problem.held]
    decision = optimiser.decision(settings, X, replace(problem, variables=kept, held={}))
    table, failed = decision.table, failures != ""
    table.loc[failed, table.columns[settings.shape[1] :].drop("note")] = np.nan
    table.loc[failed, "note"] = failures[failed]

    summary = f"The best settings for each of {counted(len(found), 'row')} of {cases.name}."
    if failed.any():
        summary += f" There is none for {counted(int(failed.sum()), 'row')}; the notes say why."
    notes = [*cases.notes, *doubts(decision, optimiser.requirements)]
    if problem.held:
        notes.append(f"Held as in each row's best comparable run: {quoted(problem.held)}.")
    table = indexed_like(table, options.for_each, rows)
    return replace(decision, table=table, summary=[summary], notes=notes + decision.notes)


def _read(optimiser: Optimiser) -> tuple[Table, dict[str, str], Schema]:
    """The table, its column for each input that it has, and the inputs that it fixes."""
    options, model = optimiser.options, optimiser.model
    if len(optimiser.aims) > 1:
        raise InputError("--for-each takes one aim. Turn the others into limits with --require.")
    reading = replace(options, na=[*model.missing_marks, *as_strings(options.na)])
    cases = read_rows(options.for_each, reading, model.schema.names, "for_each")
    if len(cases) > MOST_CASES:
        raise InputError(f"--for-each takes at most {MOST_CASES:,} rows; got {len(cases):,}.")
    columns = matching(model.schema.names, cases)
    filled = [name for name, column in columns.items() if not cases.columns[column].empty.all()]
    open_ = [each for each in model.schema.features if each.name not in optimiser.given]
    if not (own := tuple(each for each in open_ if each.name in filled)):
        raise InputError(
            f"{cases.name} has no column to fix. It needs one of the model's inputs that is not in "
            f"--vary or --fix: {quoted(each.name for each in open_) or 'there is none'}."
        )
    return cases, columns, Schema(own)
