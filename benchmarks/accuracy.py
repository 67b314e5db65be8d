"""Test RMSE of `EnsembleRegressor()` with no options, as a ratio to recorded peers' RMSE.

    python -m benchmarks.accuracy TABLES PEERS.csv

TABLES is a folder of CSV files with the target last. PEERS.csv has the columns table, seed,
caret_ensemble and autogluon.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import root_mean_squared_error

import ensemblr
from benchmarks.tables import split

WHERE_AUTOGLUON_FAILS = "concrete_slump"  # left out of its mean, which it would flatter


def measure(folder, peers):
    for name, seed in peers.index:
        train, test = split(pd.read_csv(folder / f"{name}.csv"), seed)
        start = time.process_time()
        model = ensemblr.EnsembleRegressor().fit(train.iloc[:, :-1], train.iloc[:, -1])
        seconds = time.process_time() - start
        yield root_mean_squared_error(test.iloc[:, -1], model.predict(test.iloc[:, :-1])), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("peers", type=Path)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)  # test rows outside the training range
    peers = pd.read_csv(arguments.peers).set_index(["table", "seed"])
    ours = pd.DataFrame(measure(arguments.tables, peers), peers.index, ["rmse", "seconds"])

    logs = np.log(peers.rdiv(ours["rmse"], axis=0))
    by_table = np.exp(logs.groupby("table").mean())
    by_table["better peer"] = by_table.max(axis=1)
    by_table["CPU seconds"] = ours["seconds"].groupby("table").mean()
    print(by_table.round(3).to_string())
    print("\nmedian over tables", by_table.median().round(3).to_dict())
    lost = np.exp(logs[(logs > 0).any(axis=1)])
    print(f"single splits lost to a peer\n{lost.round(3).to_string()}")
    print(f"geometric mean, caretEnsemble: {np.exp(logs['caret_ensemble'].mean()):.3f}")
    fair = logs["autogluon"].drop(WHERE_AUTOGLUON_FAILS, errors="ignore")
    print(f"geometric mean, AutoGluon without {WHERE_AUTOGLUON_FAILS}: {np.exp(fair.mean()):.3f}")


if __name__ == "__main__":
    main()
