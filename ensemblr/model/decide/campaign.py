"""Reading what `suggest` is given: which columns are inputs, which are outputs, and the runs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ensemblr.data import Feature, Samples, Schema, Table, select_samples
from ensemblr.data.names import NameIndex
from ensemblr.data.schema import UNSEEN, describe_feature
from ensemblr.data.selecting.identifiers import why_no_feature
from ensemblr.display.phrases import option, quoted, shown
from ensemblr.errors import InputError
from ensemblr.model.decide.goals import (
    Aim,
    Requirement,
    read_aims,
    read_requirements,
    refuse_exact_outputs,
)
from ensemblr.model.decide.history import History
from ensemblr.model.decide.variables import Span, matching, read_fix, read_vary
from ensemblr.options.deciding import SuggestOptions
from ensemblr.options.groups import Selection
from ensemblr.plugin.dataset import labelled

LEAST_RUNS = 10
MOST_INPUTS = 1000


@dataclass(frozen=True, eq=False)
class Campaign:
    """`known` are the columns that only the candidates have, and that a requirement mentions."""

    name: str
    simulated: bool
    history: History
    outputs: list[str]
    aims: list[Aim]
    requirements: list[Requirement]
    vary: dict[str, Span | list[Any]]
    fix: dict[str, Any]
    candidates: Table | None
    known: list[str]
    notes: list[str]

    @classmethod
    def read(
        cls, table: Table, simulated: bool, candidates: Table | None, options: SuggestOptions
    ) -> Self:
        if candidates is not None and not len(candidates):
            raise InputError(f"{candidates.name} has no rows.")
        listed = candidates.columns if candidates else {}
        shared = matching(table.columns, candidates) if candidates else {}
        own = {name: column for name, column in listed.items() if name not in shared.values()}
        columns = table.columns | own
        aims = read_aims(options, table.names, ())
        if computed := [aim.name for aim in aims if aim.name not in table.columns]:
            raise InputError(
                f"suggest aims at a measured output, and {shown(computed[0])} is not a column."
            )
        labels = [name for name, column in columns.items() if column.kind != "number"]
        requirements = read_requirements(options.require, NameIndex(columns), labels)
        vary = read_vary(options.vary, table.names)
        fix = read_fix(options.fix, table.names, vary)
        aimed = [aim.name for aim in aims]
        required = list(dict.fromkeys(name for each in requirements for name in each.names))
        named = [*table.names.several(options.features, "features"), *vary, *fix]
        if both := [name for name in aimed if name in (*vary, *fix)]:
            raise InputError(f"{shown(both[0])} is an aim, so it cannot be varied or fixed.")
        notes = list(table.notes)
        if candidates and not options.features:
            named += _shared_inputs(table, candidates, shared, aimed)
        elif not (vary or options.features):
            named += _every_input(table, [n for n in required if n not in (*aimed, *fix)])
            notes.append(
                "Every other usable column was taken for an input that you can set. If one is "
                "measured instead, name the inputs with --vary or --features."
            )
        out = [*aimed, *table.names.several(options.drop, "drop")]
        inputs = [name for name in table.columns if name in named and name not in out]
        if not 0 < len(inputs) <= MOST_INPUTS:
            raise InputError(
                f"suggest needs from 1 to {MOST_INPUTS:,} inputs, and found {len(inputs):,}. Name "
                f"them with --vary or --features. {table.name} has: {quoted(table.columns)}."
            )
        if dropped := [name for name in (*vary, *fix) if name not in inputs]:
            raise InputError(f"{shown(dropped[0])} is varied or fixed, so it cannot be in --drop.")
        outputs = [n for n in dict.fromkeys([*aimed, *required]) if n not in (*inputs, *own)]
        refuse_exact_outputs(requirements, outputs)
        if unused := [name for name in table.columns if name not in (*inputs, *outputs)]:
            notes.append(f"Not used: {quoted(unused)}.")
        selected = [_samples(table, name, inputs, options) for name in outputs]
        notes += [note for each in selected for note in each.notes if "each fold" not in note]
        history = _history(table, selected, inputs)
        features = [
            _with_new_levels(f, vary.get(f.name), candidates, shared)
            for f in history.schema.features
        ]
        for old, new in zip(history.schema.features, features, strict=True):
            if added := new.levels[len(old.levels) :]:
                notes.append(
                    f"No run has {old.name} = {quoted(added)} yet, so little is known of it."
                )
        if unused := [name for name in own if name not in required]:
            notes.append(f"Only the candidates have {quoted(unused)}, so that played no part.")
        return cls(
            labelled(table.name, simulated),
            simulated,
            replace(history, schema=Schema(tuple(features))),
            outputs,
            aims,
            requirements,
            vary,
            fix,
            candidates,
            [name for name in own if name in required],
            list(dict.fromkeys(notes)),
        )


def _every_input(table: Table, unclear: Sequence[str]) -> list[str]:
    if unclear:
        raise InputError(
            f"--require mentions {shown(unclear[0])}, which could be an input or an output. Name "
            "the inputs with --vary or --features."
        )
    rest = [name for name, column in table.columns.items() if column.kind != "date"]
    return [name for name in rest if not why_no_feature(table, name, np.arange(len(table)))]


def _shared_inputs(
    table: Table, candidates: Table, shared: dict[str, str], aimed: Collection[str]
) -> list[str]:
    """Ten runs may each have another ligand, so a column is a mere name only if it is in both."""
    found = [
        name
        for name, column in shared.items()
        if name not in aimed
        and not candidates.columns[column].empty.all()
        and not (
            why_no_feature(table, name, np.arange(len(table)))
            and why_no_feature(candidates, column, np.arange(len(candidates)))
        )
    ]
    if not found:
        raise InputError(
            f"{candidates.name} has no input in common with {table.name}. It has "
            f"{quoted(candidates.columns)}, and the runs have {quoted(table.columns)}."
        )
    return found


def _samples(table: Table, output: str, inputs: list[str], options: SuggestOptions) -> Samples:
    column = table.columns[output]
    if column.kind == "category" and np.isnan(table.read_as(output, "number").values).all():
        raise InputError(
            f"suggest is for numbers, and {shown(output)} holds classes "
            f"({quoted(column.levels, 3)})."
        )
    _check_enough(table, output, int((~column.empty).sum()))
    selection = Selection(
        [output], task="regression", features=inputs, where=options.where, replicates="apart"
    )
    samples = select_samples(table, selection)
    _check_enough(table, output, len(samples))
    if len(np.unique(samples.y)) == 2 and not options.task:
        raise InputError(
            f"suggest is for numbers, and {shown(output)} has only two values, so it is taken for "
            f"classes. If it is a measurement, add {option('task', 'regression')}."
        )
    if absent := [name for name in inputs if name not in samples.schema.names]:
        raise InputError(f"{shown(absent[0])} is empty in every run, so it cannot be an input.")
    return samples


def _check_enough(table: Table, output: str, count: int) -> None:
    if count < LEAST_RUNS:
        raise InputError(
            f"suggest needs at least {LEAST_RUNS} runs with a value for {shown(output)}, and "
            f"{table.name} has {count}. Start with runs that are spread over the ranges."
        )


def _history(table: Table, selected: Sequence[Samples], inputs: Sequence[str]) -> History:
    rows = np.unique(np.concatenate([each.rows for each in selected]))
    features, columns = zip(*(describe_feature(table, name, rows) for name in inputs), strict=True)
    values = dict(zip(inputs, columns, strict=True))
    for samples in selected:
        values[samples.target] = pd.Series(samples.y, samples.rows).reindex(rows).to_numpy()
    return History(Schema(features), np.column_stack(columns), values)


def _with_new_levels(
    feature: Feature,
    asked: Span | list[Any] | None,
    candidates: Table | None,
    shared: dict[str, str],
) -> Feature:
    """A category that has not been run yet may be tried."""
    if not feature.levels:
        return feature
    labels = [str(each) for each in asked or () if each is not None]
    if candidates and feature.name in shared:
        labels += feature.read(candidates, shared[feature.name]).levels
    if not (labels := list(dict.fromkeys(filter(None, labels)))):
        return feature
    codes = Schema((feature,)).encode(pd.DataFrame({feature.name: labels})).X[:, 0]
    new = (label for label, code in zip(labels, codes, strict=True) if code == UNSEEN)
    return replace(feature, levels=(*feature.levels, *new))
