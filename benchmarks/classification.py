"""Test Brier score of `EnsembleClassifier()` on small tables, over three stock models'.

    python -m benchmarks.classification TABLE.csv ... [--rows 150] [--splits 2]

Each table has a header, and its classes in the last column. The training rows are a stratified
sample, and up to 1,000 of the others test. "best" is the peer that did best on those test rows.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ensemblr
from benchmarks.timing import cpu_seconds

PEERS = {
    "forest": RandomForestClassifier(500, random_state=0),
    "boosting": HistGradientBoostingClassifier(random_state=0),
    "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
}


def measure(table, rows, seed):
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    size = min(rows, len(y) * 7 // 10)
    train, test = train_test_split(table.index, train_size=size, stratify=y, random_state=seed)
    test = test[:1000]

    def brier(model, X):
        predicted = model.fit(X.loc[train], y[train]).predict_proba(X.loc[test])
        return brier_score_loss(y[test], predicted, labels=model.classes_)

    seconds, ours = cpu_seconds(lambda: brier(ensemblr.EnsembleClassifier(), X))
    numbers = pd.get_dummies(X).astype(float)
    numbers = numbers.fillna(numbers.loc[train].median())
    ratios = {name: ours / brier(peer, numbers) for name, peer in PEERS.items()}
    return ratios | {"best": max(ratios.values()), "CPU seconds": seconds}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("--rows", type=int, default=150)
    parser.add_argument("--splits", type=int, default=2)
    given = parser.parse_args()
    found = {
        (path.stem, seed): measure(pd.read_csv(path), given.rows, seed)
        for path in given.tables
        for seed in range(given.splits)
    }
    logs = np.log(pd.DataFrame(found).T).groupby(level=0).mean()
    logs.loc["geometric mean"], logs.loc["median"] = logs.mean(), logs.median()
    print(np.exp(logs).round(3).to_string())


if __name__ == "__main__":
    main()
