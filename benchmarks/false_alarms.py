"""How often `evaluate` doubts a score that is right, and how often one that is too good.

    python -m benchmarks.false_alarms FOLDER...

Each CSV file in the folders has its target last. It is checked as it stands, sorted by each of its
first ten features, and with a made-up factor of a few levels in blocks. What is counted is the
quick model's finding, which `evaluate` may still drop after refitting the ensemble.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from ensemblr.data import audit, read_table, replicate_groups, select_samples
from ensemblr.evaluation.quick_check import QuickCheck
from ensemblr.evaluation.resampling.splitter import Splitter
from ensemblr.options.groups import Selection
from ensemblr.task.classification import Classification
from ensemblr.task.regression import Regression


def alarms(frame):
    table, selection = read_table(frame), Selection(target=frame.columns[-1])
    samples = select_samples(table, selection)
    task = Classification(samples.classes) if samples.classes else Regression()
    quick = QuickCheck(samples, Splitter(samples.y, 0, samples.groups, task=task))
    return {
        each.option for each in audit(table, samples, selection).suspects if quick.confirm(each)
    }


def with_factor(frame, levels, rng):
    """A factor whose levels shift a numeric target by about its standard deviation."""
    frame, codes = (
        frame.sample(frac=1, random_state=0),
        np.arange(len(frame)) * levels // len(frame),
    )
    frame.insert(0, "factor", [f"level {code}" for code in codes])
    if (y := frame.iloc[:, -1]).dtype.kind == "f":
        frame[y.name] = y + y.std() * rng.normal(size=levels)[codes]
    return frame


def real_tables(folders):
    counts, rng = Counter(), np.random.default_rng(0)
    for path in sorted(path for folder in folders for path in Path(folder).glob("*.csv")):
        frame = pd.read_csv(path).drop(columns="split", errors="ignore")
        if len(frame) < 40:
            continue
        start, own = time.process_time(), alarms(frame)
        print(f"{path.parent.name}/{path.stem}: {time.process_time() - start:.1f} s", *own)
        counts.update({"as it stands": 1, "as it stands, alarms": bool(own)})
        variants = [("sorted", frame.sort_values(name)) for name in frame.columns[:-1][:10]]
        variants += [("factor", with_factor(frame, levels, rng)) for levels in (3, 5)]
        for kind, variant in variants:
            if new := alarms(variant) - own:
                print(f"    {kind}:", *new)
            counts.update({kind: 1, f"{kind}, alarms": bool(new)})
    print(dict(counts))


def simulated(kind, rows, dependent, rng):
    """Three inputs, and a suspect column that goes with the errors or does not."""
    X, noise = rng.normal(size=(rows, 3)), 0.5 * rng.normal(size=rows)
    blocks = np.arange(rows) // 5
    if kind == "dates":
        extra = {"Datum": pd.date_range("2024-01-01", periods=rows)}
        if dependent:
            X, noise = X.cumsum(axis=0), 3 * rng.normal(size=rows).cumsum()
    elif kind == "counter":
        extra = {"n": rng.integers(1, 6, rows).cumsum()}
        noise += dependent * np.linspace(0, 5, rows)
    else:
        properties = rng.uniform(1, 50, (3, rows)).round(2)[:, blocks]
        labels = {"Katalysator": [f"K{block}" for block in blocks]}
        extra = labels if kind == "label" else dict(zip("CHO", properties, strict=True))
        noise += dependent * 1.5 * rng.normal(size=rows)[blocks]
    y = X[:, 0] + np.sin(2 * X[:, 1]) + noise
    return pd.DataFrame(X, columns=list("abc")).assign(**extra, y=y)


def without_replicates(rows, rng):
    """Simulated tables whose neighbouring rows are close together."""
    bands = np.exp(-(((np.linspace(0, 1, 200) - [[0.3], [0.6]]) / 0.1) ** 2))
    for count in (1, 2, 3):
        yield "dense", rng.random((rows, count))
    for count in (1, 2):
        yield (
            "spectra",
            rng.random((rows, count)) @ bands[:count] + rng.normal(0, 1e-5, (rows, 200)),
        )
    yield "random walks", rng.normal(size=(rows, 3)).cumsum(axis=0)


def simulated_tables(seeds):
    for kind in ("label", "shared", "dates", "counter"):
        for rows in (40, 150):
            rates = [
                np.mean([bool(alarms(simulated(kind, rows, dependent, rng))) for rng in seeds()])
                for dependent in (False, True)
            ]
            print(f"simulated {kind}, {rows} rows: {rates[0]:.0%} false, {rates[1]:.0%} found")
    grouped = [
        (kind, replicate_groups(X) is not None)
        for rng in seeds()
        for rows in (40, 400, 2000)
        for kind, X in without_replicates(rows, rng)
    ]
    print("Simulated tables in which replicates were wrongly found:")
    print(pd.DataFrame(grouped, columns=["kind", "found"]).groupby("kind").agg(["sum", "count"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*")
    parser.add_argument("--seeds", type=int, default=20)
    given = parser.parse_args()
    real_tables(given.folders)
    if given.seeds:
        simulated_tables(lambda: map(np.random.default_rng, range(given.seeds)))


if __name__ == "__main__":
    main()
