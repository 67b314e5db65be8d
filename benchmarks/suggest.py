"""Replays campaigns of 10 random runs and six batches of five.

    python -m benchmarks.suggest pools CAMPAIGNS_FOLDER ensemblr greedy
    python -m benchmarks.suggest functions ensemblr greedy botorch --seeds 10

`greedy` takes the best predictions of the same Gaussian process. `botorch` needs BoTorch.
"""

import argparse
import math
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

FIRST, BATCHES, BATCH = 10, 6, 5
MINIMISED = ("perovskite", "silver_nanoparticles")
NOISE = 0.01  # of a function's height


def bumps(heights, centres, sharpness):
    return lambda X: np.exp(-np.sum(sharpness * (X[:, None] - centres) ** 2, axis=2)) @ heights


def hartmann(sharpness, centres, top):
    return bumps(np.array([1, 1.2, 3, 3.2]) / top, np.array(centres) / 1e4, np.array(sharpness))


def styblinski_tang(X):
    x = 10 * X - 5
    return -np.mean(x**4 - 16 * x**2 + 5 * x, axis=1) / 78.332


# Each has a height of about 1, and only its highest peak passes the mark.
# fmt: off
FUNCTIONS = {
    "decoy, 2 inputs": (2, 0.9, bumps(
        np.array([0.7, 0.6, 1.0]), np.array([[0.25, 0.3], [0.2, 0.85], [0.8, 0.75]]),
        np.array([[12], [30], [60]]))),
    "Hartmann, 3 inputs": (3, 0.97, hartmann(
        [[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]],
        [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]], 3.86278)),
    "Styblinski-Tang, 3 inputs": (3, 0.9, styblinski_tang),
    "Hartmann, 6 inputs": (6, 0.965, hartmann(
        [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8],
         [17, 8, 0.05, 10, 0.1, 14]],
        [[1312, 1696, 5569, 124, 8283, 5886], [2329, 4135, 8307, 3736, 1004, 9991],
         [2348, 1451, 3522, 2883, 3047, 6650], [4047, 8828, 8732, 5743, 1091, 381]], 3.32237)),
}
# fmt: on


def by_ensemblr(X, y, pool, seed):
    import ensemblr

    runs = pd.DataFrame(X).add_prefix("x")
    where = (
        {"vary": dict.fromkeys(runs, (0, 1))}
        if pool is None
        else {"candidates": pd.DataFrame(pool, columns=runs.columns)}
    )
    table = ensemblr.suggest(runs.assign(y=y), maximise="y", batch=BATCH, seed=seed, **where).table
    return table[runs.columns].to_numpy() if pool is None else table.index.to_numpy()


def by_greed(X, y, pool, seed):
    from ensemblr.model.decide.process import Axes, Process

    tried = np.random.default_rng(seed).random((20_000, X.shape[1])) if pool is None else pool
    axes = Axes.fit(X, tried, np.zeros(X.shape[1], int))
    best = np.argsort(-Process.fit(axes, X, y).predict(tried)[0])[:BATCH]
    return tried[best] if pool is None else best


def by_botorch(X, y, pool, seed):
    import torch
    from botorch.acquisition.logei import qLogNoisyExpectedImprovement
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from botorch.optim import optimize_acqf
    from gpytorch.mlls import ExactMarginalLogLikelihood

    if pool is not None:
        raise SystemExit("botorch is set up for the functions only")
    warnings.simplefilter("ignore")
    torch.manual_seed(seed)
    model = SingleTaskGP(runs := torch.tensor(X), torch.tensor(y[:, None]))
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    cube = torch.tensor([[0.0], [1.0]], dtype=torch.float64).expand(2, X.shape[1])
    gain = qLogNoisyExpectedImprovement(model, runs)
    return optimize_acqf(gain, cube, BATCH, 5, 256, {"maxiter": 100})[0].numpy()


METHODS = {"ensemblr": by_ensemblr, "greedy": by_greed, "botorch": by_botorch}


def replay_pool(method, X, y, seed):
    """The share of the best 5% that was run, and the regret: means over the batches."""
    run = np.random.RandomState(seed).permutation(len(y))[:FIRST]
    best, scores = np.argsort(-y)[: math.ceil(0.05 * len(y))], []
    for _ in range(BATCHES):
        left = np.setdiff1d(np.arange(len(y)), run)
        run = np.r_[run, left[method(X[run], y[run], X[left], seed)]]
        regret = (y.max() - y[run].max()) / (y.max() - np.median(y))
        scores.append({"found": np.isin(best, run).mean(), "regret": regret})
    return pd.DataFrame(scores).mean().to_dict()


def replay_function(method, inputs, mark, function, seed):
    """`spread` is the mean distance between the two closest settings of a batch."""
    rng = np.random.default_rng(seed)
    X, noise = rng.random((FIRST, inputs)), NOISE * rng.normal(size=FIRST + BATCHES * BATCH)
    spreads = []
    for _ in range(BATCHES):
        batch = method(X, function(X) + noise[: len(X)], None, seed)
        X = np.vstack([X, batch])
        spreads.append(pdist(batch).min())
    best = function(X).max()
    return {"found": float(best >= mark), "best": best, "spread": np.mean(spreads)}


def report(cases, replay, methods, seeds):
    for method in methods:
        rows = {}
        for name, case in cases.items():
            start = time.process_time()
            scores = pd.DataFrame([replay(METHODS[method], *case, seed) for seed in range(seeds)])
            seconds = (time.process_time() - start) / seeds / BATCHES
            rows[name] = scores.mean().to_dict() | {"CPU s per batch": seconds}
        table = pd.DataFrame(rows).T
        table.loc["mean"] = table.mean()
        print(f"{method}, {seeds} seeds\n{table.round(3)}\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["pools", "functions"])
    parser.add_argument("words", nargs="+")
    parser.add_argument("--seeds", type=int, default=20)
    given = parser.parse_args()
    if given.kind == "functions":
        return report(FUNCTIONS, replay_function, given.words, given.seeds)
    pools = {}
    for path in sorted(Path(given.words[0]).glob("*.csv")):
        table = pd.read_csv(path).to_numpy(float)
        pools[path.stem] = table[:, :-1], table[:, -1] * (-1 if path.stem in MINIMISED else 1)
    return report(pools, replay_pool, given.words[1:], given.seeds)


if __name__ == "__main__":
    main()
