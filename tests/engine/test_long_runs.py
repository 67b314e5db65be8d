"""Stopping, resuming and crashing, with real processes."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.helpers import run_cli, simulated

FITS = 15 + 6 + 1  # pairs of six folds, the folds themselves, and the final fit
IMPORTANCE_FITS = 6  # a report fits each fold again
pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


class Study:
    def __init__(self, folder):
        self.folder, self.log = folder, folder / "fits.log"
        self.plugin = Path(shutil.copy(Path(__file__).with_name("plugin_with_a_log.py"), folder))
        simulated().to_csv(folder / "data.csv", index=False)
        self.arguments = [
            *("evaluate", folder / "data.csv", "--target", "y", "--plugin", self.plugin),
            *("--learners", "logged", "--folds", "6", "--repeats", "1", "--format", "json"),
        ]

    def start(self, *more, seconds=0.0):
        self.log.write_text("")
        return subprocess.Popen(
            [sys.executable, "-m", "ensemblr", *self.arguments, *more],
            env=os.environ | {"FIT_SECONDS": str(seconds)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # A test run started in the background ignores Ctrl-C, and would pass that on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def run(self, *more):
        self.log.write_text("")
        finished = run_cli(*self.arguments, "--jobs", "1", *more)
        assert finished.code == 0, finished.err
        return finished.out

    @property
    def fits(self):
        return self.log.read_text().split()


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setenv("FIT_LOG", str(tmp_path / "fits.log"))
    return Study(tmp_path)


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_pair_sharing_fits_each_training_set_once(study):
    study.run()
    assert len(study.fits) == FITS


def test_a_killed_run_carries_on_to_identical_output(study):
    expected, out = study.run(), ["--out", study.folder / "out"]
    process = study.start(*out, "--jobs", "2", seconds=0.3)
    wait_until(lambda: len(study.fits) >= 8)
    workers = set(study.fits)
    process.kill()
    process.communicate(timeout=60)
    wait_until(lambda: all(map(gone, workers)))
    assert study.run(*out) == expected
    assert 0 < len(study.fits) - IMPORTANCE_FITS <= FITS - 3


def test_ctrl_c_stops_the_workers_in_the_middle_of_their_fits(study):
    process = study.start("--jobs", "2", seconds=600)
    wait_until(lambda: len(study.fits) == 2)
    os.killpg(process.pid, signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "Traceback" not in errors
    wait_until(lambda: all(map(gone, study.fits)))


def stop(folder):
    """Leaves what a run has if it is stopped just before its report."""
    (folder / "run.json").unlink()


def test_changed_data_settings_or_code_never_reuse_work(study):
    def fits(*more):
        study.run("--out", study.folder / "out", "--overwrite", *more)
        stop(study.folder / "out")
        return len(study.fits) - IMPORTANCE_FITS

    assert fits() == FITS
    assert fits() == 2  # one that confirms the saved ones, and the final fit
    assert fits("--log-target") == FITS
    study.plugin.write_text(study.plugin.read_text().replace("SHIFT = 0.0", "SHIFT = 0.5"))
    assert fits() == FITS
    simulated().assign(x2=lambda t: t["x2"] + 1e-9).to_csv(study.folder / "data.csv", index=False)
    assert fits() == FITS


def test_a_file_that_a_learner_reads_for_itself_cannot_leave_stale_fits(study, monkeypatch):
    monkeypatch.setenv("SHIFT_FILE", str(shift := study.folder / "shift.txt"))
    shift.write_text("0")
    before = study.run("--out", study.folder / "out")
    shift.write_text("5")
    assert study.run("--out", study.folder / "out") == study.run() != before


def test_a_worker_that_crashes_gives_one_message(study):
    process = study.start("--jobs", "2", "--set", "logged.crash=true")
    _, errors = process.communicate(timeout=90)
    assert process.returncode == 1
    assert errors.startswith("Error: A worker process died")
    assert "Traceback" not in errors


def test_dask_gives_the_same_numbers_though_a_worker_is_killed(study, monkeypatch):
    distributed = pytest.importorskip("distributed")
    expected = study.run()
    monkeypatch.setenv("FIT_SECONDS", "0.2")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        process = study.start("--scheduler", cluster.scheduler_address)
        wait_until(lambda: len(set(study.fits)) == 2 and len(study.fits) >= 4)
        os.kill(int(study.fits[-1]), signal.SIGKILL)
        output, errors = process.communicate(timeout=120)
    assert output == expected, errors
    assert str(process.pid) not in study.fits
