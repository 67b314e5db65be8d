"""Wall time of whole commands: start-up, cores, and every command on simulated tables.

python -m benchmarks.commands start
python -m benchmarks.commands cores TABLE.csv
python -m benchmarks.commands shape ROWS FEATURES [--studies]
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

import ensemblr
from benchmarks.tables import simulated
from benchmarks.timing import command, cpu_seconds


def start(folder, _):
    print(f"--help {min(command('--help')[0] for _ in range(5)):.2f} s")
    pandas = min(command("-c", "import pandas", module=None)[0] for _ in range(5))
    print(f"importing pandas {pandas:.2f} s")
    tiny = ["evaluate", "dataset-a", "--folds", 2, "--repeats", 1, "--jobs", 1]
    cold, warm = (command(*tiny, NUMBA_CACHE_DIR=str(folder))[0] for _ in range(2))
    print(f"compiling on the first run {cold - warm:.1f} s")


def cores(_, arguments):
    target = pd.read_csv(arguments.table).columns[-1]
    one, two = (
        command("evaluate", arguments.table, "--target", target, "--jobs", n)[0] for n in (1, 2)
    )
    print(f"one core {one:.1f} s, two {two:.1f} s, {one / two:.2f}×")


def shape(folder, arguments):
    rows, features = arguments.rows, arguments.features
    text = 5 if rows >= 100_000 else 0
    data, one, many, model = (folder / name for name in ("d.csv", "one.csv", "many.csv", "model"))
    new_rows = min(1_000_000, 10_000_000 // features)
    for path, count, seed in ((data, rows, 0), (one, 1, 1), (many, new_rows, 1)):
        simulated(count, features, text, seed).to_csv(path, index=False)
    table = [data, "--target", "y"]
    steps = {
        "inspect": ["inspect", *table],
        "evaluate, with the report": ["evaluate", *table, "--out", folder / "report"],
        "fit": ["fit", *table, "--out", model],
        "predict one row": ["predict", model, one],
        f"predict {new_rows:,} rows": ["predict", model, many],
        "explain": ["explain", model, "--data", data],
    }
    for study in ("sizes", "samples", "tuners") if arguments.studies else ():
        steps[f"study {study}"] = ["study", study, *table]
    for title, words in steps.items():
        print("{}: {:.1f} s, {:.0f} MB".format(title, *command(*words)), flush=True)
    seconds, loaded = cpu_seconds(lambda: ensemblr.load(model))
    loaded.predict(row := pd.read_csv(one))
    one_row = cpu_seconds(lambda: loaded.predict(row))[0]
    print(f"API: load {seconds:.2f} s, one row {1e3 * one_row:.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(required=True, dest="part")
    parts.add_parser("start")
    parts.add_parser("cores").add_argument("table")
    of_shape = parts.add_parser("shape")
    of_shape.add_argument("rows", type=int)
    of_shape.add_argument("features", type=int)
    of_shape.add_argument("--studies", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        {"start": start, "cores": cores, "shape": shape}[given.part](Path(scratch), given)
