"""One run on one set of samples: its protocol, its learners and the engine that fits them."""

from collections.abc import Iterable

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data import Samples
from ensemblr.engine.engine import Engine
from ensemblr.engine.fitted import FittedLearner
from ensemblr.engine.preprocessing.training_data import TrainingData
from ensemblr.engine.runner import Runner
from ensemblr.engine.split import Split
from ensemblr.engine.workbench import Workbench
from ensemblr.errors import RunError
from ensemblr.evaluation.choices import CrossValidation, Stack
from ensemblr.evaluation.cross_validation import cross_validate
from ensemblr.evaluation.ensembles import Ensemble
from ensemblr.evaluation.learners import choose_learners
from ensemblr.evaluation.protocol import settle
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.evaluation.statistics import periods_of
from ensemblr.options.groups import Options
from ensemblr.plugin.registry import Registry


class Run:
    """Building one checks every option, so that a mistake shows before any fit."""

    def __init__(
        self, samples: Samples, options: Options, registry: Registry, runner: Runner
    ) -> None:
        self.samples, self.stacker = samples, registry.stacker(options.stacker)
        self.protocol, self.plan = protocol, plan = settle(samples, options, self.stacker.name)
        self.task = plan.splitter.task
        data = TrainingData(
            samples.X,
            samples.y,
            self.task,
            samples.categorical,
            protocol.scaling,
            protocol.whole_table,
            trim_outliers=protocol.outliers == "iqr" and not protocol.whole_table,
            groups=_kept_together(samples),
        )
        shape = len(samples), samples.X.shape[1]
        chosen = choose_learners(options, registry, shape, self.task.name)
        self.setups, self.skipped = chosen.setups, chosen.skipped
        learners = {name: setup.learner for name, setup in self.setups.items()}
        self.engine = Engine(Workbench(data, learners, protocol.seed), runner)
        self.engine.failed |= chosen.failed

    @property
    def failed(self) -> dict[str, str]:
        return self.engine.failed

    @property
    def survivors(self) -> list[str]:
        """The learners that have not failed. It stops the run once none but baselines is left."""
        alive = [name for name in self.setups if name not in self.failed]
        if self.failed and all(self.is_baseline(name) for name in alive):
            reasons = " ".join(f"{name}: {why.rstrip('.')}." for name, why in self.failed.items())
            raise RunError(f"Every learner failed. {reasons}")
        return alive

    @property
    def members(self) -> list[str]:
        """The learners that ensembles are made of."""
        return [name for name in self.survivors if not self.is_baseline(name)]

    def is_baseline(self, name: str) -> bool:
        return self.setups[name].learner.role == "baseline"

    def cross_validate(self, nested: bool, plan: Plan | None = None) -> CrossValidation:
        setups = {name: self.setups[name] for name in self.survivors}
        return cross_validate(self.engine, setups, plan or self.plan, self.protocol, nested)

    def stack(self, cv: CrossValidation) -> Stack:
        return cv.stack(self.members, self.stacker)

    def fit(
        self, cv: CrossValidation, names: Iterable[str], predict: bool
    ) -> dict[str, tuple[FittedLearner, Floats]]:
        """Learners at their best candidates on all rows; with `predict`, their final fit too."""
        rows = np.arange(len(self.samples))
        candidates = {name: cv.final.candidates[name] for name in names}
        return self.engine.fit(candidates, Split(rows, rows if predict else rows[:0]))

    def default(self, ensembles: dict[str, Ensemble]) -> tuple[str, Ensemble]:
        """The one fixed procedure: the ensemble of all the learners, or the only learner."""
        if ensembles:
            return list(ensembles.items())[-1]
        name = (self.members or self.survivors)[0]
        return name, Ensemble({name: 1.0})

    def side_engine(self, runner: Runner | None = None) -> Engine:
        """For further fits of the same learners, whose failures are not the run's."""
        return Engine(self.engine.bench, runner or self.engine.runner)


def _kept_together(samples: Samples) -> Ints | None:
    """Labels the rows that the folds seldom part: a group's, or else those of one period."""
    if samples.time is None or samples.group_columns:
        return samples.groups
    return periods_of(samples.time)
