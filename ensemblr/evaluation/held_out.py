"""Tables of held-out predictions, and the ensembles that follow from them by array operations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.evaluation.ensembles import Blend, top_k_blends
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.plugin.search import Trial
from ensemblr.plugin.space import Candidate
from ensemblr.task.metrics import rmse_of_rows


@dataclass(frozen=True, eq=False)
class Choices:
    """What one set of held-out rows says: each learner's best candidate, and its predictions."""

    observed: Floats
    candidates: dict[str, Candidate]
    predictions: dict[str, Floats]
    rmse: dict[str, float]

    def add(
        self, name: str, candidates: Sequence[Candidate], table: Floats, repeats: Ints
    ) -> Floats:
        """Keep the best of a candidates × rows table, and return every candidate's RMSE."""
        rmse = rmse_of_rows(table, self.observed, repeats)
        best = int(rmse.argmin())
        self.candidates[name], self.rmse[name] = candidates[best], float(rmse[best])
        self.predictions[name] = table[best].copy()
        return rmse

    def blends(self, members: Sequence[str], stacker: str) -> dict[str, Blend]:
        predictions = {name: self.predictions[name] for name in members}
        return top_k_blends(predictions, self.rmse, self.observed, stacker)


@dataclass(frozen=True, eq=False)
class Stack:
    """Learners and ensembles on the plan's cells.

    `optimistic` uses the final model's candidates and weights, which saw those same cells, as
    caret does. Without nesting, `predicted` is that too.
    """

    blends: dict[str, Blend]
    fold_blends: list[dict[str, Blend]]
    predicted: dict[str, Floats]
    optimistic: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """`final` chooses from the outer folds, and each of `inner` from one outer fold's own splits.

    `predicted` holds each learner's outer predictions at the inner choices. `trials` are the
    candidates that the final model chose from, with their RMSE.
    """

    plan: Plan
    final: Choices
    inner: list[Choices]
    predicted: dict[str, Floats]
    trials: dict[str, list[Trial]]

    def stack(self, members: Sequence[str], stacker: str) -> Stack:
        blends = self.final.blends(members, stacker)
        optimistic = self.final.predictions | {
            name: blend.combine(self.final.predictions) for name, blend in blends.items()
        }
        if not self.inner:
            return Stack(blends, [], optimistic, optimistic)
        fold_blends = [choices.blends(members, stacker) for choices in self.inner]
        ends = np.cumsum([len(split.test) for split in self.plan.outer])[:-1]
        pieces = zip(*(np.split(self.predicted[name], ends) for name in members), strict=True)
        by_fold = [dict(zip(members, piece, strict=True)) for piece in pieces]
        ensembles = {
            name: np.concatenate(
                [own[name].combine(fold) for own, fold in zip(fold_blends, by_fold, strict=True)]
            )
            for name in blends
        }
        return Stack(blends, fold_blends, self.predicted | ensembles, optimistic)
