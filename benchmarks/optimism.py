"""How much `gp` is flattered by finding its hyperparameters once for all the inner folds.

    python -m benchmarks.optimism TABLES [--rows 30]

TABLES is a folder of CSV files with the target last. `EnsembleRegressor` is fitted with `gp`
refitted in every fold, then with the shortcut as it is, then with its correction switched off.
"""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.metrics import root_mean_squared_error

import ensemblr
from benchmarks.tables import split
from ensemblr_learners.gp import regressor

OTHERS = ["rf", "svr", "gbrt", "linear"]
WAYS = {
    "refitted": (replace(regressor.GP, inner_cv=None), regressor.OPTIMISM),
    "corrected": (regressor.GP, regressor.OPTIMISM),
    "uncorrected": (regressor.GP, 0),
}


def measure(train, test, gp, optimism):
    model, y = ensemblr.EnsembleRegressor([gp, *OTHERS], repeats=1), test.iloc[:, -1]
    with patch.object(regressor, "OPTIMISM", optimism):
        model.fit(train.iloc[:, :-1], train.iloc[:, -1])
    lower, upper = model.predict_interval(test.iloc[:, :-1], 0.9).T
    return {
        "weight of gp": model.weights_.get("gp", 0),
        "coverage of 90% intervals": ((lower <= y) & (y <= upper)).mean(),
        "test RMSE": np.log(root_mean_squared_error(y, model.predict(test.iloc[:, :-1]))),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=2)
    given = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)  # test rows outside the training range
    tables = [pd.read_csv(path) for path in sorted(given.tables.glob("*.csv"))]
    splits = [split(table, seed, given.rows) for table in tables for seed in range(given.seeds)]
    means = pd.DataFrame(
        {name: pd.DataFrame(measure(*s, *way) for s in splits).mean() for name, way in WAYS.items()}
    ).T
    means["test RMSE"] = np.exp(means["test RMSE"] - means.loc["refitted", "test RMSE"])
    print(means.round(3).to_string())
