"""Simulated stand-ins for the three tables of Radočaj and Jurišić (2025), which are not public.

From the paper: row counts, columns, the target's means and spreads, and the rank correlations
marked below. Everything else is our own plausible choice, so no score here is the paper's.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ensemblr import Dataset, Floats

SHARED = ["VS/TS", "CEL", "HEM", "LIG"]
TARGET = "SMY"


class Feature(NamedTuple):
    low: float
    high: float
    rank_correlation: float  # with the target


# The paper gives LIG's −0.25 and HEM's range of 0.04 to 0.29 over the three tables; the signs of
# CEL and N; that VS/TS is the strongest; and that C and H are near 0.20 and 0.05.
FEATURES_A = {
    "VS/TS": Feature(78, 98, 0.36),
    "CEL": Feature(24, 50, -0.12),
    "HEM": Feature(10, 32, 0.04),
    "LIG": Feature(5.7, 25, -0.25),
    "C": Feature(38, 51, 0.20),
    "H": Feature(4.6, 6.9, 0.05),
    "O": Feature(36, 52, 0.08),
    "N": Feature(0.2, 2.4, -0.18),
}
# The paper gives CEL's sign, and that LIG is the strongest. LIG and HEM are set so that the two
# tables together have the reported −0.66 and stay within HEM's range.
FEATURES_B = {
    "VS/TS": Feature(80, 98, -0.08),
    "CEL": Feature(18, 45, 0.08),
    "HEM": Feature(11, 34, 0.29),
    "LIG": Feature(1.5, 17, -0.52),
    "SS": Feature(1, 26, 0.30),
    "CP": Feature(2, 19, 0.18),
}


def simulate(
    features: dict[str, Feature], rows: int, mean: float, sd: float, seed: int
) -> pd.DataFrame:
    # The legacy generator, because NumPy promises that its stream never changes.
    rng = np.random.RandomState(seed)
    target = _standard(rng.normal(size=rows))
    ranks = _standard(_ranks(target))
    table = {}
    for name, (low, high, wanted) in features.items():
        # Of many mixtures of the target's ranks with noise, take the nearest to the wanted value.
        shares = np.linspace(-1, 1, 801)[:, None]
        mixtures = shares * ranks + np.sqrt(1 - shares**2) * rng.normal(size=rows)
        achieved = _standard(_ranks(mixtures)) @ ranks / rows
        order = _ranks(mixtures[np.abs(achieved - wanted).argmin()]).astype(int)
        values = np.sort(low + (high - low) * rng.beta(2.5, 2.5, rows))
        table[name] = values[order].round(2)
    return pd.DataFrame(table | {TARGET: (mean + sd * target).round(1)})


def _ranks(values: Floats) -> Floats:
    return values.argsort(axis=-1).argsort(axis=-1).astype(np.float64)


def _standard(values: Floats) -> Floats:
    result: Floats = (values - values.mean(axis=-1, keepdims=True)) / values.std(
        axis=-1, keepdims=True
    )
    return result


# Means follow from the paper's RMSE / NRMSE. Spreads follow from its constant network on A, and
# from RMSE / √(1 − R²) on B.
def dataset_a() -> pd.DataFrame:
    return simulate(FEATURES_A, rows=40, mean=243, sd=50, seed=1)


def dataset_b() -> pd.DataFrame:
    return simulate(FEATURES_B, rows=102, mean=326, sd=42, seed=2)


def dataset_ab() -> pd.DataFrame:
    return pd.concat([dataset_a(), dataset_b()], ignore_index=True)[[*SHARED, TARGET]]


DATASETS = [
    Dataset(name, load, TARGET, description=f"Methane yield, {shape}", simulated=True)
    for name, load, shape in (
        ("dataset-a", dataset_a, "40 rows × 8 features"),
        ("dataset-b", dataset_b, "102 rows × 6 features"),
        ("dataset-ab", dataset_ab, "142 rows × 4 features"),
    )
]
