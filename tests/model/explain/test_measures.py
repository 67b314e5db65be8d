import itertools
import math
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

import ensemblr
from ensemblr.model.explain import shapley
from ensemblr.model.explain.importance import shuffle_importance
from ensemblr.model.explain.varying import Variables
from tests.helpers import simulated
from tests.model.explain.models import grade_model, graded
from tests.model.models import CHEAP, soil_model, soils

OLS = [ensemblr.Learner("ols", LinearRegression())]
MEMORY = [ensemblr.Learner("memory", KNeighborsRegressor(1))]


class Known(RegressorMixin, BaseEstimator):
    """x0 and x1 interact strongly, and with `triple` they do so with x2 as well."""

    def __init__(self, triple=0.0):
        self.triple = triple

    def fit(self, X, y):
        self.fitted_ = True
        return self

    def predict(self, X):
        a, b, c, d = np.asarray(X).T[:4]
        return 20 + 3 * a * b + np.sin(3 * c) + d + self.triple * a * b * c


@cache
def known(triple=0.0, rows=80):
    X = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (rows, 4))).add_prefix("x")
    truth = Known(triple).fit(X, None)
    y = truth.predict(X)
    y[:2] = 10, 30  # so that no prediction is held back for being far from the targets
    learners = [ensemblr.Learner("known", Known(triple))]
    return X, truth, ensemblr.fit(X.assign(y=y), "y", learners=learners, **CHEAP)


def by_definition(predict, row, background):
    """Shapley values as the mean gain over every order of the features."""
    values, width = np.zeros(len(row)), len(row)
    for order in itertools.permutations(range(width)):
        mixed = background.copy()
        for at in order:
            before, mixed[:, at] = predict(mixed).mean(), row[at]
            values[at] += predict(mixed).mean() - before
    return values / math.factorial(width)


def importance(model):
    return ensemblr.explain(model).importance.set_index(["model", "feature"])["importance"]


def test_importance_starts_from_the_very_predictions_of_the_cv_score():
    result = ensemblr.evaluate(soils(), "y", learners="linear,knn,svr", **CHEAP)
    table = ensemblr.explain(ensemblr.fit(result, jobs=1)).importance
    for name, rmse in table.groupby("model")["held_out_rmse"].first().items():
        assert rmse == pytest.approx(result.table["cv_rmse"][name], rel=1e-9)


@pytest.mark.parametrize("folds", [4, "loo"])
def test_importance_of_a_linear_model_follows_the_formula(folds):
    """Shuffling x adds 2 b² var(x) to the MSE. A category counts as one feature."""
    table = soils(50)
    found = importance(ensemblr.fit(table, "y", learners=OLS, **CHEAP | {"folds": folds}))["ols"]
    effects = {"dose": 3 * table["dose"], "soil": 8.0 * (table["soil"] == "clay")}
    for name, effect in effects.items():
        assert found[name] == pytest.approx(np.sqrt(0.25 + 2 * effect.var()) - 0.5, rel=0.12)
    assert list(found.index) == ["dose", "soil", "noise"]
    assert abs(found["noise"]) < 0.05


def test_memorised_rows_and_groups_earn_no_importance():
    """y is pure noise, so only a leak can make a feature matter to one nearest neighbour."""
    rng, site = np.random.default_rng(0), np.repeat(np.arange(100), 3)
    X = rng.normal(size=(100, 2))[site] + rng.normal(0, 1e-3, (300, 2))
    table = pd.DataFrame(X, columns=["a", "b"]).assign(site=site, y=rng.normal(size=100)[site])
    options = {"features": "a,b", "learners": MEMORY, **CHEAP}
    grouped = ensemblr.fit(table, "y", group="site", **options)
    assert importance(grouped).abs().max() < 0.25
    assert importance(ensemblr.fit(table[::3], "y", **options)).abs().max() < 0.25
    leaking = ensemblr.fit(table, "y", replicates="apart", **options)  # sites on both sides
    assert importance(leaking).min() > 0.5
    assert "new groups of site" in ensemblr.explain(grouped).render("csv")


def test_partial_dependence_is_the_mean_prediction_at_a_value():
    model, other = soil_model(), soils(5, seed=1)
    other.loc[0, "dose"] = np.nan
    for data, rows in ((None, soils()), (other, other)):
        table = ensemblr.explain(model, data, features="dose,soil").dependence
        for _, point in table[table["model"] == "ens3"].iterrows():
            expected = model.predict(rows.assign(**{point["feature"]: point["value"]})).mean()
            assert point["prediction"] == pytest.approx(expected)
        assert set(table["model"]) == {"ens3", "linear", "knn", "hyfis"}


