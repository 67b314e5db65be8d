"""Inside an evaluation: its members' weights and errors, its candidates, and its folds."""

import numpy as np
import pandas as pd

from ensemblr.display.document import settings_text
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.evaluation.resampling.folds import deal_folds
from ensemblr.seeds import seed_for

RESPLITS = 10


def tables(evaluation: Evaluation, scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    folds = fold_errors(evaluation, list(scores.index))
    long = folds.melt(var_name="model", value_name=evaluation.task.error, ignore_index=False)
    found = {"folds": long.reset_index(), "candidates": candidates(evaluation)}
    if evaluation.stack.ensembles:
        found["members"] = membership(evaluation).reset_index()
    return found


def ranked_members(evaluation: Evaluation) -> list[str]:
    return sorted(evaluation.members, key=lambda name: (evaluation.cv.final.errors[name], name))


def fold_weights(evaluation: Evaluation) -> pd.DataFrame:
    """The default ensemble's weights, outer folds × members. Without nesting it has no rows."""
    default = evaluation.default
    weights = [own[default].weights for own in evaluation.stack.fold_ensembles]
    return pd.DataFrame(weights, columns=ranked_members(evaluation), dtype=float)


def membership(evaluation: Evaluation) -> pd.DataFrame:
    """For each learner, its part in the default ensemble over the outer folds and in the end."""
    weights, stack, default = fold_weights(evaluation), evaluation.stack, evaluation.default
    firsts = pd.Series([next(iter(own[default].weights)) for own in stack.fold_ensembles])
    columns = {
        "ranked_first": {name: (firsts == name).mean() for name in weights},
        "chosen": (weights != 0).mean(),
        "mean_weight": weights.mean(),
        "sd_weight": weights.std(),
        "final_weight": stack.ensembles[default].weights,
    }
    return pd.DataFrame(columns, index=weights.columns.rename("learner"))


def error_correlation(evaluation: Evaluation) -> pd.DataFrame:
    """Pearson correlations between the learners' held-out errors."""
    held_out = evaluation.held_out
    truth = evaluation.task.truth(held_out.observed)
    errors = {n: (held_out.predicted[n] - truth).ravel() for n in ranked_members(evaluation)}
    return pd.DataFrame(errors).corr().rename_axis("learner")


def fold_errors(evaluation: Evaluation, models: list[str]) -> pd.DataFrame:
    """Outer folds × models."""
    held_out, plan = evaluation.held_out, evaluation.cv.plan
    folds = [(r, f) for r, splits in enumerate(plan.repeats) for f in range(len(splits))]
    index = pd.MultiIndex.from_tuples(folds, names=["repeat", "fold"])
    return pd.DataFrame({n: held_out.errors_by(n, plan.held_out_splits) for n in models}, index)


def stability(evaluation: Evaluation, models: list[str]) -> pd.DataFrame:
    """The spread of the per-fold error, on the shared folds and on a new split of all the repeats.

    The second is how caretEnsemble 2 scores a stack. Its folds are larger by the number of
    repeats, so it shrinks the spread of any model by about the root of that number.
    """
    shared, held_out, task = fold_errors(evaluation, models), evaluation.held_out, evaluation.task
    rng = np.random.default_rng(seed_for(evaluation.protocol.seed, "resplit"))
    resplits = deal_folds(task, held_out.observed, None, evaluation.protocol.folds, rng, RESPLITS)
    resplit = pd.DataFrame(
        {name: np.concatenate([held_out.errors_by(name, f) for f in resplits]) for name in models}
    )
    columns = {
        f"mean_{task.error}": shared.mean(),
        f"sd_{task.error}": shared.std(),
        "cov": shared.std() / shared.mean(),
        "resplit_cov": resplit.std() / resplit.mean(),
    }
    return pd.DataFrame(columns).rename_axis("model")


def candidates(evaluation: Evaluation) -> pd.DataFrame:
    """Every candidate of the learners that were tuned, with the error that it was judged by."""
    cv = evaluation.cv
    rows = [
        (name, settings_text(candidate), error, candidate == cv.final.candidates[name])
        for name in ranked_members(evaluation)
        if len(trials := cv.trials[name]) > 1
        for candidate, error in trials
    ]
    return pd.DataFrame(rows, columns=["learner", "candidate", evaluation.task.error, "chosen"])
