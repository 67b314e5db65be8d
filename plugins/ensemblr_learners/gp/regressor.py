"""`gp`: a Gaussian process that sets its own hyperparameters."""

from typing import Any, ClassVar

import numpy as np

from ensemblr import Floats, Learner
from ensemblr_learners.base import ArrayRegressor, State, fast_path, prepare, require
from ensemblr_learners.distances import in_blocks
from ensemblr_learners.gp.covariance import covariance
from ensemblr_learners.gp.likelihood import Posterior, solve
from ensemblr_learners.gp.warping import bend, box_cox, choose_bends, positive_logs, undo_box_cox
from ensemblr_learners.scaling import measure, scaled, unscaled
from ensemblr_learners.settings import FLAG, whole

SHARPNESS = 5  # a process's share goes as its leave-one-out MSE to the power of minus this


class GaussianProcess(ArrayRegressor):
    """A length scale per feature, a linear, an additive and a noise term, under weak priors.

    With `warp`, a second process is fitted to straightened features and a Box-Cox target, and the
    two are averaged by their leave-one-out error. Hyperparameters come from at most `tuning_rows`
    rows; predictions use all.
    """

    _allowed: ClassVar = {"warp": FLAG, "tuning_rows": whole(10)}

    def __init__(self, warp: bool = True, tuning_rows: int = 300, random_state: Any = None) -> None:
        self.warp = warp
        self.tuning_rows = tuning_rows
        self.random_state = random_state

    def _train(self, X: Floats, y: Floats, seed: int) -> State:
        tuning = np.sort(np.random.default_rng(seed).permutation(len(y))[: self.tuning_rows])
        warps = [False, True] if self.warp and np.ptp(y[tuning]) > 0 else [False]
        processes, errors = zip(*(_fit(X, y, warp, tuning) for warp in warps), strict=True)
        shares = (max(min(errors), 1e-300) / np.maximum(errors, 1e-300)) ** SHARPNESS
        stacked = {name: np.array([p[name] for p in processes]) for name in processes[0]}
        return stacked | {"shares": shares / shares.sum()}

    def _apply(self, state: State, X: Floats) -> Floats:
        total = np.zeros(len(X))
        for position, share in enumerate(state["shares"]):
            total += share * _predict({name: all_[position] for name, all_ in state.items()}, X)
        return total

    def _check_state(self, state: State, columns: int) -> None:
        require(state["training_rows"].shape[2:] == (columns,))


def _fit(X: Floats, y: Floats, warp: bool, tuning: Any) -> tuple[State, float]:
    """One process, and its leave-one-out MSE."""
    bends = choose_bends(X) if warp else np.zeros((2, X.shape[1]))
    x_scale = measure(X := bend(X, bends))
    X = scaled(X, x_scale)
    target, shift, unit = positive_logs(y) if warp else (y, 0.0, 1.0)
    centre = target[tuning].mean() if warp else 0.0
    parameters = Posterior(X[tuning], target[tuning] - centre, warp).best()
    lengths, variances, power = np.exp(parameters[:-5]), np.exp(parameters[-5:-1]), parameters[-1]
    target = box_cox(target, power) if warp else target
    y_scale = measure(target.reshape(-1, 1))[:, 0]
    z = scaled(target, y_scale)
    coefficients, inverse, _ = solve(covariance(X, X, lengths, variances), variances[3], z)
    process = {
        "bends": bends,
        "x_scale": x_scale,
        "y_scale": y_scale,
        "lengths": lengths,
        "variances": variances,
        "training_rows": X,
        "coefficients": coefficients,
        "warped": warp,
        "box_cox": np.array([power, target.max(), shift, unit]),
    }
    left_out = _in_units(process, z - coefficients / inverse.diagonal())
    return process, float(np.mean((left_out - y) ** 2))


def _predict(process: State, X: Floats) -> Floats:
    def predict(rows: Floats) -> Floats:
        rows = scaled(bend(rows, process["bends"]), process["x_scale"])
        known, lengths = process["training_rows"], process["lengths"]
        similarity = covariance(rows, known, lengths, process["variances"])
        return _in_units(process, similarity @ process["coefficients"])

    return in_blocks(predict, X, rows=128)


def _in_units(process: State, z: Floats) -> Floats:
    values = unscaled(z, process["y_scale"])
    if not process["warped"]:
        return values
    power, top, shift, unit = process["box_cox"]
    noise = np.sqrt(process["variances"][3]) / process["y_scale"][1]
    result: Floats = unit * undo_box_cox(values, noise, power, top) - shift
    return result


GP = Learner(
    "gp",
    GaussianProcess(),
    description="Gaussian process with a length scale per feature",
    max_rows=3000,
    max_cells=300_000,
    fast_path=fast_path,
    prepare=prepare,
)
