import contextlib
import json

import numpy as np
import pandas as pd
import pytest

from ensemblr.data import Schema, read_table, select_samples
from ensemblr.errors import InputError
from ensemblr.options.groups import ReadOptions, Selection
from tests.data.tables import read

TRAINING = pd.DataFrame(
    {
        "C (wt%)": [40.0, 50.0, 45.0, 42.0],
        "bed": ["sand", "1", "none", "olivine"],
        "day": pd.date_range("1970-01-02", periods=4),
    }
)
SCHEMA = Schema.learn(TRAINING)[0]


def test_survives_json():
    assert Schema.from_dict(json.loads(json.dumps(SCHEMA.to_dict(), allow_nan=False))) == SCHEMA
    with pytest.raises(InputError, match="damaged"):
        Schema.from_dict({"features": [{"name": "x"}]})


def test_columns_are_matched_by_name():
    encoded = SCHEMA.encode(read("DAY;extra;Bed;c\n1970-01-03;<1;Sand;44,5\n"))
    assert encoded.X.tolist() == [[44.5, 3, 2]]
    assert encoded.notes == [""]


@pytest.mark.parametrize("name", ["H", "C (mol%)"])
def test_a_missing_column_is_named(name):
    with pytest.raises(InputError, match=r"lacks the column 'C \(wt%\)'"):
        SCHEMA.encode(TRAINING.rename(columns={"C (wt%)": name}))


def test_each_row_alone_encodes_as_in_the_batch():
    lines = ["44,1,1970-01-02", "99,none,1971-01-01", ",1.0,", "41%,clay,1970-01-03", "42,,n/a"]
    batch = SCHEMA.encode(read("\n".join(["C,bed,day", *lines])))
    for at, line in enumerate(lines):
        alone = SCHEMA.encode(read(f"C,bed,day\n{line}"))
        np.testing.assert_array_equal(alone.X[0], batch.X[at])
        assert alone.notes == [batch.notes[at]]
    np.testing.assert_array_equal(batch.X[:, 1], [0, 1, 0, -1, np.nan])
    assert "C (wt%) is outside the training range (40 to 50); day is outside" in batch.notes[1]
    assert batch.notes[2] == "C (wt%) is empty (imputed); day is empty (imputed)"
    assert batch.notes[3] == "bed is a category not seen in training"


def test_numbers_in_a_dataframe_match_levels_and_empty_rows_stay():
    frame = pd.DataFrame({"C (wt%)": [44, np.nan], "bed": [1.0, np.nan], "day": np.nan})
    np.testing.assert_array_equal(SCHEMA.encode(frame).X, [[44, 0, np.nan], [np.nan] * 3])


def test_a_word_where_a_number_belongs_is_refused():
    with pytest.raises(InputError, match=r"row 1, column 'C \(wt%\)': 'high' is not a number"):
        SCHEMA.encode(read_table(TRAINING.assign(**{"C (wt%)": "high"})))


def test_true_and_false_match_in_any_form():
    schema = Schema.learn(pd.DataFrame({"dry": [True, False]}))[0]
    for table in (read("dry\ntrue\nFalse\n"), read("dry\n1\n0\n")):
        assert schema.encode(table).X.tolist() == [[1], [0]]


def fitted(header, *cells):
    """The schema of one column, as training on a file makes it."""
    rows = "".join(f"{cell};{at}\n" for at, cell in enumerate(cells * 3))
    table = read(f"{header}\n{rows}".replace("\n", ";y\n", 1), delimiter=";")
    return select_samples(table, Selection(target="y")).schema


def encoded(schema, *lines):
    text = "".join(f"{line}\n" for line in lines).encode()
    return schema.encode(schema.read(text, ReadOptions(delimiter=";")))


@pytest.mark.parametrize(
    ("training", "cells"),
    [
        (["+", "-"], ["+", "-", "−", "NA"]),
        (["oak", "pine"], ["+", "-", "Oak", "OAK", "1", "1.0"]),
        (["Co", "Ni"], ["CO", "Co", "co", "Na"]),
        (["0.5", "9.5"], ["1.250", "2,5", "980", "3.5", "1,234"]),
        (["900", "2500"], ["1.250", "950,5", "950.5", "980", "1,234"]),
        (["5 mg", "7 mg"], ["5 mg", "6", "5 g", "7mg"]),
        (["2024-01-01", "2024-12-31"], ["31/01/2024", "01/31/2024", "20240301", "2024-03-04"]),
    ],
)
def test_no_neighbour_changes_a_value(training, cells):
    schema = fitted("v", *training)
    for cell in cells:
        values = set()
        for rows in ([cell], *([cell, other, other] for other in cells)):
            with contextlib.suppress(InputError):
                values.add(str(encoded(schema, "v", *rows).X[0, 0]))
        assert len(values) <= 1, cell


