"""How often 90% intervals hold the observed value, on rows that the model never saw.

    python -m benchmarks.interval_coverage DATA_FOLDER [--repeats 1] [--seeds 1]

DATA_FOLDER holds cases/*.csv (target last) and hydrochar_hhv.csv.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import ensemblr
from benchmarks.tables import split

FEEDSTOCK = ["C", "H", "N", "O"]
INPUTS = [*FEEDSTOCK, "water", "VM", "FC", "ash", "temp_C", "time_min"]
FEEDSTOCK_FOLDS = 4


def covered(train, test, target, **options):
    lower, upper = ensemblr.fit(train, target, **options).predict_interval(test).T
    return ((lower <= test[target]) & (test[target] <= upper)).to_numpy()


def case_coverage(table, seed, options):
    return covered(*split(table, seed), table.columns[-1], **options).mean()


def feedstock_coverage(table, seed, options):
    """Every feedstock is tested once, by a model that saw none of its rows."""
    feedstocks = table.groupby(FEEDSTOCK, dropna=False).ngroup().to_numpy()
    folds = np.random.RandomState(seed).permutation(feedstocks.max() + 1) % FEEDSTOCK_FOLDS
    tests = [folds[feedstocks] == fold for fold in range(FEEDSTOCK_FOLDS)]
    hits = [covered(table[~t], table[t], "char_HHV", features=INPUTS, **options) for t in tests]
    return np.concatenate(hits).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["cases", "hydrochar"])
    parser.add_argument("--seeds", type=int, default=3, help="splits of each table")
    parser.add_argument("--repeats", type=int)
    parser.add_argument("--learners")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    options = {"repeats": given.repeats, "learners": given.learners, "jobs": given.jobs}

    def report(name, measure, path, **more):
        table = pd.read_csv(path)
        rate = np.mean([measure(table, seed, options | more) for seed in range(given.seeds)])
        print(f"{name:<36}{rate:.1%}", flush=True)
        return rate

    if given.only != "hydrochar":
        if not (paths := sorted(given.folder.glob("cases/*.csv"))):
            parser.error(f"{given.folder} has no cases/*.csv")
        rates = [report(path.stem, case_coverage, path) for path in paths]
        print(f"{f'mean of {len(rates)} tables':<36}{np.mean(rates):.1%}")
    if given.only != "cases":
        path = given.folder / "hydrochar_hhv.csv"
        report("new feedstocks, with --group", feedstock_coverage, path, group=FEEDSTOCK)
        report("new feedstocks, without", feedstock_coverage, path)


if __name__ == "__main__":
    main()
