"""Simulated processes, and models of them that are quick to fit."""

from functools import cache

import numpy as np
import pandas as pd

import ensemblr
from tests.model.models import CHEAP


def reactor_truth(settings):
    heat, wait = (settings["temp"] - 150) / 150, (settings["time"] - 10) / 110
    bonus = settings["feed"].map({"straw": 0, "wood": 3, "husk": -4})
    return 88 - 60 * (heat - 0.7) ** 2 - 35 * (wait - 0.55) ** 2 + bonus, 0.2 + 1.8 * heat**2


def reactor(rows=70, seed=0):
    """`yield` peaks at temp 255 and time 70.5 with wood. `impurity` is 1 at temp 250."""
    rng = np.random.default_rng(seed)
    runs = pd.DataFrame({"temp": rng.integers(150, 301, rows), "time": rng.integers(10, 121, rows)})
    runs["feed"] = rng.choice(["straw", "wood", "husk"], rows)
    made, impurity = reactor_truth(runs)
    measured = {"yield": made + rng.normal(0, 0.5, rows), "impurity": impurity}
    return runs.assign(**measured).round(2)


@cache
def reactor_model():
    runs = reactor()
    runs.loc[runs["feed"] == "husk", "impurity"] = np.nan  # so the targets' categories differ
    squares = ["temp2=temp^2", "time2=time^2"]
    return ensemblr.fit(runs, "yield,impurity", derive=squares, learners="linear", **CHEAP)


def blends(rows=50):
    """a, b and c are per cent of a mixture, rounded. The more a, the stronger."""
    rng = np.random.default_rng(1)
    runs = pd.DataFrame(100 * rng.dirichlet([2, 2, 2], rows), columns=[*"abc"]).round(1)
    runs["cure"] = rng.uniform(1, 9, rows).round(1)
    strength = 3 * runs["a"] + 2 * runs["b"] + runs["c"] + runs["cure"]
    return runs.assign(strength=strength + rng.normal(0, 1, rows))


@cache
def blend_model():
    return ensemblr.fit(blends(), "strength", learners="linear", **CHEAP)
