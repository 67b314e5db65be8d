"""Asks the engine for every held-out prediction that a protocol needs, and tunes on them."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.engine.engine import Engine
from ensemblr.evaluation.entrants import Entrant
from ensemblr.evaluation.held_out import Choices, CrossValidation
from ensemblr.evaluation.protocol import Protocol
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.evaluation.resampling.splitter import Split, Splitter
from ensemblr.plugin.search import Trial, best_trial
from ensemblr.plugin.space import Candidate

Offered = dict[str, list[Candidate]]


def cross_validate(
    engine: Engine, entrants: Mapping[str, Entrant], plan: Plan, protocol: Protocol, nested: bool
) -> CrossValidation:
    """With `nested`, each outer fold also makes its own choices, without its held-out rows."""
    y = plan.splitter.y
    inner_splits = plan.inner() if nested else []
    # The final model's candidates, and each outer fold's. They differ for adaptive searches only.
    offered = {name: e.candidates for name, e in entrants.items() if e.candidates is not None}
    searched, trials = _search(engine, entrants, plan, protocol, nested)
    if protocol.name == "paper":
        trials |= _tune_once(engine, offered, plan, protocol)
    offered |= {name: [best_trial(found)[0]] for name, found in trials.items()}
    offered = {name: found for name, found in offered.items() if name not in engine.failed}
    searched = {name: picks for name, picks in searched.items() if name in offered}
    by_fold = [offered | {n: [p[i]] for n, p in searched.items()} for i in range(len(inner_splits))]
    on_outer = [offered | {n: offered[n] + own[n] for n in searched} for own in by_fold]

    tables = engine.predict(
        [*plan.outer, *itertools.chain(*inner_splits)],
        (on_outer or [offered] * len(plan.outer))
        + [own for own, splits in zip(by_fold, inner_splits, strict=True) for _ in splits],
        "Cross-validating",
    )

    final = _no_choices(y, plan.outer)
    inner = [_no_choices(y, splits) for splits in inner_splits]
    predicted = {}
    for name, found in tables.items():
        outer, rest = found[: len(plan.outer)], iter(found[len(plan.outer) :])
        table = np.hstack(outer)[: len(offered[name])]
        rmse = final.add(name, offered[name], table, plan.held_out_repeats)
        trials.setdefault(name, list(zip(offered[name], rmse.tolist(), strict=True)))
        chosen = []
        for choices, own, splits, held_out in zip(
            inner, by_fold, inner_splits, outer, strict=False
        ):
            table = np.hstack(list(itertools.islice(rest, len(splits))))
            best = choices.add(name, own[name], table, _one_repeat(table)).argmin()
            chosen.append(held_out[-len(own[name]) :][best])
        predicted[name] = np.concatenate(chosen) if nested else final.predictions[name]
    return CrossValidation(plan, final, inner, predicted, trials)


def _search(
    engine: Engine, entrants: Mapping[str, Entrant], plan: Plan, protocol: Protocol, nested: bool
) -> tuple[Offered, dict[str, list[Trial]]]:
    """Adaptive searches: each outer fold's pick, and the trials of the search on all rows."""
    picks: Offered = {}
    trials: dict[str, list[Trial]] = {}
    adaptive = {name: entrant for name, entrant in entrants.items() if entrant.candidates is None}
    if not adaptive:
        return picks, trials
    rows = np.arange(len(plan.splitter.y))
    training_sets = [(rows, plan.repeats[0])]
    if nested:
        training_sets += [(split.train, repeat) for repeat in plan.repeats for split in repeat]
    splits = [
        tuning_splitter(plan, protocol, repeat).split(train, protocol.search_folds, "search")
        for train, repeat in training_sets
    ]
    for name, entrant in adaptive.items():
        if found := engine.search(name, entrant.search, entrant.space, entrant.budget, splits):
            trials[name] = [(candidate, math.sqrt(mse)) for candidate, mse in found[0]]
            picks[name] = [best_trial(own)[0] for own in found[1:]]
    return picks, trials


def tuning_splitter(plan: Plan, protocol: Protocol, repeat: Sequence[Split]) -> Splitter:
    """Folds that the user gave may stand for studies or batches, so tuning keeps them whole."""
    if protocol.design != "given" or len(repeat) < 3:
        return plan.splitter
    return replace(plan.splitter, groups=plan.labels(repeat))


def _tune_once(
    engine: Engine, offered: Offered, plan: Plan, protocol: Protocol
) -> dict[str, list[Trial]]:
    """The paper's tuning: one cross-validation of its own, whose winners are then scored."""
    open_choices = {name: candidates for name, candidates in offered.items() if len(candidates) > 1}
    if not open_choices:
        return {}
    y = plan.splitter.y
    splitter = tuning_splitter(plan, protocol, plan.repeats[0])
    splits = splitter.split(np.arange(len(y)), protocol.folds, "tuning")
    choices, trials = _no_choices(y, splits), {}
    for name, found in engine.predict(splits, [open_choices] * len(splits), "Tuning").items():
        table = np.hstack(found)
        rmse = choices.add(name, open_choices[name], table, _one_repeat(table))
        trials[name] = list(zip(open_choices[name], rmse.tolist(), strict=True))
    return trials


def _no_choices(y: Floats, splits: Sequence[Split]) -> Choices:
    return Choices(y[np.concatenate([split.test for split in splits])], {}, {}, {})


def _one_repeat(table: Floats) -> Ints:
    return np.zeros(table.shape[1], np.int64)
