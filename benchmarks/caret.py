"""Repeated 10-fold CV at fixed settings: R's caret against ensemblr, in CPU time on one core.

    python -m benchmarks.caret TABLE.csv --rscript RENV/bin/Rscript

TABLE.csv is the heating-value table; its first 142 rows and C, H, N, O have the shape of the
methane paper's dataset AB. benchmarks/caret.R says how to install the R side.
"""

import argparse
import io
import os
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

import ensemblr
from benchmarks.timing import cpu_seconds

# The methane paper's choices for its dataset AB.
SETTINGS = {
    "rf": {"mtry": 2, "splitrule": "extratrees", "min_node_size": 5},
    "svr": {"sigma": 0.637, "C": 1},
    "ann": {"size": 3, "decay": 0.1},
    "xgb": {
        "n_estimators": 50,
        "max_depth": 1,
        "learning_rate": 0.3,
        "gamma": 0,
        "colsample_bytree": 0.8,
        "min_child_weight": 1,
        "subsample": 1,
    },
    "knn": {"k": 7},
}
HYFIS = {"hyfis": {"num_labels": 13, "max_iter": 10}}


def in_r(table, rscript, repeats):
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "table.csv"), index=False)
        command = [rscript, Path(__file__).with_suffix(".R"), path, str(repeats)]
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        printed = subprocess.check_output(command, env=one_thread, text=True)
    return pd.read_csv(io.StringIO(printed), index_col="learner")


def ours(table, settings, repeats):
    """The whole call, from the DataFrame to the scored table."""
    options = {"protocol": "paper", "outliers": "none", "settings": settings, "jobs": 1}

    def run(repeats):
        return ensemblr.evaluate(
            table, "HHV", learners=list(settings), repeats=repeats, **options
        ).table

    run(1)  # loads the kernels, as the R side loads its packages
    seconds, scores = cpu_seconds(lambda: run(repeats))
    return 100 * seconds / repeats, scores["cv_rmse"].get(",".join(settings))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--repeats", type=int, default=100)
    arguments = parser.parse_args()
    table = pd.read_csv(arguments.table)[["C", "H", "N", "O", "HHV"]][:142]

    peer = in_r(table, arguments.rscript, arguments.repeats)
    peer.loc["together", "ms"] = peer["ms"].sum()
    runs = {name: {name: own} for name, own in SETTINGS.items()} | {
        "together": SETTINGS,
        "hyfis": HYFIS,
    }
    found = {name: ours(table, settings, arguments.repeats) for name, settings in runs.items()}
    both = pd.DataFrame(found, ["ms", "rmse"]).T.join(peer.add_suffix(" in R"))
    print(both.assign(ratio=both["ms in R"] / both["ms"]).astype(float).round(3).to_string())


if __name__ == "__main__":
    main()
