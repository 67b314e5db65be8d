import itertools

import numpy as np
import pandas as pd
import pytest

from ensemblr.data import read_table, replicate_groups
from ensemblr.data.names import NameIndex
from ensemblr.data.selecting.features import find_roles, usable_features
from ensemblr.errors import InputError
from ensemblr.options.groups import Selection
from tests.data.tables import measurements, select

NAMES = NameIndex(["C (wt%)", "c", "T, final", "feed_type", "S:B", "HHV", "m (g)", "m (kg)"])


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("hhv", ["HHV"]),
        ("Feed Type, hhv,", ["feed_type", "HHV"]),
        ("T, final,HHV", ["T, final", "HHV"]),
        ("T, final:S:B", ["T, final", "feed_type", "S:B"]),
        (["c", "C(wt%)"], ["c", "C (wt%)"]),
        ("t", ["T, final"]),
    ],
)
def test_names(given, expected):
    assert NAMES.several(given, "drop") == expected


@pytest.mark.parametrize(
    ("given", "message"), [("m", "ambiguous"), ("HVV", "mean 'HHV'"), ("c:HVV", "'HVV'")]
)
def test_names_that_pick_no_column(given, message):
    with pytest.raises(InputError, match=message):
        NAMES.several(given, "drop")


def test_rows_keep_their_position_and_the_rest_are_named():
    frame = measurements(12).set_axis([7, 3, 3, 9] * 3)
    frame.iloc[[2, 5], -1] = np.nan
    samples = select(frame)
    assert samples.rows.tolist() == [0, 1, 3, 4, *range(6, 12)]
    np.testing.assert_array_equal(samples.X, frame.iloc[samples.rows, :2])
    assert samples.X.flags.c_contiguous
    assert "(rows 3, 6); 10 are used" in samples.notes[0]
    part = samples.take([2, 0])
    assert part.rows.tolist() == [3, 0]
    assert part.frame["y"].tolist() == part.y.tolist()


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (measurements(), {"target": None}, "--target.*'a', 'b', 'y'"),
        (measurements(4), {}, "Too few rows"),
        (measurements().assign(y=3), {}, "constant"),
        (measurements().assign(y="high"), {}, "constant"),
        (measurements().assign(a=np.inf), {}, "row 1, column 'a'.*infinite"),
        (measurements(), {"drop": "a:b"}, "no feature"),
        (measurements(), {"group": "y"}, "cannot also"),
        (measurements(g=1), {"group": "g"}, "one group"),
        (measurements(t=["x", "z"] * 20), {"time": "t"}, "needs dates"),
        (measurements(), {"where": "a"}, "not a condition"),
        (measurements(), {"where": "a>big"}, "with a number"),
        (measurements(), {"where": "a>99"}, "keeps 0 of 40"),
        (measurements(k=["air", "steam"] * 20), {"where": "k=stem"}, "mean 'steam'"),
        (measurements(3000, k=[f"k{n // 2}" for n in range(3000)]), {}, "1,500 categories"),
    ],
)
def test_mistakes(frame, options, message):
    with pytest.raises(InputError, match=message):
        select(frame, **options)


@pytest.mark.parametrize(
    ("where", "count"),
    [
        ("agent=AIR", 20),
        ("agent != air", 20),
        ("T>=500", 10),
        (["T<500", "agent=air"], 15),
        ("T<500,agent=air", 15),
        ("T=100|110|120|130|140.0", 5),
        ("agent=steam, wet", 10),
        ("agent=", 10),
        ("day>2024-01-30", 10),
    ],
)
def test_where(where, count):
    frame = measurements(
        agent=["air", "steam, wet", "air", None] * 10,
        T=[*range(100, 400, 10), *range(500, 600, 10)],
        day=pd.date_range("2024-01-01", periods=40),
    )
    assert len(select(frame, where=where)) == count


