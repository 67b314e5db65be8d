import datetime
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import ensemblr
from ensemblr.data import limits, read_table
from ensemblr.errors import InputError
from ensemblr.options.groups import ReadOptions, Selection
from tests.data.tables import measurements, read, select

TEXT = "kind,T (°C),y\nMüll,300,1.5 ± 0.1\nÉpicéa,350,2.5\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(encoding):
    pd.testing.assert_frame_equal(read_table(TEXT.encode(encoding)).frame, read(TEXT).frame)


def test_another_code_page_can_be_named():
    content = "зола,y\n1,2\n".encode("cp1251")
    assert "--encoding" in read_table(content).notes[0]
    assert list(read_table(content, ReadOptions(encoding="cp1251")).frame) == ["зола", "y"]


def test_paths_and_standard_input(tmp_path, monkeypatch):
    path = tmp_path / "aligned.txt"
    path.write_text("x    y\n1    2.5\n10   3.5\n")
    assert read_table(path).frame.to_dict("list") == {"x": [1, 10], "y": [2.5, 3.5]}
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    assert read_table("-").name == "standard input"
    for missing in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match="Cannot read"):
            read_table(missing)


def test_original_keeps_cells_as_given():
    original = read("id,v\n007,1.50\n008,n/a\n").original
    assert original.to_numpy().tolist() == [["007", "1.50"], ["008", "n/a"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (np.random.default_rng(0).bytes(4000), "binary"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "binary"),
        (b"PK\x03\x04broken", "workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "workbook"),
        (b"PAR1\0broken", "Parquet"),
        (b'[{"x": 1, "y": 2}, {"x": 2, "y": 3}]', "JSON"),
        (b"<!DOCTYPE html>\n<html><body>Sign in</body></html>", "web page"),
        (b"," * 20_000 + b"\n1", "10,000 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_gets_one_message(content, message):
    with pytest.raises(InputError, match=message):
        read_table(content)


def test_row_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 3)
    assert len(read("x\n" + "1\n" * 3)) == 3
    with pytest.raises(InputError, match="more than 3 rows"):
        read("x\n" + "1\n" * 4)


def test_dataframes_of_any_make():
    frame = pd.DataFrame(
        {
            0: pd.array([1, None, 3], dtype="Int64"),
            ("a", "b"): pd.array([True, None, False], dtype="boolean"),
            "grade": pd.Categorical([1, 2, None]),
            "mixed": [1.125, "2,5", None],
            "when": pd.to_datetime(["2024-01-01", None, "2024-01-03"], utc=True),
            "day": [datetime.date(2024, 1, 1), None, datetime.date(2024, 1, 3)],
            "text": pd.array([" x", None, "y"], dtype="string"),
            "nothing": [None, None, None],
        }
    ).set_axis([7, 3, 3])
    before = frame.copy()
    table = read_table(frame)
    kinds = [column.kind for column in table.columns.values()]
    assert kinds == [
        "number",
        "category",
        "category",
        "number",
        "date",
        "date",
        "category",
        "number",
    ]
    assert table.frame["grade"].tolist() == ["1", "2", None]
    assert table.frame["mixed"].tolist()[:2] == [1.125, 2.5]
    assert list(table.original) == list(table.frame)
    assert list(table.frame)[:2] == ["0", "a b"]
    pd.testing.assert_frame_equal(frame, before)


def test_a_dataframe_keeps_its_summary_row_but_it_is_no_sample():
    frame = measurements(12, kind=["oak", "pine"] * 6)
    frame.loc[12] = {**frame.mean(numeric_only=True), "kind": "Mean"}
    assert len(read_table(frame)) == 13
    assert select(frame).schema.features[2].levels == ("oak", "pine")


def test_options_are_checked():
    with pytest.raises(InputError, match="Did you mean 'drop'"):
        Selection(missing="dorp")
    with pytest.raises(InputError, match="--delimiter"):
        read(TEXT, delimiter="ab")


def test_one_sample_needs_no_library_for_files():
    script = (
        "import sys, pandas; before = set(sys.modules); import ensemblr.data as data;"
        "frame = pandas.DataFrame([{'a': '1,5', 'b': 'oak'}]);"
        "data.Schema.learn(frame)[0].encode(frame); print(*set(sys.modules) - before)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    heavy = {"chardet", "clevercsv", "python_calamine", "scipy", "sklearn", "pyarrow.csv"}
    assert not heavy.intersection(run.stdout.split())


def test_inspect_shows_units_and_the_range_of_dates():
    frame = measurements(6, day=pd.date_range("2024-01-30", periods=6), dose=["5 mg", "7 mg"] * 3)
    found = ensemblr.inspect(frame, "y")
    assert "2024-01-30 to 2024-02-04" in str(found)
    summary = found.table.set_index("column")
    assert summary["unit"].tolist() == ["", "", "", "mg", ""]
    for way in ("pearson", "spearman"):
        assert summary[way]["a"] == pytest.approx(frame["a"].corr(frame["y"], method=way))
