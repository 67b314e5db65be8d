"""Runs one search strategy inside every outer training set, and scores it on the rows left out."""

from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.engine.split import Split
from ensemblr.evaluation.cross_validation import search_splits
from ensemblr.evaluation.run import Run
from ensemblr.plugin.search import Search, Trial, best_trial
from ensemblr.plugin.space import Candidate
from ensemblr.seeds import seed_for

MOST_CHECKPOINTS, FEWEST_CHECKPOINTS = 100, 3
MOST_SEARCH_CELLS, FEWEST_SEARCH_ROWS = 15_000, 500


@dataclass(frozen=True, eq=False)
class Searched:
    """One learner under one strategy. The curves have a value for each of `checkpoints`."""

    winners: list[Candidate]  # one for each outer fold
    final: Candidate  # from the search on all rows
    tried: float  # the mean number of candidates in a search
    predicted: Floats  # by the winners, for the plan's held-out rows
    checkpoints: list[int]
    search_errors: Floats  # outer folds × checkpoints: the best score that the search had seen
    held_out_errors: Floats  # of the candidates that led by then


def affordable_splits(run: Run) -> tuple[list[list[Split]], int | None]:
    """The folds that searches score on. On a large table they train on a random part of their
    rows, whose number is also returned; the winners are still refitted on all."""
    by_search, features = search_splits(run.plan, run.protocol), run.samples.X.shape[1]
    most = max(FEWEST_SEARCH_ROWS, MOST_SEARCH_CELLS // features)
    if all(len(split.train) <= most for splits in by_search for split in splits):
        return by_search, None

    def part(rows: Ints) -> Ints:
        rng = np.random.default_rng(seed_for(run.protocol.seed, "search rows", rows))
        return np.sort(rng.permutation(rows)[:most])

    return [[Split(part(s.train), part(s.test)) for s in splits] for splits in by_search], most


def search_and_score(
    run: Run, name: str, search: Search, splits: list[list[Split]]
) -> Searched | None:
    """None if the learner failed."""
    setup, plan = run.setups[name], run.plan
    found = run.engine.search(name, search, setup.space, setup.budget, splits)
    if found is None:
        return None
    on_all_rows, *by_tuning = found
    of_fold = {f: own for t, own in zip(plan.tunings, by_tuning, strict=True) for f in t.folds}
    by_fold = [of_fold[fold] for fold in range(len(plan.outer))]
    most = max(setup.budget or 1, *map(len, by_fold))
    # Each new leader is refitted on a whole training set, which is dear on a large table.
    count = MOST_CHECKPOINTS if run.samples.X.size <= 5 * MOST_SEARCH_CELLS else FEWEST_CHECKPOINTS
    checkpoints = np.unique(np.linspace(1, most, count).round()).astype(int).tolist()
    leaders = [_leaders(trials, checkpoints) for trials in by_fold]
    # The lead changes hands only a few times, so the held-out curve costs few fits.
    wanted = [
        {name: [trials[at][0] for at in sorted(set(own))]}
        for trials, own in zip(by_fold, leaders, strict=True)
    ]
    tables = run.engine.predict(plan.outer, wanted, f"Scoring {name}").get(name)
    if tables is None:
        return None
    rows = [np.unique(own, return_inverse=True)[1] for own in leaders]
    predicted = np.hstack([table[own] for table, own in zip(tables, rows, strict=True)])
    costs = [[t[at][1] for at in own] for t, own in zip(by_fold, leaders, strict=True)]
    return Searched(
        winners=[best_trial(trials)[0] for trials in by_fold],
        final=best_trial(on_all_rows)[0],
        tried=float(np.mean([len(trials) for trials in by_fold])),
        predicted=predicted[-1],
        checkpoints=checkpoints,
        search_errors=run.task.error_of(np.array(costs)),
        held_out_errors=run.task.errors(
            run.samples.y[plan.held_out_rows], predicted, plan.held_out_repeats
        ),
    )


def _leaders(trials: list[Trial], checkpoints: list[int]) -> list[int]:
    """The position of the best trial after so many. A search that has stopped keeps its best."""
    costs = np.array([cost for _, cost in trials])
    return [int(costs[:count].argmin()) for count in checkpoints]