@pytest.mark.parametrize(
    "name", ["ID", "sample_id", "SampleID", "No.", "#", "Run", "index", "Unnamed: 0", "S.No", "Nr"]
)
def test_row_numbers_are_no_features(name):
    frame = measurements(**{name: range(1, 41)})
    samples = select(frame)
    assert samples.schema.names == ("a", "b")
    assert name in samples.notes[0]
    assert name in select(frame, features=["a", name]).schema.names


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, range(1, 41)) for name in ("x", "day", "dose", "temperature", "cycle", "n")),
        ("NO", np.random.default_rng(0).permutation(40) * 3),
        ("Reynolds number", range(1000, 5000, 100)),
        ("ID", np.linspace(1, 2, 40)),
        ("carbon source", ["glucose", "xylose"] * 20),
        ("sample", ["soil", "leaf"] * 20),
        ("internal reference", ["TMS", "DSS"] * 20),
        ("always", 4),
    ],
)
def test_real_variables_stay(name, values):
    assert name in select(measurements(**{name: values})).schema.names


def test_the_only_feature_stays():
    assert select(pd.DataFrame({"run": range(5), "y": [1, 4, 2, 8, 5]})).schema.names == ("run",)


def test_missing_drop():
    frame = measurements(8)
    frame.loc[3, "a"] = np.nan
    assert np.isnan(select(frame).X).sum() == 1
    assert "(row 4)" in select(frame, missing="drop").notes[0]


@pytest.mark.parametrize("features", [1, 2, 6])
@pytest.mark.parametrize("copies", [2, 3, 5])
@pytest.mark.parametrize("whole", [False, True])
def test_replicates_share_a_group(features, copies, whole):
    X = np.random.default_rng(0).uniform(0, 9000, (15, features))
    groups = replicate_groups(np.tile(X.round() if whole else X, (copies, 1)))
    assert groups.tolist() == list(range(15)) * copies


def test_few_values_are_no_replicates():
    grid = np.array(list(itertools.product([1, 2, 3], [0, 1])) * 10, dtype=float)
    assert replicate_groups(grid) is None
    assert replicate_groups(grid, "together").max() == 5
    assert replicate_groups(np.random.default_rng(0).integers(0, 4, (200, 3))) is None
    assert replicate_groups(np.arange(9.0)[:, None]) is None


def test_sample_names_and_replicate_numbers_do_not_tell_replicates_apart():
    frame = pd.concat([measurements(15)] * 2).assign(rep=np.repeat([1, 2], 15), ID=range(30))
    assert select(frame).groups.max() == 14
    assert select(frame, replicates="apart").groups is None


def test_groups_are_joined_by_replicates_and_slips():
    frame = measurements(8, g=["Li 2019", "li, 2019", "Wu", "Wu", "Kim", "Kim", "Ng", "Ng"])
    frame.loc[4, ["a", "b"]] = frame.loc[3, ["a", "b"]]
    samples = select(frame, group="g")
    assert samples.groups.tolist() == [0, 0, 1, 1, 1, 1, 2, 2]
    assert samples.schema.names == ("a", "b")


def test_blank_groups_offer_fill_down_which_precedes_dropping_rows():
    frame = measurements(8, g=["A", None, None, "B", None, None, "C", None])
    frame.loc[3, "y"] = np.nan
    with pytest.raises(InputError, match="--fill-down g"):
        select(frame, group="g")
    assert select(frame, group="g", fill_down="g").groups.tolist() == [0, 0, 0, 1, 1, 2, 2]


def test_design_columns():
    frame = measurements(
        6, f=[10, 2] * 3, t=pd.date_range("1970-01-02", periods=6), k=[1, None] * 3
    )
    samples = select(frame, fold_column="f", time="t", by="k")
    assert samples.fold_labels.tolist() == [1, 0] * 3
    assert samples.time.tolist() == [1, 2, 3, 4, 5, 6]
    assert samples.by.tolist() == ["1", "(empty)"] * 3
    assert "f" not in samples.schema.names


