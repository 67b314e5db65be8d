"""Merges requests that train on the same rows, so that each model is fitted once."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.engine.split import Split
from ensemblr.engine.workbench import Wanted
from ensemblr.plugin.space import Candidate, candidate_key, distinct


class Merger:
    """`splits` and `wanted` are the merged work; `separate` hands each request its share."""

    def __init__(self, splits: Sequence[Split], wanted: Sequence[Wanted]) -> None:
        self._requests = list(zip(splits, wanted, strict=True))
        sharing = defaultdict(list)
        for position, split in enumerate(splits):
            sharing[hashlib.sha256(split.train.tobytes()).digest()].append(position)
        self._sharing = list(sharing.values())
        self.splits: list[Split] = []
        self.wanted: list[Wanted] = []
        for positions in self._sharing:
            split, asked = self._requests[positions[0]]
            if len(positions) > 1:
                tests = np.concatenate([splits[position].test for position in positions])
                split = Split(split.train, np.unique(tests))
                asked = {name: _union([wanted[p][name] for p in positions]) for name in asked}
            self.splits.append(split)
            self.wanted.append(asked)

    def separate(self, name: str, tables: Sequence[Floats]) -> list[Floats]:
        """From one learner's table per merged split to its table per request."""
        shares = {}
        for positions, merged, offered, table in zip(
            self._sharing, self.splits, self.wanted, tables, strict=True
        ):
            for position in positions:
                split, asked = self._requests[position]
                share = table
                if asked[name] is not offered[name]:
                    index = _positions(offered[name])
                    share = share[[index[candidate_key(c)] for c in asked[name]]]
                if split is not merged:
                    share = share.take(np.searchsorted(merged.test, split.test), axis=1)
                shares[position] = share
        return [shares[position] for position in range(len(shares))]


def _union(lists: Sequence[Sequence[Candidate]]) -> Sequence[Candidate]:
    if all(candidates is lists[0] for candidates in lists):
        return lists[0]
    return distinct(candidate for candidates in lists for candidate in candidates)


def _positions(candidates: Sequence[Candidate]) -> Mapping[str, int]:
    return {candidate_key(candidate): position for position, candidate in enumerate(candidates)}
