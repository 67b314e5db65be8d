"""The training runs that a model remembers, for `optimise` and `explain`."""

from typing import NamedTuple, Self

import numpy as np

from ensemblr.arrays import Bools, Floats, Ints
from ensemblr.data import Samples

MOST_CELLS = 100_000
LEAST_ROWS = 200


class Runs(NamedTuple):
    """`rows` are positions in the table, by which the runs of several targets are matched."""

    rows: Ints
    inputs: Floats  # the columns that users supply, encoded
    y: Floats
    typical: Bools  # the runs that are a fair sample of the table

    @classmethod
    def of(cls, samples: Samples) -> Self:
        """Of a large table, a random sample and the runs with the highest and lowest targets."""
        given = samples.inputs
        inputs = given.schema.encode(samples.frame).X if given.derived else samples.X
        room = max(LEAST_ROWS, MOST_CELLS // inputs.shape[1])
        drawn = np.random.default_rng(0).permutation(len(samples))[:room]
        order = np.argsort(samples.y, kind="stable")
        kept = np.union1d(drawn, np.r_[order[: room // 4], order[-room // 4 :]])
        return cls(samples.rows[kept], inputs[kept], samples.y[kept], np.isin(kept, drawn))
