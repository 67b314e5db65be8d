"""The pieces of work that a worker runs. Each is a pure function of its arguments."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.engine.fitted import FittedLearner, from_log
from ensemblr.engine.preprocessing.pipeline import Pipeline
from ensemblr.errors import cause
from ensemblr.evaluation.resampling.splitter import Split
from ensemblr.plugin.learner import Job, Learner
from ensemblr.plugin.plain_loop import fit_candidate, plain_loop, require_finite
from ensemblr.plugin.search import Search, Trial, run_search
from ensemblr.plugin.space import Candidate, Space
from ensemblr.seeds import seed_for

Wanted = Mapping[str, Sequence[Candidate]]
# By learner: the value or None, why it failed or None, and its first warning or None.
Outcomes = dict[str, tuple[Any, str | None, str | None]]


@dataclass(frozen=True)
class Workbench:
    """All that a task needs besides its own rows."""

    pipeline: Pipeline
    learners: Mapping[str, Learner]
    seed: int

    def predict(self, splits: Sequence[Split], wanted: Sequence[Wanted]) -> Outcomes:
        """For each learner, one candidates × test rows array per split."""
        jobs_for = self._job_maker(splits)

        def run(learner: Learner) -> list[Floats]:
            jobs = jobs_for(learner)
            together = defaultdict(list)  # splits that want the same candidates make one call
            for position, candidates in enumerate(wanted):
                together[id(candidates[learner.name])].append(position)
            tables: dict[int, Floats] = {}
            for positions in together.values():
                candidates_of_all = wanted[positions[0]][learner.name]
                found = self._tables(learner, candidates_of_all, [jobs[p] for p in positions])
                tables.update(zip(positions, found, strict=True))
            return [tables[position] for position in range(len(splits))]

        return {name: _attempt(partial(run, self.learners[name])) for name in wanted[0]}

    def search(
        self, name: str, search: Search, space: Space, budget: int | None, splits: Sequence[Split]
    ) -> Outcomes:
        """The trials of one search, whose cost is the MSE over the splits."""
        learner = self.learners[name]
        jobs = self._job_maker(splits)(learner)
        rows = np.concatenate([split.test for split in splits])

        def cost(candidates: list[Candidate]) -> list[float]:
            errors = np.hstack(self._tables(learner, candidates, jobs)) - self.pipeline.y[rows]
            return list(np.mean(errors**2, axis=1))

        def run() -> list[Trial]:
            rng = np.random.default_rng(seed_for(self.seed, f"{name} search", rows))
            return run_search(search.propose(space, budget, rng), cost)

        return {name: _attempt(run)}

    def fit(self, name: str, candidate: Candidate, split: Split) -> Outcomes:
        """The fitted learner, and its predictions for the split's test rows."""
        learner, pipeline = self.learners[name], self.pipeline

        def run() -> tuple[FittedLearner, Floats]:
            job = self._job_maker([Split(split.train, split.test[:0])])(learner)[0]
            model = fit_candidate(learner.estimator, candidate, job)
            preprocessor = pipeline.preprocessor(pipeline.trimmed(split.train), learner.scaling)
            fitted = FittedLearner(name, candidate, model, preprocessor, self._on_logs(learner))
            predictions = fitted.predict(pipeline.X[split.test]) if len(split.test) else job.y[:0]
            require_finite(predictions)
            return fitted, predictions

        return {name: _attempt(run)}

    def _job_maker(self, splits: Sequence[Split]) -> Callable[[Learner], list[Job]]:
        """Preprocesses each training set once for all the learners that scale alike."""
        pipeline = self.pipeline
        trains = [pipeline.trimmed(split.train) for split in splits]
        features: dict[str, list[tuple[Floats, Floats]]] = {}

        def jobs_for(learner: Learner) -> list[Job]:
            if learner.scaling not in features:
                features[learner.scaling] = [
                    pipeline.features(train, split.test, learner.scaling)
                    for train, split in zip(trains, splits, strict=True)
                ]
            y = np.log(pipeline.y) if self._on_logs(learner) else pipeline.y
            return [
                Job(X, y[train], X_new, self._seed(learner, train))
                for train, (X, X_new) in zip(trains, features[learner.scaling], strict=True)
            ]

        return jobs_for

    def _seed(self, learner: Learner, train: Ints) -> int:
        return seed_for(self.seed, learner.name, train)

    def _tables(
        self, learner: Learner, candidates: Sequence[Candidate], jobs: Sequence[Job]
    ) -> list[Floats]:
        found = (learner.fast_path or plain_loop)(learner.estimator, candidates, jobs)
        tables = [np.asarray(table, np.float64) for table in found]
        if [table.shape for table in tables] != [(len(candidates), len(j.X_new)) for j in jobs]:
            raise ValueError("its fast path must return one candidates × new rows array per job")
        require_finite(np.hstack(tables))
        return [from_log(table) for table in tables] if self._on_logs(learner) else tables

    def _on_logs(self, learner: Learner) -> bool:
        # A baseline on logarithms would be a geometric mean, and easier to beat.
        return self.pipeline.log_target and learner.role != "baseline"


def _attempt(work: Callable[[], Any]) -> tuple[Any, str | None, str | None]:
    """One learner's failure must not stop the others, nor its warnings flood the terminal."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", DeprecationWarning)
        try:
            value = work()
        except MemoryError:
            return None, "it ran out of memory", None
        except Exception as error:
            return None, cause(error), None
    return value, None, " ".join(str(caught[0].message).split())[:200] if caught else None