@pytest.mark.parametrize("target", ["gas,y", "gas:y", ["gas", "y"]])
def test_no_target_is_a_feature(target):
    table = read_table(measurements(gas=np.linspace(0, 1, 40)))
    roles = find_roles(table, Selection(target), "y")
    assert (roles.target, roles.targets) == ("y", ["gas", "y"])
    assert usable_features(table, roles, np.arange(40)) == (["a", "b"], {})
    assert find_roles(table, Selection(target)).target == "gas"


def test_a_target_may_hold_a_comma():
    table = read_table(measurements().rename(columns={"y": "a,b"}))
    assert find_roles(table, Selection("a,b")).targets == ["a,b"]


@pytest.mark.parametrize("features", [5, 200])
@pytest.mark.parametrize("copies", [2, 3, 6])
def test_nearly_identical_rows_share_a_group(features, copies):
    rng = np.random.default_rng(1)
    X = rng.uniform(1, 9, (30, features)) * 10.0 ** rng.integers(-3, 4, features)
    X = np.tile(X, (copies, 1)) * rng.normal(1, 0.002, (30 * copies, features))
    assert replicate_groups(X).tolist() == list(range(30)) * copies
    assert replicate_groups(X, "apart") is None


def test_a_few_near_replicates_are_found_beside_an_outlier_but_not_across_levels():
    frame = measurements(60, c=measurements(60, 1)["a"], d=measurements(60, 2)["a"], gas="air")
    again = frame[:4].assign(gas=["air", "air", "air", "steam"])
    again[list("abcd")] *= 1.001
    frame.loc[30, "a"] *= 1e6
    samples = select(pd.concat([frame, again]))
    assert samples.groups.tolist() == [*range(60), 0, 1, 2, 60]
    assert "6 rows have nearly the same features" in samples.notes[-1]


def test_close_rows_that_are_no_replicates_stay_apart():
    rng = np.random.default_rng(0)
    spectra = rng.random((300, 1)) * np.hanning(100) + rng.normal(0, 1e-5, (300, 100))
    dilutions = list(itertools.product([0, 0.001, 0.01, 0.1, 1, 10, 100], range(8)))
    two_kinds = rng.normal(size=(2, 4)).repeat(20, axis=0) + rng.normal(0, 0.001, (40, 4))
    walks = rng.normal(size=(300, 3)).cumsum(axis=0)
    for X in (rng.random((1000, 1)), rng.random((1000, 2)), spectra, dilutions, two_kinds, walks):
        assert replicate_groups(np.array(X)) is None


def test_a_full_reference_survives_one_slip_and_a_short_one_does_not():
    full = [
        "Moss, Fuel 2014, 17, 52-56",
        "Mosse, Fuel 2014, 17, 52-56",
        "Moss, Fuel 2014, 17, 52-57",
    ]
    others = ["Moss, Fuel 2014, 17, 80-91", "Li 2019", "Li 2020", "10.1/j.2020.1", "10.1/j.2020.2"]
    groups = select(measurements(8, Reference=full + others), group="Reference").groups
    assert groups.tolist() == [0, 0, 0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(("features", "jitter"), [(1, 0.01), (2, 0.02)])
def test_replicates_in_a_crowded_table_are_found_by_standing_together(features, jitter):
    rng = np.random.default_rng(0)
    X = rng.uniform(1, 9, (60, features)).repeat(3, axis=0) * rng.normal(1, jitter, (180, features))
    groups = replicate_groups(X).reshape(60, 3)
    assert np.mean(np.ptp(groups, axis=1) == 0) > 0.95
    assert groups.max() > 40


def test_a_sorted_table_has_no_replicates():
    rng = np.random.default_rng(0)
    for rows in (30, 300):
        assert replicate_groups(np.c_[np.sort(rng.random(rows)), rng.random(rows) < 0.5]) is None


@pytest.mark.parametrize(
    ("name", "stays"),
    [("line", True), ("Genotype ID", True), ("strain code", True), ("Sample ID", False)],
)
def test_a_label_that_repeats_is_a_feature_unless_it_names_the_sample(name, stays):
    frame = measurements(240, **{name: [f"V{row % 60}" for row in range(240)]})
    assert (name in select(frame).schema.names) == stays
