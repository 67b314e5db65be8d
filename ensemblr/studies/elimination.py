"""Refits an ensemble on fewer features, and drops the least needed ones step by step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.engine.fitted import FittedLearner
from ensemblr.engine.split import Split
from ensemblr.engine.workbench import Outcomes, Workbench, attempt
from ensemblr.errors import InputError
from ensemblr.evaluation.ensembles import Ensemble
from ensemblr.plugin.space import Candidate
from ensemblr.seeds import seed_for
from ensemblr.studies.stand_ins import guessed_from_the_others

ONE_AT_A_TIME = 12  # features; past this many, a step drops several
PROBED_CELLS = 4_000_000  # rows × features², which judging every feature once has to predict
FEWEST_PROBED, MOST_PROBED = 16, 300  # rows
REFITS = "refits"


def feature_counts(count: int) -> list[int]:
    """The sizes on the path, from all the features down to one."""
    counts = [count]
    while count > 1:
        share = 0.5 if count > 4 * ONE_AT_A_TIME else 0.7
        count = count - 1 if count <= ONE_AT_A_TIME else max(ONE_AT_A_TIME, round(share * count))
        counts.append(count)
    return counts


@dataclass(frozen=True)
class FoldModel:
    """What one training set chose with all the features: its weights, and the members' settings
    for each number of features."""

    split: Split
    ensemble: Ensemble
    settings: dict[int, dict[str, Candidate]]


def predict_from(bench: Workbench, model: FoldModel, columns: Ints) -> Outcomes:
    """Predictions for the split's test rows from these features alone."""
    rows = bench.data.X[model.split.test][:, columns]
    return {REFITS: attempt(lambda: _refit(bench, model, columns)(rows))}


def eliminate(bench: Workbench, model: FoldModel, counts: Sequence[int]) -> Outcomes:
    """For each count, the features that are left and their predictions for the test rows.

    What to drop is judged on the training rows alone.
    """

    def path() -> list[tuple[Ints, Floats]]:
        X, columns, steps = bench.data.X, np.arange(counts[0]), []
        for following in [*counts[1:], 0]:
            predict = _refit(bench, model, columns)
            steps.append((columns, predict(X[model.split.test][:, columns])))
            if following:
                needs = _needs(bench, model.split.train, columns, predict, len(columns) - following)
                columns = columns[np.sort(np.argsort(-needs, kind="stable")[:following])]
        return steps

    return {REFITS: attempt(path)}


def _refit(bench: Workbench, model: FoldModel, columns: Ints) -> Callable[[Floats], Floats]:
    data, split = bench.data, model.split
    categorical = tuple(data.categorical[at] for at in columns)
    narrow = replace(bench, data=replace(data, X=data.X[:, columns], categorical=categorical))
    members = {}
    for name in model.ensemble.used:
        settings = model.settings[len(columns)][name]
        fit, failure, _ = narrow.fit(name, settings, Split(split.train, split.test[:0]))[name]
        if failure:
            raise InputError(f"{name} failed on {len(columns)} of the features: {failure}")
        members[name] = fit[0]
    bounds = data.task.bounds(data.y[split.train])
    return lambda X: data.task.confine(_combined(model.ensemble, members, X), bounds)


def _combined(ensemble: Ensemble, members: dict[str, FittedLearner], X: Floats) -> Floats:
    return ensemble.combine({name: member.predict(X) for name, member in members.items()})


def _needs(
    bench: Workbench, train: Ints, columns: Ints, predict: Callable[[Floats], Floats], dropping: int
) -> Floats:
    """For each feature, how far the predictions move when it is replaced by a guess.

    The guess comes from the other features, so one that has a stand-in is not needed. But a step
    that drops several could then drop both, and guesses without them.
    """
    X, width = bench.data.X[train][:, columns], len(columns)
    categorical = [bench.data.categorical[at] for at in columns]
    rng = np.random.default_rng(seed_for(bench.seed, "needs", train))
    probed = rng.permutation(len(X))[
        : np.clip(PROBED_CELLS // width**2, FEWEST_PROBED, MOST_PROBED)
    ]
    guesses = guessed_from_the_others(X, categorical) if dropping == 1 else rng.permutation(X)
    rows, swapped = X[probed], np.eye(width, dtype=bool)[:, None, :]
    moved = np.where(swapped, guesses[probed], rows).reshape(-1, width)
    shifts = predict(moved).reshape(width, len(rows), -1) - predict(rows).reshape(len(rows), -1)
    needs: Floats = (shifts**2).sum(axis=2).mean(axis=1)
    return needs
