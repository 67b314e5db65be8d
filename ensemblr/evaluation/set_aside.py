"""Sets rows aside before cross-validation: a test set, and the paper protocol's outliers."""

from dataclasses import dataclass, replace

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data import Feature, Samples, Schema, Table
from ensemblr.data.derived import derive
from ensemblr.data.limits import MIN_SAMPLES
from ensemblr.display.phrases import counted
from ensemblr.engine.preprocessing.outliers import within_fences
from ensemblr.errors import InputError
from ensemblr.evaluation.protocol import PRESETS, splitter_for
from ensemblr.evaluation.source import Source
from ensemblr.options.groups import Options


@dataclass(frozen=True, eq=False)
class TestSet:
    """Rows that take no part in the run, and are only predicted by the final fits."""

    __test__ = False  # not pytest's business

    name: str
    table: Table
    rows: Ints
    X: Floats
    y: Floats


@dataclass(frozen=True, eq=False)
class Selected:
    """One target's samples for cross-validation, and its test set."""

    source: Source
    samples: Samples
    test: TestSet | None = None


def select(source: Source, target: str, options: Options, test_table: Table | None) -> Selected:
    """The samples' notes also say what was set aside."""
    samples, test = source.samples(target), None
    notes, splitter = list(samples.notes), splitter_for(samples, options)
    if options.holdout:
        split = splitter.hold_out(np.arange(len(samples)), options.holdout, "holdout")
        held = samples.take(split.test)
        test = TestSet("the hold-out", source.table, held.rows, held.X, held.y)
        notes.append(f"{len(held)} of {len(samples)} rows are held out for the test.")
        samples = _keep(samples, split.train, f"--holdout {options.holdout}")
    elif test_table is not None:
        test = _test_set(samples, test_table, notes)
        if options.formula:  # which may use a derived column
            test = replace(test, table=derive(test_table, options.derive, source.targets)[0])
    preset = PRESETS[options.protocol]
    if preset.whole_table and (options.outliers or preset.outliers) == "iqr":
        kept = within_fences(samples.X, splitter.task.truth(samples.y), samples.categorical)
        removed = np.delete(samples.rows, kept)
        which = f" ({source.table.rows_named(removed)})" if len(removed) else ""
        notes.append(
            f"The IQR rule removed {len(removed)} of {len(samples)} rows{which} before "
            "cross-validation. --outliers none keeps them."
        )
        samples = _keep(samples, kept, "The IQR rule (--outliers iqr)")
    return Selected(source, replace(samples, notes=notes), test)


def _keep(samples: Samples, positions: Ints, reason: str) -> Samples:
    if len(positions) < MIN_SAMPLES:
        left = counted(len(positions), "row")
        raise InputError(f"{reason} leaves {left}, and {MIN_SAMPLES} are needed.")
    return samples.take(positions)


def _test_set(samples: Samples, table: Table, notes: list[str]) -> TestSet:
    target = Feature(samples.target, unit=samples.unit)
    if samples.classes:
        target = Feature(samples.target, "category", samples.classes)
    y = Schema((target,)).encode(table).X[:, 0]
    if samples.classes and (y < 0).any():
        raise InputError(
            f"{table.name}, {table.rows_named(y < 0)}: {samples.target} is none of the classes in "
            "the training rows. Correct the label, or leave the row out of the test file."
        )
    rows = np.flatnonzero(~np.isnan(y))
    if not len(rows):
        raise InputError(f"{table.name} has no row with a value of {samples.target}.")
    notes += [f"Test set: {note}" for note in table.notes]
    if len(rows) < len(y):
        notes.append(f"Test set: left out {table.rows_named(np.isnan(y))}, with no target.")
    X = samples.inputs.expand(samples.inputs.schema.encode(table).X[rows])
    known = {row.tobytes() for row in samples.X}
    if repeated := sum(row.tobytes() in known for row in X):
        notes.append(f"Test set: {repeated} of {len(X)} rows have the features of a training row.")
    return TestSet(table.name, table, rows, X, y[rows])
