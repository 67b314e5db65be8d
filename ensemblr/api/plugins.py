"""Checking a plugin's learners on simulated data."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ensemblr.api.fitting import fit, save
from ensemblr.api.predicting import load
from ensemblr.arrays import Floats
from ensemblr.engine.preprocessing.preprocessor import Preprocessor
from ensemblr.engine.worker import on_one_thread
from ensemblr.errors import InputError
from ensemblr.evaluation.learners import choose_learners
from ensemblr.options.groups import Options, PluginFiles
from ensemblr.plugin.checks import FEATURES, FOLDS, ROWS, Subject
from ensemblr.plugin.checkup import Checkup, check_rows
from ensemblr.plugin.learner import Learner
from ensemblr.plugin.registry import Registry
from ensemblr.plugin.space import distinct

MOST_CANDIDATES = 12


def plugin_check(subject: str | Learner, plugin: PluginFiles = None) -> Checkup:
    """Check a Learner, the registered learners of one name, or all in a single-file plugin."""
    is_file = isinstance(subject, str) and subject.endswith(".py")
    registry = Registry(plugin := str(subject) if is_file else plugin)
    if isinstance(subject, Learner):
        learners = [subject]
    elif is_file:
        learners = [
            each
            for each in registry.all_learners
            if registry.learners(each.task).origins[each.name] == registry.files[0]
        ]
        if not learners:
            raise InputError(f"{subject} registers no learner.")
    else:
        learners = [each for each in registry.all_learners if each.name == subject]
        learners = learners or [registry.learners().find(subject)]
    rows = [row for learner in learners for row in _rows(learner, registry, plugin)]
    return Checkup(pd.DataFrame(rows, columns=["learner", "check", "result", "reason", "task"]))


def _rows(learner: Learner, registry: Registry, plugin: PluginFiles) -> Iterator[list[str]]:
    chosen = choose_learners(Options(learners=[learner]), registry, (ROWS, FEATURES), learner.task)
    if learner.name in chosen.failed:
        yield [learner.name, "can be set up", "FAILED", chosen.failed[learner.name], learner.task]
        return
    setup = chosen.setups[learner.name]
    points = np.random.default_rng(0).random((3, setup.space.dimensions))
    candidates = (setup.candidates or distinct(map(setup.space.at, points)))[:MOST_CANDIDATES]
    space = {name: [value] for name, value in candidates[0].items()}
    plain = replace(setup.learner, space=space, search=None, fast_path=None, inner_cv=None)
    subject = Subject(
        setup.learner,
        candidates,
        partial(_preprocessed, learner.scaling),
        partial(_before_and_after_saving, plain, plugin),
    )
    for row in on_one_thread(lambda: list(check_rows(subject))):
        yield [learner.name, *row, learner.task]


def _preprocessed(scaling: str, X: Floats, X_new: Floats) -> tuple[Floats, Floats]:
    unscaled, training = Preprocessor.fit(X, (False,) * X.shape[1], None)
    preprocessor, training = unscaled.scaled(training, scaling)
    return training, preprocessor.transform(X_new)


def _before_and_after_saving(
    learner: Learner, plugin: PluginFiles, X: Floats, y: Floats
) -> tuple[Floats, Floats]:
    table = pd.DataFrame(X).add_prefix("x")
    model = fit(
        table,
        y,
        task=learner.task,
        learners=[learner],
        folds=FOLDS,
        repeats=1,
        jobs=1,
        plugin=plugin,
    )
    with tempfile.TemporaryDirectory() as folder:
        saved = save(model, Path(folder, "model.ensemblr"), plugin=plugin)
        loaded = load(saved.path, trust=saved.trust, plugin=plugin)
    return model.predictor.predict(X), loaded.predictor.predict(X)
