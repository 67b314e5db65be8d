"""What every learner must do. Each check returns what went wrong, or None."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cloudpickle
import joblib
import numpy as np
import pandas as pd

from ensemblr.api.using import fit, load, save
from ensemblr.arrays import Floats
from ensemblr.engine.preprocessing.pipeline import Pipeline
from ensemblr.plugin.learner import Job, Learner
from ensemblr.plugin.plain_loop import fit_candidate, plain_loop, predict_with, require_finite
from ensemblr.plugin.registry import PluginFiles
from ensemblr.plugin.space import Candidate

ROWS, FEATURES, FOLDS = 60, 4, 3


def simulated_table() -> tuple[Floats, Floats]:
    rng = np.random.default_rng(0)
    X = rng.uniform(1, 5, (ROWS, FEATURES))
    return X, 20 + 3 * X[:, 0] + np.sin(2 * X[:, 1]) + rng.normal(0, 0.5, ROWS)


@dataclass(frozen=True)
class Subject:
    """A learner under check, a few of its candidates, and the plugin files that it came from."""

    learner: Learner
    candidates: Sequence[Candidate]
    plugin: PluginFiles = None

    def jobs(self, X: Floats, y: Floats) -> list[Job]:
        """Folds of one table: each job's held-out rows are training rows of the others."""
        pipeline, rows = Pipeline(X, y, (False,) * X.shape[1]), np.arange(len(y))
        jobs = []
        for fold in range(FOLDS):
            train, new = rows[rows % FOLDS != fold], rows[fold::FOLDS]
            X_train, X_new = pipeline.features(train, new, self.learner.scaling)
            jobs.append(Job(X_train, y[train], X_new, seed=fold))
        return jobs

    def plainly(self, jobs: Sequence[Job]) -> Floats:
        return np.hstack(plain_loop(self.learner.estimator, self.candidates, jobs))

    def fast(self, jobs: Sequence[Job]) -> Floats:
        path = self.learner.fast_path or plain_loop
        return np.hstack(path(self.learner.estimator, self.candidates, jobs))


def is_repeatable(subject: Subject) -> str | None:
    jobs = subject.jobs(*simulated_table())[:1]
    for predict in (subject.plainly, subject.fast):
        require_finite(first := predict(jobs))
        if not np.array_equal(first, predict(jobs)):
            return (
                "Two fits with one seed differ. Take all randomness from a `random_state` "
                "setting (or `job.seed` in a fast path), and keep nothing between fits."
            )
    return None


def copes_with_constant_columns(subject: Subject) -> str | None:
    X, y = simulated_table()
    X[:, 2], X[:, 3] = 4.0, np.arange(ROWS) == 0  # the second is constant once row 0 is held out
    jobs = subject.jobs(X, y)
    if np.isfinite(subject.plainly(jobs)).all() and np.isfinite(subject.fast(jobs)).all():
        return None
    return "A constant column gives NaN or infinity. Is something divided by its spread?"


def copes_with_single_rows(subject: Subject) -> str | None:
    job = subject.jobs(*simulated_table())[0]
    model = fit_candidate(subject.learner.estimator, subject.candidates[0], job)
    alone = np.concatenate([predict_with(model, row[None]) for row in job.X_new])
    first = subject.fast([replace(job, X_new=job.X_new[:1])])
    if _same(alone, predict_with(model, job.X_new)) and _same(first, subject.fast([job])[:, :1]):
        return None
    return (
        "A row alone is predicted otherwise than among others. Does predict use their statistics?"
    )


def survives_saving(subject: Subject) -> str | None:
    X, y = simulated_table()
    table = pd.DataFrame(X).add_prefix("x").assign(y=y)
    space = {name: [value] for name, value in subject.candidates[0].items()}
    learner = replace(subject.learner, space=space, search=None, fast_path=None)
    cloudpickle.loads(cloudpickle.dumps(subject.learner))  # as on its way to a worker
    model = fit(
        table, "y", learners=[learner], folds=FOLDS, repeats=1, jobs=1, plugin=subject.plugin
    )
    with tempfile.TemporaryDirectory() as folder:
        saved = save(model, Path(folder, "model.ensemblr"), plugin=subject.plugin)
        loaded = load(saved.path, trust=saved.trust, plugin=subject.plugin)
    if _same(loaded.predict(table), model.predict(table)):
        return None
    return "It predicts otherwise after saving and loading."


def fast_path_equals_the_plain_loop(subject: Subject) -> str | None:
    jobs, untouched = subject.jobs(*simulated_table()), subject.jobs(*simulated_table())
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
    X, y = simulated_table()
    before = subject.fast(subject.jobs(X, y))
    for fold, held_out in enumerate(np.split(before, FOLDS, axis=1)):
        changed = np.where(np.arange(ROWS) % FOLDS == fold, 3 * y[::-1], y)
        after = np.split(subject.fast(subject.jobs(X, changed)), FOLDS, axis=1)[fold]
        if not np.array_equal(held_out, after):
            return (
                "A job's predictions move with its held-out targets, which the other jobs train "
                "on. Each job may use its own `y` only."
            )
    return None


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
