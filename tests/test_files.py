import os
from pathlib import Path

import pandas as pd
import pytest

from ensemblr import InputError
from ensemblr.files import check_writable, protecting, write_atomically


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "mine.csv").write_text("costly")
    return path


@pytest.mark.skipif(os.name != "posix", reason="makes links")
@pytest.mark.parametrize("given", ["mine.csv", "soft.csv", "-"])
@pytest.mark.parametrize("out", ["hard.csv", "soft.csv", "here/mine.csv", "new/../mine.csv"])
def test_an_input_is_safe_under_any_name(mine, monkeypatch, given, out):
    Path("hard.csv").hardlink_to(mine)
    Path("soft.csv").symlink_to(mine)
    Path("here").symlink_to(mine.parent)
    with mine.open() as redirected:
        monkeypatch.setattr("sys.stdin", redirected)
        with protecting([given]), protecting([]), pytest.raises(InputError, match="is an input"):
            write_atomically(Path(out), b"model")
    assert mine.read_text() == "costly"


def test_other_files_are_written_and_what_is_no_file_is_ignored(mine):
    with protecting([mine, None, pd.DataFrame(), {"C": 1}, "new", "-", "x" * 5000, "\0"]):
        write_atomically(Path("other.csv"), b"first")
        write_atomically(Path("other.csv"), b"second")
    write_atomically(mine, b"asked for")
    assert {p.read_text() for p in mine.parent.iterdir()} == {"second", "asked for"}


def test_a_place_where_no_file_can_go_is_refused_early(mine):
    for path, message in {mine.parent: "is a folder", mine / "a" / "b": "is a file"}.items():
        with pytest.raises(InputError, match=message):
            check_writable(path)
