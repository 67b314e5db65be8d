"""CPU seconds of `optimise` and `suggest`, in Python and from the shell, on simulated tables.

python -m benchmarks.decision_times [LEARNERS]
"""

import os
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import ensemblr
from benchmarks.tables import SHAPES, simulated
from benchmarks.timing import command, cpu_seconds


def timed(name, source, **more):
    call = partial(getattr(ensemblr, name), source, maximise="y", **more)
    flags = [word for flag, value in more.items() for word in (f"--{flag}", value)]
    in_python, before = cpu_seconds(call)[0], sum(os.times()[2:4])
    command(name, source, "--maximise", "y", *flags)
    return f"{name} {in_python:.1f} in Python, {sum(os.times()[2:4]) - before:.1f} from the shell"


def main(learners="linear,rf,svr"):
    with TemporaryDirectory() as folder:
        data, model, listed = (Path(folder, name) for name in ("runs.csv", "model", "list.csv"))
        ensemblr.suggest(simulated(20, 5), maximise="y")  # imports
        for rows, features in SHAPES[:4]:
            simulated(rows, features).to_csv(data, index=False)
            chosen = learners if rows < 10_000 else "linear,xgb"
            ensemblr.fit(data, "y", learners=chosen, stacker="mean", folds=3, repeats=1, out=model)
            print(
                f"{rows} × {features}:", timed("optimise", model), timed("suggest", data), sep="  "
            )
        simulated(50, 8).to_csv(data, index=False)
        simulated(1_000_000, 8, seed=1).drop(columns="y").to_csv(listed, index=False)
        print("a million candidates:", timed("suggest", data, candidates=listed))


if __name__ == "__main__":
    main(*sys.argv[1:])
