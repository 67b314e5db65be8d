"""Simulated tables, and the command line run in this process."""

import contextlib
import io
from typing import NamedTuple

import numpy as np
import pandas as pd

from ensemblr.cli.app import main

# Every built-in learner, made cheap enough to run hundreds of times.
QUICK = {
    "settings": {
        "rf": {"n_estimators": 15},
        "ann": {"n_starts": 1, "max_iter": 30},
        "xgb": {"n_estimators": 5},
        "sma-gbrt": {"n_estimators": 10},
        "extra-gbrt": {"n_estimators": 10},
        "hyfis": {"max_iter": 2},
    },
    "budget": {"sma-gbrt": 6},
    "jobs": 1,
}


def simulated(rows=40, features=3, noise=0.3, seed=0):
    """Columns x0, x1, … and y, which is smooth in the first two."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    frame = pd.DataFrame(X, columns=[f"x{column}" for column in range(features)])
    return frame.assign(y=10 + 2 * X[:, 0] + np.sin(2 * X[:, 1]) + noise * rng.normal(size=rows))


class Finished(NamedTuple):
    code: int
    out: str
    err: str


def run_cli(*arguments):
    out, err, code = io.StringIO(), io.StringIO(), 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code or 0
    return Finished(code, out.getvalue(), err.getvalue())
