"""`gp`: an average of Gaussian processes that set their own hyperparameters."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from ensemblr import Candidate, Floats, Ints, Job, Learner
from ensemblr_learners.base import (
    ArrayClassifier,
    ArrayEstimator,
    ArrayRegressor,
    State,
    fast_path,
    prepare,
    require,
)
from ensemblr_learners.classes import as_outputs, from_log_odds
from ensemblr_learners.gp.covariance import PARTS
from ensemblr_learners.gp.process import (
    Fitted,
    Splits,
    fit_processes,
    predict_process,
    upgraded,
)
from ensemblr_learners.gp.sampling import usual_steps
from ensemblr_learners.gp.views import choose_views, is_wide
from ensemblr_learners.linear import fit_logistic
from ensemblr_learners.settings import FLAG, whole

SHARPNESS = 5  # a view's share goes as its leave-one-out MSE to the power of minus this
LEAST_SHARE = 0.05  # of the best one's; a view with less is not worth its prediction time
LINK_PENALTY = 0.05  # keeps probabilities off 0 and 1 where the classes separate
OPTIMISM = 2  # as in WAIC (Watanabe 2010)


class _Processes(ArrayEstimator):
    """Averages over a few draws of the hyperparameters, taken from a chain of `steps` steps.

    With `transforms`, up to three views of the data have a chain each, and are weighted by their
    leave-one-out error. Hyperparameters come from at most `tuning_rows` rows; predictions use all.
    """

    _allowed: ClassVar = {"transforms": FLAG, "tuning_rows": whole(10), "steps": whole(1).or_none()}

    def __init__(
        self,
        transforms: bool = True,
        tuning_rows: int = 1500,
        random_state: Any = None,
        steps: int | None = None,
    ) -> None:
        self.transforms = transforms
        self.tuning_rows = tuning_rows
        self.random_state = random_state
        self.steps = steps

    def _link(self, left_out: Floats, outputs: Floats) -> State:
        """What `_linked` needs, from the training rows' leave-one-out outputs."""
        return {}

    def _linked(self, state: State, outputs: Floats) -> Floats:
        """Predictions, from the processes' outputs × rows."""
        predictions: Floats = outputs[0]
        return predictions

    def _train(self, X: Floats, y: Floats, seed: int) -> State:
        return self._train_and_hold_out(X, y, seed, [])[0]

    def _train_and_hold_out(
        self, X: Floats, y: Floats, seed: int, splits: Splits, rows: Ints | None = None
    ) -> tuple[State, list[Floats]]:
        """Hyperparameters come from `rows`, if given."""
        outputs = as_outputs(y)
        rng = np.random.default_rng(seed)
        tuning = np.sort(rng.permutation(len(y) if rows is None else rows)[: self.tuning_rows])
        steps = self.steps or usual_steps(len(tuning))
        with threadpool_limits(1):  # on matrices this small, NumPy's and SciPy's threads only fight
            views = choose_views(X, y, tuning, self.transforms)
            fits, shares = _weighted(
                [list(fit_processes(X, y, view, tuning, steps, rng, splits)) for view in views],
                outputs,
            )
        state = self._link(_cautious([fit.left_out for fit in fits], outputs, shares), outputs)
        state["training_rows"] = X.copy()
        for at, (fit, share) in enumerate(zip(fits, shares, strict=True)):
            state |= {f"{at}.{k}": v for k, v in (fit.process | {"share": share}).items()}
        if not splits:
            return state, []
        tests = [test for _, test in splits]
        tested = np.hstack(tests)
        seen = np.isin(tested, tuning).mean()
        held_out = _cautious([fit.held_out for fit in fits], outputs[:, tested], shares, seen)
        return state, np.split(self._linked(state, held_out), np.cumsum([*map(len, tests)])[:-1])

    def _apply(self, state: State, X: Floats) -> Floats:
        processes = _processes(state)
        outputs = [predict_process(each, state["training_rows"], X).T for each in processes]
        return self._linked(state, np.average(outputs, 0, [each["share"] for each in processes]))

    def _check_state(self, state: State, columns: int) -> None:
        require(state["training_rows"].shape[1:] == (columns,))
        for process in _processes(state):
            require(len(process["rises"]) == len(PARTS) and process["variances"].shape == (6,))


