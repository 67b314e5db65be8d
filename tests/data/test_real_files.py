"""Files as their authors saved them."""

import pytest

from ensemblr.data import audit, read_table, select_samples
from ensemblr.errors import InputError
from ensemblr.options.groups import ReadOptions, Selection
from tests.data.tables import audited, messages
from tests.shared_data import shared_file


def test_pyrolysis():
    path = shared_file("messy/pyrolysis_with_summary_rows.xlsx")
    table = read_table(path)
    samples = select_samples(table, Selection(target="char_hhv"))
    assert len(samples) == 370
    assert samples.schema.names[-2:] == ("ER", "CR")
    assert "rows 373-377" in table.notes[0]
    assert "'column V', 'column W'" in samples.notes[0]
    with pytest.raises(InputError, match="blank in 197 rows"):
        select_samples(table, Selection(target="Char_HHV", group="REF"))
    result = audited(path, "Char_HHV")
    assert "'H (wt%)' is on another scale in 87 rows" in messages(result, "other scale")
    assert "--group REF --fill-down REF" in messages(result, "groups")
    assert "--drop 'Yield_char (%):N_char (%),ER,CR'" in messages(result, "outputs")


def test_air_quality():
    path = shared_file("messy/air_quality_semicolon_decimal_comma.csv")
    table = read_table(path)
    assert table.frame.shape == (9357, 15)
    assert table.frame["AH"][0] == 0.7578
    assert "--na=-200" in messages(audit(table), "missing code")
    table = read_table(path, ReadOptions(na="-200"))
    assert len(select_samples(table, Selection(target="C6H6(GT)"))) == 8991


def test_gasification():
    path = shared_file("messy/gasification_ascher.xlsx")
    table = read_table(path)
    assert len(table) == 312
    assert "Read sheet 'Clean Data'" in table.notes[0]
    assert "188 words with 9 numbers" in table.notes[1]
    samples = select_samples(table, Selection(target="CGE"))
    assert "34 rows" in samples.notes[0]
    assert "ID" not in samples.schema.names
    assert select_samples(table, Selection(target="H2", group="Reference")).groups.max() + 1 == 29
    assert "spellings of 29" in messages(audit(table), "label slips")


@pytest.mark.parametrize("sheet", ["Raw Data", "Data analysis"])
def test_gasification_under_headings_and_over_summaries(sheet):
    table = read_table(shared_file("messy/gasification_ascher.xlsx"), ReadOptions(sheet=sheet))
    assert table.frame["ID"].tolist() == list(range(1, 313))


def test_methane():
    table = read_table(shared_file("messy/methane_yield_Book1.xlsx"))
    with pytest.raises(InputError, match=r"ambiguous.*--target 'B-exp #2'"):
        select_samples(table, Selection(target="B-exp"))
    assert len(select_samples(table, Selection(target="B-exp #2"))) == 46


def test_hydrochar():
    result = audited(shared_file("hydrochar_hhv.csv"), "char_HHV")
    assert "79 groups that share 'C', 'H', 'N', 'O'." in messages(result, "groups")
    assert "--drop char_yield:char_O,ER,CR" in messages(result, "outputs")
