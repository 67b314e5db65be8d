"""Resampling plans: the outer folds, and the inner splits that belong to each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ensemblr.arrays import Ints
from ensemblr.engine.split import Split
from ensemblr.evaluation.resampling.splitter import Splitter, by_label

INNER_FOLDS = 5  # where the outer folds cannot serve as inner ones
MOST_FOLDS_TO_PAIR = 20  # k(k − 1)/2 shared fits; past this, 5k fits of their own are fewer
MOST_FOLDS_TO_TUNE = 100  # past this, as in leave-one-out, the folds are tuned in blocks
BLOCKS = 10


class Tuning(NamedTuple):
    """Outer folds that share their tuning: `split` holds them all out, and `inner` splits the rest.

    `repeat` are the splits of the same repeat, and `folds` are positions in the plan's `outer`.
    """

    split: Split
    inner: list[Split]
    repeat: list[Split]
    folds: list[int]


@dataclass(frozen=True)
class Plan:
    """Outer splits, repeat by repeat. The `held_out_…` arrays follow their test rows."""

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
        """Each held-out row's split, by its position in `outer`."""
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

    @cached_property
    def tunings(self) -> list[Tuning]:
        """One for each outer split, from its own repeat alone. Tuning each of thousands of folds
        would take memory by the square of the rows, so those are tuned in blocks."""
        tunings, first = [], 0
        for repeat in self.repeats:
            blocks = repeat
            if len(repeat) > MOST_FOLDS_TO_TUNE and self.splitter.time is None:
                blocks = by_label(np.arange(len(self.splitter.y)), self.labels(repeat) % BLOCKS)
            for at, (block, inner) in enumerate(zip(blocks, self._inner_of(blocks), strict=True)):
                folds = list(range(first + at, first + len(repeat), len(blocks)))
                tunings.append(Tuning(block, inner, repeat, folds))
            first += len(repeat)
        return tunings

    def _inner_of(self, repeat: list[Split]) -> list[list[Split]]:
        if self.splitter.time is not None or not 3 <= len(repeat) <= MOST_FOLDS_TO_PAIR:
            return [self.splitter.split(split.train, INNER_FOLDS, "inner") for split in repeat]
        # The inner folds of fold i are the other outer folds. The rows outside both i and j then
        # train once and serve twice: to predict j for fold i, and i for fold j.
        labels = self.labels(repeat)
        return [by_label(train := split.train, labels[train]) for split in repeat]
