"""Published equations, scored as baselines."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data import Table
from ensemblr.data.derived import on_table
from ensemblr.data.expressions import Expression, equations
from ensemblr.errors import InputError
from ensemblr.options.groups import Equations


@dataclass(frozen=True)
class Formula:
    name: str
    expression: str

    def predict(self, table: Table, rows: Ints, targets: Collection[str]) -> Floats:
        try:
            expression = Expression.read(self.expression, table.names, "formula")
            values = on_table(expression, table, rows, targets)
        except InputError as error:
            raise InputError(f"--formula {self.name}: {error}") from error
        if (undefined := np.isnan(values)).any():
            raise InputError(
                f"--formula {self.name} has no finite value in {table.name}, "
                f"{table.rows_named(rows[undefined])}: a cell is empty or out of its domain."
            )
        return values


def read_formulas(given: Equations, taken: Iterable[str]) -> list[Formula]:
    """`taken` are the names of the other models."""
    formulas, names = [], set(taken)
    for name, expression in equations(given, "formula", "dulong=0.338*C+1.44*(H-O/8)"):
        if not re.fullmatch(r"\w[\w-]*", name):
            raise InputError(f"--formula takes NAME=EXPRESSION, and '{name[:60]}' is no name.")
        if name in names or re.fullmatch(r"ens\d+", name):
            raise InputError(f"--formula {name}: another row of the table has that name.")
        names.add(name)
        formulas.append(Formula(name, expression))
    return formulas
