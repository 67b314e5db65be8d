"""How close `optimise` comes to the known optimum of simulated processes, from 70 noisy runs.

    python -m benchmarks.optimise [--seeds 3] [--learners gp,svr]

`shortfall` is how far the true yield of the first setting is below the true constrained optimum.
`excess` is how far its true impurity is above the limit of 1. `best run` is the true shortfall of
the best measured run that meets the limit. All are in per cent.
"""

import argparse

import numpy as np
import pandas as pd

import ensemblr
from benchmarks.timing import cpu_seconds

RUNS, NOISE = 70, {"yield": 1.0, "impurity": 0.03}


def reactor(rng, rows):
    """A curved surface with a category."""
    x, t, dose = rng.random((3, rows))
    return pd.DataFrame({"x": x, "t": t, "dose": dose, "feed": rng.choice([*"ABC"], rows)})


def reactor_truth(runs):
    x, t, bonus = runs["x"], runs["t"], runs["feed"].map({"A": 0, "B": 3, "C": -4})
    curve = 60 * (x - 0.7) ** 2 + 35 * (t - 0.55) ** 2 - 15 * (x - 0.7) * (t - 0.55)
    return 84 - curve + 4 * np.tanh(2 * runs["dose"]) + bonus, 0.2 + 1.8 * x**2 + 0.6 * x * t


def kinetics(rng, rows):
    """A → B → C, in which B is wanted: a ridge in temperature and time."""
    return pd.DataFrame(
        rng.uniform([320, 5, 0.5], [380, 60, 2], (rows, 3)), columns=["K", "t", "c"]
    )


def kinetics_truth(runs):
    warmth = 1 / 350 - 1 / runs["K"]
    first, second = 0.06 * runs["c"] * np.exp(4000 * warmth), 0.008 * np.exp(6000 * warmth)
    left, kept = np.exp(-first * runs["t"]), np.exp(-second * runs["t"])
    wanted = first / (second - first) * (left - kept)
    return 100 * wanted, 4 * (1 - left - wanted) + 0.3 * runs["c"]


def blend(rng, rows):
    """A mixture of four, whose total is never declared."""
    return pd.DataFrame(rng.dirichlet([1.5] * 4, rows), columns=[*"abcd"])


def blend_truth(runs):
    a, b, c, d = (runs[name] for name in "abcd")
    return 60 * a + 50 * b + 45 * c + 40 * d + 90 * a * b + 70 * a * c - 30 * c * d, 2 * a + b / 2


PROCESSES = {
    "reactor": (reactor, reactor_truth),
    "kinetics": (kinetics, kinetics_truth),
    "blend": (blend, blend_truth),
}


def trial(draw, truth, seed, learners):
    rng = np.random.default_rng(seed)
    yields, impurities = truth(draw(rng, 1_000_000))
    optimum, runs = yields[impurities <= 1].max(), draw(rng, RUNS)
    for name, values in zip(NOISE, truth(runs), strict=True):
        runs[name] = values + rng.normal(0, NOISE[name], RUNS)
    model = ensemblr.fit(runs, list(NOISE), learners=learners, folds=5, repeats=1, jobs=1)
    asked = {"maximise": "yield", "require": "impurity<=1"}
    seconds, found = cpu_seconds(lambda: ensemblr.optimise(model, **asked))
    made, impurity = (values[0] for values in truth(found.table))
    return {
        "shortfall": 100 * (1 - made / optimum),
        "excess": 100 * max(impurity - 1, 0),
        "best run": 100 * (1 - truth(found.best_runs)[0][0] / optimum),
        "CPU s": seconds,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--learners")
    given = parser.parse_args()
    for name, process in PROCESSES.items():
        trials = [trial(*process, seed, given.learners) for seed in range(given.seeds)]
        print(f"{name}\n{pd.DataFrame(trials).round(2)}\n", flush=True)


if __name__ == "__main__":
    main()
