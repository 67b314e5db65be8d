"""Scores an evaluation's predictions."""

import numpy as np
import pandas as pd

from ensemblr.evaluation.fold_errors import FoldErrors
from ensemblr.evaluation.outcome import Outcome
from ensemblr.task.metrics import scores, scores_by

METRICS = ("r2", "rmse", "nrmse", "mae")


def fold_errors(outcome: Outcome) -> FoldErrors:
    squares = {name: (p - outcome.observed) ** 2 for name, p in outcome.stack.predicted.items()}
    return FoldErrors(outcome.cv.plan, squares)


def score_table(outcome: Outcome) -> pd.DataFrame:
    """One row per model, best CV RMSE first."""
    plan, observed, errors = outcome.cv.plan, outcome.observed, fold_errors(outcome)
    rows = []
    for name, kind in outcome.kinds.items():
        predicted = outcome.stack.predicted[name]
        cv = scores(observed, predicted, plan.held_out_repeats)
        parts = {"cv": cv, "final_fit": scores(outcome.samples.y, outcome.final_fit[name])}
        if outcome.test:
            parts["test"] = scores(outcome.test.y, outcome.on_test[name])
        per_fold, factor = (
            scores(observed, predicted, plan.held_out_splits),
            errors.interval_factor(name),
        )
        optimistic = outcome.stack.optimistic[name]
        un_nested = (
            cv if optimistic is predicted else scores(observed, optimistic, plan.held_out_repeats)
        )
        rows.append(
            {"model": name, "kind": kind}
            | {f"{part}_{m}": found[m] for part, found in parts.items() for m in METRICS}
            | {
                "cv_rmse_low": cv["rmse"] / factor,
                "cv_rmse_high": cv["rmse"] * factor,
                "cv_squared_correlation": cv["squared_correlation"],
                "unnested_rmse": un_nested["rmse"],
                "caret_rmse": per_fold["rmse"],
                "caret_mae": per_fold["mae"],
                "caret_squared_correlation": per_fold["squared_correlation"],
            }
        )
    rows.sort(key=lambda row: row["cv_rmse"])
    return pd.DataFrame(rows).set_index("model")


def held_out_predictions(outcome: Outcome, models: list[str]) -> pd.DataFrame:
    plan = outcome.cv.plan
    cells = {
        "repeat": plan.held_out_repeats,
        "fold": plan.held_out_folds,
        "row": outcome.samples.rows[plan.held_out_rows],
        "observed": outcome.observed,
    }
    return pd.DataFrame(
        {"model": np.repeat(np.array(models, object), len(plan.held_out_rows))}
        | {name: np.tile(values, len(models)) for name, values in cells.items()}
        | {"predicted": np.concatenate([outcome.stack.predicted[name] for name in models])}
    )


def scores_by_category(outcome: Outcome, models: list[str]) -> pd.DataFrame | None:
    """CV scores within each category of `--by`, against that category's own mean."""
    if outcome.samples.by is None:
        return None
    plan = outcome.cv.plan
    codes, categories = pd.factorize(outcome.samples.by[plan.held_out_rows], sort=True)
    parts = codes * len(plan.repeats) + plan.held_out_repeats
    counts = np.bincount(codes) // len(plan.repeats)
    frames = []
    for name in models:
        found = scores_by(parts, outcome.observed, outcome.stack.predicted[name])
        means = {m: found[m].reshape(len(categories), -1).mean(axis=1) for m in METRICS}
        frames.append(pd.DataFrame({"category": categories, "model": name, "rows": counts} | means))
    return pd.concat(frames, ignore_index=True)
