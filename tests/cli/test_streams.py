"""stdout holds the results, all of them and nothing else, or the exit code says otherwise."""

import io
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
import typer.core

from ensemblr.cli import output
from ensemblr.cli.app import main
from tests.helpers import simulated

posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and C library")

CHATTY = """
import atexit, ctypes, os, sys
from sklearn.linear_model import Ridge
import ensemblr

def chat(when):
    print("python", when)
    print("original", when, file=sys.__stdout__, flush=True)
    ctypes.CDLL(None).puts(b"buffered in C")
    os.write(1, f"descriptor {when}\\n".encode())

class Chatty(Ridge):
    def fit(self, X, y):
        chat("in fit")
        return super().fit(X, y)

@ensemblr.hookimpl
def ensemblr_learners():
    return [ensemblr.Learner("chatty", Chatty())]

chat("at import")
atexit.register(chat, "at exit")
"""
# A command that only writes, since the real ones take seconds to start.
LONG = """
from ensemblr.cli.app import app, main
from ensemblr.cli.output import write
app.command("long")(lambda: write("1.5,2.5\\n" * 100_000, as_data=True))
main()
"""


@posix
@pytest.mark.parametrize("workers", ["", "ensemblr.engine.pools.can_fork = lambda: False"])
def test_whatever_a_plugin_prints_goes_to_stderr(tmp_path, workers):
    (tmp_path / "chatty.py").write_text(CHATTY)
    simulated().to_csv(tmp_path / "data.csv", index=False)
    program = f"import ensemblr.engine.pools, ensemblr.cli.app\n{workers}\nensemblr.cli.app.main()"
    arguments = "evaluate data.csv --target y --plugin chatty.py --learners chatty --folds 3"
    arguments += " --repeats 1 --jobs 2 --format json"
    command = [sys.executable, "-c", program, *arguments.split()]
    finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert json.loads(finished.stdout)["failed"] == []
    for when in ("at import", "in fit", "at exit"):
        assert all(
            f"{how} {when}" in finished.stderr for how in ("python", "original", "descriptor")
        )


def in_a_shell(line, folder, unbuffered=""):
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    command = ["sh", "-c", line.replace("LONG", '"$0" -c "$1" long'), sys.executable, LONG]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@posix
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("line", ["ulimit -f 8; LONG > out", "LONG > /dev/full", "LONG >&-"])
def test_results_that_cannot_be_written_exit_1_with_one_message(tmp_path, line, unbuffered):
    if "full" in line and sys.platform != "linux":
        pytest.skip("needs /dev/full")
    finished = in_a_shell(line, tmp_path, unbuffered)
    assert (finished.returncode, finished.stderr.count("\n")) == (1, 1)
    assert finished.stderr.startswith("Error: Cannot write the results: ")


@posix
@pytest.mark.parametrize("line", ["LONG | head -n 1", "LONG 2>&- | tail -n 1"])
def test_a_closed_pipe_or_stderr_is_no_error_to_report(tmp_path, line):
    finished = in_a_shell(line, tmp_path)
    assert (finished.stdout, finished.stderr) == ("1.5,2.5\n", "")


@pytest.mark.parametrize("classic_window", [False, True])
def test_a_window_that_shows_escape_codes_gets_none(monkeypatch, classic_window):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", "")
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: classic_window)
    monkeypatch.setattr("sys.stdout", screen := Terminal())
    with pytest.raises(SystemExit):
        main(["datasets"])
    assert ("\x1b[" in screen.getvalue()) != classic_window


def test_on_windows_a_star_is_not_a_pattern_of_file_names(tmp_path, monkeypatch, capsys):
    table = simulated().astype({"x0": object})
    table.loc[:4, "x0"] = "*"
    table.to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "other.csv").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr("ensemblr.cli.app.ensemblr", SimpleNamespace(engine=SimpleNamespace()))
    monkeypatch.setattr("sys.argv", ["ensemblr", "inspect", "data.csv", "--na", "*"])
    with pytest.raises(SystemExit) as stop:
        main()
    assert stop.value.code == 0, capsys.readouterr().err


@pytest.mark.parametrize("text", ["T (°C)", "T (K)"])
def test_on_windows_a_pipe_that_may_garble_the_data_is_pointed_out(monkeypatch, capsys, text):
    reader, writer = os.pipe()
    with os.fdopen(writer, "w", encoding="cp1252") as pipe, os.fdopen(reader, "rb", 0) as other_end:
        simulated_windows = SimpleNamespace(platform="win32", stdout=pipe, stderr=sys.stderr)
        monkeypatch.setattr(output, "sys", simulated_windows)
        output.write(text, as_data=True)
        assert other_end.read(100).decode() == text
    assert ("--out" in capsys.readouterr().err) != text.isascii()
