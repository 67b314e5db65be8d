"""How well 90% intervals do on rows that the model never saw.

    python -m benchmarks.interval_coverage DATA_FOLDER [--only cases|hydrochar] [--mapie]

DATA_FOLDER holds cases/*.csv (target last) and hydrochar_hhv.csv. The score is Winkler's: the
width, plus 20 times any miss. It is given as a ratio to that of one width for all rows, round the
same predictions. --mapie needs `pip install mapie`, and wraps the same learners.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

import ensemblr
from benchmarks.tables import split
from ensemblr.model.intervals.conformal import Calibration
from ensemblr.model.predictor import UNLIKE

LEVEL = 0.9
FEEDSTOCK = ["C", "H", "N", "O"]
INPUTS = [*FEEDSTOCK, "water", "VM", "FC", "ash", "temp_C", "time_min"]
FEEDSTOCK_FOLDS = 4
PLAIN = "one width"


def ours(train, test, target, options):
    """By method, a table of prediction, lower, upper and flagged."""
    result = ensemblr.evaluate(train, target, **options)
    model = ensemblr.fit(result, jobs=1)
    found = model.predict_table(test, LEVEL)
    held_out = result.predictions[result.predictions["model"] == result.default]
    errors = (held_out["observed"] - held_out["predicted"]).abs().to_numpy()
    units = model.predictor.calibration.units
    reach = Calibration.of(errors, np.ones(len(errors)), units, on_logs=False).reach(LEVEL)
    return {
        PLAIN: found.assign(lower=found["prediction"] - reach, upper=found["prediction"] + reach),
        "ensemblr": found.assign(flagged=found["note"].str.contains(UNLIKE)),
    }


def mapie(train, test, target, options):
    from mapie.conformity_scores import ResidualNormalisedScore
    from mapie.regression import CrossConformalRegressor, SplitConformalRegressor

    X, new = (each[train.columns.drop(target)].fillna(train.median()) for each in (train, test))
    X, new, y, cut = X.to_numpy(), new.to_numpy(), train[target].to_numpy(), len(train) * 6 // 10
    estimator = ensemblr.EnsembleRegressor(options["learners"], repeats=options["repeats"])
    # Its default model of the errors is a line, which gives absurd widths on small tables.
    trees = ExtraTreesRegressor(min_samples_leaf=3, random_state=0)
    share = min(0.5, 1 - 10 / (len(train) - cut))  # for the trees; 10 rows must calibrate
    score = ResidualNormalisedScore(trees, split_size=share, random_state=0)
    scaled = SplitConformalRegressor(estimator, LEVEL, score, prefit=False)
    fitted = {
        "MAPIE CV+": CrossConformalRegressor(estimator, LEVEL, random_state=0).fit_conformalize(
            X, y
        ),
        "MAPIE scaled": scaled.fit(X[:cut], y[:cut]).conformalize(X[cut:], y[cut:]),
    }
    found = {}
    for name, each in fitted.items():
        predicted, ends = each.predict_interval(new, allow_infinite_bounds=True)
        columns = {"prediction": predicted, "lower": ends[:, 0, 0], "upper": ends[:, 1, 0]}
        found[name] = pd.DataFrame(columns, test.index)
    return found


def measures(found, observed):
    miss = (found["lower"] - observed).clip(lower=0) + (observed - found["upper"]).clip(lower=0)
    thirds = (miss == 0).groupby(pd.qcut(found["prediction"].rank(method="first"), 3, labels=False))
    return {
        "score": (found["upper"] - found["lower"] + 2 / (1 - LEVEL) * miss).mean(),
        "coverage": (miss == 0).mean(),
        **{f"third {at + 1}": rate for at, rate in thirds.mean().items()},
        "flagged": found["flagged"].mean() if "flagged" in found else np.nan,
    }


def compared(splits, target, methods, options):
    """Means over the splits, one row for each method."""
    rows = [
        {"method": name} | measures(found, test[target])
        for train, test in splits
        for method in methods
        for name, found in method(train, test, target, options).items()
    ]
    means = pd.DataFrame(rows).groupby("method").mean()
    thirds = means.filter(like="third")
    ratio = means["score"] / means.loc[PLAIN, "score"]
    return means.drop(columns=thirds.columns).assign(ratio=ratio, worst_third=thirds.min(axis=1))


def by_feedstock(table):
    """Every feedstock is tested once, by a model that saw none of its rows."""
    feedstocks = table.groupby(FEEDSTOCK, dropna=False).ngroup().to_numpy()
    folds = np.random.RandomState(0).permutation(feedstocks.max() + 1)[feedstocks] % FEEDSTOCK_FOLDS
    return [(table[folds != fold], table[folds == fold]) for fold in range(FEEDSTOCK_FOLDS)]


def show(title, table):
    print(f"{title}\n{table.round(3).to_string()}\n", flush=True)
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["cases", "hydrochar"])
    parser.add_argument("--mapie", action="store_true")
    parser.add_argument("--seeds", type=int, default=3, help="splits of each table")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--learners")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    options = {"repeats": given.repeats, "learners": given.learners, "jobs": given.jobs}

    if given.only != "hydrochar":
        if not (paths := sorted(given.folder.glob("cases/*.csv"))):
            parser.error(f"{given.folder} has no cases/*.csv")
        methods, tables = [ours, mapie] if given.mapie else [ours], []
        for path in paths:
            table = pd.read_csv(path)
            splits = [split(table, seed) for seed in range(given.seeds)]
            tables.append(show(path.stem, compared(splits, table.columns[-1], methods, options)))
        means = pd.concat(tables).drop(columns="score").groupby("method").mean()
        show(f"mean of {len(tables)} tables", means)
    if given.only != "cases":
        splits = by_feedstock(pd.read_csv(given.folder / "hydrochar_hhv.csv"))
        for title, group in (("without --group", None), ("with --group", FEEDSTOCK)):
            own = options | {"features": INPUTS, "group": group}
            show(f"new feedstocks, {title}", compared(splits, "char_HHV", [ours], own))


if __name__ == "__main__":
    main()
