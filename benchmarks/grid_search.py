"""Tuning in ensemblr against the same work in scikit-learn, in CPU time on one core.

    python -m benchmarks.grid_search TABLE.csv

TABLE.csv has its target last. The peer takes several minutes.
"""

import argparse
import warnings
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import randint, uniform
from sklearn import ensemble, gaussian_process, linear_model, model_selection
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from xgboost import XGBRegressor

import ensemblr
from benchmarks.timing import cpu_seconds
from ensemblr.evaluation.learners import choose_learners
from ensemblr.options.groups import Options
from ensemblr.plugin.registry import Registry
from ensemblr_learners.trees.tuned_boosting import SMABoostingRegressor

MSE = "neg_mean_squared_error"


def twin(name, candidate, features):
    """The library's nearest estimator. Where it does less work than ours, the peer gains."""
    get, kernels = candidate.get, gaussian_process.kernels
    match name:
        case "rf":
            extra = get("splitrule") == "extratrees"
            forest = ensemble.ExtraTreesRegressor if extra else ensemble.RandomForestRegressor
            split = get("min_node_size") + 1
            trees = get("n_estimators")
            return forest(trees, max_features=get("mtry"), min_samples_split=split, bootstrap=True)
        case "svr":
            return SVR(C=get("C"), gamma=get("sigma_factor") / features, tol=get("tol"))
        case "ann":  # one start to our three
            steps = get("max_iter", 100)
            return MLPRegressor(
                hidden_layer_sizes=get("size"),
                activation="logistic",
                solver="lbfgs",
                alpha=get("decay"),
                max_iter=steps,
            )
        case "xgb":
            return XGBRegressor(**candidate, tree_method="exact", n_jobs=1)
        case "knn":
            return KNeighborsRegressor(get("k"), weights=get("weights"))
        case "gp":  # one process to our several
            kernel = 1.0 * kernels.Matern(np.ones(features), nu=2.5) + 1.0 * kernels.DotProduct()
            return gaussian_process.GaussianProcessRegressor(kernel + kernels.WhiteKernel())
        case "gbrt":
            return ensemble.GradientBoostingRegressor()
        case "linear":
            return linear_model.Ridge(**candidate)


def outer_loop(X, y, labels, estimator, grid):
    for fold in np.unique(labels):
        train = labels != fold
        inner = model_selection.PredefinedSplit(labels[train])
        search = model_selection.GridSearchCV(estimator, grid, cv=inner, scoring=MSE)
        search.fit(X[train], y[train]).predict(X[~train])


def default_learners_in_scikit_learn(X, y, labels):
    """The peer is spared the learners that have no twin."""
    setups = choose_learners(Options(), Registry(), X.shape).setups
    for name, setup in setups.items():
        models = [twin(name, candidate, X.shape[1]) for candidate in setup.candidates or []]
        if models and models[0] is not None:
            pipeline = Pipeline([("scale", StandardScaler()), ("model", models[0])])
            outer_loop(X, y, labels, pipeline, {"model": models})
    ranges = {"max_depth": randint(3, 11), "n_estimators": randint(50, 501)}
    ranges |= {"learning_rate": uniform(0.01, 0.29), "subsample": uniform(0.1, 0.9)}
    ranges |= {"min_samples_split": randint(2, 21)}
    booster = ensemble.GradientBoostingRegressor()
    search = model_selection.RandomizedSearchCV(
        booster, ranges, n_iter=setups["sma-gbrt"].budget, cv=3, random_state=0
    )
    model_selection.cross_val_predict(search, X, y, cv=model_selection.PredefinedSplit(labels))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    table = pd.read_csv(parser.parse_args().table)
    X, y = table.iloc[:, :-1].to_numpy(), table.iloc[:, -1].to_numpy()
    y = (y - y.mean()) / y.std()
    labels = np.random.default_rng(0).permutation(len(y)) % 10
    warnings.simplefilter("ignore")

    def evaluate(**options):
        return ensemblr.evaluate(table, table.columns[-1], jobs=1, **options).table

    def compare(title, ours, peer):
        print(f"{title}: {ours:.2f} s against {peer:.2f} s, {peer / ours:.1f}×", flush=True)

    evaluate(folds=2, repeats=1)  # loads the kernels
    ours, tuned = cpu_seconds(lambda: SMABoostingRegressor(10, 10, random_state=0).fit(X, y))
    boosters = [ensemble.GradientBoostingRegressor(**candidate) for candidate, _ in tuned.trials_]
    peer = cpu_seconds(lambda: [model_selection.cross_val_score(b, X, y, cv=5) for b in boosters])
    compare(f"sma-gbrt, the same {len(boosters)} candidates on 5 folds", ours, peer[0])

    for estimator, grid in (
        (linear_model.Ridge(), {"alpha": [0.1, 1, 10]}),
        (ensemble.ExtraTreesRegressor(30), {"min_samples_leaf": [1, 3, 5]}),
    ):
        learner = ensemblr.Learner("plugin", estimator, grid)
        ours = cpu_seconds(partial(evaluate, learners=[learner], folds=labels))[0]
        peer = cpu_seconds(partial(outer_loop, X, y, labels, estimator, grid))[0]
        compare(f"{type(estimator).__name__} with no fast path", ours, peer)

    ours = cpu_seconds(lambda: evaluate(folds=labels))[0]
    peer = cpu_seconds(lambda: default_learners_in_scikit_learn(X, y, labels))[0]
    compare("the default learners, nested, one repeat", ours, peer)


if __name__ == "__main__":
    main()
