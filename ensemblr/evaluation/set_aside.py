"""Sets rows aside before cross-validation: a test set, and the paper protocol's outliers."""

from dataclasses import dataclass, replace

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data import Feature, Samples, Schema, Table
from ensemblr.engine.preprocessing.outliers import within_fences
from ensemblr.errors import InputError
from ensemblr.evaluation.options import Options
from ensemblr.evaluation.protocol import outlier_rule
from ensemblr.evaluation.resampling.splitter import Splitter
from ensemblr.evaluation.run import categorical
from ensemblr.evaluation.source import Source

FEWEST_ROWS = 5


@dataclass(frozen=True, eq=False)
class TestSet:
    """Rows that take no part in the run, and are only predicted by the final fits."""

    __test__ = False  # not pytest's business

    name: str
    table: Table
    rows: Ints
    X: Floats
    y: Floats


def set_aside(source: Source, samples: Samples, options: Options) -> tuple[Samples, TestSet | None]:
    """The samples that remain, with notes on the rest, and the test set if there is one."""
    run, test, notes = options.run, None, list(samples.notes)
    if run.holdout:
        splitter = Splitter(samples.y, run.seed, samples.groups, samples.time)
        split = splitter.hold_out(np.arange(len(samples)), run.holdout, "holdout")
        held = samples.take(split.test)
        test = TestSet("the hold-out", source.table, held.rows, held.X, held.y)
        notes.append(f"{len(held)} of {len(samples)} rows are held out for the test.")
        samples = _keep(samples, split.train, f"--holdout {run.holdout}")
    elif source.test is not None:
        test = _test_set(samples, source.test, notes)
    if run.protocol == "paper" and outlier_rule(run) == "iqr":
        kept = within_fences(samples.X, samples.y, categorical(samples))
        removed = np.delete(samples.rows, kept)
        which = f" ({source.table.rows_named(removed)})" if len(removed) else ""
        notes.append(
            f"The IQR rule removed {len(removed)} of {len(samples)} rows{which} before "
            "cross-validation. --outliers none keeps them."
        )
        samples = _keep(samples, kept, "The IQR rule (--outliers iqr)")
    return replace(samples, notes=notes), test


def _keep(samples: Samples, positions: Ints, reason: str) -> Samples:
    if len(positions) < FEWEST_ROWS:
        raise InputError(f"{reason} leaves {len(positions)} rows, and {FEWEST_ROWS} are needed.")
    return samples.take(positions)


def _test_set(samples: Samples, table: Table, notes: list[str]) -> TestSet:
    y = Schema((Feature(samples.target),)).encode(table).X[:, 0]
    rows = np.flatnonzero(~np.isnan(y))
    if not len(rows):
        raise InputError(f"{table.name} has no row with a value of {samples.target}.")
    notes += [f"Test set: {note}" for note in table.notes]
    if len(rows) < len(y):
        notes.append(f"Test set: left out {table.rows_named(np.isnan(y))}, with no target.")
    X = samples.schema.encode(table).X[rows]
    known = {row.tobytes() for row in samples.X}
    if repeated := sum(row.tobytes() in known for row in X):
        notes.append(f"Test set: {repeated} of {len(X)} rows have the features of a training row.")
    return TestSet(table.name, table, rows, X, y[rows])
