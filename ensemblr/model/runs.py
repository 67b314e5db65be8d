"""The training runs that a model remembers, so that `optimise` can set its answer beside them."""

from typing import NamedTuple, Self

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data import Samples

MOST_CELLS = 100_000
LEAST_ROWS = 200


class Runs(NamedTuple):
    """`rows` are positions in the table, by which the runs of several targets are matched."""

    rows: Ints
    inputs: Floats  # the columns that users supply, encoded
    y: Floats

    @classmethod
    def of(cls, samples: Samples) -> Self:
        """Of a large table, only the runs with the highest and the lowest targets."""
        given = samples.inputs
        inputs = given.schema.encode(samples.frame).X if given.derived else samples.X
        half = max(LEAST_ROWS, MOST_CELLS // inputs.shape[1]) // 2
        order = np.argsort(samples.y, kind="stable")
        kept = np.union1d(order[:half], order[-half:])
        return cls(samples.rows[kept], inputs[kept], samples.y[kept])
