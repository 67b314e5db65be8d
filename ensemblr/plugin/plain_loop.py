"""The plain clone-fit-predict loop, which defines what every fast path must return."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.plugin.learner import Job, task_of
from ensemblr.plugin.space import Candidate

LARGEST_PREDICTION = 1e150  # its square is still a number


def fit_candidate(estimator: Any, candidate: Candidate, job: Job) -> Any:
    """A fitted clone, on one thread, with the job's seed wherever the estimator has none."""
    from sklearn.base import clone  # slow to import, and not needed to predict

    model = clone(estimator).set_params(**clone(candidate, safe=False))
    for name, value in model.get_params().items():
        setting = name.rpartition("__")[2]
        if setting == "random_state" and value is None:
            model.set_params(**{name: job.seed})
        elif setting == "n_jobs":
            model.set_params(**{name: 1})
    if task_of(model) == "classification" and not hasattr(model, "predict_proba"):
        from sklearn.calibration import CalibratedClassifierCV

        model = CalibratedClassifierCV(model, cv=3, ensemble=False)
    model.fit(job.X.copy(), job.y.copy())  # copies, since an estimator may write on its input
    return model


def predict_with(model: Any, X: Floats, shape: tuple[int, ...] = ()) -> Floats:
    """`shape` is that of one row's prediction: none for a number, else the number of classes."""
    if shape == (1,) or not len(X):
        return np.ones((len(X), *shape))
    predict = model.predict_proba if shape else model.predict
    return np.asarray(predict(X.copy()), np.float64).reshape(len(X), *shape)


def plain_loop(
    estimator: Any, candidates: Sequence[Candidate], jobs: Sequence[Job]
) -> list[Floats]:
    def table(job: Job) -> Floats:
        shape = (int(job.y.max()) + 1,) if task_of(estimator) == "classification" else ()
        models = (fit_candidate(estimator, candidate, job) for candidate in candidates)
        return np.array([predict_with(model, job.X_new, shape) for model in models])

    return list(map(table, jobs))


def require_finite(predictions: Floats) -> None:
    if not (np.abs(predictions) < LARGEST_PREDICTION).all():
        raise ArithmeticError("it predicted NaN or an infinite value")
