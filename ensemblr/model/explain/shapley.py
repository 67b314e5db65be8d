"""SHAP values from shap's kernel explainer, for the ensemble and its members at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.errors import import_extra
from ensemblr.model.effects import some_rows
from ensemblr.model.predictor import Predictor

OTHERS = "(all other features)"
MOST_EXACT = 8  # features; past this, subsets of them are sampled
SAMPLED_SUBSETS = 160
MOST_ROWS, FEWEST_ROWS = 200, 30
MOST_BACKGROUND, FEWEST_BACKGROUND = 50, 10
MOST_PREDICTIONS = 250_000
# Predictions × training cells. A kernel or neighbour member pays for every one of them.
MOST_WORK = 4_000_000_000


@dataclass(frozen=True, eq=False)
class Shapley:
    """`values` is rows × features × models. With `base`, a row's add up to its prediction."""

    features: list[str]
    rows: Ints  # positions in the data
    inputs: Floats  # rows × features
    values: Floats
    base: Floats
    background: int
    exact: bool

    @property
    def sizes(self) -> Floats:
        """Mean absolute values, features × models."""
        sizes: Floats = np.abs(self.values).mean(axis=0)
        return sizes


def shapley(
    model: Predictor, X: Floats, names: Sequence[str], most: int | None, seed: int
) -> Shapley:
    """Features that `names` leaves out act as one. `most` is the number of rows to explain."""
    shap = import_extra("shap", "shap")
    players = [*names, OTHERS] if len(names) < X.shape[1] else list(names)
    owners = [players.index(name if name in names else OTHERS) for name in model.schema.names]
    exact = len(players) <= MOST_EXACT
    subsets = 2 ** len(players) if exact else max(SAMPLED_SUBSETS, 8 * len(players))
    affordable = min(MOST_PREDICTIONS, MOST_WORK // (model.provenance.rows * X.shape[1]))
    pairs = affordable // subsets
    size = int(np.clip(np.sqrt(pairs), FEWEST_BACKGROUND, MOST_BACKGROUND))
    background = some_rows(len(X), size, seed + 1)
    count = most or int(np.clip(pairs // len(background), FEWEST_ROWS, MOST_ROWS))
    rows = some_rows(len(X), count, seed)

    # shap mixes row numbers, not cells. So empty cells, categories and a block of features need no
    # special case, and no value is too small for it to tell from another.
    def predict(donors: Floats) -> Floats:
        return model.predict_each(X[used[donors.astype(int)][:, owners], np.arange(X.shape[1])])

    def as_donors(positions: Ints) -> Floats:
        numbers = np.searchsorted(used, positions).astype(np.float64)
        return np.repeat(numbers[:, None], len(players), axis=1)

    used = np.union1d(rows, background)
    with _seeded(seed):
        explainer = shap.KernelExplainer(predict, as_donors(background))
        found = explainer.shap_values(as_donors(rows), nsamples=subsets, l1_reg=False, silent=True)
    values = np.reshape(found, (len(rows), len(players), len(model.compared)))
    inputs = np.full((len(rows), len(players)), np.nan)
    inputs[:, : len(names)] = X[rows][:, [model.schema.names.index(name) for name in names]]
    order = np.argsort(-np.abs(values[:, :, 0]).mean(axis=0), kind="stable")
    return Shapley(
        [players[at] for at in order],
        rows,
        inputs[:, order],
        values[:, order],
        np.atleast_1d(explainer.expected_value),
        len(background),
        exact,
    )


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """shap draws from NumPy's global generator, which is the caller's and is put back."""
    state = np.random.get_state()
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        np.random.set_state(state)