def test_levels_are_those_of_the_model():
    assert encoded(fitted("v", "+", "-"), "v", "-").X.tolist() == [[1]]
    assert encoded(fitted("v", "Co", "Ni"), "v", "CO", "co").X.tolist() == [[-1], [0]]


def test_a_point_is_a_thousand_only_where_the_model_and_the_file_agree():
    assert encoded(fitted("v", "900", "2500"), "v", "1.250", "950,5").X[0, 0] == 1250
    assert encoded(fitted("v", "0.5", "2500"), "v", "1.250", "980").X[0, 0] == 1.25
    with pytest.raises(InputError, match="--decimal"):
        encoded(fitted("v", "900", "2500"), "v", "1.250")


@pytest.mark.parametrize(
    ("training", "new", "units"),
    [
        (["dose", "5 mg", "7 mg"], ["dose", "5 g"], "'g'.*'mg'"),
        (["dose", "5 mg", "7 mg"], ["dose (g)", "5"], "'g'.*'mg'"),
        (["Mass (g)", "5", "7"], ["Mass (g)", "500 mg"], "'mg'.*'g'"),
        (["Mass (g)", "5", "7"], ["Mass", "2200ish"], "'ish'.*'g'"),
        (["C (wt%)", "5", "7"], ["C", "mol%", "6"], "'mol%'.*'wt%'"),
        (["C\nwt%", "5", "7"], ["C", "mol%", "6"], "'mol%'.*'wt%'"),
        (["C\nwt%", "5", "7"], ["C [mol%]", "6"], "'mol%'.*'wt%'"),
        (["P (MPa)", "5", "7"], ["P (mPa)", "6"], "'mPa'.*'MPa'"),
        (["ash (%, dry)", "5", "7"], ["ash (%, wet)", "6"], "wet.*dry"),
        (["T (1.5 m)", "5", "7"], ["T (15 m)", "6"], "15 m"),
        (["Pump #1", "5", "7"], ["Pump #2", "6"], "lacks"),
        (["F\n[kp]", "5", "7"], ["F", "[dyn]", "6"], "'dyn'.*'kp'"),
        (["Co", "5", "7"], ["CO", "6"], "another symbol"),
        (["Co content", "5", "7"], ["CO_content (%)", "6"], "another symbol"),
        (["T", "5", "7"], ["t (min)", "6"], "another symbol"),
        (["T (K)", "5", "7"], ["t", "6"], "another symbol"),
    ],
)
def test_another_unit_or_symbol_is_refused(training, new, units):
    with pytest.raises(InputError, match=units):
        encoded(fitted(*training), *new)


@pytest.mark.parametrize(
    ("name", "new"),
    [
        ("T (°C)", ["T [deg C]", "6"]),
        ("T (°C)", ["t (℃)", "6 °C"]),
        ("C (wt%)", ["C, wt. %", "6%"]),
        ("dose (mg/L)", ["DOSE", "mg l-1", "6"]),
        ("time (h)", ["Time", "6 hours"]),
        ("P (MPa)", ["p_(mpa)", "6"]),
        ("Fe", ["FE (ppm)", "6"]),
        ("yield (dry) (%)", ["yield (dry)", "6"]),
        ("Size (mm)", ["SIZE (MM)", "6"]),
        ("CO2", ["co2", "6"]),
        ("pH", ["PH", "6"]),
    ],
)
def test_other_spellings_of_a_name_or_unit_match(name, new):
    found = encoded(fitted(name, "5", "7"), *new)
    assert (found.X.tolist(), found.notes) == ([[6]], [""])


def test_a_unit_that_the_model_cannot_check_is_noted():
    saved = {"name": "dose", "kind": "number", "levels": [], "low": 5, "high": 7}  # format 1
    found = encoded(Schema.from_dict({"features": [saved]}), "dose", "6 mg", "6")
    assert found.X.tolist() == [[6], [6]]
    assert ["'mg'" in note for note in found.notes] == [True, False]


def test_a_table_to_predict_keeps_its_rows():
    schema, _ = Schema.learn(pd.DataFrame({"a": [1, 9], "b": [1, 9]}))
    corners = ["1;1", "1;9", "9;1", "9;9"]
    found = encoded(schema, "Plan", "a;b", *corners, "a;b", *corners, ";", "5;5", "Mean;5")
    assert found.X[-2].tolist() == [5, 5]
    assert np.flatnonzero(found.empty).tolist() == [4, 9, 11]
    assert found.notes[9] == "the row has no value to predict from"


def test_learning_a_frame_gives_what_encoding_it_does():
    frame = pd.concat([TRAINING] * 3).assign(mill=["3", "4", "rotary"] * 4, dry=["x", None] * 6)
    with pytest.warns(UserWarning, match="'mill'"):
        schema, X = Schema.learn(frame)
    np.testing.assert_array_equal(X, schema.encode(frame).X)
