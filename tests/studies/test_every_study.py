import json
import subprocess
import sys

import numpy as np
import pytest

import ensemblr
from ensemblr.display import FORMATS
from tests.helpers import run_cli, simulated
from tests.studies.learners import Spy, line, spy


def watch(name, frame, **options):
    """Every (training rows, predicted rows) of a study but its final fit, by the first column."""
    learners = [spy()] if name == "tuners" else [spy(), line()]
    study = getattr(ensemblr, f"study_{name}")(
        frame, "y", learners=learners, features="x0:x2", folds=3, budget=2, jobs=1, **options
    )
    return study, [(old, new) for old, new in Spy.seen if len(old) < len(frame)]


@pytest.mark.parametrize("name", ["sizes", "samples", "tuners"])
def test_groups_stay_whole_at_every_level(name):
    frame = simulated(72).assign(batch=np.arange(72) // 3)
    frame["x0"] = frame["batch"] + 0.1 * (np.arange(72) % 3)
    study, seen = watch(name, frame, group="batch", repeats=1)
    assert len(seen) > 20
    for old, new in seen:
        inside = new[(new >= old.min()) & (new <= old.max())]  # far values arrive clipped
        assert not set(old.astype(int)) & set(inside.astype(int))
        assert len(old) == 3 * len(set(old.astype(int)))
    for format in FORMATS:
        assert "the data" in study.render(format)
    assert json.loads(study.render("json"))["study"] == name


@pytest.mark.parametrize("name", ["sizes", "samples", "tuners"])
def test_only_the_past_trains_at_every_level(name):
    frame = simulated(72).assign(x0=np.random.default_rng(0).permutation(72) + 0.5)
    _, seen = watch(name, frame.assign(day=frame["x0"]), time="day")
    assert len(seen) > 20
    assert all(old.max() < new.min() for old, new in seen)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("sizes dataset-a --learners knn", "at least 2 learners"),
        ("samples dataset-a --fractions 0.5,2", "--fractions takes"),
        ("samples dataset-a --fractions half", "--fractions takes"),
        ("samples dataset-a --fractions 0.05 --learners knn", "too little to train on"),
        ("tuners dataset-a --tuners smaa", "Did you mean 'sma'"),
        ("tuners dataset-a --learners mean", "no setting left to tune"),
        ("tuners dataset-a --learners knn --budget 0", "--budget must be"),
        ("tuners dataset-a --learners knn --budget svr=5", "svr"),
    ],
)
def test_a_mistake_gets_one_message(arguments, cause):
    done = run_cli("study", *arguments.split())
    assert (done.code, done.out) == (2, "")
    assert cause in done.err


def test_an_option_that_means_nothing_is_refused():
    with pytest.raises(ensemblr.InputError, match="takes no --stacker"):
        ensemblr.study_tuners("dataset-a", stacker="mean")
    assert run_cli("study", "samples", "dataset-a", "--holdout", "0.2").code == 2


def test_matplotlib_is_not_imported_without_a_figure():
    code = (
        "import sys, ensemblr\n"
        "print(ensemblr.study_samples('dataset-a', learners='linear', folds=3, jobs=1))\n"
        "sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
