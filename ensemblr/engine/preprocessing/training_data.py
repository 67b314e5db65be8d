"""A table of numbers, with the preprocessing that each of its training sets goes through."""

from dataclasses import dataclass
from functools import cached_property

from ensemblr.arrays import Floats, Ints
from ensemblr.engine.preprocessing.outliers import within_fences
from ensemblr.engine.preprocessing.preprocessor import Preprocessor
from ensemblr.task.task import Task

FEWEST_TRIMMED_ROWS = 3  # trimming that would leave fewer is not done


@dataclass(frozen=True)
class TrainingData:
    """`X` has NaN for empty cells and level codes for categories.

    `scaling` applies to the learners that declare none. `whole_table` fits their preprocessing
    once on all rows, as the paper protocol does; held-out rows then take part in it.
    """

    X: Floats
    y: Floats
    task: Task
    categorical: tuple[bool, ...]
    scaling: str = "none"
    whole_table: bool = False
    trim_outliers: bool = False
    groups: Ints | None = None

    def trimmed(self, train: Ints) -> Ints:
        if not self.trim_outliers:
            return train
        truth = self.task.truth(self.y[train])
        kept = train[within_fences(self.X[train], truth, self.categorical)]
        return kept if len(kept) >= FEWEST_TRIMMED_ROWS else train

    def features(self, train: Ints, new: Ints, scaling: str) -> tuple[Preprocessor, Floats, Floats]:
        """The fitted preprocessing, then the training rows and new rows as a learner sees them."""
        if self.whole_table and scaling == "none":
            preprocessor, ready = self._of_whole_table
            return preprocessor, ready.take(train, axis=0), ready.take(new, axis=0)
        truth = None if self.whole_table else self.task.truth(self.y[train])
        groups = None if self.groups is None else self.groups[train]
        unscaled, training = Preprocessor.fit(self.X[train], self.categorical, truth, groups)
        wanted = self.scaling if scaling == "none" else scaling
        preprocessor, training = unscaled.scaled(training, wanted)
        return preprocessor, training, preprocessor.transform(self.X[new])

    @cached_property
    def _of_whole_table(self) -> tuple[Preprocessor, Floats]:
        unscaled, rows = Preprocessor.fit(self.X, self.categorical, None)
        return unscaled.scaled(rows, self.scaling)
