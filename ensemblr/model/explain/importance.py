"""Permutation importance: how much worse held-out predictions get when a variable is shuffled."""

from collections.abc import Sequence

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.model.effects import Importance
from ensemblr.model.explain.varying import Predict, Variables, predict_tables

MOST_SHUFFLED = 40  # variables; a wider table is screened first
SHUFFLED_ROWS = 2000  # predictions for each variable: few rows are shuffled more often
MOST_SHUFFLES = 10
SCREENING_CELLS = 4_000_000


def influential(variables: Variables, rows: Floats, seed: int) -> list[str]:
    """Those worth shuffling: all, or on a wide table those that move predictions most."""
    names, predict = variables.schema.names, variables.predictor.predict
    if len(names) <= MOST_SHUFFLED:
        return list(names)
    count = int(np.clip(SCREENING_CELLS // len(names) ** 2, 4, 64))
    own, donors = rows[np.random.default_rng(seed).integers(len(rows), size=(2, count))]
    swapped = (variables.varied(own, [name], donors[:, [at]]) for at, name in enumerate(names))
    moves = np.abs(predict_tables(predict, swapped) - predict(variables.varied(own)))
    largest = np.argsort(-moves.reshape(len(names), -1).mean(axis=1), kind="stable")
    return [names[at] for at in np.sort(largest[:MOST_SHUFFLED])]


def shuffle_importance(
    by_fold: Sequence[tuple[Predict, Ints]],
    variables: Variables,
    rows: Floats,
    y: Floats,
    seed: int,
) -> Importance:
    """Each fold's models predict only its held-out rows.

    Values are shuffled across all the folds. Within one, a single row or a single group would
    have nothing to swap with.
    """
    task, names = variables.predictor.task, influential(variables, rows, seed)
    held_out = np.concatenate([own for _, own in by_fold])
    shuffles = int(np.clip(SHUFFLED_ROWS // len(held_out), 2, MOST_SHUFFLES))
    shuffled = np.random.default_rng(seed).permuted(np.tile(held_out, (shuffles, 1)), axis=1)
    donors_by_fold = np.split(shuffled, np.cumsum([len(own) for _, own in by_fold])[:-1], axis=1)

    def losses(predict: Predict, own: Ints, donors: Ints) -> Floats:
        """Summed over the fold: (nothing shuffled, then each name in each shuffle) × models."""
        changes = [([], own), *(([name], each) for name in names for each in donors)]
        tables = (
            variables.varied(rows[own], name, rows[np.ix_(each, variables.columns(name))])
            for name, each in changes
        )
        return np.asarray(task.loss(y[own], predict_tables(predict, tables).swapaxes(1, 2)).sum(2))

    total = sum(losses(*fold, donors) for fold, donors in zip(by_fold, donors_by_fold, strict=True))
    errors = task.error_of(total / len(held_out))
    rises = (errors[1:] - errors[0]).reshape(len(names), shuffles, -1)
    mean, sd = rises.mean(axis=1), rises.std(axis=1, ddof=1)
    order = np.argsort(-mean[:, 0], kind="stable")
    return Importance(
        [names[at] for at in order],
        mean[order].tolist(),
        sd[order].tolist(),
        errors[0].tolist(),
        len(held_out),
        len(by_fold),
        shuffles,
    )
