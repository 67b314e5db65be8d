import re

import numpy as np
import pandas as pd
import pytest

from ensemblr.data import read_table, select_samples
from ensemblr.errors import InputError
from ensemblr.options.groups import Selection
from tests.data.tables import read, read_column

NAN = np.nan


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "2", "-0,25"], [1.5, 2, -0.25]),
        (["1,234.5", "2,000", "12"], [1234.5, 2000, 12]),
        (["1.234,5", "2.000", "120"], [1234.5, 2000, 120]),
        (["1 234,5", "2\u202f000", "1'200"], [1234.5, 2000, 1200]),
        (["1.250", "2.125", "3"], [1.25, 2.125, 3]),
        (["1.5", "2,5", "3.5"], [1.5, 2.5, 3.5]),
        (["12 %", "7.5%", "30"], [12, 7.5, 30]),
        (["12.3 ± 0.4", "1.5±0.1ab", "2 +/- 1", "3.5 (±0.2)"], [12.3, 1.5, 2, 3.5]),
        (["−1.5", "+2", "１２.５", "1e-3", "2E+2", ".5"], [-1.5, 2, 12.5, 0.001, 200, 0.5]),
        (["1.2 × 10⁻³", "3x10^2", "2.5 x 10-2"], [0.0012, 300, 0.025]),
        (["300 °C", "350°C", "400 ℃"], [300, 350, 400]),
        (["5 mg/L", "7.5 mg/L", "9mg/L"], [5, 7.5, 9]),
        (["$1.50", "$2", "$3"], [1.5, 2, 3]),
        (["1", "NA", "n/a", "-", "", "#DIV/0!", "n.d.", "NaN", "2"], [1, *[NAN] * 7, 2]),
        (["08:30", "18:45", "00:00:36"], [8.5, 18.75, 0.01]),
    ],
)
def test_numbers_as_people_write_them(cells, expected):
    table = read_column(cells)
    assert not table.problem("v")
    np.testing.assert_allclose(table.frame["v"], expected)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("<0.01", "--odd-cells"),
        ("20-60", "--odd-cells"),
        ("1.2.3", "not a number"),
        ("1O.5", "not a number"),
        ("10²", "not a number"),
        ("2024-01-05", "not a number"),
        ("5 kg", "unit"),
        ("inf", "infinite"),
        ("1e999", "infinite"),
        ("1,234", "--decimal"),
    ],
)
def test_an_odd_cell_stops_only_a_run_that_uses_it(cell, cause):
    table = read_column(["1.5", "2.5", cell, "4", "5", "6"])
    assert table.frame["v"].dtype == float
    with pytest.raises(InputError, match=f"row 4, column 'v'.*{cause}"):
        select_samples(table, Selection(target="y"))
    assert len(select_samples(table, Selection(target="y", drop="v"))) == 6
    assert len(select_samples(table, Selection(target="y", where="y!=4"))) == 5


def test_options_settle_odd_cells():
    cells = ["1", "<0.01", "20-60", ">5", "2"]
    estimated = read_column(cells, odd_cells="estimate")
    assert estimated.frame["v"].tolist() == [1, 0.005, 40, 5, 2]
    assert "3 cells" in estimated.notes[0]
    assert read_column(cells, odd_cells="missing").frame["v"].isna().sum() == 3
    assert read_column(cells, text="V").frame["v"].tolist() == cells
    assert not read_column(cells, na="<0.01,20-60,>5").problem("v")


@pytest.mark.parametrize(
    "cells",
    [
        ["<0.1", "<0.1", "<0.1", "<0.1", "0.4"],
        ["BDL", "BDL", "trace", "0.3", "0.4"],
        ["1.2a", "1.4b", "2.2ab", "3.1c"],
        ["5 mg", "2 g", "7 mg"],
        ["12%", "0.15", "14%"],
        ["1,234", "2,345", "980"],
        ["1.250", "980", "12.040"],
    ],
)
def test_doubtful_measurements_never_become_categories_or_guesses(cells):
    assert read_column(cells).problem("v")


@pytest.mark.parametrize(("mark", "first"), [("point", 1234), ("comma", 1.234)])
def test_decimal_option(mark, first):
    assert read_column(["1,234", "2,345"], decimal=mark).frame["v"][0] == first


def test_other_columns_show_the_decimal_mark():
    assert read("a;b\n1,234;0,5\n2,345;1,5\n").frame["a"][0] == 1.234
    assert read('a,b\n"1,234",0.5\n"2,345",1.5\n').frame["a"][0] == 1234


def test_fields_typed_one_by_one_do_not_settle_each_other():
    assert read_table(pd.DataFrame({"a": ["1.234"], "b": ["2,5"]})).frame["a"][0] == 1.234
    assert read_table(pd.DataFrame({"a": ["1,234"], "b": ["2.5"]})).problem("a")


def test_na_matches_a_number_however_it_is_written():
    table = read("a;b\n-200,0;1\n-200;-99,9\n3,5;0\n", na=["-200", "-99,9"])
    np.testing.assert_array_equal(table.frame, [[NAN, 1], [NAN, NAN], [3.5, 0]])


