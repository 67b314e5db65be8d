"""Plans that train on part of each training set, and hold out the same rows as before."""

import numpy as np
import pandas as pd

from ensemblr.arrays import Ints
from ensemblr.engine.split import Split
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.seeds import seed_for


def thinned(plan: Plan, fraction: float) -> Plan:
    """A smaller fraction's rows are among a larger one's. No target has a say in the choice."""
    return Plan(plan.splitter, [_thin(plan, at, fraction) for at in range(len(plan.repeats))])


def _thin(plan: Plan, position: int, fraction: float) -> list[Split]:
    splitter, repeat = plan.splitter, plan.repeats[position]
    if splitter.time is not None:  # a shorter history is the latest part of it
        return [Split(splitter.hold_out(s.train, fraction, "").test, s.test) for s in repeat]
    # One subset serves the whole repeat, so that its inner fits are still shared in pairs.
    rng = np.random.default_rng(seed_for(splitter.seed, f"subsets {position}"))
    turns = _turns(plan.labels(repeat), splitter.groups, rng)
    kept = turns < round(fraction * (turns.max() + 1))
    return [Split(split.train[kept[split.train]], split.test) for split in repeat]


def _turns(folds: Ints, groups: Ints | None, rng: np.random.Generator) -> Ints:
    """The order in which rows join: whole groups, at random, from each fold in turn."""
    unit_of_row = np.arange(len(folds)) if groups is None else pd.factorize(groups)[0]
    fold_of_unit = pd.Series(folds).groupby(unit_of_row).first()
    shuffled = fold_of_unit.iloc[rng.permutation(len(fold_of_unit))]
    within = shuffled.groupby(shuffled).cumcount() / shuffled.map(shuffled.value_counts())
    turns: Ints = np.argsort(within.sort_values(kind="stable").index.to_numpy())[unit_of_row]
    return turns
