"""One run on one set of samples: its protocol, its learners and the engine that fits them."""

from collections.abc import Iterable

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.data import Samples
from ensemblr.engine.engine import Engine
from ensemblr.engine.fitted import FittedLearner
from ensemblr.engine.preprocessing.pipeline import Pipeline
from ensemblr.engine.runner import Runner
from ensemblr.engine.workbench import Workbench
from ensemblr.errors import InputError, RunError
from ensemblr.evaluation.cross_validation import cross_validate
from ensemblr.evaluation.ensembles import Blend
from ensemblr.evaluation.entrants import choose_entrants
from ensemblr.evaluation.held_out import CrossValidation
from ensemblr.evaluation.options import RunOptions
from ensemblr.evaluation.protocol import settle
from ensemblr.evaluation.resampling.splitter import Split
from ensemblr.plugin.registry import Registry


class Run:
    """Building one checks every option, so that a mistake shows before any fit."""

    def __init__(
        self, samples: Samples, options: RunOptions, registry: Registry, runner: Runner
    ) -> None:
        if options.log_target and samples.y.min() <= 0:
            raise InputError(
                f"--log-target needs targets above 0, and {samples.target} goes down to "
                f"{samples.y.min():g}."
            )
        self.samples = samples
        self.protocol, self.plan = settle(samples, options)
        paper = self.protocol.name == "paper"
        pipeline = Pipeline(
            samples.X,
            samples.y,
            categorical(samples),
            self.protocol.scaling,
            whole_table=paper,
            trim_outliers=self.protocol.outliers == "iqr" and not paper,
            log_target=self.protocol.log_target,
        )
        field = choose_entrants(options, registry, (len(samples), samples.X.shape[1]))
        self.entrants, self.skipped = field.entrants, field.skipped
        learners = {name: entrant.learner for name, entrant in self.entrants.items()}
        self.engine = Engine(Workbench(pipeline, learners, self.protocol.seed), runner)
        self.engine.failed |= field.failed

    @property
    def survivors(self) -> list[str]:
        """The learners that have not failed. It stops the run once none but baselines is left."""
        failed = self.engine.failed
        alive = [name for name in self.entrants if name not in failed]
        if failed and all(self.is_baseline(name) for name in alive):
            reasons = " ".join(f"{name}: {why.rstrip('.')}." for name, why in failed.items())
            raise RunError(f"Every learner failed. {reasons}")
        return alive

    @property
    def members(self) -> list[str]:
        """The learners that ensembles are made of."""
        return [name for name in self.survivors if not self.is_baseline(name)]

    def is_baseline(self, name: str) -> bool:
        return self.entrants[name].learner.role == "baseline"

    def cross_validate(self, nested: bool) -> CrossValidation:
        entrants = {name: self.entrants[name] for name in self.survivors}
        return cross_validate(self.engine, entrants, self.plan, self.protocol, nested)

    def fit(
        self, cv: CrossValidation, names: Iterable[str], predict: bool
    ) -> dict[str, tuple[FittedLearner, Floats]]:
        """Learners at their best candidates on all rows; with `predict`, their final fit too."""
        rows = np.arange(len(self.samples))
        candidates = {name: cv.final.candidates[name] for name in names}
        return self.engine.fit(candidates, Split(rows, rows if predict else rows[:0]))

    def default(self, blends: dict[str, Blend]) -> tuple[str, Blend]:
        """The one fixed procedure: the ensemble of all the learners, or the only learner."""
        if blends:
            return list(blends.items())[-1]
        name = (self.members or self.survivors)[0]
        return name, Blend({name: 1.0})


def categorical(samples: Samples) -> tuple[bool, ...]:
    return tuple(feature.kind == "category" for feature in samples.schema.features)
