"""Splits any set of rows in the way that the study's design demands."""

from dataclasses import dataclass, field

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.engine.split import Split
from ensemblr.errors import InputError
from ensemblr.evaluation.resampling.folds import deal_folds, draw_fraction
from ensemblr.seeds import seed_for
from ensemblr.task.regression import Regression
from ensemblr.task.task import Task


def by_label(rows: Ints, labels: Ints) -> list[Split]:
    """One split for each label: its rows against the rest."""
    order = np.argsort(labels, kind="stable")
    tests = np.split(rows[order], np.flatnonzero(np.diff(labels[order])) + 1)
    return [Split(rows, test, held_out=True) for test in tests]


@dataclass(frozen=True)
class Splitter:
    """Every level splits through here, so groups and time order hold at all of them.

    A split of some rows depends on those rows alone.
    """

    y: Floats
    seed: int
    groups: Ints | None = None
    time: Floats | None = None
    task: Task = field(default_factory=Regression)

    def units(self, rows: Ints) -> int:
        """How many independent things the rows hold: groups, or else rows."""
        return len(rows) if self.groups is None else len(np.unique(self.groups[rows]))

    def split(self, rows: Ints, folds: int, purpose: str) -> list[Split]:
        """Up to `folds` splits; fewer if the rows cannot fill so many."""
        if self.time is not None:
            return self._forward(rows, self.time[rows], folds)
        if (units := self.units(rows)) < 2:
            raise InputError(
                "A training set holds a single group, so nothing is left to tune on. "
                "At least 3 groups and 3 folds are needed."
            )
        return by_label(rows, self.labels(rows, min(folds, units), purpose)[0])

    def labels(self, rows: Ints, folds: int, purpose: str, repeats: int = 1) -> Ints:
        """Fold labels, repeats × rows."""
        rng = np.random.default_rng(seed_for(self.seed, purpose, rows))
        return deal_folds(self.task, self.y[rows], self._groups_of(rows), folds, rng, repeats)

    def hold_out(self, rows: Ints, fraction: float, purpose: str) -> Split:
        """Set a fraction aside: the latest rows if there is a time order."""
        if self.time is not None:
            time = self.time[rows]
            late = time >= np.sort(time)[-max(1, round(fraction * len(rows)))]
            return self._purged(rows[~late], rows[late])
        rng = np.random.default_rng(seed_for(self.seed, purpose, rows))
        drawn = draw_fraction(self.task, self.y[rows], self._groups_of(rows), fraction, rng)
        return Split(np.delete(rows, drawn), rows[drawn])

    def _forward(self, rows: Ints, time: Floats, folds: int) -> list[Split]:
        """The first third only trains. Each later block is predicted from all that came before."""
        moments = np.unique(time)
        later = moments[max(min(3, len(moments) - 1), len(moments) // 3) :]
        splits = [
            self._purged(rows[time < block[0]], rows[(time >= block[0]) & (time <= block[-1])])
            for block in np.array_split(later, min(folds, len(later)))
        ]
        splits = [split for split in splits if len(split.train)]
        if not splits:
            raise InputError(
                "No row has earlier rows from another group to train on. "
                "--time needs at least 4 distinct times."
            )
        return splits

    def _purged(self, past: Ints, test: Ints) -> Split:
        if self.groups is None:
            return Split(past, test)
        return Split(past[~np.isin(self.groups[past], self.groups[test])], test)

    def _groups_of(self, rows: Ints) -> Ints | None:
        return None if self.groups is None else self.groups[rows]
