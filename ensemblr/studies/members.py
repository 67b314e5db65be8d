"""Inside an evaluation: its members' weights and errors, its candidates, and its folds."""

import numpy as np
import pandas as pd

from ensemblr.display.document import settings_text
from ensemblr.evaluation.outcome import Outcome
from ensemblr.evaluation.resampling.folds import deal_folds
from ensemblr.evaluation.scoreboard import fold_errors
from ensemblr.seeds import seed_for
from ensemblr.task.metrics import scores_by

RESPLITS = 10


def ranked_members(outcome: Outcome) -> list[str]:
    return sorted(outcome.members, key=lambda name: (outcome.cv.final.rmse[name], name))


def fold_weights(outcome: Outcome) -> pd.DataFrame:
    """The default ensemble's weights, outer folds × members. Without nesting it has no rows."""
    weights = [blends[outcome.default].weights for blends in outcome.stack.fold_blends]
    return pd.DataFrame(weights, columns=ranked_members(outcome), dtype=float)


def membership(outcome: Outcome) -> pd.DataFrame:
    """For each learner, its part in the default ensemble over the outer folds and in the end."""
    weights = fold_weights(outcome)
    firsts = pd.Series([next(iter(b[outcome.default].weights)) for b in outcome.stack.fold_blends])
    columns = {
        "ranked_first": {name: (firsts == name).mean() for name in weights},
        "chosen": (weights != 0).mean(),
        "mean_weight": weights.mean(),
        "sd_weight": weights.std(),
        "final_weight": outcome.stack.blends[outcome.default].weights,
    }
    return pd.DataFrame(columns, index=weights.columns.rename("learner"))


def error_correlation(outcome: Outcome) -> pd.DataFrame:
    """Pearson correlations between the learners' held-out errors."""
    errors = {n: outcome.stack.predicted[n] - outcome.observed for n in ranked_members(outcome)}
    return pd.DataFrame(errors).corr().rename_axis("learner")


def fold_rmse(outcome: Outcome, models: list[str]) -> pd.DataFrame:
    """Outer folds × models."""
    errors = fold_errors(outcome)
    folds = [(r, f) for r, splits in enumerate(outcome.cv.plan.repeats) for f in range(len(splits))]
    index = pd.MultiIndex.from_tuples(folds, names=["repeat", "fold"])
    return pd.DataFrame({name: errors.fold_rmse(name) for name in models}, index)


def stability(outcome: Outcome, models: list[str]) -> pd.DataFrame:
    """The spread of per-fold RMSE, on the shared folds and on a new split of all the repeats.

    The second is how caretEnsemble 2 scores a stack. Its folds are larger by the number of
    repeats, so it shrinks the spread of any model by about the root of that number.
    """
    shared, observed = fold_rmse(outcome, models), outcome.observed
    rng = np.random.default_rng(seed_for(outcome.protocol.seed, "resplit"))
    resplits = deal_folds(observed, None, outcome.protocol.folds, rng, RESPLITS)
    resplit = pd.DataFrame(
        {
            name: np.concatenate(
                [scores_by(f, observed, outcome.stack.predicted[name])["rmse"] for f in resplits]
            )
            for name in models
        }
    )
    columns = {
        "mean_rmse": shared.mean(),
        "sd_rmse": shared.std(),
        "cov": shared.std() / shared.mean(),
        "resplit_cov": resplit.std() / resplit.mean(),
    }
    return pd.DataFrame(columns).rename_axis("model")


def candidates(outcome: Outcome) -> pd.DataFrame:
    """Every candidate of the learners that were tuned, with the RMSE that it was judged by."""
    rows = [
        (name, settings_text(candidate), rmse, candidate == outcome.cv.final.candidates[name])
        for name in ranked_members(outcome)
        if len(trials := outcome.cv.trials[name]) > 1
        for candidate, rmse in trials
    ]
    return pd.DataFrame(rows, columns=["learner", "candidate", "rmse", "chosen"])
