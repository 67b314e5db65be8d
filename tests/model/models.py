"""Small models for the tests of predicting, explaining and serving."""

import json
import zipfile
from functools import cache

import numpy as np
import pandas as pd

import ensemblr

CHEAP = {"folds": 4, "repeats": 1, "jobs": 1}


def soils(rows=60, seed=0):
    """y is linear in `dose`, steps with `soil`, and ignores `noise`."""
    rng = np.random.default_rng(seed)
    dose, soil = rng.uniform(0, 10, rows), rng.choice(["clay", "loam", "sand"], rows)
    y = 20 + 3 * dose + 8 * (soil == "clay") + rng.normal(0, 0.5, rows)
    return pd.DataFrame({"dose": dose, "soil": soil, "noise": rng.normal(size=rows), "y": y})


@cache
def soil_model():
    """Equal weights, so that every learner is a member."""
    return ensemblr.fit(soils(), "y", learners="linear,knn,hyfis", stacker="mean", **CHEAP)


@cache
def stand_in_model():
    return ensemblr.fit("dataset-ab", learners="linear,knn", stacker="mean", **CHEAP)


def rewrite(path, change):
    """`change` edits the manifest and the other entries of a model file in place."""
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(entries.pop("ensemblr.json"))
    change(manifest, entries)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {"ensemblr.json": json.dumps(manifest), **entries}.items():
            archive.writestr(name, content)
