"""What every learner must do. Each check returns what went wrong, or None."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cloudpickle
import joblib
import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.plugin.learner import Job, Learner
from ensemblr.plugin.plain_loop import plain_loop, require_finite
from ensemblr.plugin.space import Candidate

ROWS, FEATURES, FOLDS = 60, 4, 3


@dataclass(frozen=True)
class Subject:
    """A learner under check, and a few of its candidates.

    `preprocess` takes training rows and new rows to the learner's columns. `save_and_load` takes X
    and y, and returns a model's predictions before and after a trip through its file.
    """

    learner: Learner
    candidates: Sequence[Candidate]
    preprocess: Callable[[Floats, Floats], tuple[Floats, Floats]]
    save_and_load: Callable[[Floats, Floats], tuple[Floats, Floats]]

    def simulated_table(self) -> tuple[Floats, Any]:
        """With three classes for a classifier."""
        rng = np.random.default_rng(0)
        X = rng.uniform(1, 5, (ROWS, FEATURES))
        y = 20 + 3 * X[:, 0] + np.sin(2 * X[:, 1]) + rng.normal(0, 0.5, ROWS)
        return X, y.argsort().argsort() * 3 // ROWS if self.learner.task == "classification" else y

    def jobs(self, X: Floats, y: Floats) -> list[Job]:
        """Folds of one table: each job's held-out rows are training rows of the others."""
        jobs = []
        for fold, (train, new) in enumerate(_folds(len(y))):
            X_train, X_new = self.preprocess(X[train], X[new])
            jobs.append(Job(X_train, y[train], X_new, seed=fold))
        return jobs

    def plainly(self, jobs: Sequence[Job]) -> Floats:
        return np.hstack(plain_loop(self.learner.estimator, self.candidates, jobs))

    def fast(self, jobs: Sequence[Job]) -> Floats:
        path = self.learner.fast_path or plain_loop
        return np.hstack(path(self.learner.estimator, self.candidates, jobs))


def is_repeatable(subject: Subject) -> str | None:
    jobs = subject.jobs(*subject.simulated_table())[:1]
    for predict in (subject.plainly, subject.fast):
        require_finite(first := predict(jobs))
        if not np.array_equal(first, predict(jobs)):
            return (
                "Two fits with one seed differ. Take all randomness from a `random_state` "
                "setting (or `job.seed` in a fast path), and keep nothing between fits."
            )
    return None


def copes_with_constant_columns(subject: Subject) -> str | None:
    X, y = subject.simulated_table()
    X[:, 2], X[:, 3] = 4.0, np.arange(ROWS) == 0  # the second is constant once row 0 is held out
    jobs = subject.jobs(X, y)
    if np.isfinite(subject.plainly(jobs)).all() and np.isfinite(subject.fast(jobs)).all():
        return None
    return "A constant column gives NaN or infinity. Is something divided by its spread?"


def copes_with_single_rows(subject: Subject) -> str | None:
    job = subject.jobs(*subject.simulated_table())[0]
    one_by_one = [replace(job, X_new=row[None]) for row in job.X_new[:3]]
    alone = replace(subject, candidates=subject.candidates[:1]).plainly
    first = subject.fast([replace(job, X_new=job.X_new[:1])])
    if _same(alone(one_by_one), alone([job])[:, :3]) and _same(first, subject.fast([job])[:, :1]):
        return None
    return (
        "A row alone is predicted otherwise than among others. Does predict use their statistics?"
    )


def survives_saving(subject: Subject) -> str | None:
    cloudpickle.loads(cloudpickle.dumps(subject.learner))  # as on its way to a worker
    if _same(*subject.save_and_load(*subject.simulated_table())):
        return None
    return "It predicts otherwise after saving and loading."


