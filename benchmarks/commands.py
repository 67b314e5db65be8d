"""Wall time of whole commands on simulated tables, with default options.

python -m benchmarks.commands start
python -m benchmarks.commands against CLONE        beside another commit, checked out in CLONE
python -m benchmarks.commands shape ROWS FEATURES [--studies]
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import ensemblr
from benchmarks.tables import simulated
from benchmarks.timing import command, cpu_seconds

TINY = ["evaluate", "dataset-a", "--folds", 3, "--repeats", 1, "--jobs", 1]


def spectra(rows, channels, seed=0):
    """Mixtures of six broad peaks on a sloping baseline. y depends on three of the amounts."""
    rng, axis = np.random.default_rng(seed), np.linspace(0, 1, channels)
    peaks = np.exp(-(((axis - np.linspace(0.1, 0.9, 6)[:, None]) / 0.12) ** 2))
    amounts = rng.random((rows, 6))
    X = amounts @ peaks + rng.normal(size=(rows, 2)) @ [np.ones(channels), axis]
    table = pd.DataFrame((X + rng.normal(0, 0.01, X.shape)).round(4)).add_prefix("c")
    y = 10 * amounts[:, 1] + 4 * amounts[:, 2] * amounts[:, 4] + rng.normal(0, 0.3, rows)
    return table.assign(y=y.round(4))


def importing_pandas():
    return min(command("-c", "import pandas", module=None)[0] for _ in range(5))


def start(folder, _):
    print(f"--help {min(command('--help')[0] for _ in range(5)):.2f} s")
    print(f"importing pandas {importing_pandas():.2f} s")
    cold, warm = (command(*TINY, NUMBA_CACHE_DIR=str(folder))[0] for _ in range(2))
    print(f"compiling on the first run {cold - warm:.1f} s")


def against(folder, arguments):
    clones = {"other": Path(arguments.clone).resolve(), "ours": Path(__file__).parents[1]}
    tables = {
        "150 × 5": simulated(150, 5),
        "1,000 × 8": simulated(1000, 8),
        "200 × 100": spectra(200, 100),
        "200 × 500": spectra(200, 500),
        "one": simulated(1, 5, seed=1),
        "million": simulated(1_000_000, 5, seed=1),
    }
    os.chdir(folder)  # or the package in the working folder would run both times
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)

    def seconds(side, *words, runs=1):
        path = os.pathsep.join(str(clones[side] / part) for part in ("", "plugins", "datasets"))
        words = [str(word).format(side=side) for word in words]
        return min(command(*words, PYTHONPATH=path)[0] for _ in range(runs))

    def compare(title, *words, runs=1):
        other, ours = (seconds(side, *words, runs=runs) for side in clones)
        print(f"{title}: {other:.1f} s, ours {ours:.1f} s, {ours / other:.2f}", flush=True)

    for side in clones:
        seconds(side, *TINY)  # compiles
    compare("fit 150 × 5", "fit", "150 × 5.csv", "--target", "y", "--out", "{side}.ensemblr")
    print(f"importing pandas: {importing_pandas():.2f} s")
    compare("predict one row", "predict", "{side}.ensemblr", "one.csv", runs=3)
    compare("predict a million rows", "predict", "{side}.ensemblr", "million.csv")
    for name in list(tables)[:4]:
        compare(f"evaluate {name}", "evaluate", f"{name}.csv", "--target", "y")


def shape(folder, arguments):
    rows, features = arguments.rows, arguments.features
    make = spectra if features >= 100 else simulated
    data, one, many, model = (folder / name for name in ("d.csv", "one.csv", "many.csv", "model"))
    for path, count, seed in ((data, rows, 0), (one, 1, 1), (many, 10_000, 1)):
        make(count, features, seed=seed).to_csv(path, index=False)
    table, aim = [data, "--target", "y"], ["--maximise", "y"]
    steps = {
        "inspect": ["inspect", *table],
        "evaluate": ["evaluate", *table],
        "fit": ["fit", *table, "--out", model],
        "predict 10,000 rows": ["predict", model, many],
        "explain": ["explain", model],
        "optimise": ["optimise", model, *aim],
        "suggest among 10,000": ["suggest", data, *aim, "--candidates", many],
    }
    for study in ("tuners", "features", "samples", "sizes") if arguments.studies else ():
        steps[f"study {study}"] = ["study", study, *table]
    for title, words in steps.items():
        print("{}: {:.1f} s, {:.0f} MB".format(title, *command(*words)), flush=True)
    loaded = ensemblr.load(model)
    loaded.predict(row := pd.read_csv(one))
    print(f"in Python, one row: {1e3 * cpu_seconds(lambda: loaded.predict(row))[0]:.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(required=True, dest="part")
    parts.add_parser("start")
    parts.add_parser("against").add_argument("clone")
    of_shape = parts.add_parser("shape")
    of_shape.add_argument("rows", type=int)
    of_shape.add_argument("features", type=int)
    of_shape.add_argument("--studies", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        {"start": start, "against": against, "shape": shape}[given.part](Path(scratch), given)
