import itertools
import shlex

import numpy as np
import pandas as pd
import pytest

import ensemblr
from ensemblr.data import audit, read_table
from ensemblr.options.groups import Selection
from tests.data.tables import audited, measurements, messages, read, select


@pytest.mark.parametrize("rows", [5, 12, 40, 400])
def test_a_clean_table_raises_no_alarm(rows):
    for seed in range(10):
        skewed = np.random.default_rng(seed + 99).lognormal(size=rows)
        result = audited(measurements(rows, seed, c=skewed))
        assert [finding for finding in result.findings if finding.important] == []
        assert result.suspects == []


def suspects(result, kind):
    return [each for each in result.suspects if each.kind == kind]


def test_a_designed_experiment_has_no_groups():
    runs = itertools.product([1, 2, 3, 4], [10, 20, 30, 40, 50], [0.1, 0.2, 0.4, 0.8], [5, 6, 7, 8])
    frame = pd.DataFrame(runs, columns=list("abcd"))
    frame["y"] = np.random.default_rng(0).normal(size=len(frame))
    for rows in (25, 60, 320):
        assert audited(frame.sample(rows, random_state=0)).suspects == []


def test_correlations_agree_with_pandas():
    frame = measurements(ties=[1, 2, np.nan, 2] * 10)
    summary = ensemblr.inspect(frame, "y").table.set_index("column")
    for method in ("pearson", "spearman"):
        np.testing.assert_allclose(summary[method][:3], frame.corr(method)["y"][:3])


def test_works_without_a_target_on_any_table():
    result = audit(read("a,b,c\n1,x,\n<2,x,\n3,x,\n"), None, Selection())
    assert "row 3" in messages(result, "unreadable")
    assert "'b'" in messages(result, "constant")


def test_works_with_a_target_that_is_text():
    assert len(ensemblr.inspect(measurements().assign(y="x"), "y").table) == 3


def test_the_option_for_outputs_can_be_pasted():
    frame = measurements(x=range(0, 80, 2))
    for seed, name in enumerate(["gas, dry", "it's (%)", "tar"]):
        frame[name] = measurements(seed=seed + 1)["a"]
    words = shlex.split(messages(audited(frame, drop="x"), "outputs").split(" add ")[1])
    assert select(frame, drop=words[1]).schema.names == ("a", "b")
    assert not messages(audited(frame, features="a,tar"), "outputs")


def test_features_made_from_the_target():
    frame = measurements(c=measurements(seed=1)["a"])
    assert "--drop kcal" in messages(audited(frame.assign(kcal=frame["y"] * 239)), "target copy")
    ratio = frame.assign(ratio=(frame["y"] / frame["c"]).round(3))
    assert "--drop ratio" in messages(audited(ratio), "target formula")


@pytest.mark.parametrize(("code", "typed"), [(-999, "--na=-999"), (9999, "--na 9999"), (-1, "=-1")])
def test_missing_value_codes(code, typed):
    frame = measurements()
    frame.loc[[3, 9], "a"] = code
    assert typed in messages(audited(frame), "missing code")


def test_a_slip_and_a_block_on_another_scale():
    frame = measurements(60)
    frame.loc[7, "a"] *= 1000
    frame.loc[20:29, "b"] *= 1000
    result = audited(frame)
    assert "in row 8" in messages(result, "outlier")
    assert "rows 21-30" in messages(result, "other scale")


def test_blocks_that_share_features_are_groups():
    feedstocks = np.random.default_rng(0).uniform(1, 50, (8, 3)).round(2).repeat(5, axis=0)
    frame = measurements(**dict(zip("CHO", feedstocks.T, strict=True)), T=[3, 4, 5, 6, 7] * 8)
    (found,) = audited(frame).suspects
    assert found.option == "--group C:O"
    np.testing.assert_array_equal(found.values, select(frame, group="C:O").groups)
    assert audited(frame, group="C:O").suspects == []


@pytest.mark.parametrize("decimals", [2, 0])
def test_the_suggested_grouping_keeps_the_features(decimals):
    feedstocks = np.random.default_rng(0).uniform(1, 500, (8, 3)).round(decimals).repeat(5, axis=0)
    frame = measurements(**dict(zip("CHO", feedstocks.T, strict=True)), T=[3, 4, 5, 6, 7] * 8)
    words = audited(frame).suspects[0].option.split()
    options = {flag[2:]: value for flag, value in zip(words[::2], words[1::2], strict=True)}
    grouped = select(frame, **options)
    assert (grouped.group_columns, grouped.schema.names) == ((*"CHO",), select(frame).schema.names)


