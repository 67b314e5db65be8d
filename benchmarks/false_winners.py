"""How often the verdict's test declares a winner among equals, on simulated tables.

    python -m benchmarks.false_winners

Two learners each see one of two features that matter equally, so neither is better.
"""

import argparse

import numpy as np
import pandas as pd

from ensemblr import Job
from ensemblr.evaluation.fold_errors import FoldErrors
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.evaluation.resampling.splitter import Splitter
from ensemblr.evaluation.statistics import LEVEL
from ensemblr_learners.base import fast_path
from ensemblr_learners.knn import NeighboursRegressor
from ensemblr_learners.linear import RidgeRegressor

PAIRS = {"ridge": RidgeRegressor(), "knn": NeighboursRegressor(5)}


def finds_a_winner(estimator, rows, repeats, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 2))
    y = X.sum(axis=1) + rng.normal(size=rows)
    splitter = Splitter(y, seed)
    plan = Plan.of_labels(splitter, splitter.labels(np.arange(rows), 10, "outer", repeats))
    squares = {}
    for name, own in zip("ab", X.T[:, :, None], strict=True):
        jobs = [Job(own[train], y[train], own[test], 0) for train, test in plan.outer]
        squares[name] = (
            np.hstack(fast_path(estimator, [{}], jobs))[0] - y[plan.held_out_rows]
        ) ** 2
    return FoldErrors(plan, squares).compare([("a", "b")])[0][1] < LEVEL


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=1000)
    seeds = range(parser.parse_args().tables)
    rates = {
        (name, rows): {
            f"{repeats} repeats": np.mean(
                [finds_a_winner(estimator, rows, repeats, s) for s in seeds]
            )
            for repeats in (1, 10, 100)
        }
        for name, estimator in PAIRS.items()
        for rows in (40, 140)
    }
    print(pd.DataFrame(rates).T.to_string())
    print(f"simulation error (2 SD): {2 * np.sqrt(LEVEL * (1 - LEVEL) / len(seeds)):.3f}")


if __name__ == "__main__":
    main()
