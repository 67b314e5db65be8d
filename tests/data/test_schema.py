import json

import numpy as np
import pandas as pd
import pytest

from ensemblr.data import Schema, read_table
from ensemblr.errors import InputError
from tests.data.tables import read

TRAINING = pd.DataFrame(
    {
        "C (wt%)": [40.0, 50.0, 45.0, 42.0],
        "bed": ["sand", "1", "none", "olivine"],
        "day": pd.date_range("1970-01-02", periods=4),
    }
)
SCHEMA = Schema.from_frame(TRAINING)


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
    schema = Schema.from_frame(pd.DataFrame({"dry": [True, False]}))
    for table in (read("dry\ntrue\nFalse\n"), read("dry\n1\n0\n")):
        assert schema.encode(table).X.tolist() == [[1], [0]]
