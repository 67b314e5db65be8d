"""False wins and power of the verdict's test, and coverage of the RMSE's interval.

    python -m benchmarks.verdict [--tables 1000] [--cases FOLDER]

The test is tried on simulated tables. With FOLDER, which holds CSV files with the target last, the
interval is tried on samples drawn from each table's held-out errors.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

import ensemblr
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.evaluation.resampling.splitter import Splitter
from ensemblr.evaluation.statistics import LEVEL, mean_loss_interval, paired_test


def line(x, y, new):
    centred = x - x.mean()
    return y.mean() + (new - x.mean()) * (centred @ y) / (centred @ centred)


def neighbours(x, y, new):
    return y[np.argsort(np.abs(new[:, None] - x))[:, :5]].mean(axis=1)


def mean(x, y, new):
    return np.full(len(new), y.mean())


def median(x, y, new):
    return np.full(len(new), np.median(y))


@dataclass(frozen=True)
class Design:
    rows: int = 80
    repeats: int = 3
    folds: int = 10
    noise: str = "normal"
    groups: tuple[int, ...] = ()  # their sizes
    in_time: bool = False

    def draw(self, seed):
        """Two features and noise, each of variance about 1, and the groups."""
        rng = np.random.default_rng(seed)
        rows = sum(self.groups) or self.rows
        values, groups = rng.normal(size=(3, rows)), None
        if self.noise == "heavy tails":
            values[2] = rng.standard_t(3, rows) / np.sqrt(3)
        elif self.noise == "skewed":
            values[2] = rng.lognormal(size=rows) / 2.16
        elif self.noise == "outlier":
            values[2, 0] = 10 * (values[2, 0] + 5) - 5  # one cell × 10, in a target of mean 5
        elif self.noise == "outlying feature":
            values[0, 0] = values[1, 1] = 30
        if self.groups:
            groups = np.repeat(np.arange(len(self.groups)), self.groups)
            shared = rng.normal(size=(3, len(self.groups)))[:, groups]
            values = np.sqrt(0.7) * values + np.sqrt(0.3) * shared
        if self.in_time:
            for row in range(1, rows):
                values[:, row] = 0.8 * values[:, row - 1] + 0.6 * values[:, row]
        return values, groups

    def plan(self, y, groups, seed):
        rows = np.arange(len(y))
        splitter = Splitter(y, seed, groups, rows.astype(float) if self.in_time else None)
        if self.in_time:
            return Plan(splitter, [splitter.split(rows, self.folds, "outer")])
        folds = min(self.folds, splitter.units(rows))
        repeats = 1 if folds == splitter.units(rows) else self.repeats
        return Plan.of_labels(splitter, splitter.labels(rows, folds, "outer", repeats))


@dataclass(frozen=True)
class Contest:
    """Two learners that see one feature each, and the weights of those features in the target."""

    first: object
    second: object
    weights: tuple[float, float]

    def losses(self, design, seed):
        (*features, noise), groups = design.draw(seed)
        y = self.weights @ np.clip(features, -5, 5) + noise  # an outlying feature is a typing slip
        plan = design.plan(y, groups, seed)
        predicted = [
            np.concatenate([learner(x[s.train], y[s.train], x[s.test]) for s in plan.outer])
            for learner, x in zip((self.first, self.second), features, strict=True)
        ]
        return *((each - y[plan.held_out_rows]) ** 2 for each in predicted), plan

    def winner(self, design, seed):
        """1 if the first is declared the better, −1 if the second is, and else 0."""
        first, second, plan = self.losses(design, seed)
        gap, p = paired_test(first, second, plan)
        return -np.sign(gap) * (p < LEVEL)


USUAL = Design()
DESIGNS = {
    "40 rows": replace(USUAL, rows=40),
    "140 rows": replace(USUAL, rows=140),
    "40 rows, 1 repeat": replace(USUAL, rows=40, repeats=1),
    "40 rows, 100 repeats": replace(USUAL, rows=40, repeats=100),
    "40 rows, leave-one-out": replace(USUAL, rows=40, folds=40),
    "40 rows, heavy tails": replace(USUAL, rows=40, noise="heavy tails"),
    "80 rows, heavy tails": replace(USUAL, noise="heavy tails"),
    "80 rows, skewed noise": replace(USUAL, noise="skewed"),
    "80 rows, one target cell × 10": replace(USUAL, noise="outlier"),
    "80 rows, outlying feature cells": replace(USUAL, noise="outlying feature"),
    "3 groups of 30": replace(USUAL, groups=(30,) * 3),
    "4 groups of 20": replace(USUAL, groups=(20,) * 4),
    "5 groups of 4 to 60": replace(USUAL, groups=(4, 8, 15, 30, 60)),
    "6 groups of 20": replace(USUAL, groups=(20,) * 6),
    "10 groups of 2 to 40": replace(USUAL, groups=(2, 3, 4, 5, 8, 10, 12, 20, 30, 40)),
    "1 group of 200, 14 of 5": replace(USUAL, groups=(200, *(5,) * 14)),
    "30 groups of 5": replace(USUAL, groups=(5,) * 30),
    "150 rows in time order": replace(USUAL, rows=150, in_time=True),
}
EQUALS = {
    "equal lines": Contest(line, line, (1, 1)),
    "equal knn": Contest(neighbours, neighbours, (1, 1)),
}
FIRST_WINS = {
    "noise: median beats mean": Contest(median, mean, (0, 0)),
    "power: error ÷ 1.25": Contest(line, mean, (0.75, 0)),
    "power: error ÷ 2": Contest(line, mean, (np.sqrt(3), 0)),
}


def wins(design, tables):
    """Among equals a win for either is false. In the other contests, the first's wins count."""
    seeds = range(tables)
    found = {
        name: np.array([contest.winner(design, seed) for seed in seeds])
        for name, contest in (EQUALS | FIRST_WINS).items()
    }
    return {name: np.mean(won != 0 if name in EQUALS else won > 0) for name, won in found.items()}


def coverage(path, draws):
    """How often the interval from so many of a table's held-out errors holds the RMSE of all."""
    table = pd.read_csv(path)
    result = ensemblr.evaluate(
        table, table.columns[-1], learners="rf,svr,linear", repeats=1, jobs=1
    )
    own = result.predictions[result.predictions["model"] == result.default]
    losses = (own["observed"] - own["predicted"]).to_numpy() ** 2
    rng, rates = np.random.default_rng(0), {}
    for rows in (40, 142):
        samples = rng.choice(losses, (draws, rows))
        ends = np.array([mean_loss_interval(each, np.arange(rows)) for each in samples])
        low, high = ends.T * samples.mean(axis=1)
        rates[f"{rows} rows"] = np.mean((low <= losses.mean()) & (losses.mean() <= high))
    return rates


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tables", type=int, default=1000)
    parser.add_argument("--cases", type=Path)
    given = parser.parse_args()
    if given.cases:
        paths = sorted(given.cases.glob("*.csv"))
        rates = pd.DataFrame({path.stem: coverage(path, given.tables) for path in paths}).T
        rates.loc["mean"] = rates.mean()
    else:
        rates = pd.DataFrame({name: wins(each, given.tables) for name, each in DESIGNS.items()}).T
    print(rates.to_string(float_format="{:.1%}".format))


if __name__ == "__main__":
    main()
