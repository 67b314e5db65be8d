"""Resampling plans: the outer folds, and the inner splits that belong to each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ensemblr.arrays import Ints
from ensemblr.evaluation.resampling.splitter import Split, Splitter, by_label

INNER_FOLDS = 5  # where the outer folds cannot serve as inner ones
MOST_FOLDS_TO_PAIR = 20  # k(k − 1)/2 shared fits; past this, 5k fits of their own are fewer


@dataclass(frozen=True)
class Plan:
    """Outer splits, repeat by repeat. Their held-out rows, end to end, are the plan's *cells*."""

    splitter: Splitter
    repeats: list[list[Split]]

    @classmethod
    def of_labels(cls, splitter: Splitter, labels: Ints) -> "Plan":
        rows = np.arange(labels.shape[1])
        return cls(splitter, [by_label(rows, repeat) for repeat in labels])

    @cached_property
    def outer(self) -> list[Split]:
        return [split for repeat in self.repeats for split in repeat]

    @property
    def folds(self) -> int:
        return min(len(repeat) for repeat in self.repeats)

    @cached_property
    def held_out_rows(self) -> Ints:
        return np.concatenate([split.test for split in self.outer])

    @cached_property
    def held_out_splits(self) -> Ints:
        """Each cell's position in `outer`."""
        return np.repeat(np.arange(len(self.outer)), [len(split.test) for split in self.outer])

    @cached_property
    def held_out_repeats(self) -> Ints:
        counts = [len(repeat) for repeat in self.repeats]
        return np.repeat(np.arange(len(counts)), counts)[self.held_out_splits]

    @cached_property
    def held_out_folds(self) -> Ints:
        return np.concatenate([np.arange(len(repeat)) for repeat in self.repeats])[
            self.held_out_splits
        ]

    def labels(self, repeat: Sequence[Split]) -> Ints:
        """Each row's fold in a repeat that holds every row out once."""
        labels = np.empty(len(self.splitter.y), np.int64)
        for fold, split in enumerate(repeat):
            labels[split.test] = fold
        return labels

    def inner(self) -> list[list[Split]]:
        """For each outer split, splits of its training rows, from its own repeat alone."""
        return [splits for repeat in self.repeats for splits in self._inner_of(repeat)]

    def _inner_of(self, repeat: list[Split]) -> list[list[Split]]:
        if self.splitter.time is not None or not 3 <= len(repeat) <= MOST_FOLDS_TO_PAIR:
            return [self.splitter.split(split.train, INNER_FOLDS, "inner") for split in repeat]
        # The inner folds of fold i are the other outer folds. The rows outside both i and j then
        # train once and serve twice: to predict j for fold i, and i for fold j.
        labels = self.labels(repeat)
        return [by_label(split.train, labels[split.train]) for split in repeat]
