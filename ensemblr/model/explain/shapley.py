"""SHAP values, for the ensemble and its members at once.

A row is mixed with each row of a background: it keeps its own values of some variables, and takes
the other's for the rest. A SHAP value is a weighted sum of the predictions for those mixtures.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Bools, Floats
from ensemblr.model.explain.varying import BATCH_CELLS, Variables, predict_tables, typical_rows

OTHERS = "(all other features)"
MOST_BACKGROUND, FEWEST_BACKGROUND = 100, 16
MOST_EXACT = 8  # features
MOST_PREDICTIONS = 250_000  # unless the fewest background rows need more
# Predictions × training cells. A kernel or neighbour member pays for every one of them.
MOST_WORK = 2_000_000_000


@dataclass(frozen=True, eq=False)
class Shapley:
    """`values` is rows × features × models × outputs, with the largest feature first. With `base`,
    a row's values add up to its prediction."""

    features: list[str]
    inputs: Floats  # rows × features
    values: Floats
    base: Floats
    background: int
    exact: bool

    @property
    def sizes(self) -> Floats:
        """Mean absolute values, features × models × outputs."""
        return np.asarray(np.abs(self.values).mean(axis=0))


def shapley(
    variables: Variables, rows: Floats, others: Floats, names: Sequence[str], seed: int
) -> Shapley:
    """Of `rows`, against a background from `others`. The supplied columns that `names` leaves out
    act as one."""
    inputs = variables.predictor.inputs
    players = [*names, OTHERS] if len(names) < len(inputs.schema.features) else list(names)
    owners = [players.index(name if name in names else OTHERS) for name in inputs.schema.names]
    cells, count = variables.predictor.provenance.rows * len(inputs.features), len(players)
    affordable = min(MOST_PREDICTIONS, MOST_WORK // cells) // len(rows)
    size = int(np.clip(affordable // (2 * count), FEWEST_BACKGROUND, MOST_BACKGROUND))
    supplied = variables.columns(inputs.schema.names)
    background = typical_rows(others, size, seed)[:, supplied]
    if exact := count <= MOST_EXACT and 2**count <= max(2 * count, affordable // len(background)):
        kept, weights = _every_subset(count, len(background))
    else:  # a small background is gone through more than once
        background = np.tile(background, (max(1, size // len(background)), 1))
        kept, weights = _round_trips(count, len(background), seed)
    kept_cells = kept[:, :, owners]

    def values_of(block: Floats) -> Floats:
        mixtures = (np.where(kept_cells, row, background[:, None]) for row in block[:, supplied])
        tables = (inputs.expand(each.reshape(-1, len(owners))) for each in mixtures)
        by_mixture = weights.reshape(-1, count) / len(background)
        return np.asarray(
            np.einsum("rxmo,xf->rfmo", predict_tables(variables.predict, tables), by_mixture)
        )

    step = 1 + BATCH_CELLS // kept_cells.size
    values = np.concatenate([values_of(rows[at : at + step]) for at in range(0, len(rows), step)])
    given = np.full((len(rows), count), np.nan)
    given[:, : len(names)] = rows[:, variables.columns(names)]
    sizes = np.abs(values[:, : len(names), 0]).sum(axis=(0, 2))
    order = [*np.argsort(-sizes, kind="stable"), *range(len(names), count)]
    return Shapley(
        [players[at] for at in order],
        given[:, order],
        values[:, order],
        variables.predict(inputs.expand(background)).mean(axis=0),
        min(size, len(others)),
        exact,
    )


def _every_subset(count: int, background: int) -> tuple[Bools, Floats]:
    """Which features each mixture keeps, and its weights: background × mixtures × features."""
    kept = (np.arange(2**count)[:, None] >> np.arange(count)) % 2 == 1
    by_size = np.array([1 / (count * math.comb(count - 1, size)) for size in range(count)])
    weights = np.where(kept, 1, -1) * by_size[kept.sum(axis=1, keepdims=True) - kept]
    return np.tile(kept, (background, 1, 1)), np.tile(weights, (background, 1, 1))


def _round_trips(count: int, background: int, seed: int) -> tuple[Bools, Floats]:
    """The same for one random order for each background row. The features are switched on in that
    order, then off in the same order, and each is credited with half of both of its steps. That is
    exact unless three or more features interact."""
    turns = np.random.default_rng(seed).permuted(np.tile(range(count), (background, 1)), axis=1)
    since_turn = np.arange(2 * count)[:, None] - turns[:, None, :]
    kept = (since_turn > 0) & (since_turn <= count)
    return kept, kept - np.roll(kept, 1, axis=1) / 2 - np.roll(kept, -1, axis=1) / 2
