"""Cuts the work into pieces, and keeps account of the learners that fail."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import joblib

from ensemblr.arrays import Floats
from ensemblr.engine.fingerprint import fingerprint
from ensemblr.engine.fitted import FittedLearner
from ensemblr.engine.merging import Merger
from ensemblr.engine.runner import Runner
from ensemblr.engine.split import Split
from ensemblr.engine.workbench import Outcomes, Wanted, Workbench
from ensemblr.plugin.search import Search, Trial
from ensemblr.plugin.space import Candidate, Space

BATCH_CELLS = 200_000  # a batch's training sets hold about this many cells, times its candidates
FEWEST_BATCHES = 16  # enough to share among workers, and to resume from


class Engine:
    """Results come by learner name. One that fails anywhere is in `failed` and in no result."""

    def __init__(self, bench: Workbench, runner: Runner) -> None:
        self.bench, self.runner = bench, runner
        self.failed: dict[str, str] = {}
        self.warnings: dict[str, str] = {}

    def predict(
        self, splits: Sequence[Split], wanted: Sequence[Wanted], label: str
    ) -> dict[str, list[Floats]]:
        """For each split, the wanted candidates × its test rows."""
        if not wanted[0]:
            return {}
        merger = Merger(splits, wanted)
        # Batches depend on the work alone, so a run resumes whatever its number of jobs.
        cells = self.bench.data.X.size * max(1, sum(map(len, wanted[0].values())))
        size = max(1, min(BATCH_CELLS // cells, len(merger.splits) // FEWEST_BATCHES))
        pieces = [
            partial(
                self.bench.predict, merger.splits[at : at + size], merger.wanted[at : at + size]
            )
            for at in range(0, len(merger.splits), size)
        ]
        return {
            name: merger.separate(name, [table for batch in batches for table in batch])
            for name, batches in self.run(pieces, label, resumable=True).items()
        }

    def predict_within(
        self,
        name: str,
        candidates: Sequence[Candidate],
        sets: Sequence[tuple[Split, Sequence[Split]]],
    ) -> list[list[Floats]] | None:
        """For each split and the splits of its training rows, an array for each of them, from one
        call to the learner's `inner_cv`. None if the learner failed."""
        pieces = [partial(self.bench.predict_within, name, candidates, *each) for each in sets]
        return self.run(pieces, f"Cross-validating {name}", resumable=True).get(name)

    def search(
        self,
        name: str,
        search: Search,
        space: Space,
        budget: int | None,
        splits_per_search: Sequence[Sequence[Split]],
    ) -> list[list[Trial]] | None:
        """The trials of one search per list of splits, or None if the learner failed."""
        pieces = [
            partial(self.bench.search, name, search, space, budget, splits)
            for splits in splits_per_search
        ]
        return self.run(pieces, f"Searching {name}", resumable=True).get(name)

    def fit(
        self, candidates: Mapping[str, Candidate], split: Split
    ) -> dict[str, tuple[FittedLearner, Floats]]:
        """Each learner fitted and kept, with its predictions for the split's test rows."""
        pieces = [partial(self.bench.fit, *choice, split) for choice in candidates.items()]
        fits = self.run(pieces, "Final fits", resumable=False)
        return {name: fit for name, (fit,) in fits.items()}

    def run(
        self, pieces: Sequence[partial[Outcomes]], label: str, resumable: bool
    ) -> dict[str, list[Any]]:
        """Each piece's value by name. `resumable` ones must be pure, and their values plain."""
        keys = None
        if resumable and self.runner.saves_work:
            work = fingerprint([piece.args for piece in pieces])
            keys = [joblib.hash([self._identity, work, at]) for at in range(len(pieces))]
        values: dict[str, list[Any]] = {}
        for outcomes in self.runner.run(pieces, label, self.bench.data.X.size, keys):
            for name, (value, failure, warning) in outcomes.items():
                values.setdefault(name, []).append(value)
                if failure:
                    self.failed.setdefault(name, failure)
                if warning:
                    self.warnings.setdefault(name, warning)
        return {name: found for name, found in values.items() if name not in self.failed}

    @cached_property
    def _identity(self) -> str:
        return fingerprint(self.bench)