class GaussianProcess(_Processes, ArrayRegressor):
    """An average of Gaussian processes, on features that each warps as it finds best."""


class GaussianProcessClassifier(_Processes, ArrayClassifier):
    """The same on class indicators, with a logistic curve fitted to its leave-one-out outputs."""

    def _link(self, left_out: Floats, outputs: Floats) -> State:
        return {"link": fit_logistic(left_out, outputs, np.full(len(outputs), LINK_PENALTY))}

    def _linked(self, state: State, outputs: Floats) -> Floats:
        return from_log_odds(state["link"][:-1].T @ outputs + state["link"][-1:].T)


def inner_cv(
    estimator: _Processes, candidates: Sequence[Candidate], job: Job, splits: Splits
) -> tuple[Floats, list[Floats]]:
    """One fit for each candidate. Leaving rows out of it takes only linear algebra."""
    new, inner = [], []
    for candidate in candidates:
        model = clone(estimator).set_params(**candidate)
        model._check_settings()
        y, seed = model._targets(job.y), model._seed(default=job.seed)
        fit = partial(model._train_and_hold_out, job.X, y, seed)
        if is_wide(job.X):  # choosing columns flatters beyond correction, so tests take no part
            state = fit([])[0] if len(job.X_new) else {}
            held_out = [table for each in _batches(splits) for table in fit(*each)[1]]
        else:
            state, held_out = fit(splits)
        new.append(model._apply(state, job.X_new) if len(job.X_new) else y[:0])
        inner.append(held_out)
    return np.array(new), [np.array(tables) for tables in zip(*inner, strict=True)]


def _batches(splits: Splits) -> list[tuple[Splits, Ints]]:
    """Runs of splits that have most training rows in common, each with those rows."""
    batches: list[tuple[Splits, Ints]] = []
    for train, test in splits:
        common = np.intersect1d(batches[-1][1], train) if batches else train[:0]
        if len(common) > 0.66 * len(train):
            batches[-1] = [*batches[-1][0], (train, test)], common
        else:
            batches.append(([(train, test)], train))
    return batches


def _weighted(views: list[list[Fitted]], outputs: Floats) -> tuple[list[Fitted], list[float]]:
    """The processes that are worth keeping, and their shares."""
    left_out = (_cautious([fit.left_out for fit in fits], outputs) for fits in views)
    errors = [float(np.mean((each - outputs) ** 2)) for each in left_out]
    least = min(errors)
    shares = [(least / error) ** SHARPNESS if error > least else 1.0 for error in errors]
    kept = [at for at, share in enumerate(shares) if share >= LEAST_SHARE]
    return [fit for at in kept for fit in views[at]], [shares[at] for at in kept for _ in views[at]]


def _cautious(
    draws: list[Floats], observed: Floats, shares: list[float] | None = None, seen: float = 1
) -> Floats:
    """The draws' average, with its errors enlarged to what rows never seen would have.

    A share of the rows, `seen`, helped to choose the hyperparameters. That flatters the MSE in
    proportion to how much their predictions vary from draw to draw.
    """
    mean = np.average(draws, axis=0, weights=shares)
    variance = np.average((draws - mean) ** 2, axis=0, weights=shares).mean()
    errors = mean - observed
    flattery = OPTIMISM * seen * variance / (np.mean(errors**2) or 1)
    found: Floats = observed + errors * np.sqrt(1 + flattery)
    return found


def _processes(state: Mapping[str, Any]) -> list[State]:
    by_label: dict[str, State] = {}
    for key, value in state.items():
        label, dot, name = key.partition(".")
        if dot:
            by_label.setdefault(label, {})[name] = value
    return [upgraded(each) if "lengths" in each else each for each in by_label.values()]


GP = Learner(
    "gp",
    GaussianProcess(),
    known_as=("gaussprRadial", "gausspr", "kriging"),
    description="Gaussian processes with a learned scale for each feature",
    max_rows=3000,
    max_cells=300_000,
    fast_path=fast_path,
    inner_cv=inner_cv,
    prepare=prepare,
)

LEARNERS = [GP, replace(GP, estimator=GaussianProcessClassifier())]
