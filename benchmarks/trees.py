"""Our forest and booster against scikit-learn's exact ones, on simulated tables of many shapes.

    python -m benchmarks.trees

Prints how many times faster ours fit and predict, in CPU time. Large tables get fewer trees.
"""

import math

import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, RandomForestRegressor

from benchmarks.tables import SHAPES, simulated
from benchmarks.timing import cpu_seconds
from ensemblr_learners.trees.boosting import BoostingRegressor
from ensemblr_learners.trees.forest import ForestRegressor


def pairs(features):
    root = math.isqrt(features)
    return {
        "forest": (
            ForestRegressor(root, min_node_size=1),
            RandomForestRegressor(max_features=root),
        ),
        "extra trees": (
            ForestRegressor(root, "extratrees", 1),
            ExtraTreesRegressor(max_features=root, bootstrap=True),
        ),
        "booster": (BoostingRegressor(), GradientBoostingRegressor()),
    }


def ratios(rows, features):
    X = simulated(rows, features).to_numpy()
    X, y, trees = X[:, :-1], X[:, -1], 100 if rows * features < 500_000 else 10

    def seconds(model):
        model.set_params(n_estimators=2).fit(X[:20], y[:20]).predict(X[:20])
        model.set_params(n_estimators=trees)
        return cpu_seconds(lambda: model.fit(X, y).predict(X))[0]

    return {
        name: seconds(theirs) / seconds(ours) for name, (ours, theirs) in pairs(features).items()
    }


if __name__ == "__main__":
    shapes = [*SHAPES, (2000, 2000)]
    print(pd.DataFrame({f"{r:,} × {f:,}": ratios(r, f) for r, f in shapes}).T.round(1).to_string())
