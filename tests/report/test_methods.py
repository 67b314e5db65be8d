import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor

import ensemblr
from ensemblr.report.methods import methods_paragraphs
from ensemblr.report.report import Report
from tests.helpers import simulated
from tests.studies.learners import spy

BASE = simulated(80, 14)
PAIRS = pd.concat([BASE[:40]] * 2, ignore_index=True)
GAPS = BASE.assign(x3=BASE["x3"].mask(BASE.index < 7), y=BASE["y"].mask(BASE.index > 77))
LABELLED = BASE.assign(batch=[f"b{n // 8}" for n in range(80)])
BY_DAY = BASE.assign(day=pd.date_range("2020-01-01", periods=80))
MANY_LEVELS = BASE.assign(site=[f"site {n % 40}" for n in range(80)])
SHARING = ensemblr.Learner(
    "sharing",
    DummyRegressor(),
    inner_cv=lambda _, __, job, splits: (
        np.full((1, len(job.X_new)), job.y.mean()),
        [np.full((1, len(test)), job.y[train].mean()) for train, test in splits],
    ),
)
KEPT = int((BASE["x0"] > -1).sum())


def methods(data, target="y", **options):
    options = {"learners": "linear", "folds": 4, "repeats": 1, "jobs": 1} | options
    return " ".join(methods_paragraphs(Report(ensemblr.evaluate(data, target, **options))))


@pytest.fixture(scope="module")
def plain():
    return methods(BASE)


def test_a_plain_run_names_every_feature_and_the_guards(plain):
    assert f"{', '.join(BASE.columns[:13])} and x13." in plain
    assert plain.count("were clipped to") == 2
    assert "bounded to at least 0." in plain


@pytest.mark.parametrize(
    ("data", "options", "facts"),
    [
        (BASE, {"where": "x0>-1"}, [f"the {KEPT} rows with x0>-1", f"used {KEPT} samples"]),
        (GAPS, {}, ["for the target were left out (2)", "cells (7) were imputed"]),
        (GAPS, {"missing": "drop"}, ["empty feature were left out (7)", "used 71 samples"]),
        (BASE, {"holdout": 0.25}, ["Of the 80 samples, 20 were set aside", "used 60 samples"]),
        (BASE, {"test": simulated(9, 14, seed=1)}, ["also scored on", "(9 rows)"]),
        (BY_DAY, {"time": "day", "holdout": 0.1}, ["in order of day", "the latest by day"]),
        (LABELLED, {"group": "batch"}, ["same batch were never split", "(10 groups)"]),
        (LABELLED, {"by": "batch"}, ["each category of batch", "(batch) were one-hot"]),
        (LABELLED, {"fold_column": "batch", "folds": None}, ["given in the column batch"]),
        (MANY_LEVELS, {"features": "x0,site"}, ["(site) was replaced by each level's effect"]),
        (PAIRS, {}, ["identical features, were never split", "(40 distinct samples)"]),
        (PAIRS + 1e-3 * BASE[::-1].to_numpy(), {}, ["nearly identical"]),
        (PAIRS, {"replicates": "apart"}, ["could fall in different folds"]),
        (BASE, {"derive": "ratio=x0*x1", "drop": "x5"}, ["computed as x0*x1", "features: x5."]),
        (BASE, {"bounds": "2,15"}, ["at least 2 and at most 15"]),
        (
            BASE,
            {"log_target": True, "seed": 7},
            ["logarithm of the target", "25% of it", "seed was 7"],
        ),
        (BASE, {"outliers": "iqr", "scaling": "minmax"}, ["were not fitted", "range 0 to 1"]),
        (BASE, {"na": -200, "odd_cells": "estimate"}, ["holding -200", "half of it"]),
        (BASE, {"protocol": "paper"}, ["interquartile", "once, on all rows", "optimistic"]),
        (BASE, {"formula": "rule=10+2*x0"}, ["the formula rule = 10+2*x0"]),
        (BASE, {"learners": "knn", "settings": {"knn": {"k": 4}}}, ["fixed: k=4"]),
        (BASE, {"learners": SHARING}, ["sharing reused hyperparameters"]),
        (BASE, {"learners": ["knn", spy()], "stacker": "linear"}, ["least squares", "sma search"]),
    ],
)
def test_what_an_option_did_is_said_only_when_it_applies(plain, data, options, facts):
    text = methods(data, **options)
    assert [fact for fact in facts if fact not in text or fact in plain] == []


def test_the_paper_protocol_claims_no_nesting_and_no_clipping():
    text = methods(BASE, protocol="paper")
    assert "nested" not in text
    assert "clipped" not in text
    assert "bounded" not in text


def test_a_caveat_has_its_own_score():
    rng = np.random.default_rng(0)
    frame = simulated(12, 3, noise=4).loc[np.repeat(range(12), 8)].reset_index(drop=True)
    frame = frame.assign(study=[f"s{n // 8}" for n in range(96)], time=rng.normal(size=96))
    result = ensemblr.evaluate(frame, "y", learners="knn", folds=4, repeats=1, jobs=1)
    caveat = next(each for each in result.evaluation.caveats if each.kind == "groups")
    sentence = f"for {caveat.applies_to}, without tuning again, put the RMSE at "
    said = methods_paragraphs(Report(result))[-1].partition(sentence)[2].split()[0]
    assert float(said.rstrip(".")) == pytest.approx(caveat.scores["rmse"], rel=0.01)
