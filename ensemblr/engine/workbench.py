"""The pieces of work that a worker runs. Each is a pure function of its arguments."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.engine.fitted import FittedLearner
from ensemblr.engine.preprocessing.preprocessor import Preprocessor
from ensemblr.engine.preprocessing.training_data import TrainingData
from ensemblr.engine.split import Split
from ensemblr.errors import cause
from ensemblr.plugin.learner import Job, Learner
from ensemblr.plugin.plain_loop import fit_candidate, plain_loop, require_finite
from ensemblr.plugin.search import Search, Trial, run_search
from ensemblr.plugin.space import Candidate, Space
from ensemblr.seeds import seed_for
from ensemblr.task.task import TargetCoding

Wanted = Mapping[str, Sequence[Candidate]]
# By learner: the value or None, why it failed or None, and its first warning or None.
Outcomes = dict[str, tuple[Any, str | None, str | None]]


class Prepared(NamedTuple):
    """A job, and how it was made from the table."""

    job: Job
    preprocessor: Preprocessor
    coding: TargetCoding

    @property
    def is_certain(self) -> bool:
        """A training set of one class leaves nothing to fit."""
        return self.coding.shape == (1,)

    def decoded(self, table: Any, candidates: int, rows: int) -> Floats:
        table = np.asarray(table, np.float64)
        if table.shape != (shape := (candidates, rows, *self.coding.shape)):
            raise ValueError(f"it returned an array of shape {table.shape} instead of {shape}")
        require_finite(table)
        return self.coding.decode(table)


@dataclass(frozen=True)
class Workbench:
    """All that a piece of work needs besides its own rows."""

    data: TrainingData
    learners: Mapping[str, Learner]
    seed: int

    def predict(self, splits: Sequence[Split], wanted: Sequence[Wanted]) -> Outcomes:
        """For each learner, one candidates × test rows array per split."""
        prepare = self.preparer(splits)

        def run(learner: Learner) -> list[Floats]:
            prepared = prepare(learner)
            together = defaultdict(list)  # splits that want the same candidates make one call
            for position, candidates in enumerate(wanted):
                together[id(candidates[learner.name])].append(position)
            tables: dict[int, Floats] = {}
            for positions in together.values():
                candidates_of_all = wanted[positions[0]][learner.name]
                found = _tables(learner, candidates_of_all, [prepared[p] for p in positions])
                tables.update(zip(positions, found, strict=True))
            return [tables[position] for position in range(len(splits))]

        return {name: attempt(partial(run, self.learners[name])) for name in wanted[0]}

    def predict_within(
        self, name: str, candidates: Sequence[Candidate], split: Split, inner: Sequence[Split]
    ) -> Outcomes:
        """By the learner's `inner_cv`: the array for the split, then one for each inner split."""
        learner, train = self.learners[name], split.train

        def run() -> list[Floats]:
            (prepared,) = self.preparer([split])(learner)
            positions = [(train.searchsorted(s.train), train.searchsorted(s.test)) for s in inner]
            sizes = [len(each.test) for each in (split, *inner)]
            if prepared.is_certain or not learner.inner_cv:
                tables = [np.ones((len(candidates), size, 1)) for size in sizes]
            else:
                new, rest = learner.inner_cv(learner.estimator, candidates, prepared.job, positions)
                tables = [new, *rest]
            pairs = zip(tables, sizes, strict=True)
            return [prepared.decoded(table, len(candidates), size) for table, size in pairs]

        return {name: attempt(run)}

    def search(
        self, name: str, search: Search, space: Space, budget: int | None, splits: Sequence[Split]
    ) -> Outcomes:
        """The trials of one search, whose cost is the mean loss over the splits."""
        learner = self.learners[name]
        prepared = self.preparer(splits)(learner)
        rows = np.concatenate([split.test for split in splits])

        def cost(candidates: list[Candidate]) -> list[float]:
            table = np.hstack(_tables(learner, candidates, prepared))
            return list(self.data.task.loss(self.data.y[rows], table).mean(axis=1))

        def run() -> list[Trial]:
            rng = np.random.default_rng(seed_for(self.seed, f"{name} search", rows))
            return run_search(search.propose(space, budget, rng), cost)

        return {name: attempt(run)}

    def fit(self, name: str, candidate: Candidate, split: Split) -> Outcomes:
        """The fitted learner, and its predictions for the split's test rows."""
        learner = self.learners[name]

        def run() -> tuple[FittedLearner, Floats]:
            (prepared,) = self.preparer([Split(split.train, split.test[:0])])(learner)
            job, preprocessor, coding = prepared
            model = (
                None if prepared.is_certain else fit_candidate(learner.estimator, candidate, job)
            )
            fitted = FittedLearner(name, candidate, model, preprocessor, coding)
            predictions = fitted.predict(self.data.X[split.test])
            require_finite(predictions)
            return fitted, predictions

        return {name: attempt(run)}

    def preparer(self, splits: Sequence[Split]) -> Callable[[Learner], list[Prepared]]:
        """Preprocesses each training set once for all the learners that scale alike."""
        data = self.data
        trains = [data.trimmed(split.train) for split in splits]

        @cache
        def features(scaling: str) -> list[tuple[Preprocessor, Floats, Floats]]:
            return [data.features(t, s.test, scaling) for t, s in zip(trains, splits, strict=True)]

        @cache
        def codings(baseline: bool) -> list[TargetCoding]:
            return [data.task.coding(data.y[train], baseline) for train in trains]

        def prepare(learner: Learner) -> list[Prepared]:
            prepared = []
            for train, (preprocessor, X, X_new), coding in zip(
                trains, features(learner.scaling), codings(learner.role == "baseline"), strict=True
            ):
                seed = seed_for(self.seed, learner.name, train)
                job = Job(X, coding.encode(data.y[train]), X_new, seed)
                prepared.append(Prepared(job, preprocessor, coding))
            return prepared

        return prepare


def _tables(
    learner: Learner, candidates: Sequence[Candidate], prepared: Sequence[Prepared]
) -> list[Floats]:
    jobs = [each.job for each in prepared if not each.is_certain]
    found = (learner.fast_path or plain_loop)(learner.estimator, candidates, jobs) if jobs else []
    if len(found) != len(jobs):
        raise ValueError("its fast path must return one candidates × new rows array per job")
    tables, remaining = [], iter(found)
    for each in prepared:
        shape = len(candidates), len(each.job.X_new)
        table = np.ones((*shape, 1)) if each.is_certain else next(remaining)
        tables.append(each.decoded(table, *shape))
    return tables


def attempt(work: Callable[[], Any]) -> tuple[Any, str | None, str | None]:
    """One learner's failure must not stop the others, nor its warnings flood the terminal."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", DeprecationWarning)
        try:
            value = work()
        except MemoryError:
            return None, "it ran out of memory", None
        except (Exception, SystemExit) as error:
            return None, cause(error), None
    return value, None, " ".join(str(caught[0].message).split())[:200] if caught else None