@pytest.mark.parametrize("name", ["Study", "source", "batch", "feedstock", "Sample ID", "催化剂"])
def test_a_column_written_once_a_block_is_a_group(name):
    labels = [f"L{row}" if row % 4 == 0 else None for row in range(40)]
    (found,) = audited(measurements(**{name: labels})).suspects
    assert found.columns == (name,)
    assert "--fill-down" in found.option
    assert found.values.tolist() == np.arange(10).repeat(4).tolist()


def test_slips_in_group_labels():
    labels = ["Johnson 2019", "Jonhson 2019", "Johnson 2020", "site A", "site B"] * 8
    found = messages(audited(measurements(g=labels), group="g"), "label slips")
    assert "'Johnson 2019' / 'Jonhson 2019'." in found


@pytest.mark.parametrize(
    ("counts", "slip"),
    [
        ({"Entisol": 20, "Vertisol": 20}, False),
        ({"Entisol": 39, "Vertisol": 1}, False),
        ({"nitrate": 24, "nitrite": 16}, False),
        ({"site A": 39, "site B": 1}, False),
        ({"Vertisol": 39, "Vertsol": 1}, True),
        ({"Vertisol": 38, "Vertisal": 2}, True),
    ],
)
def test_only_a_rare_spelling_one_letter_off_is_a_slip(counts, slip):
    soil = np.repeat(list(counts), list(counts.values()))
    assert bool(messages(audited(measurements(soil=soil)), "label slips")) == slip


@pytest.mark.parametrize(
    ("values", "kinds"),
    [
        (np.repeat([101, 102, 105, 107, 110, 111, 115, 120], 5), {"groups"}),
        (np.repeat(range(250, 650, 50), 5), set()),
        (np.repeat(["air", "steam", "CO2", "O2"], 10), set()),
        (np.repeat(range(8), [22, 6, 2, 2, 2, 2, 2, 2]), set()),
        (np.linspace(0.5, 9, 40), set()),
        (np.repeat(range(2005, 2025), 2), {"time"}),
        (np.repeat(range(20), 2), {"row number", "groups", "time"}),
        (np.resize(list("abcdefg"), 40), set()),
        (pd.date_range("2024-01-01", periods=40), {"time"}),
        (np.arange(40) ** 2 // 9 + np.arange(40), {"row number", "time"}),
        (np.random.default_rng(0).permutation(40), {"row number", "time"}),
        (np.random.default_rng(0).integers(202400000, 202401000, 40), {"row number"}),
        (np.random.default_rng(0).integers(300, 900, 40), set()),
    ],
)
def test_the_values_and_not_the_name_make_a_suspect(values, kinds):
    assert {each.kind for each in audited(measurements(колонка=values)).suspects} == kinds


@pytest.mark.parametrize(
    ("names", "target", "outputs"),
    [
        ("T Feed_HHV t Yield_char C_char(%) Char_HHV", "Char_HHV", "Yield_char C_char(%)"),
        ("inlet_temp flow outlet_temp", "outlet_temp", "inlet_temp"),
        ("温度 时间 生物炭产率 生物炭热值", "生物炭热值", "生物炭产率"),
        ("T t Kohledichte Kohleheizwert", "Kohleheizwert", "Kohledichte"),
        ("T t yield ash HHV", "yield", "ash HHV"),
        ("day yield temp time", "yield", ""),
        ("yield temp time", "yield", ""),
        ("a(wt%) b c(wt%)", "c(wt%)", ""),
    ],
)
def test_columns_that_look_like_other_outputs(names, target, outputs):
    frame = pd.DataFrame(np.random.default_rng(0).random((30, len(names.split()))))
    found = suspects(audited(frame.set_axis(names.split(), axis=1), target), "outputs")
    assert [name for each in found for name in each.columns] == outputs.split()


def test_no_advice_drops_the_only_feature():
    frame = pd.DataFrame({"day": range(30), "y": np.arange(30) * 0.1 + np.tile([0, 0.01], 15)})
    assert not any("--drop" in finding.message for finding in audited(frame).findings)


def test_features_that_give_the_class_away():
    frame = measurements(60)
    frame = frame.assign(score=frame["y"], y=np.where(frame["y"] > 15, "pass", "fail"))
    frame["stamp"] = frame["y"].map({"pass": "green", "fail": "red"})
    found = audit(read_table(frame), None, Selection("y"))
    assert "--drop score,stamp" in messages(found, "target copy")
