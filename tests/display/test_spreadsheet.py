"""CSV text against pandas, and workbooks against openpyxl."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from ensemblr import InputError
from ensemblr.display.data_formats import as_csv
from ensemblr.display.spreadsheet import check_table_path, write_table


def test_csv_is_the_text_that_pandas_writes():
    rng = np.random.default_rng(0)
    edges = [0.0, -0.0, 1e-4, 1e-5, 1e10, 1e10 - 1, 1e15, 1e16, 5e-324, np.inf, -np.inf, np.nan]
    wide = rng.normal(size=3000) * 10.0 ** rng.integers(-20, 20, 3000)
    numbers = pd.DataFrame({"x": [*edges, *wide, *wide.round(), *wide.round(2)]})
    kinds = pd.DataFrame(
        {
            "whole": [1, -2, 3],
            "gaps": pd.array([1, None, 3]),
            "single": np.float32([0.1, np.nan, 1e20]),
            "flag": [True, False, True],
            "day": pd.to_datetime(["2020-01-01", None, "2020-01-02"]),
            "level": pd.Categorical(["b", None, "a"]),
            "mixed": [1.0, None, (1, 2)],
            'a "name", °C': ['5"', "two\nlines", "-5 %"],
            "empty": None,
        }
    )
    for frame in (numbers, kinds, kinds[:0], kinds[1:], pd.concat([kinds] * 2), kinds[["day"] * 2]):
        assert as_csv(frame) == frame.to_csv(index=False, lineterminator="\n")


@pytest.mark.parametrize("text", ["=1+1", " =A1", "\t@SUM(A1)", "-1+A1", "+cmd", "\xa0=1"])
def test_text_in_a_csv_file_is_never_a_formula(text):
    assert as_csv(pd.DataFrame({text: [text, "-", "-1e-3"]})) == f"'{text}\n'{text}\n-\n-1e-3\n"


def test_excel_and_pandas_both_read_a_csv_file(tmp_path):
    frame = pd.DataFrame({"T (°C)": [1.5]})
    path = write_table(frame, tmp_path / "new.CSV", overwrite=False)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert pd.read_csv(path).equals(frame)


def cells(frame, folder):
    sheet = openpyxl.load_workbook(write_table(frame, folder / "new.xlsx", overwrite=True)).active
    assert not any(cell.data_type == "f" or cell.hyperlink for row in sheet for cell in row)
    return {name: values for name, *values in zip(*sheet.values, strict=True)}


def test_a_workbook_has_numbers_as_numbers_and_text_as_text(tmp_path):
    kept = {
        "=T (°C)": [1.5, None, -2e-9],
        "text": ["=1+1", "{=A1}", "<r>a & b</r>"],
        "names": ["007", "1E5", "12345678901234567"],
        "mixed": [True, 3, "https://example.org"],
        "day": [datetime.datetime(2020, 1, 2), None, datetime.datetime(2020, 1, 2, 3, 4)],
    }
    frame = pd.DataFrame(kept | {"as typed": ["1.50", "<0.1", "-3"]})
    assert cells(frame, tmp_path) == kept | {"as typed": [1.5, "<0.1", -3]}
    assert cells(pd.DataFrame({"a": ["1.234", "2,5", "3"]}), tmp_path) == {"a": ["1.234", "2,5", 3]}


def test_what_cannot_be_written_is_refused(tmp_path):
    (taken := tmp_path / "taken.csv").write_text("mine")
    for frame, name, message in [
        (pd.DataFrame({"a": [1]}), "new.xls", r"\.csv or \.xlsx"),
        (pd.DataFrame({"a": [1]}), "taken.csv", "--overwrite"),
        (pd.DataFrame({"a": np.zeros(2**20)}), "new.xlsx", "1,048,575 rows"),
        (pd.DataFrame({"a": ["x" * 40_000]}), "new.xlsx", "32,767 characters"),
    ]:
        with pytest.raises(InputError, match=message):
            write_table(frame, tmp_path / name, overwrite=False)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert check_table_path(taken, overwrite=True, rows=2**21) == taken