def test_shap_values_of_a_linear_model_are_its_terms():
    table = simulated(30)
    X = table.drop(columns="y")
    found = ensemblr.explain(ensemblr.fit(table, "y", learners=OLS, **CHEAP), X).shap
    expected = (X - X.mean()) * LinearRegression().fit(X, table["y"]).coef_
    values = found.pivot(index="row", columns="feature", values="shap")
    np.testing.assert_allclose(values, expected, atol=1e-8)


def test_shap_values_add_up_over_features_and_over_members():
    model, rows = soil_model(), soils(12, seed=1)
    rows.loc[0, "dose"], rows.loc[1, "soil"] = np.nan, "peat"
    found = ensemblr.explain(model, rows).shap
    own = found[found["model"] == "ens3"].groupby("row")
    np.testing.assert_allclose(own["shap"].sum() + own["base"].first(), model.predict(rows))
    wide = found.pivot(index=["row", "feature"], columns="model", values="shap")
    np.testing.assert_allclose(
        wide["ens3"], wide[list(model.predictor.members)].mean(axis=1), atol=1e-9
    )


def test_a_wide_table_is_cut_to_its_leading_features():
    table = simulated(150, features=60)
    model = ensemblr.fit(table, "y", learners=OLS, **CHEAP)
    found = ensemblr.explain(model, table, shap_rows=3)
    assert (len(found.importance), found.importance["feature"][0]) == (40, "x0")
    assert found.shap["feature"].nunique() == 13
    own = found.shap.groupby("row")
    totals = own["shap"].sum() + own["base"].first()
    np.testing.assert_allclose(totals, model.predict(table)[totals.index])
    assert found.shap.equals(ensemblr.explain(model, table, shap_rows=3).shap)
    assert "40 of 60 features" in " ".join(found.notices())


def test_importance_is_scikit_learns():
    X, truth, model = known(rows=300)
    y = truth.predict(X) + np.random.default_rng(1).normal(size=len(X))
    folds = [(model.predictor.predict_each, rows) for rows in np.array_split(np.arange(300), 3)]
    found = shuffle_importance(folds, Variables(model.predictor), X.to_numpy(), y, 0)
    theirs = permutation_importance(
        truth, X, y, scoring="neg_root_mean_squared_error", n_repeats=20, random_state=0
    )
    ours = pd.Series(np.ravel(found.rise), found.features)[X.columns]
    np.testing.assert_allclose(ours, theirs.importances_mean, rtol=0.1)  # each has its own shuffles


def test_curves_and_maps_are_scikit_learns(monkeypatch):
    monkeypatch.setattr("ensemblr.model.explain.dependence.MAP_ROWS", 100)
    X, truth, model = known(triple=1.0)
    found = ensemblr.explain(model, features="x2,x0")
    points = {name: own["value"].to_numpy() for name, own in found.dependence.groupby("feature")}
    for names, ours in ((["x2"], found.dependence[:15]), (["x2", "x0"], found.maps)):
        grid = {name: points[name] for name in names}
        theirs = partial_dependence(truth, X, names, custom_values=grid)["average"]
        np.testing.assert_allclose(ours["prediction"], theirs.ravel())


def test_only_a_real_interaction_is_mapped_and_its_strength_is_its_spread():
    found = ensemblr.explain(known(rows=300)[2])
    first, *others = found.interactions.itertuples()
    assert {first.feature, first.other_feature} == {"x0", "x1"}
    assert first.strength == pytest.approx(1.0, rel=0.15)  # 3 × sd(x0) × sd(x1)
    assert max(each.strength for each in others) < 1e-9
    assert len(found.maps) == 15 * 15
    assert "act independently" in str(ensemblr.explain(soil_model_of_lines()))


@cache
def soil_model_of_lines():
    return ensemblr.fit(soils(), "y", learners=OLS, **CHEAP)


def test_a_map_knows_where_there_are_no_data():
    X, _, model = known(rows=300)
    found = ensemblr.explain(model, X[X["x0"] * X["x1"] < 0], features="x0,x1")
    product = found.maps["value"] * found.maps["other_value"]
    assert not found.maps["rows_nearby"][product > 0.3].any()
    assert found.maps["rows_nearby"][product < 0].all()
    (best,) = found.document().blocks[-4].columns[-1].cells
    assert float(best) < found.maps["prediction"].max() - 1