def fast_path_equals_the_plain_loop(subject: Subject) -> str | None:
    jobs, untouched = (
        subject.jobs(*subject.simulated_table()),
        subject.jobs(*subject.simulated_table()),
    )
    fast, plain = subject.fast(jobs), subject.plainly(untouched)
    if joblib.hash(jobs) != joblib.hash(untouched):
        return "It writes on its jobs' arrays, which other learners share. Copy them first."
    if fast.shape != plain.shape:
        return "It must return one candidates × new rows array for each job."
    for candidate, one, other in zip(subject.candidates, fast, plain, strict=True):
        if not _same(one, other):
            return f"For {candidate} the two differ by up to {np.abs(one - other).max():.3g}."
    return None


def fast_path_ignores_held_out_targets(subject: Subject) -> str | None:
    X, y = subject.simulated_table()
    before = subject.fast(subject.jobs(X, y))
    for fold, held_out in enumerate(np.split(before, FOLDS, axis=1)):
        changed = np.where(
            np.arange(ROWS) % FOLDS == fold, y[::-1] * (3 if y.dtype == float else 1), y
        )
        after = np.split(subject.fast(subject.jobs(X, changed)), FOLDS, axis=1)[fold]
        if not np.array_equal(held_out, after):
            return (
                "A job's predictions move with its held-out targets, which the other jobs train "
                "on. Each job may use its own `y` only."
            )
    return None


def inner_cv_predicts_new_rows_as_the_plain_loop(subject: Subject) -> str | None:
    job, untouched = (subject.jobs(*subject.simulated_table())[0] for _ in range(2))
    new, inner = _inner_cv(subject, job)
    if joblib.hash(job) != joblib.hash(untouched):
        return "It writes on its job's arrays, which other learners share. Copy them first."
    if not _same(np.asarray(new), plain := subject.plainly([job])):
        return "Its first array must be what the plain loop predicts for `job.X_new`."
    shapes = [(len(plain), len(test), *plain.shape[2:]) for _, test in _folds(len(job.y))]
    if [np.shape(table) for table in inner] != shapes:
        return "It must return one candidates × test rows array for each split."
    require_finite(np.hstack(inner))
    return None


def inner_cv_holds_its_test_rows_out(subject: Subject) -> str | None:
    """Shared hyperparameters may flatter a little, but must not find skill in pure noise."""
    X, y = subject.simulated_table()
    job = subject.jobs(X, np.random.default_rng(0).permutation(y))[0]
    folds = _folds(len(job.y))
    refitted = subject.plainly([Job(job.X[a], job.y[a], job.X[b], job.seed) for a, b in folds])
    y = job.y[np.concatenate([test for _, test in folds])]
    truth = np.eye(refitted.shape[2])[y.astype(int)] if refitted.ndim == 3 else y
    shared = np.hstack(_inner_cv(subject, job)[1])
    if np.mean((shared - truth) ** 2) < 0.5 * np.mean((refitted - truth) ** 2):
        return (
            "On pure noise it does far better than refitting, so it trains on the rows that it "
            "predicts. Each split may share hyperparameters, but not its test rows' targets."
        )
    return None


def _inner_cv(subject: Subject, job: Job) -> tuple[Floats, Sequence[Floats]]:
    learner = subject.learner
    assert learner.inner_cv
    return learner.inner_cv(learner.estimator, subject.candidates, job, _folds(len(job.y)))


def _folds(count: int) -> list[tuple[Ints, Ints]]:
    rows = np.arange(count)
    return [(rows[rows % FOLDS != fold], rows[fold::FOLDS]) for fold in range(FOLDS)]


def _same(one: Floats, other: Floats) -> bool:
    return one.shape == other.shape and bool(np.allclose(one, other, rtol=1e-6, atol=1e-6))


Check = Callable[[Subject], str | None]
CHECKS: list[Check] = [
    is_repeatable,
    copes_with_constant_columns,
    copes_with_single_rows,
    survives_saving,
]
FAST_PATH_CHECKS: list[Check] = [
    fast_path_equals_the_plain_loop,
    fast_path_ignores_held_out_targets,
]
INNER_CV_CHECKS: list[Check] = [
    inner_cv_predicts_new_rows_as_the_plain_loop,
    inner_cv_holds_its_test_rows_out,
]
