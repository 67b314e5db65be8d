"""The fits of `study features`: each outer fold's own ensemble, on other sets of features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from ensemblr.arrays import Ints
from ensemblr.engine.split import Split
from ensemblr.errors import RunError
from ensemblr.evaluation.choices import Choices
from ensemblr.evaluation.ensembles import Ensemble
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.evaluation.held_out import HeldOut
from ensemblr.evaluation.learners import LearnerSetup, choose_learners
from ensemblr.options.groups import Options
from ensemblr.plugin.registry import Registry
from ensemblr.plugin.space import Candidate
from ensemblr.studies.elimination import REFITS, FoldModel, eliminate, feature_counts, predict_from


@dataclass(frozen=True)
class Path:
    """By number of features: the held-out predictions, each fold's features, and the final ones."""

    held_out: HeldOut
    by_fold: dict[int, list[Ints]]
    final: dict[int, Ints]


class Refits:
    def __init__(self, evaluation: Evaluation, options: Options, registry: Registry) -> None:
        self._evaluation, self._engine = evaluation, evaluation.run.side_engine()
        rows, task = len(evaluation.samples), evaluation.task.name
        self._setups_for = cache(
            lambda count: choose_learners(options, registry, (rows, count), task).setups
        )

    def path(self) -> Path:
        counts = feature_counts(self._evaluation.samples.X.shape[1])
        models = self._models(counts, final=True)
        *folds, final = self._run(
            [partial(eliminate, self._engine.bench, m, counts) for m in models]
        )
        predicted = {
            str(count): np.concatenate([steps[at][1] for steps in folds])
            for at, count in enumerate(counts)
        }
        return Path(
            HeldOut(self._evaluation.cv.plan, predicted),
            {count: [steps[at][0] for steps in folds] for at, count in enumerate(counts)},
            {count: final[at][0] for at, count in enumerate(counts)},
        )

    def without(self, sets: Mapping[str, Ints]) -> HeldOut:
        """By name, the held-out predictions without each set of features."""
        every = np.arange(self._evaluation.samples.X.shape[1])
        left = [np.delete(every, columns) for columns in sets.values()]
        models = self._models([len(columns) for columns in left], final=False)
        pieces = [
            partial(predict_from, self._engine.bench, m, kept) for kept in left for m in models
        ]
        found = iter(self._run(pieces))
        predicted = {name: np.concatenate([next(found) for _ in models]) for name in sets}
        return HeldOut(self._evaluation.cv.plan, predicted)

    def _run(self, pieces: Sequence[partial[Any]]) -> list[Any]:
        found = self._engine.run(pieces, "Refitting on fewer features", resumable=True)
        if REFITS in self._engine.failed:
            raise RunError(f"{self._engine.failed[REFITS]} Leave it out of --learners.")
        return found[REFITS]

    def _models(self, counts: Sequence[int], final: bool) -> list[FoldModel]:
        """One for each outer fold, and with `final` one for all the rows."""
        evaluation = self._evaluation
        cv, stack, rows = evaluation.cv, evaluation.stack, np.arange(len(evaluation.samples))
        chosen: list[tuple[Split, Choices, dict[str, Ensemble]]]
        chosen = list(zip(cv.plan.outer, cv.inner, stack.fold_ensembles, strict=True))
        chosen += [(Split(rows, rows[:0]), cv.final, stack.ensembles)] * final
        models = []
        for split, choices, ensembles in chosen:
            ensemble = evaluation.run.default(ensembles)[1]
            settings = {
                count: {n: self._suited(n, choices.candidates[n], count) for n in ensemble.used}
                for count in counts
            }
            models.append(FoldModel(split, ensemble, settings))
        return models

    def _suited(self, name: str, chosen: Candidate, count: int) -> Candidate:
        """A space may depend on the number of features; the candidate in its place stands in."""
        before = self._evaluation.run.setups[name].candidates
        setup: LearnerSetup | None = self._setups_for(count).get(name)
        if not (before and setup and (now := setup.candidates)) or chosen in now:
            return chosen
        return now[round(before.index(chosen) / max(len(before) - 1, 1) * (len(now) - 1))]
