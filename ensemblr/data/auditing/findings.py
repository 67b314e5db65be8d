"""What the audit's checks look at, and what they report."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data.cells.column import has_decimals
from ensemblr.data.selecting.features import Roles
from ensemblr.data.table import Table

REGROUPING = ("groups", "time")  # the suspects whose option changes the folds, not the features


@dataclass(frozen=True)
class Finding:
    """`important` findings can make a score wrong, and are printed beside it."""

    kind: str
    message: str
    important: bool = False
    columns: tuple[str, ...] = ()  # the features that it advises leaving out


@dataclass(frozen=True, eq=False)
class Suspect:
    """A reason why the score may be too good. `evaluate` tests it before raising any alarm."""

    kind: str  # "groups", "time", "outputs" or "row number"
    columns: tuple[str, ...]
    option: str  # what to add to the command if the suspicion is right
    hint: str  # what `inspect` says, or "" where the look of the table is too little to go on
    values: Floats | Ints | None  # each row's time, or else its group, under that option

    @property
    def regroups(self) -> bool:
        return self.kind in REGROUPING


@dataclass(frozen=True, eq=False)
class Scope:
    """The rows and columns under audit."""

    table: Table
    rows: Ints
    roles: Roles
    features: list[str]
    unused: dict[str, str]  # why a column is no feature
    classes: bool  # whether the target is a category
    notes: list[str]  # on the file and its rows

    def values(self, name: str) -> Floats:
        return self.table.columns[name].values[self.rows]

    def matrix(self, names: list[str]) -> Floats:
        return np.column_stack([self.values(name) for name in names])

    def at_most(self, rows: int) -> slice:
        return slice(None, None, 1 + len(self.rows) // rows)

    @cached_property
    def candidates(self) -> list[str]:
        """The columns that could decide the folds."""
        taken = {*self.roles.targets, self.roles.fold, *self.table.stray}
        return [name for name in self.table.columns if name not in taken]

    @cached_property
    def numeric(self) -> list[str]:
        """The features that are numbers, and the target."""
        target = self.roles.target
        names = [*self.features, target] if target and not self.classes else self.features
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

    def could_be_codes(self, name: str) -> bool:
        """Whole numbers with no common step. Settings have one: 250, 300, 350."""
        values = self.ordered[name]
        if has_decimals(values) or not np.abs(values).max(initial=0) < 2**53:
            return False
        return bool(np.gcd.reduce(np.diff(values).astype(np.int64)) == 1)

    def counts_up(self, name: str) -> bool:
        """Codes that run in order, or lie too close for that to be luck. They may repeat only as
        1, 1, 2, 2, 3, 3 does."""
        if self.distinct[name] < 8 or not self.could_be_codes(name):
            return False
        known = self.values(name)[~np.isnan(self.values(name))]
        values = known[:: (copies := len(known) // self.distinct[name])]
        count, steps = len(values), np.diff(values)
        evenly = count == self.distinct[name] and np.array_equal(values.repeat(copies), known)
        if copies > 4 or not evenly:
            return False
        one_way = max(np.mean(steps > 0), np.mean(steps < 0)) > 0.9
        return bool((one_way and np.median(np.abs(steps)) <= 20) or count**2 > 12 * np.ptp(values))

    def is_time(self, name: str) -> bool:
        """Dates, or numbers that look like years."""
        kind, known = self.table.columns[name].kind, self.ordered[name]
        years = kind == "number" and len(known) and 1950 <= known[0] <= known[-1] <= 2100
        return kind == "date" or bool(years and np.ptp(known) < 2 * self.distinct[name])

    def drop_option(self, names: Iterable[str]) -> str:
        """The --drop that leaves these out as well as what the user dropped."""
        return self.table.names.as_option("drop", {*self.roles.drop, *names})
