"""The plain clone-fit-predict loop, which defines what every fast path must return."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from ensemblr.arrays import Floats
from ensemblr.plugin.learner import Job
from ensemblr.plugin.space import Candidate

LARGEST_PREDICTION = 1e150  # its square is still a number


def fit_candidate(estimator: Any, candidate: Candidate, job: Job) -> Any:
    """A fitted clone, on one thread, with the job's seed wherever the estimator has none."""
    model = clone(estimator).set_params(**clone(candidate, safe=False))
    for name, value in model.get_params().items():
        setting = name.rpartition("__")[2]
        if setting == "random_state" and value is None:
            model.set_params(**{name: job.seed})
        elif setting == "n_jobs":
            model.set_params(**{name: 1})
    model.fit(job.X.copy(), job.y.copy())  # copies, since an estimator may write on its input
    return model


def predict_with(model: Any, X: Floats) -> Floats:
    return np.asarray(model.predict(X.copy()), np.float64).reshape(len(X))


def plain_loop(
    estimator: Any, candidates: Sequence[Candidate], jobs: Sequence[Job]
) -> list[Floats]:
    return [
        np.array([predict_with(fit_candidate(estimator, c, job), job.X_new) for c in candidates])
        for job in jobs
    ]


def require_finite(predictions: Floats) -> None:
    if not (np.abs(predictions) < LARGEST_PREDICTION).all():
        raise ArithmeticError("it predicted NaN or an infinite value")
