"""Features that are computed from other columns, so that new rows need only the raw ones."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np

from ensemblr.arrays import Bools, Floats, Ints
from ensemblr.data.cells.column import Column
from ensemblr.data.expressions import Expression, equations
from ensemblr.data.schema import Schema, describe_feature
from ensemblr.data.table import Table
from ensemblr.display.phrases import shown
from ensemblr.errors import InputError
from ensemblr.options.groups import Equations


def derive(
    table: Table, given: Equations, targets: Collection[str]
) -> tuple[Table, dict[str, Expression]]:
    """The table with the new columns, and their expressions. They go in front, among the inputs."""
    derived, added = {}, {}
    columns = table.columns
    for name, text in equations(given, "derive", "H/C=H/C"):
        try:
            if name in table.columns:
                raise InputError("the table already has a column of that name.")
            derived[name] = expression = Expression.read(text, table.names, "derive")
            values = on_table(expression, table, np.arange(len(table)), targets, check=False)
            if np.isnan(values).all():
                raise InputError("it cannot be computed in any row.")
        except InputError as error:
            raise InputError(f"--derive {name}: {error}") from error
        added[name] = Column("number", np.where(table.empty_rows, np.nan, values))
        table = replace(table, columns=added | columns)
    return table, derived


def on_table(
    expression: Expression, table: Table, rows: Ints, targets: Collection[str], check: bool = True
) -> Floats:
    """Its value in these rows. With `check`, a cell that cannot be read is an error."""
    for name in expression.columns.values():
        if name in targets:
            raise InputError(f"{shown(name)} is the target, and using it gives the answer away.")
        if table.columns[name].kind != "number":
            raise InputError(f"{shown(name)} is not numeric.")
        if check:
            table.check(name, rows)
    return expression.evaluate(lambda name: table.columns[name].values[rows], len(rows))


@dataclass(frozen=True)
class Inputs:
    """`schema` has the columns that new rows must supply, and `features` are made from those."""

    schema: Schema
    features: tuple[str, ...]
    derived: dict[str, Expression] = field(default_factory=dict)

    @classmethod
    def of(
        cls, features: Schema, derived: Mapping[str, Expression], table: Table, rows: Ints
    ) -> Self:
        needed = set(features.names)
        for name in reversed(list(derived)):  # one may be built on an earlier one
            if name in needed:
                needed.update(derived[name].columns.values())
        if not (used := {name: each for name, each in derived.items() if name in needed}):
            return cls(features, features.names)
        raw = [name for name in table.columns if name in needed and name not in used]
        schema = Schema(tuple(describe_feature(table, name, rows)[0] for name in raw))
        return cls(schema, features.names, used)

    def expand(self, X: Floats) -> Floats:
        """From the columns of `schema` to those of `features`."""
        if not self.derived:
            return X
        columns = dict(zip(self.schema.names, X.T, strict=True))
        for name, expression in self.derived.items():
            columns[name] = expression.evaluate(columns.__getitem__, len(X))
        return np.column_stack([columns[name] for name in self.features])

    def undefined(self, given: Floats, expanded: Floats) -> dict[str, Bools]:
        """Notes on the rows where a derived feature has no value, though no input is empty."""
        complete = ~np.isnan(given).any(axis=1)
        return {
            f"{name} cannot be computed from these values (imputed)": np.isnan(values) & complete
            for name, values in zip(self.features, expanded.T, strict=True)
            if name in self.derived
        }

    def to_dict(self) -> dict[str, Any]:
        derived = {name: asdict(each) for name, each in self.derived.items()}
        return {"schema": self.schema.to_dict(), "derived": derived}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any] | None, features: Schema) -> Self:
        if not saved:
            return cls(features, features.names)
        derived = {name: Expression(**each) for name, each in saved["derived"].items()}
        return cls(Schema.from_dict(saved["schema"]), features.names, derived)