@pytest.mark.parametrize(
    "cells",
    [
        ["None", "Na", "Nd", "Co", "CO"],
        ["+", "-", "+"],
        ["1:10", "1:20", "1:15"],
        ["20-60", "60-100", "20-60"],
        ["1A", "2A", "2B"],
        ["1st", "2nd", "3rd"],
        ["AaBb", "AABB", "aabb"],
        ["Total", "Mean", "Average", "Mean", "Max"],
    ],
)
def test_labels_stay_labels(cells):
    assert read_column(cells).frame["v"].tolist() == cells


def test_one_label_typed_in_several_ways_is_one_category():
    table = read_column(["air", "Air ", "air", "pine\xa0 wood", "pine wood", "n/a"])
    assert table.frame["v"].tolist() == ["air", "air", "air", "pine wood", "pine wood", None]
    assert "'Air' as 'air'" in table.notes[0]


def test_words_with_a_few_numbers_are_a_category_and_said_to_be():
    table = read_column(["ambient"] * 6 + ["205"] * 2)
    assert "6 words with 2 numbers" in table.notes[0]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-01"],
        ["2024/1/31", "2024/2/1"],
        ["31/01/2024", "01/02/2024"],
        ["1/31/24", "2/1/24"],
        ["31.01.2024", "1. 2. 2024"],
        ["31 Jan 2024", "Feb 1, 2024"],
        ["31-Jan-24", "01-Feb-24"],
        ["2024-01-31T01:00:00+01:00", "2024-02-01 00:00"],
        ["1/31/2024 12:00 AM", "2/1/2024 0:00"],
        ["2024年1月31日", "2024年2月1日"],
    ],
)
def test_dates(cells):
    expected = [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")]
    assert read_column(cells).frame["v"].tolist() == expected


def test_ambiguous_and_impossible_dates():
    cells = ["01/02/2024", "03/04/2024"]
    assert "--date-order" in read_column(cells).problem("v")
    assert read_column(cells, date_order="mdy").frame["v"][0] == pd.Timestamp("2024-01-02")
    assert "row 4" in read_column(["2024-01-01", "2024-01-02", "2024-02-30"]).problem("v")


def test_dates_that_lost_their_format():
    frame = read("date,mass\n45352,45352\n45353,45353\n").frame
    assert frame.iloc[0].tolist() == [pd.Timestamp("2024-03-01"), 45352]


def test_compact_dates():
    table = read_column(["20201110", "20201125", "20201205", "20201231", "20210104"])
    assert table.frame["v"][2] == pd.Timestamp("2020-12-05")
    assert read("Date,y\n20201110,1\n").frame["Date"][0] == pd.Timestamp("2020-11-10")
    for first in (20240101, 20240195):  # sample numbers
        assert read_column(range(first, first + 9)).columns["v"].kind == "number"


@pytest.mark.parametrize(
    "cells",
    [
        ["08-30-2023", "08-31-2023", "01-09-23"],
        ["30/08/2023", "31/08/2023", "09.01.2023"],
        ["30/08/2023", "08/31/2023", "09/01/2023"],
        ["30/08/2023", "31/08/2023", "2023-01-09", "2023-02-09", "2023-03-09"],
    ],
)
def test_one_date_style_does_not_settle_another(cells):
    assert re.search("row 4.*two styles", read_column(cells).problem("v"))


def test_spacing_never_decides_what_a_column_is():
    cells = ["5.1  ±  0.04", "6\xa0±\t0.1", "7 ( ± 1 )", "8 ± NA", "NA ± NA", "n.d.±n.d.", "9  *"]
    table = read_column(cells)
    assert not table.problem("v")
    np.testing.assert_array_equal(table.frame["v"], [5.1, 6, 7, 8, NAN, NAN, 9])
    assert read_column(["5  mg / L", "6 mg/l"]).frame["v"].tolist() == [5, 6]
    assert read_column(["31  Jan  2024"]).columns["v"].kind == "date"


@pytest.mark.parametrize("others", [["oak", "pine"], ["1.5", "2"]])
def test_letter_case_never_decides_what_is_missing(others):
    marks = ["na", "N/a", "Null", "Nan", "#n/a", "N.a."]
    assert read_column([*others, *marks]).columns["v"].empty.tolist() == [False] * 2 + [True] * 6


@pytest.mark.parametrize("marks", ["xxX", "111", "✓✓✓", ["yes"] * 3])
def test_a_column_of_ticks_is_two_categories(marks):
    table = read_column([marks[0], "", marks[1], "", "", marks[2]])
    samples = select_samples(table, Selection(target="y"))
    assert samples.X[:, 1].tolist() == [1, 0, 1, 0, 0, 1]
    assert table.columns["v"].empty.sum() == 3  # as --where 'v=' asks
    encoded = samples.schema.encode(read("x,v\n1,\n1,no\n,\n1,(empty)\n"))
    assert encoded.X[[0, 1, 3], 1].tolist() == [0, 0, 0]
    assert encoded.empty.tolist() == [False, False, True, False]
    assert encoded.notes[0] == ""


def test_true_and_false_are_two_labels():
    frame = pd.DataFrame({"v": [True, False, True]})
    for table in (read_table(frame), read_column(["TRUE", "FALSE", "true"])):
        labels = table.labels("v")
        assert [level.upper() for level in labels.levels] == ["FALSE", "TRUE"]
        assert labels.values.tolist() == [1, 0, 1]
