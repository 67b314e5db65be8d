"""Whether the reported score holds: nested CV RMSE on training rows against RMSE on test rows.

    python -m benchmarks.trust TABLES

TABLES is a folder of CSV files with the target last. Squared errors are pooled over the splits.
It also prints each paper learner's CV R², to show that none is a straw man.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import ensemblr
from benchmarks.tables import split


def measure(path, seeds, jobs):
    table, found = pd.read_csv(path), []
    for seed in range(seeds):
        train, test = split(table, seed)
        result = ensemblr.evaluate(train, table.columns[-1], test=test, repeats=1, jobs=jobs)
        errors = result.table.loc[result.default, ["cv_rmse", "unnested_rmse", "test_rmse"]] ** 2
        found.append({**errors, **result.table["cv_r2"][["linear", "hyfis", "ann"]]})
    means = pd.DataFrame(found).mean()
    ratios = np.sqrt(means[["cv_rmse", "unnested_rmse"]] / means["test_rmse"])
    return pd.concat([ratios.add_suffix(" / test"), means.iloc[3:].add_prefix("R² ")])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    paths = sorted(given.tables.glob("*.csv"))
    rows = pd.DataFrame({path.stem: measure(path, given.seeds, given.jobs) for path in paths}).T
    print(rows.round(3).to_string())
    print("geometric means", np.exp(np.log(rows.iloc[:, :2]).mean()).round(3).to_dict())
