"""Whether a suspect matters: a quick model's error under the suspect's design, and without it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats, Ints
from ensemblr.data import Samples
from ensemblr.data.auditing.findings import Suspect
from ensemblr.data.selecting.groups import joined
from ensemblr.engine.split import Split
from ensemblr.errors import InputError
from ensemblr.evaluation.held_out import HeldOut
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.evaluation.resampling.splitter import Splitter

FOLDS = 5
_LARGE_RISE = 0.12  # of the target's standard deviation: R² 0.99 to 0.95, 0.9 to 0.8, 0.5 to 0.3
_CLEAR = 2.33  # standard errors: 1% of a normal distribution lies above
_MOST_ROWS, _MOST_GROUPS = 1500, 250
_TREES = 24


def falls_a_lot(before: float, after: float, of_the_mean: float) -> bool:
    """From mean losses. A model no better than the mean has nothing to lose."""
    rise = np.sqrt(min(after, of_the_mean)) - np.sqrt(before)
    return bool(rise > _LARGE_RISE * np.sqrt(of_the_mean))


def loss_of_the_mean(splitter: Splitter) -> float:
    truth = splitter.task.truth(splitter.y)
    return float(splitter.task.loss(splitter.y, truth.mean(axis=0)).mean())


@dataclass(frozen=True)
class QuickCheck:
    """`splitter` has the design that the user chose. `without` are features to do without."""

    samples: Samples
    splitter: Splitter
    without: tuple[str, ...] = ()
    _ordinary: dict[tuple[int, bytes], Floats] = field(default_factory=dict)

    def design(self, suspect: Suspect) -> tuple[Splitter, Ints]:
        """How the suspect's option would split the samples, and those that it would keep."""
        splitter, values, rows = self.splitter, suspect.values, np.arange(len(self.samples))
        if values is None:
            return splitter, rows
        if suspect.kind == "time":
            return replace(splitter, time=values.astype(float)), rows[~np.isnan(values)]
        groups = values.astype(np.int64)
        if splitter.groups is not None:
            groups = joined(groups, splitter.groups)
        return replace(splitter, groups=groups), rows

    def confirm(self, suspect: Suspect) -> HeldOut | None:
        """The quick model's predictions under the suspect's design, if they are clearly worse."""
        with suppress(InputError):  # too few groups or times to split
            return self._confirm(suspect)
        return None

    def _confirm(self, suspect: Suspect) -> HeldOut | None:
        splitter, rows = self.design(suspect)
        rows = _thinned(splitter, rows)
        names = [name for name in self.samples.schema.names if name not in self.without]
        kept = [name for name in names if suspect.regroups or name not in suspect.columns]
        if not kept or len(rows) < 2 * FOLDS or splitter.units(rows) < 3:
            return None
        splits, folds = splitter.split(rows, FOLDS, "quick check"), FOLDS
        if suspect.kind == "time":
            # Fewer training rows must not pass for drift: both sides get two thirds on average.
            splits, folds = splits[len(splits) // 3 :], 3
        found = self._predict(splitter, splits, kept)
        if (key := (folds, rows.tobytes())) not in self._ordinary:
            splits = self.splitter.split(rows, folds, "quick check")
            ordinary = self._predict(self.splitter, splits, names)
            self._ordinary[key] = np.full(len(self.samples), np.nan)
            self._ordinary[key][ordinary.plan.held_out_rows] = ordinary.losses("check")
        before, after = self._ordinary[key][found.plan.held_out_rows], found.losses("check")
        rises = np.sqrt(after) - np.sqrt(before)
        clear = np.nanmean(rises) > _CLEAR * np.nanstd(rises) / np.sqrt(len(rises))
        large = falls_a_lot(float(np.nanmean(before)), after.mean(), loss_of_the_mean(splitter))
        return found if clear and large else None

    def _predict(self, splitter: Splitter, splits: list[Split], features: list[str]) -> HeldOut:
        """The best of a few simple models, so that none's own weakness raises an alarm."""
        samples, task, plan = self.samples, splitter.task, Plan(splitter, [splits])
        rows = np.unique(np.concatenate([plan.held_out_rows, *(each.train for each in splits)]))
        frame = pd.DataFrame(samples.X[rows], index=rows, columns=samples.schema.names)
        kinds = zip(samples.schema.names, samples.categorical, strict=True)
        labels = [name for name, categorical in kinds if categorical and name in features]
        X = pd.get_dummies(frame[features], columns=labels, dtype=float)
        tables = []
        for split in splits:
            y = samples.y[train := split.train]
            table = _simple_models(X.loc[train], task.truth(y), X.loc[split.test], splitter.seed)
            tables.append(task.confine(table, task.bounds(y)))
        table = np.concatenate(tables, axis=1)
        best = task.errors(samples.y[plan.held_out_rows], table).argmin()
        return HeldOut(plan, {"check": table[best]})


def _thinned(splitter: Splitter, rows: Ints) -> Ints:
    """Part of a large table, from few enough groups that each still has several rows."""
    rng = np.random.default_rng(splitter.seed)
    if len(rows) > _MOST_ROWS and splitter.groups is not None:
        groups = splitter.groups[rows]
        count = max(_MOST_GROUPS, splitter.units(rows) * _MOST_ROWS // len(rows))
        rows = rows[np.isin(groups, rng.permutation(np.unique(groups))[:count])]
    return np.sort(rng.permutation(rows)[:_MOST_ROWS])


def _simple_models(train: pd.DataFrame, truth: Floats, test: pd.DataFrame, seed: int) -> Floats:
    """Predictions of a line, of trees, of their mean, and of trees that correct the line."""
    from sklearn.ensemble import ExtraTreesRegressor  # slow to import, and seldom needed
    from sklearn.linear_model import RidgeCV

    size = train.abs().max()  # squares of huge numbers overflow
    centre, spread = (train / size).mean(), (train / size).std()
    spread = spread.where(spread > 1e-9)
    X, new = (
        ((x / size - centre) / spread).fillna(0).to_numpy().clip(-9, 9) for x in (train, test)
    )
    y = truth.reshape(len(truth), -1)
    ridge = RidgeCV(np.logspace(-2, 3, 6)).fit(X, y)
    fitted, line = (ridge.predict(x).reshape(len(x), -1) for x in (X, new))
    forest = ExtraTreesRegressor(
        _TREES, max_features=min(X.shape[1], 30), random_state=seed % 2**32
    )
    trees, correction = np.hsplit(forest.fit(X, np.hstack([y, y - fitted])).predict(new), 2)
    table = np.array([line, trees, (line + trees) / 2, line + correction])
    return table.reshape(len(table), len(new), *truth.shape[1:])
