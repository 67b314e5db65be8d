import pandas as pd
import pytest

from ensemblr.data import read_table, select_samples
from ensemblr.errors import InputError
from ensemblr.options.groups import Selection
from tests.data.tables import read

HEADER = "kind,T,ash,y\n"
BODY = (
    "oak,300,1.5,10\npine,350,2.5,14\noak,450,0.5,11\nash,400,3.5,19\npine,320,1,12\noak,340,3,18\n"
)
CLEAN = HEADER + BODY


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Pyrolysis runs\n\n" + CLEAN, "row 1 above"),
        ("Pyrolysis runs,,,\n,,,\n" + CLEAN, "row 1 above"),
        ("Operator,Kim\nRuns,6\nDate,2024-01-01\n" + CLEAN, "rows 1-3 above"),
        ("Operator:,Kim,Site:,North\n" + CLEAN, "row 1 above"),
        ("# a\n" * 40 + CLEAN, "rows 1-40 above"),
        (",Inputs,,Outputs\n" + CLEAN, "row 1 above"),
        ("Inputs,Inputs,Inputs,Outputs\n" + CLEAN, "row 1 above"),
        (HEADER + ",°C,%,MJ/kg\n" + BODY, "Row 2 holds units"),
        (HEADER + "-,(K),(wt%),(-)\n" + BODY, "Row 2 holds units"),
        (HEADER + ",,%,\n" + BODY, "Row 2 holds units"),
        (HEADER + "text,kelvin,percent,points\n" + BODY, "Row 2 holds units"),
        (CLEAN + "Total,2160,12,84\n", "row 8: a summary"),
        (CLEAN + "Mean,360,2,14\nSD,55.5,1.18,3.74\n", "rows 8, 9: a summary"),
        (CLEAN + "\nMax,450,3.5,19\n", "row 9: a summary"),
        (CLEAN + "Min,300,0.5,10\nMax,450,3.5,19\n", "rows 8, 9: a summary"),
        (CLEAN + "Mean of all,360,2,14\nN,6,6,6\n", "rows 8, 9: a summary"),
        (HEADER + "Mean,360,2,14\n" + BODY, "row 2: a summary"),
        (CLEAN + ",360,2,14\n", "row 8: a summary"),
        (CLEAN + ",,Average,14\n", "row 8: a summary"),
        (CLEAN + "Mean ± SD,360 ± 55,2 ± 1.2,14 ± 3.7\n", "row 8: a summary"),
        (CLEAN + "\n* dry basis\nSource: our lab\n", "text below"),
        (CLEAN + ",,,\n,,,\n", "2 empty rows"),
        (CLEAN.replace("ash,400", HEADER + "ash,400"), "the header again"),
        (CLEAN.replace("\n", ",,\n"), "2 empty columns (E, F)"),
        ("".join(f",{line}\n" for line in CLEAN.splitlines()), "1 empty column (A)"),
    ],
)
def test_what_surrounds_the_table_is_left_out_and_named(text, note):
    table = read(text)
    pd.testing.assert_frame_equal(table.frame, read(CLEAN).frame)
    assert note in " ".join(table.notes)


def test_a_clean_table_has_no_notes():
    assert read(CLEAN).notes == []


def test_row_numbers_are_those_of_the_file():
    assert read("Title\n\nx,y\n1,2\n\n3,5\n").row_numbers.tolist() == [4, 6]


def test_means_under_each_set_of_replicates():
    table = read("s,x,y\na,1,2\na,1,4\nmean,1,3\nb,2,6\nb,2,9\nmean,2,7.5\n")
    assert table.frame["y"].tolist() == [2, 4, 6, 9]


@pytest.mark.parametrize(
    "last", ["Average,333,1.1,17", "N,360,2,14", "S7,,,", "oak,360,2,14", "oak,360,2,", ",,1.7,"]
)
def test_a_last_row_that_is_a_sample_stays(last):
    assert len(read(CLEAN + last)) == 7


@pytest.mark.parametrize("first", ["oak,failed,failed,failed", "oak,<1,<0.1,3", "oak,NA,NA,NA"])
def test_a_first_row_that_is_a_sample_stays(first):
    assert len(read(f"{HEADER}{first}\n{BODY}")) == 7


def test_samples_of_a_category_called_total_stay():
    assert len(read(CLEAN + "Total,333,1.1,17\nTotal,410,2.1,13\n")) == 8


