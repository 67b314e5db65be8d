"""Test error of the default ensemble on TabArena's small tables, over the published errors.

    python -m benchmarks.arena FOLDER [TABLE ...]

FOLDER has a CSV file for each table, with the target last and a column `split` that says train or
test. Its published.csv has the columns table and metric (rmse, 1-auc or log_loss), then the peers.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import metrics

import ensemblr


def measure(path, metric):
    table = pd.read_csv(path)
    trains, y = table.pop("split") == "train", table.pop(table.columns[-1])
    model = ensemblr.EnsembleRegressor() if metric == "rmse" else ensemblr.EnsembleClassifier()
    start = time.process_time()
    model.fit(table[trains], y[trains])
    seconds, X, y = time.process_time() - start, table[~trains], y[~trains]
    if metric == "rmse":
        error = metrics.root_mean_squared_error(y, model.predict(X))
    elif metric == "log_loss":
        error = metrics.log_loss(y, model.predict_proba(X), labels=model.classes_)
    else:
        error = 1 - metrics.roc_auc_score(y == model.classes_[1], model.predict_proba(X)[:, 1])
    return {"error": error, "CPU seconds": seconds, "weight of gp": model.weights_.get("gp", 0)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*")
    given = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)  # test rows outside the training range
    peers = pd.read_csv(given.folder / "published.csv", index_col="table")
    peers = peers.loc[given.tables or peers.index]
    metric = peers.pop("metric")
    ours = pd.DataFrame({t: measure(given.folder / f"{t}.csv", m) for t, m in metric.items()}).T
    ratios = peers.rdiv(ours["error"], axis=0)
    print(ours.join(ratios).round(3).to_string())
    task = np.where(metric == "rmse", "regression", "classification")
    print("\nGeometric means")
    print(np.exp(np.log(ratios).groupby(task).mean()).round(3).to_string())


if __name__ == "__main__":
    main()
