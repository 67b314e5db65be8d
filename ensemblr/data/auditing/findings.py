"""What the audit's checks look at, and what they report."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data.selecting.features import Roles
from ensemblr.data.table import Table


@dataclass(frozen=True)
class Finding:
    """`important` findings can make a score wrong, and are printed beside it."""

    kind: str
    message: str
    important: bool = False


@dataclass(frozen=True, eq=False)
class Scope:
    """The rows and columns under audit."""

    table: Table
    rows: Ints
    roles: Roles
    features: list[str]

    def values(self, name: str) -> Floats:
        return self.table.columns[name].values[self.rows]

    @cached_property
    def numeric(self) -> list[str]:
        """The features that are numbers, and the target."""
        names = [*self.features, *([self.roles.target] if self.roles.target else [])]
        return [name for name in names if self.table.columns[name].kind == "number"]

    @cached_property
    def ordered(self) -> dict[str, Floats]:
        """Each column's known values, sorted once for all the checks."""
        ordered = {name: np.sort(self.values(name)) for name in self.table.columns}
        return {name: values[~np.isnan(values)] for name, values in ordered.items()}

    @cached_property
    def distinct(self) -> dict[str, int]:
        return {
            name: int(np.count_nonzero(np.diff(values))) + bool(len(values))
            for name, values in self.ordered.items()
        }

    def drop_option(self, names: list[str]) -> str:
        """The --drop that leaves these out as well as what the user dropped."""
        return self.table.names.as_option("drop", {*self.roles.drop, *names})


def quantile(ordered: Floats, share: float) -> float:
    return float(ordered[round(share * (len(ordered) - 1))])
