"""CPU seconds of `evaluate` on one core, and of writing its report. The tables are simulated.

python benchmarks/report.py
"""

import tempfile
import time

import pandas as pd
from sklearn.datasets import make_friedman1

import ensemblr


def simulated(rows: int, features: int) -> tuple[pd.DataFrame, str]:
    X, y = make_friedman1(rows, features, noise=1, random_state=0)
    return pd.DataFrame(X).add_prefix("x").assign(y=y), "y"


def main() -> None:
    ensemblr.evaluate(*simulated(40, 5), folds=3, repeats=1, jobs=1)  # compiles the learners
    for rows, features in [(150, 5), (200, 100), (1000, 8)]:
        start = time.process_time()
        result = ensemblr.evaluate(*simulated(rows, features), jobs=1)
        middle = time.process_time()
        with tempfile.TemporaryDirectory() as out:
            size = ensemblr.write_report(result, out).stat().st_size / 1e6
        seconds = f"evaluate {middle - start:.1f} s, report {time.process_time() - middle:.1f} s"
        print(f"{rows} × {features}: {seconds}, report.html {size:.1f} MB", flush=True)


if __name__ == "__main__":
    main()
