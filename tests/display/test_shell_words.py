"""Suggested options can be pasted. Windows is simulated, and PowerShell is run if it is there."""

import json
import shlex
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from ensemblr.display import phrases

WORDS = ["T (°C)", "a,b", "x>1", "*", "it's", "R&D", "wt%", "Cost ($)", "$US", '5" pipe', "a`b's"]


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(phrases, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.delenv("PROMPT", raising=False)


@pytest.mark.skipif(sys.platform == "win32", reason="for POSIX shells")
def test_posix():
    assert shlex.split(" ".join(map(phrases.shell_word, WORDS))) == WORDS


@pytest.mark.usefixtures("windows")
def test_cmd_gets_double_quotes(monkeypatch):
    monkeypatch.setenv("PROMPT", "$P$G")
    for text, typed in {
        "C:\\data\\new.csv": "C:\\data\\new.csv",
        "C:\\my data\\": '"C:\\my data\\\\"',
        "x>1": '"x>1"',
        "$US": '"$US"',
        '5" & more': '"5"" & more"',
        "": '""',
    }.items():
        assert phrases.shell_word(text) == typed
    assert phrases.option("drop", "T (°C)") == '--drop "T (°C)"'


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
@pytest.mark.usefixtures("windows")
def test_powershell_passes_each_word_on_unchanged():
    echo = "import json, sys; print(json.dumps(sys.argv[1:]))"
    words = " ".join(map(phrases.shell_word, [sys.executable, "-c", echo, *WORDS]))
    line = f"& {words} {phrases.option('na', '-9.9')} {phrases.option('na', '- -')}"
    passed = subprocess.check_output(["pwsh", "-NoProfile", "-Command", line])
    assert json.loads(passed) == [*WORDS, "--na=-9.9", "--na=- -"]
