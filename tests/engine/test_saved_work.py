"""What counts as the same work, and when it is reused."""

import importlib
import os
import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from ensemblr.engine.fingerprint import fingerprint, library_versions
from ensemblr.engine.runner import open_runner
from ensemblr.engine.saved_work import SavedWork
from ensemblr.plugin.registry import Registry


def test_the_fingerprint_sees_code_defined_on_the_fly():
    def defined(source, cell):
        exec(compile(source, cell, "exec"), namespace := {"__name__": "a_notebook"})
        return fingerprint(namespace["Model"]())

    source = "def helper(): return 1\nclass Model:\n    def fit(self): return helper(), super()"
    assert defined(source, "a") == defined(source, "b") != defined(source.replace("1", "2"), "a")


@pytest.mark.parametrize("edited", ["outer.py", "middle.py", "inner/deep.py", "last.py"])
def test_the_fingerprint_follows_imports_even_if_they_have_not_run(tmp_path, monkeypatch, edited):
    (tmp_path / "inner").mkdir()
    for name, source in {
        "outer.py": "class Model:\n    def fit(self):\n        import middle\n",
        "middle.py": "from inner.deep import last\n",
        "inner/deep.py": "import outer, last\n",
        "last.py": "",
        "unrelated.py": "",
    }.items():
        (tmp_path / name).write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    model = importlib.import_module("outer").Model()
    monkeypatch.setitem(sys.modules, "outer", sys.modules.pop("outer"))  # gone after the test
    before = fingerprint(model)
    (tmp_path / "unrelated.py").write_text("SHIFT = 1")
    assert fingerprint(model) == before
    with (tmp_path / edited).open("a") as file:
        file.write("SHIFT = 1")
    assert fingerprint(model) != before


def test_the_built_in_learners_have_one_fingerprint_in_every_process():
    program = (
        "from ensemblr.engine.fingerprint import fingerprint\n"
        "from ensemblr.plugin.registry import Registry\n"
        "print(fingerprint([dict(Registry().learners()), dict(Registry().searches)]))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    there = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert there.strip() == fingerprint([dict(Registry().learners()), dict(Registry().searches)])


def test_equal_values_are_equal_however_they_were_made_and_doubt_is_never_equal():
    shared = {"depth": (np.float64(2), np.arange(6.0)[::2])}
    assert fingerprint([shared, shared]) == fingerprint(
        [shared, pickle.loads(pickle.dumps(shared))]
    )
    different = [1, 1.0, True, "1", b"1", [1], {1}, {1: 1}, np.ones(1), np.ones((1, 1)), Ridge(1)]
    assert len({*map(fingerprint, different)}) == len(different)
    assert fingerprint(lock := threading.Lock()) != fingerprint(lock)


def test_the_versions_include_those_that_only_a_plugin_needs():
    assert library_versions().keys() >= {"numpy", "scikit-learn", "xgboost"}
    assert "pytest" not in library_versions()


class Stage:
    """Four pieces of work, whose results depend on something that their keys do not cover."""

    def __init__(self, out):
        self.out, self.hidden = out, 0

    def run(self, overwrite=False, count=4):
        done = []

        def piece():
            done.append(1)
            return {"learner": (np.full(2, self.hidden), None, None)}

        with open_runner(1, None, self.out, overwrite) as runner:
            results = runner.run([piece] * count, "", 1, [f"{n:032x}" for n in range(count)])
        assert all((result["learner"][0] == self.hidden).all() for result in results)
        return len(done)


def test_one_task_that_disagrees_discards_all_saved_work(tmp_path):
    stage = Stage(tmp_path)
    assert (stage.run(), stage.run()) == (4, 1)
    stage.hidden = 1
    stage.run(count=2)  # as if stopped half-way
    assert stage.run() == 1 + 2


def test_overwrite_starts_afresh_after_a_report_and_carries_on_after_a_stop(tmp_path):
    stage = Stage(tmp_path)
    stage.run()
    (mine := tmp_path / ".work" / "mine.txt").touch()
    (tmp_path / "run.json").touch()
    assert stage.run(overwrite=True) == 4
    os.utime(tmp_path / "run.json", (0, 0))  # the report is older than the work that just stopped
    assert stage.run(overwrite=True) == 1
    assert mine.exists()


def test_work_that_cannot_be_saved_is_still_done(tmp_path):
    (tmp_path / ".work").touch()
    assert Stage(tmp_path).run() == 4


def test_saved_work_holds_plain_data_only(tmp_path):
    saved = SavedWork(tmp_path)
    saved.put("plain", {"a": ([np.arange(3.0)], np.float64(2), None)})
    assert saved.get("plain")["a"][0][0].tolist() == [0, 1, 2]
    (tmp_path / "foreign").write_bytes(pickle.dumps(Ridge()))
    (tmp_path / "cut").write_bytes((tmp_path / "plain").read_bytes()[:20])
    assert saved.get("foreign") is saved.get("cut") is saved.get("absent") is None
