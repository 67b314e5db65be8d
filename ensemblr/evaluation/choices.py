"""Tuning, ranking and weighting, as array operations on held-out predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.engine.split import Split
from ensemblr.evaluation.ensembles import Ensemble, top_k_ensembles
from ensemblr.evaluation.held_out import HeldOut
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.plugin.search import Trial
from ensemblr.plugin.space import Candidate
from ensemblr.plugin.stacker import Stacker
from ensemblr.task.bounds import Bounds
from ensemblr.task.task import Task


@dataclass(frozen=True, eq=False)
class Choices:
    """What one set of held-out rows says: each learner's best candidate, and its predictions.

    Bounds hold for a model's final answer. So `errors` are within them, and `predictions`, which
    ensembles are made of, are not yet.
    """

    task: Task
    y: Floats
    bounds: Bounds
    candidates: dict[str, Candidate] = field(default_factory=dict)
    predictions: dict[str, Floats] = field(default_factory=dict)
    errors: dict[str, float] = field(default_factory=dict)

    @classmethod
    def among(cls, plan: Plan, rows: Ints, splits: Sequence[Split]) -> Self:
        """For a model that will train on `rows`, from splits of those rows."""
        task, y = plan.splitter.task, plan.splitter.y
        return cls(task, y[np.concatenate([split.test for split in splits])], task.bounds(y[rows]))

    def add(
        self, name: str, candidates: Sequence[Candidate], table: Floats, repeats: Ints | None = None
    ) -> Floats:
        """Keep the best of a candidates × rows table, and return every candidate's error."""
        errors = self.task.errors(self.y, self.task.confine(table, self.bounds), repeats)
        best = int(errors.argmin())
        self.candidates[name], self.errors[name] = candidates[best], float(errors[best])
        self.predictions[name] = table[best].copy()
        return errors

    def ensembles(self, members: Sequence[str], stacker: Stacker) -> dict[str, Ensemble]:
        predictions = {name: self.predictions[name] for name in members}
        return top_k_ensembles(predictions, self.errors, self.task.truth(self.y), stacker)


@dataclass(frozen=True, eq=False)
class Stack:
    """The final ensembles, each outer fold's own, and every model's held-out predictions.

    `unnested` uses the final candidates and weights, which saw those same rows, as caret does.
    Without nesting, `held_out` is that too, and there are no `fold_ensembles`.
    """

    ensembles: dict[str, Ensemble]
    fold_ensembles: list[dict[str, Ensemble]]
    held_out: HeldOut
    unnested: HeldOut


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """`final` chooses from the outer folds, and `inner` has each outer fold's own choices.

    `predicted` holds each learner's outer predictions at the inner choices. `trials` are the
    candidates that the final model chose from, with their errors.
    """

    plan: Plan
    final: Choices
    inner: list[Choices]
    predicted: dict[str, Floats]
    trials: dict[str, list[Trial]]

    def stack(self, members: Sequence[str], stacker: Stacker) -> Stack:
        ensembles = self.final.ensembles(members, stacker)
        unnested = HeldOut(self.plan, with_ensembles(self.final.predictions, ensembles, self.final))
        if not self.inner:
            return Stack(ensembles, [], unnested, unnested)
        weighted = {id(each): each for each in self.inner}  # folds may share their choices
        by_choices = {key: each.ensembles(members, stacker) for key, each in weighted.items()}
        fold_ensembles = [by_choices[id(each)] for each in self.inner]
        ends = np.cumsum([len(split.test) for split in self.plan.outer])[:-1]
        pieces = zip(*(np.split(each, ends) for each in self.predicted.values()), strict=True)
        by_fold = [
            with_ensembles(dict(zip(self.predicted, piece, strict=True)), own, choices)
            for piece, own, choices in zip(pieces, fold_ensembles, self.inner, strict=True)
        ]
        predicted = {name: np.concatenate([fold[name] for fold in by_fold]) for name in by_fold[0]}
        return Stack(ensembles, fold_ensembles, HeldOut(self.plan, predicted), unnested)


def with_ensembles(
    predictions: dict[str, Floats], ensembles: dict[str, Ensemble], choices: Choices
) -> dict[str, Floats]:
    """The learners' and the ensembles' answers, each within the bounds."""
    every = predictions | {name: each.combine(predictions) for name, each in ensembles.items()}
    return {name: choices.task.confine(values, choices.bounds) for name, values in every.items()}
