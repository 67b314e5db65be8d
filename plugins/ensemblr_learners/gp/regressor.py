"""`gp`: Gaussian processes that set their own hyperparameters."""

from typing import Any, ClassVar, Self

import numpy as np
from threadpoolctl import threadpool_limits

from ensemblr import Floats, Learner
from ensemblr_learners.base import ArrayRegressor, State, fast_path, prepare, require
from ensemblr_learners.gp.process import fit_process, predict_process
from ensemblr_learners.scaling import measure, scaled
from ensemblr_learners.settings import FLAG, whole

SHARPNESS = 5  # a process's share goes as its leave-one-out MSE to the power of minus this
LEAST_SHARE = 0.02  # of the best one's; a process with less is not worth its prediction time
MOST_COMPONENTS = 15


class GaussianProcess(ArrayRegressor):
    """A length scale per feature, a linear, an additive and a noise term, under weak priors.

    With `transforms` the process on the data as given is averaged, by leave-one-out error, with one
    on straightened features and a Box-Cox target, and where features are strongly correlated, with
    one on their principal components. Hyperparameters come from at most `tuning_rows` rows;
    predictions use all.
    """

    _allowed: ClassVar = {"transforms": FLAG, "tuning_rows": whole(10)}

    def __init__(
        self, transforms: bool = True, tuning_rows: int = 300, random_state: Any = None
    ) -> None:
        self.transforms = transforms
        self.tuning_rows = tuning_rows
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        with threadpool_limits(1):  # on matrices this small, NumPy's and SciPy's threads only fight
            return super().fit(X, y)

    def _train(self, X: Floats, y: Floats, seed: int) -> State:
        tuning = np.sort(np.random.default_rng(seed).permutation(len(y))[: self.tuning_rows])
        fits = {"plain": fit_process(X, y, tuning, warp=False)}
        if self.transforms and np.ptp(y[tuning]) > 0:
            fits["warped"] = fit_process(X, y, tuning, warp=True)
            if (rotation := _principal_rotation(X)) is not None:
                fits["rotated"] = fit_process(X, y, tuning, warp=False, rotation=rotation)
        least = min(error for _, error in fits.values())
        state: State = {"training_rows": X.copy()}
        for view, (process, error) in fits.items():
            if (share := (least / error) ** SHARPNESS if error > least else 1.0) >= LEAST_SHARE:
                state |= {f"{view}.{k}": v for k, v in (process | {"share": share}).items()}
        return state

    def _apply(self, state: State, X: Floats) -> Floats:
        processes = _processes(state)
        predictions = [predict_process(each, state["training_rows"], X) for each in processes]
        shares = [each["share"] for each in processes]
        result: Floats = np.average(predictions, axis=0, weights=shares)
        return result

    def _check_state(self, state: State, columns: int) -> None:
        require(state["training_rows"].shape[1:] == (columns,))


def _processes(state: State) -> list[State]:
    by_view: dict[str, State] = {}
    for key, value in state.items():
        view, dot, name = key.partition(".")
        if dot:
            by_view.setdefault(view, {})[name] = value
    return list(by_view.values())


def _principal_rotation(X: Floats) -> Floats | None:
    """From standardised features to nearly whitened components; None if that would change little.

    In spectra the signal hides in directions of tiny variance, which distances overlook.
    """
    _, spreads, axes = np.linalg.svd(scaled(X, measure(X)), full_matrices=False)
    kept = min(MOST_COMPONENTS, int((spreads > 1e-5 * spreads[0]).sum()), len(X) // 3)
    if kept < 2 or spreads[kept - 1] > 0.15 * spreads[0]:
        return None
    remaining = spreads[:kept] ** 0.25  # whitening fully would blow up noise on new rows
    rotation: Floats = axes[:kept].T * remaining / spreads[:kept]
    result: Floats = rotation * np.sqrt(len(X) / np.mean(remaining**2))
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

LEARNERS = [GP]
