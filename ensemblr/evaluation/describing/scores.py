"""An evaluation's scores and predictions as tables."""

from typing import Any

import numpy as np
import pandas as pd

from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.evaluation.held_out import predictions_frame

TEST_FOLD = -1  # marks the rows of a test set among the predictions
FEWEST_SPARE_ROWS = 5  # beyond one for each category, to judge the skill within them


def score_table(evaluation: Evaluation) -> pd.DataFrame:
    """One row per model, lowest CV error first."""
    task, held_out, test = evaluation.task, evaluation.held_out, evaluation.test
    rows = []
    for name, kind in evaluation.kinds.items():
        parts = {
            "cv": held_out.scores(name),
            "final_fit": task.scores(evaluation.samples.y, evaluation.final_fit[name]),
        }
        if test:
            parts["test"] = task.scores(test.y, evaluation.on_test[name])
        low, high = held_out.interval(name)
        per_fold = held_out.scores(name, held_out.plan.held_out_splits)
        rows.append(
            {"model": name, "kind": kind}
            | {f"{part}_{m}": found[m] for part, found in parts.items() for m in task.metrics}
            | {f"cv_{task.error}_low": low, f"cv_{task.error}_high": high}
            | {f"{part}_{m}": found[m] for part, found in parts.items() for m in task.extra_metrics}
            | {f"unnested_{task.error}": evaluation.stack.unnested.error(name)}
            | {f"caret_{metric}": per_fold[metric] for metric in task.fold_metrics}
        )
    rows.sort(key=lambda row: row[f"cv_{task.error}"])
    return pd.DataFrame(rows).set_index("model")


def all_predictions(evaluation: Evaluation, models: list[str]) -> pd.DataFrame:
    """Those of the held-out rows, and then those of any test set."""
    frame = evaluation.held_out.to_frame(evaluation.samples.rows, models)
    if not (test := evaluation.test):
        return frame
    place = {"repeat": np.zeros_like(test.rows), "fold": np.full_like(test.rows, TEST_FOLD)}
    predicted = {name: evaluation.on_test[name] for name in models}
    tested = predictions_frame(evaluation.task, place | {"row": test.rows}, test.y, predicted)
    return pd.concat([frame, tested], ignore_index=True)


def scores_by_category(evaluation: Evaluation, models: list[str]) -> pd.DataFrame | None:
    """CV scores within each category of `--by`, against that category's own mean."""
    if evaluation.samples.by is None:
        return None
    held_out, task, plan = evaluation.held_out, evaluation.task, evaluation.cv.plan
    codes, categories = pd.factorize(evaluation.samples.by[plan.held_out_rows], sort=True)
    parts = codes * len(plan.repeats) + plan.held_out_repeats
    counts = np.bincount(codes) // len(plan.repeats)
    frames = []
    for name in models:
        found = task.scores_by(parts, held_out.observed, held_out.predicted[name])
        means = {m: found[m].reshape(len(categories), -1).mean(axis=1) for m in task.metrics}
        frames.append(pd.DataFrame({"category": categories, "model": name, "rows": counts} | means))
    return pd.concat(frames, ignore_index=True)


def skill_within_categories(evaluation: Evaluation) -> tuple[float, float] | None:
    """The share of the loss that the default model removes: from that of the overall mean, and
    from that of each `--by` category's own mean."""
    if evaluation.samples.by is None:
        return None
    held_out, task = evaluation.held_out, evaluation.task
    rows, first = np.unique(held_out.plan.held_out_rows, return_index=True)
    y, loss = held_out.observed[first], held_out.losses(evaluation.default).mean()
    truth = task.truth(y)

    def skill(labels: Any) -> float:
        """NaN if the categories are so small, or so uniform, that nothing varies within them."""
        means = pd.DataFrame(truth).groupby(labels).transform("mean").to_numpy()
        total = task.loss(y, means.reshape(truth.shape)).sum()
        spare = len(rows) - len(set(labels))  # each mean was fitted to the rows that it scores
        return float(1 - loss * spare / total) if spare >= FEWEST_SPARE_ROWS and total else np.nan

    return skill(np.zeros(len(rows))), skill(evaluation.samples.by[rows])