def test_empty_cells_between_samples_stay_a_row():
    assert len(read("a,b\n,\n1,2\n,\n\n3,4\n,\n")) == 4
    assert len(read("a\n1\n\n3\n\n")) == 3


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("400,450,500,fat\n.1,.2,.3,4\n.2,.3,.1,5\n", ["400", "450", "500", "fat"]),
        ("id,400,450,fat\na,.2,.3,4\nb,.3,.1,5\n", ["id", "400", "450", "fat"]),
        ("0,1,2\n.1,.2,.3\n.2,.3,.1\n", ["0", "1", "2"]),
        ("1st,2nd,24h\n.1,.2,.3\n.2,.3,.1\n", ["1st", "2nd", "24h"]),
        (",x\n0,1.5\n1,2.5\n", ["column A", "x"]),
        ('"x"\t"y"\n"1"\t1.5\t3\n"2"\t2.5\t4\n', ["column A", "x", "y"]),
        ("x,x,y\n1,2,3\n", ["x #1", "x #2", "y"]),
        ("Feed,,Char,\nC,H,C,H\n1,2,3,4\n5,6,7,9\n", ["Feed C", "Feed H", "Char C", "Char H"]),
        ("Run,Feed,,Yield\n,C,H,\n1,2,3,4\n5,6,7,9\n", ["Run", "C", "H", "Yield"]),
        ("m,t,h,g\n1,2,3,4\n5,6,7,9\n", ["m", "t", "h", "g"]),
        ("Feed,,Char,\nC,N,S,K\n1,2,3,4\n5,6,7,9\n", ["C", "N", "S", "K"]),
        ("kind,site\noak,north\npine,south\n", ["kind", "site"]),
        ("Na,Nd,y\n1,2,3\n4,5,7\n", ["Na", "Nd", "y"]),
        ("x,y\n%,K\n1,2\n", ["x", "y"]),
        ("bed\nsand\n1\n2\n", ["bed"]),
        ("Feed,,Char,\nC %,H %,O %,N %\n1,2,3,4\n5,6,7,9\n", ["C %", "H %", "O %", "N %"]),
        ("Nd\n1\n2\n", ["Nd"]),
        ("Title\n\nx\n1\n2\n", ["x"]),
        ("a,b,c,d,e\n1,,,,\n,2,,,\n", ["a", "b", "c", "d", "e"]),
    ],
)
def test_column_names(text, names):
    assert list(read(text).frame) == names


def test_a_table_without_names_does_not_lose_its_first_row():
    with pytest.raises(InputError, match="--header-row 0"):
        read(BODY)
    assert read(BODY, header_row=0).frame.shape == (6, 4)
    assert list(read(BODY, header_row=2).frame)[:2] == ["pine", "350"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("2.5", "2,5"), "row 3 has 5 fields"),
        (CLEAN.replace("2.5", "2,5").replace("\n", ",\n"), "row 3 has 6 fields"),
        (CLEAN.replace("ash,400", '"ash,400'), "row 5, field 1: a quotation mark"),
        (CLEAN.replace("pine", '"'), "row 3, field 1: a quotation mark"),
        ("kind,y\noak,1,5\npine,2,5\n", "row 2 has 3 fields"),
        (HEADER, "no rows"),
        ("\n \n", "empty"),
    ],
)
def test_broken_rows_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def beside(gap, cells):
    lines = zip(CLEAN.splitlines(), [*cells, *[","] * 7], strict=False)
    return read("".join(f"{line},{',' * gap}{more}\n" for line, more in lines))


@pytest.mark.parametrize(("gap", "rows"), [(2, 6), (2, 3), (1, 2)])
def test_a_second_table_is_left_out_and_named(gap, rows):
    table = beside(gap, ["limit,y", *(f"{at}.5,{at * at}.1" for at in range(rows))])
    samples = select_samples(table, Selection(target="y"))
    assert samples.schema.names == ("kind", "T", "ash")
    assert f"'limit', 'y in column {'GH'[gap - 1]}'" in samples.notes[0]


def test_one_empty_column_does_not_split_a_table():
    table = beside(1, ["pH,z", *(f"{at}.5,{at * at}.1" for at in range(6))])
    assert "pH" in select_samples(table, Selection(target="z")).schema.names


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"a, m\tb, m\n1,5\t2,5\n1,5\t2,5\n", "--delimiter"),
        (b"a b c\n1.5 2 3\n4 5 6\n", "--delimiter"),
        ("温度,产率\n1,2\n3,5\n".encode("gbk"), "--encoding"),
    ],
)
def test_an_unknown_column_names_the_likely_cause(content, advice):
    with pytest.raises(InputError, match=advice):
        read_table(content).names.one("产率", "target")


def test_units_come_from_the_name_a_row_of_units_or_the_cells():
    table = read("C (wt%),T,dose,yield (dry),bed (m)\n,[°C],,,\n1,2,3 mg,4,a\n5,7,8 mg,9,b\n")
    assert [table.unit(name) for name in table.columns] == ["wt%", "°C", "mg", "", ""]


def test_a_unit_may_follow_a_remark():
    table = read("x;HHV, dry (MJ/kg)\n1;2\n3;5\n", delimiter=";")
    for typed in ("HHV", "HHV, dry"):
        assert list(map(table.unit, table.names.several(typed, "target"))) == ["MJ/kg"]