@pytest.mark.parametrize(
    ("triple", "budget", "exact", "slack"),
    [(2.0, 60_000, True, 1e-9), (0.0, 800, False, 1e-9), (2.0, 800, False, 0.03)],
)
def test_a_breakdown_has_the_shapley_values(monkeypatch, triple, budget, exact, slack):
    monkeypatch.setattr(shapley, "MOST_PREDICTIONS", budget)
    X, truth, model = known(triple, rows=100)
    found = ensemblr.explain(model, sample=X.iloc[7])
    expected = by_definition(truth.predict, X.to_numpy()[7], X.to_numpy())
    ours = found.breakdown.set_index("feature").loc[X.columns]
    np.testing.assert_allclose(ours["shap"], expected, atol=slack)
    np.testing.assert_allclose(ours["prediction"], truth.predict(X)[7])
    assert found.explainers["y"].breakdown.exact == exact


def test_every_row_of_a_small_table_has_shap_values_near_the_true_ones():
    X, _, model = known(rows=458)
    values = ensemblr.explain(model).shap.pivot(index="row", columns="feature", values="shap")
    assert list(values.index) == list(range(458))
    np.testing.assert_allclose(values["x3"], X["x3"] - X["x3"].mean(), atol=0.1)


@pytest.mark.parametrize("classes", [2, 3])
def test_classes_are_explained_by_their_probabilities(classes):
    model, rows = grade_model(classes), graded(classes)
    found = ensemblr.explain(model, rows, row=5)
    own = found.importance.query("model == 'ens2'")
    assert own["feature"].iloc[0] == "dose"
    assert own["held_out_brier"].iloc[0] == pytest.approx(model.predictor.provenance.cv["brier"])
    assert own["importance"].iloc[0] > 0.1
    curve = found.dependence.query("model == 'ens2' and feature == 'soil' and value == 'clay'")
    assert tuple(curve["class"]) == model.classes
    expected = model.predict_proba(rows.assign(soil="clay")).mean(axis=0)
    np.testing.assert_allclose(curve["prediction"], expected)
    parts = found.shap.query("model == 'ens2'").groupby(["row", "class"])
    totals = (parts["shap"].sum() + parts["base"].first()).unstack()
    np.testing.assert_allclose(totals, model.predict_proba(rows), atol=1e-9)
    assert f"The predicted grade is {model.predict(rows)[4]}, with probability" in str(found)


def test_a_derived_feature_follows_its_columns(tmp_path):
    rows = pd.DataFrame(np.random.default_rng(0).uniform(2, 4, (50, 3)), columns=[*"HCN"])
    table = rows.assign(y=10 * rows["H"] / rows["C"] + rows["N"])
    options = {"derive": "ratio=H/C", "features": "N", "learners": "linear", **CHEAP}
    model = ensemblr.fit(table, "y", out=tmp_path / "m", **options)
    found = ensemblr.explain(tmp_path / "m", sample={"H": 3, "C": 2.5, "N": 3})
    rises = found.importance.set_index("feature")["importance"]
    assert rises["ratio"] > rises[["H", "C"]].max() > rises[["H", "C"]].min() > rises["N"]
    for point in found.dependence.query("feature == 'C'").itertuples():
        assert point.prediction == pytest.approx(model.predict(rows.assign(C=point.value)).mean())
    ratio = found.dependence.query("feature == 'ratio'")
    assert np.polyfit(ratio["value"], ratio["prediction"], 1)[0] == pytest.approx(10, rel=0.03)
    assert set(found.breakdown["feature"]) == {*"HCN"}
    assert found.breakdown["prediction"][0] == pytest.approx(15, rel=0.02)
    assert {*found.maps["feature"], *found.maps["other_feature"]} == {"H", "C"}


class Talker(LinearRegression):
    def rules(self, features, target):
        return [f"{target} from {', '.join(features)}"]


def test_rules_come_from_any_member_that_has_them():
    learners = [ensemblr.Learner("talker", Talker())]
    model = ensemblr.fit(soils(), "y", learners=learners, log_target=True, **CHEAP)
    rule = "ln(y) from dose, soil=clay, soil=loam, soil=sand, noise"
    assert ensemblr.explain(model).rules == {"talker": [rule]}
    assert ensemblr.explain(soil_model()).rules["hyfis"][0].startswith("IF dose is")
