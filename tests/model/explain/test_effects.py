import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

import ensemblr
from tests.helpers import simulated
from tests.model.models import CHEAP, soil_model, soils

OLS = [ensemblr.Learner("ols", LinearRegression())]
MEMORY = [ensemblr.Learner("memory", KNeighborsRegressor(1))]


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
    assert importance(ensemblr.fit(table, "y", **options)).min() > 0.5  # sites on both sides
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
    pytest.importorskip("shap")
    table, state = simulated(30), np.random.get_state()[1].copy()
    X = table.drop(columns="y")
    found = ensemblr.explain(ensemblr.fit(table, "y", learners=OLS, **CHEAP), X).shap
    expected = (X - X.mean()) * LinearRegression().fit(X, table["y"]).coef_
    values = found.pivot(index="row", columns="feature", values="shap")
    np.testing.assert_allclose(values, expected, atol=1e-8)
    assert (np.random.get_state()[1] == state).all()


def test_shap_values_add_up_over_features_and_over_members():
    pytest.importorskip("shap")
    model, rows = soil_model(), soils(12, seed=1)
    rows.loc[0, "dose"], rows.loc[1, "soil"] = np.nan, "peat"
    found = ensemblr.explain(model, rows).shap
    own = found[found["model"] == "ens3"].groupby("row")
    np.testing.assert_allclose(own["shap"].sum() + own["base"].first(), model.predict(rows))
    wide = found.pivot(index=["row", "feature"], columns="model", values="shap")
    np.testing.assert_allclose(wide["ens3"], wide[list(model.members)].mean(axis=1), atol=1e-9)


def test_a_wide_table_is_cut_to_its_leading_features():
    pytest.importorskip("shap")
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


class Talker(LinearRegression):
    def rules(self, features, target):
        return [f"{target} from {', '.join(features)}"]


def test_rules_come_from_any_member_that_has_them():
    learners = [ensemblr.Learner("talker", Talker())]
    model = ensemblr.fit(soils(), "y", learners=learners, log_target=True, **CHEAP)
    rule = "ln(y) from dose, soil=clay, soil=loam, soil=sand, noise"
    assert ensemblr.explain(model).rules == {"talker": [rule]}
    assert ensemblr.explain(soil_model()).rules["hyfis"][0].startswith("IF dose is")
