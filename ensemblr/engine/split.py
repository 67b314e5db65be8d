"""Training rows, and rows to predict."""

from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Ints


@dataclass(frozen=True, eq=False)
class Split:
    """Both ascending. With `held_out`, the test rows are taken out of `rows` only when `train` is
    read, so the thousands of splits of leave-one-out share one array."""

    rows: Ints
    test: Ints
    held_out: bool = False

    @property
    def train(self) -> Ints:
        if not self.held_out:
            return self.rows
        kept = np.ones(len(self.rows), bool)
        kept[self.rows.searchsorted(self.test)] = False
        return self.rows[kept]
