import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import ensemblr
from ensemblr import EnsembleRegressor
from tests.evaluation.test_evaluate import Flaky
from tests.helpers import simulated

CHEAP = EnsembleRegressor(["linear", "knn", "gbrt"], repeats=1)


def untidy(rows=60, seed=0):
    X = simulated(rows, seed=seed).assign(kind=np.resize(["a", "b", None], rows))
    X.loc[::9, "x2"] = np.nan
    return X, X.pop("y") + 5 * (X["kind"] == "a")


def test_scikit_learns_estimator_checks():
    check_estimator(CHEAP, on_skip=None)


def test_with_no_options_on_text_columns_and_empty_cells():
    model, (X_new, y_new) = EnsembleRegressor().fit(*untidy(40)), untidy(seed=1)
    assert len(model.weights_) >= 10
    assert model.score(X_new[X_new.columns[::-1]], y_new) > 0.85


def test_in_a_pipeline_under_cross_validation():
    X = simulated(60)
    y = X.pop("y")
    assert cross_val_score(make_pipeline(StandardScaler(), CHEAP), X, y, cv=3).min() > 0.6


def test_it_is_the_model_that_fit_saves():
    X, y = untidy()
    options = {"learners": "knn,linear,sma-gbrt", "folds": 3, "repeats": 1}
    saved = ensemblr.fit(X.assign(y=y), "y", jobs=1, **options)
    assert np.array_equal(EnsembleRegressor(**options).fit(X, y).predict(X), saved.predict(X))


def test_intervals_cover_new_observations():
    X_new, y_new = untidy(3000, seed=1)
    lower, upper = clone(CHEAP).fit(*untidy(200)).predict_interval(X_new, 0.8).T
    assert 0.74 < np.mean((lower <= y_new) & (y_new <= upper)) < 0.88


def test_a_failed_learner_is_named_and_left_out():
    model = EnsembleRegressor(["linear", ensemblr.Learner("flaky", Flaky())], folds=4)
    with pytest.warns(RuntimeWarning, match="flaky failed"):
        assert model.fit(*untidy(40)).weights_ == {"linear": 1}


def test_a_factor_of_numerals_and_a_word_is_a_category_but_a_measurement_with_a_typo_is_not():
    X, y = untidy()
    engine = np.resize(["3", "4", "6", "4", "rotary"], len(X))
    X, y = X.assign(engine=engine), y + 50 * (engine == "rotary")
    with pytest.warns(UserWarning, match="categories.*'engine'"):
        assert clone(CHEAP).fit(X[:45], y[:45]).score(X[45:], y[45:]) > 0.9
    X["x1"] = ["1.o", *X["x1"].astype(str)[1:]]
    with pytest.raises(ensemblr.InputError, match=r"row 1, column 'x1': '1\.o'.*astype"):
        clone(CHEAP).fit(X, y)


def test_the_classifier_passes_scikit_learns_checks():
    check_estimator(ensemblr.EnsembleClassifier(["linear", "knn"], folds=3, repeats=1))


def test_a_two_dimensional_y_is_several_targets_each_on_its_own_rows():
    table = simulated().assign(z=lambda t: t["x2"].where(t.index % 4 > 0))
    X, options = table[["x0", "x1", "x2"]], {"learners": "linear,knn", "repeats": 1}
    both = ensemblr.EnsembleRegressor(**options).fit(X, table[["y", "z"]])
    known = table["z"].notna()
    alone = ensemblr.EnsembleRegressor(**options).fit(X[known], table["z"][known])
    assert np.array_equal(both.predict(X)[:, 1], alone.predict(X))
    assert (both.weights_["z"], both.predict_interval(X).shape) == (alone.weights_, (40, 2, 2))


@pytest.mark.parametrize("as_array", [False, True])
def test_save_predict_and_explain_take_the_estimator(tmp_path, as_array):
    table = simulated()
    X = table.drop(columns="y")
    estimator = ensemblr.EnsembleRegressor("linear,knn", repeats=1)
    expected = estimator.fit(X.to_numpy() if as_array else X, table["y"]).predict(X.to_numpy())
    loaded = ensemblr.load(ensemblr.save(estimator, tmp_path / "m").path)
    assert np.array_equal(loaded.predict(X), expected)
    assert np.array_equal(ensemblr.predict(estimator, X)["prediction"], expected)
    assert "optimistic" in loaded.description
    assert ensemblr.explain(estimator).importance["feature"][0] == "x0"


def test_errors_name_keywords_and_no_command_line_option():
    table = simulated()
    X, y = table.drop(columns="y"), table["y"]
    fitted = ensemblr.EnsembleRegressor("linear", repeats=1).fit(X, y)
    for attempt, cause in (
        (lambda: ensemblr.EnsembleRegressor(repeats=0).fit(X, y), "^repeats must"),
        (lambda: ensemblr.EnsembleRegressor(log_target=True).fit(X, -y), "^log_target needs"),
        (lambda: fitted.predict(X.assign(x0="<0.1")), "<0.1"),
        (lambda: fitted.predict_interval(X, level=90), "^level must"),
    ):
        with pytest.raises(ensemblr.InputError, match=cause) as caught:
            attempt()
        assert "--" not in str(caught.value)
