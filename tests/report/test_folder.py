import errno
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import DEFAULT, Mock

import pytest

import ensemblr
from ensemblr.display.folder import check_folder, claimed, write_folder
from ensemblr.files import protecting
from tests.helpers import run_cli, simulated
from tests.studies.learners import line, spy

pytestmark = pytest.mark.usefixtures("no_figures")
QUICK = {"folds": 3, "repeats": 1, "jobs": 1}


def run(out, frame=None, learners=None, **options):
    frame = simulated() if frame is None else frame
    return ensemblr.evaluate(frame, "y", learners=learners or line(), out=out, **QUICK, **options)


def contents(folder):
    files = (p for p in folder.rglob("*") if p.is_file() and ".work" not in p.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_another_run_is_refused_before_any_fit(tmp_path):
    run(tmp_path, learners=spy())
    before, watched = contents(tmp_path), spy()
    for change in ({"seed": 1}, {"frame": simulated(seed=1)}, {"stacker": "mean"}):
        with pytest.raises(ensemblr.InputError, match="a different run"):
            run(tmp_path, learners=watched, **change)
    assert not watched.estimator.seen
    assert contents(tmp_path) == before


def test_learners_of_one_name_are_told_apart(tmp_path):
    run(tmp_path, learners=line("a", 0))
    with pytest.raises(ensemblr.InputError, match="a different run"):
        run(tmp_path, learners=line("a", 1))


def test_a_stopped_run_carries_on_to_the_same_files(tmp_path):
    result = run(tmp_path)
    whole = contents(tmp_path)
    (tmp_path / "report.html").unlink()
    min((tmp_path / ".work").iterdir()).unlink()
    run(tmp_path, seed=0)
    assert contents(tmp_path) == whole
    assert ensemblr.write_report(result, tmp_path) == tmp_path / "report.html"
    assert contents(tmp_path) == whole


@pytest.mark.parametrize("name", ["report.html", "run.json", "tables/scores.csv"])
def test_a_foreign_file_is_replaced_only_when_asked(tmp_path, name):
    (tmp_path / "tables").mkdir()
    (tmp_path / name).write_text("[1]")
    with pytest.raises(ensemblr.InputError, match=name):
        run(tmp_path)
    assert contents(tmp_path) == {name: b"[1]"}
    run(tmp_path, overwrite=True)
    assert contents(tmp_path)[name] != b"[1]"


def test_overwriting_removes_our_left_overs_and_nothing_else(tmp_path):
    out = tmp_path / "out"
    run(out, learners=["knn", "linear"])
    kept = [out / "tables/candidates.csv", out / "tables/mine.csv"]
    for path in kept:
        path.write_text("by hand")
    with pytest.raises(ensemblr.InputError, match="edited since"):
        run(out, learners="knn,linear")
    run(out, overwrite=True)
    assert not (out / "tables/members.csv").exists()
    assert [path.read_text() for path in kept] == ["by hand"] * 2


def test_out_must_be_a_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ensemblr.InputError, match="is a file"):
        run(tmp_path / "file" / "below", overwrite=True)


@pytest.mark.parametrize(
    "command",
    [
        "evaluate --learners knn --learners linear --set knn.weights=uniform --budget knn=3 "
        "--formula 'f=10 + 2*x0' --where 'x1>-1.5' --na=-200 --log-target --holdout 0.2",
        "study sizes --learners knn,linear --stacker mean",
        "study samples --learners linear --fractions 0.5 --seed 4",
        "study tuners --learners knn --tuners random --budget 3",
    ],
)
def test_the_recorded_command_gives_the_same_files(tmp_path, command):
    data, first, second = tmp_path / "my data.csv", tmp_path / "first", tmp_path / "second"
    simulated().to_csv(data, index=False)
    shared = ["--target", "y", "--folds", 3, "--repeats", 1, "--jobs", 1, "--format", "json"]
    done = run_cli(*shlex.split(command), data, *shared, "--out", first)
    stored = json.loads((first / "result.json").read_text())
    assert stored == {"format": 1} | json.loads(done.out)

    again = shlex.split(json.loads((first / "run.json").read_text())["command"])[1:]
    assert run_cli(*again, "--out", first).code == 0
    assert run_cli(*again, "--out", second).code == 0
    assert contents(first) == contents(second)


def report(out, text, names=("a.csv", "tables/b.csv", "tables/c.csv")):
    write_folder(out, {"identity": text}, dict.fromkeys(names, text.encode()), ["a.csv", "old.csv"])


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
@pytest.mark.parametrize(("step", "calls"), [("fsync", 4), ("replace", 7)])
def test_a_write_that_fails_at_any_step_leaves_the_old_report(
    tmp_path, monkeypatch, failure, step, calls
):
    report(tmp_path, "old", ["a.csv", "old.csv"])
    before, real = (contents(tmp_path), set(tmp_path.rglob("*"))), getattr(os, step)
    for failing in range(calls):
        effects = [DEFAULT] * failing + [failure] + [DEFAULT] * 10
        monkeypatch.setattr(os, step, Mock(wraps=real, side_effect=effects))
        with pytest.raises((ensemblr.RunError, KeyboardInterrupt), match=r"No space|^$"):
            report(tmp_path, "new")
        assert (contents(tmp_path), set(tmp_path.rglob("*"))) == before


def test_a_file_that_is_open_in_excel_is_named(tmp_path, monkeypatch):
    def as_on_windows(source, target, replace=os.replace):
        if "b.csv" in (Path(source).name, Path(target).name):
            raise PermissionError(errno.EACCES, "The file is being used by another process")
        replace(source, target)

    report(tmp_path, "old")
    before = contents(tmp_path)
    monkeypatch.setattr(os, "replace", as_on_windows)
    with pytest.raises(ensemblr.RunError, match=r"b\.csv: .* another process.* Excel"):
        report(tmp_path, "new")
    assert contents(tmp_path) == before


def test_an_input_is_neither_replaced_nor_removed_as_a_left_over(tmp_path):
    report(tmp_path, "old", ["a.csv", "old.csv"])
    with protecting([tmp_path / "a.csv"]):
        with pytest.raises(ensemblr.InputError, match="is an input"):
            check_folder(tmp_path, "new", ["a.csv"], overwrite=True)
        with pytest.raises(ensemblr.InputError, match="is an input"):
            report(tmp_path, "new")
        report(tmp_path, "new", ["b.csv"])
    assert contents(tmp_path).keys() == {"run.json", "a.csv", "b.csv"}


def test_a_second_run_is_refused_until_the_first_ends_or_is_killed(tmp_path):
    program = (
        "import pathlib, sys; from ensemblr.display.folder import claimed\n"
        "with claimed(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, tmp_path], **pipes) as first:
        first.stdout.readline()
        for _ in range(2):  # a refusal does not free it
            with pytest.raises(ensemblr.InputError, match="Another run"):
                report(tmp_path / ".." / tmp_path.name, "second")
        first.kill()
    report(tmp_path, "second", ["a.csv"])
    assert contents(tmp_path).keys() == {"run.json", "a.csv"}


def test_a_claim_holds_against_other_threads_and_leaves_nothing_behind(tmp_path):
    out = tmp_path / "new" / "report"
    with claimed(out), ThreadPoolExecutor() as other:
        with claimed(out):
            pass
        assert "Another run" in str(other.submit(report, out, "second").exception())
    assert not list(tmp_path.iterdir())
