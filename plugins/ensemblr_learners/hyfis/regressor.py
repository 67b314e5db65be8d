"""`hyfis`: Wang-Mendel rules whose memberships are then tuned by gradient descent."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ensemblr import Floats, Learner, Range, Recipe
from ensemblr_learners.base import ArrayRegressor, State, fast_path, prepare, require
from ensemblr_learners.hyfis.inputs import most_telling
from ensemblr_learners.hyfis.kernels import System, firing_for, learn, predict
from ensemblr_learners.hyfis.rules import in_words, wang_mendel
from ensemblr_learners.settings import POSITIVE, whole


class HyFISRegressor(ArrayRegressor):
    """`num_labels` Gaussian terms per variable, tuned for `max_iter` passes over the rows.

    `max_inputs` builds the rules from only so many features, chosen within each fit.
    """

    _allowed: ClassVar = {
        "num_labels": whole(2),
        "max_iter": whole(0),
        "step_size": POSITIVE,
        "max_inputs": whole(1).or_none(),
    }

    def __init__(
        self,
        num_labels: int = 7,
        max_iter: int = 10,
        step_size: float = 0.01,
        max_inputs: int | None = None,
    ) -> None:
        self.num_labels = num_labels
        self.max_iter = max_iter
        self.step_size = step_size
        self.max_inputs = max_inputs

    def fit(self, X: Any, y: Any) -> Self:
        self.n_iter_ = self.max_iter
        return super().fit(X, y)

    def rules(self, features: Sequence[str] | None = None, target: str = "y") -> list[str]:
        """The fitted rules in words, with each term's centre in its variable's units."""
        check_is_fitted(self, "state_")
        if features is None:
            numbered = [f"x{column}" for column in range(self.n_features_in_)]
            features = getattr(self, "feature_names_in_", numbered)
        state = self.state_
        centres = state["low"][:, None] + state["span"][:, None] * state["centres"]
        return in_words(
            _system(state), centres, [*(features[at] for at in state["inputs"]), target]
        )

    def _train(self, X: Floats, y: Floats, seed: int) -> State:
        inputs = most_telling(X, y, self.max_inputs)
        table = np.column_stack([X[:, inputs], y])
        least, extent = table.min(axis=0), np.ptp(table, axis=0)
        low, span = least - 0.05 * extent, 1.1 * extent
        table = _to_unit(table, low, span)
        system = wang_mendel(table, self.num_labels)
        X, y = table[:, :-1].copy(), table[:, -1].copy()
        learn(system, X, y, int(self.max_iter), float(self.step_size), firing_for(system))
        return {"inputs": inputs, "low": low, "span": span, **system._asdict()}

    def _apply(self, state: State, X: Floats) -> Floats:
        low, span, system = state["low"], state["span"], _system(state)
        unit = predict(
            system,
            _to_unit(np.ascontiguousarray(X[:, state["inputs"]]), low[:-1], span[:-1]),
            firing_for(system),
        )
        result: Floats = low[-1] + span[-1] * unit
        return result

    def _check_state(self, state: State, columns: int) -> None:
        centres, widths, rules, weights = _system(state)
        variables = len(state["inputs"]) + 1
        require(centres.shape == widths.shape == (variables, self.num_labels))
        require(rules.dtype == np.uint32 and rules.shape == (variables, len(weights)))
        require(state["low"].shape == state["span"].shape == (variables,))
        require(rules.max() < self.num_labels)


def _system(state: State) -> System:
    return System(*(state[name] for name in System._fields))


def _to_unit(table: Floats, low: Floats, span: Floats) -> Floats:
    """Clipped, so that a value far out of range reads as the range's end. Constants read as 0."""
    return np.clip((table - low) / np.where(span > 0, span, np.inf), 0.0, 1.0)


def _space(rows: int, features: int) -> list[dict[str, Any]]:
    shapes = [(1, 7), (2, 5), (3, 7), (5, 5)]
    return [{"max_inputs": min(most, features), "num_labels": labels} for most, labels in shapes]


_RANGES = {"num_labels": Range(2, 20), "max_iter": Range(1, 20)}

HYFIS = Learner(
    "hyfis",
    HyFISRegressor(),
    _space,
    known_as=("HYFIS", "frbs"),
    description="Hybrid neural fuzzy inference system",
    ranges=_RANGES | {"max_inputs": Range(1, 8)},
    max_rows=5000,
    paper=Recipe(_RANGES),
    fast_path=fast_path,
    prepare=prepare,
)

LEARNERS = [HYFIS]
