import io

import openpyxl
import pytest

from ensemblr.data import read_table, select_samples
from ensemblr.data.reading import workbooks
from ensemblr.errors import InputError
from ensemblr.options.groups import ReadOptions, Selection
from tests.data.tables import ods, ods_cell, workbook

ROWS = [["x", "y"], [1, 2.5], [2, 3.5], [4, 1.5], [3, 7.5], [9, 0.5]]


def test_sheets():
    content = workbook({"Cover": [["Our data"]], "Runs": ROWS, "2023": ROWS[:3], "Blank": []})
    assert "Read sheet 'Runs'" in read_table(content).notes[0]
    for sheet in ("2023", 2023, 3):
        assert len(read_table(content, ReadOptions(sheet=sheet))) == 2
    for sheet, message in (("Run", "Did you mean 'Runs'"), ("blank", "is empty")):
        with pytest.raises(InputError, match=message):
            read_table(content, ReadOptions(sheet=sheet))


def test_an_unknown_column_names_the_sheets():
    table = read_table(workbook({"sources": ROWS, "samples": [["T", "yield"], *ROWS[1:]]}))
    with pytest.raises(InputError, match=r"Unknown.*sheet 'sources'.*--sheet.*'samples'"):
        select_samples(table, Selection(target="yield"))


def test_numbers_are_not_read_by_the_decimal_mark_of_the_text():
    rows = [["x", "y"], [1.234, "2,5"], ["3,5", 1.125], [980, "1,5"]]
    frame = read_table(workbook({"S": rows})).frame
    assert frame.to_dict("list") == {"x": [1.234, 3.5, 980], "y": [2.5, 1.125, 1.5]}


@pytest.mark.parametrize("form", ["xlsx", "ods"])
def test_merged_cells_hold_for_every_row_and_column_but_a_footnote_stays_one(form):
    note = "Measured in the old lab"
    rows = [["a", "b", "y"], ["A", None, 1], [None, None, 2], ["B", "C", 4], [None, "D", 5], [note]]
    content = workbook({"S": rows}, ["A2:B3", "A4:A5", "A6:C7"])
    if form == "ods":
        for row, down, across in ((1, 2, 2), (3, 2, 1), (5, 2, 3)):
            rows[row][0] = ods_cell(
                rows[row][0], numberrowsspanned=down, numbercolumnsspanned=across
            )
        content = ods(rows)
    frame = read_table(content).frame
    assert frame.to_dict("list") == {"a": list("AABB"), "b": list("AACD"), "y": [1, 2, 4, 5]}


@pytest.mark.parametrize("form", ["xlsx", "ods"])
def test_a_formula_without_a_value_stops_only_a_run_that_uses_it(form):
    formula = "=A2*2" if form == "xlsx" else {"formula": "of:=[.A2]*2"}
    rows = [["x", "y", "z"], *([*row, formula] for row in ROWS[1:])]
    table = read_table(workbook({"S": rows}) if form == "xlsx" else ods(rows))
    for target in "yz":
        with pytest.raises(InputError, match=r"row 2, column 'z'.*formula.*spreadsheet program"):
            select_samples(table, Selection(target=target))
    assert len(select_samples(table, Selection(target="y", drop="z"))) == 5


@pytest.mark.parametrize(("letter", "column"), [("Z", 26), ("XFD", 16_384)])
def test_a_stray_cell_far_away_is_named_before_the_sheet_is_loaded(letter, column, monkeypatch):
    gap = {"numbercolumnsrepeated": column - 1}
    book = openpyxl.load_workbook(io.BytesIO(workbook({"S": ROWS})))
    book["S"][f"{letter}1048576"] = "oops"
    book.save(saved := io.BytesIO())
    checked, check = [], workbooks.check_reach
    monkeypatch.setattr(workbooks, "check_reach", lambda *it: (checked.append(it), check(*it)))
    for content in (saved.getvalue(), ods([*ROWS, 1_048_575 - len(ROWS), [gap, "oops"]])):
        with pytest.raises(InputError, match=f"row 1,048,576 and column {letter},"):
            read_table(content)
    assert len(checked) == 2


def test_formatting_far_away_is_no_cell():
    book = openpyxl.load_workbook(io.BytesIO(workbook({"S": ROWS})))
    book["S"]["XFD1048576"].number_format = "0.00"
    book.save(saved := io.BytesIO())
    for content in (saved.getvalue(), ods([*ROWS, 1_048_000])):
        assert len(read_table(content)) == 5


def test_a_header_that_may_be_one_short():
    rows = [[f"w{at}", *row] for at, row in enumerate(ROWS[1:])]
    content = workbook({"S": [["x", "y"], *rows]})
    with pytest.raises(InputError, match=r"2 names for 3 columns.*'x' is above 'w0'"):
        read_table(content)
    assert list(read_table(content, ReadOptions(header_row=1)).frame) == ["x", "y", "column C"]
    assert list(read_table(workbook({"S": [["Sample", "y"], *rows]})).frame)[:2] == ["Sample", "y"]


def test_rows_to_predict_are_on_the_sheet_that_has_the_features():
    content = workbook({"sources": ROWS, "new": [["Plan"], ["T (K)", "pH"], [300, 7]]})
    assert read_table(content, features=["T", "pH"]).frame.to_numpy().tolist() == [[300, 7]]
    assert "Read sheet 'sources'" in read_table(content, features=["absent"]).hint
