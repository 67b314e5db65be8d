"""Tables for the benchmarks."""

import numpy as np
import pandas as pd

SHAPES = [(40, 8), (1500, 5), (200, 500), (20_000, 20), (100_000, 50)]


def split(table, seed, most=200):
    """The peers' split: 70% of the rows train, up to `most`, and the rest test."""
    order = np.random.RandomState(seed).permutation(len(table))
    count = min(most, len(table) * 7 // 10)
    return table.iloc[order[:count]], table.iloc[order[count:]]


def simulated(rows, features, text=0, seed=0):
    """Friedman's first function with noise, as column y. The last `text` features are words."""
    rng = np.random.default_rng(seed)
    X = rng.random((rows, features)).round(4)
    a, b, c, d, e = X.T[:5]
    y = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e + rng.normal(size=rows)
    table = pd.DataFrame(X).add_prefix("x")
    for name in table.columns[features - text :]:
        levels = (table[name] * 7.999).astype(int)
        table[name], y = (
            np.array([f"kind {letter}" for letter in "abcdefgh"])[levels],
            y + levels / 8,
        )
    return table.assign(y=np.round(y, 4))
