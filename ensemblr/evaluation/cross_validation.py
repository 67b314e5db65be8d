"""Asks the engine for every held-out prediction that a protocol needs, and tunes on them."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.engine.engine import Engine
from ensemblr.engine.split import Split
from ensemblr.evaluation.choices import Choices, CrossValidation
from ensemblr.evaluation.learners import LearnerSetup
from ensemblr.evaluation.protocol import Protocol
from ensemblr.evaluation.resampling.plans import Plan, Tuning
from ensemblr.evaluation.resampling.splitter import Splitter
from ensemblr.plugin.search import Trial, best_trial
from ensemblr.plugin.space import Candidate

Offered = dict[str, list[Candidate]]


class _Tables(NamedTuple):
    """One learner's candidates × rows arrays."""

    final: Floats  # the final model's candidates, on the plan's held-out rows
    inner: list[Floats]  # for each tuning, its candidates on its inner folds
    outer: list[Floats]  # for each outer fold, its tuning's candidates on that fold


def cross_validate(
    engine: Engine, setups: Mapping[str, LearnerSetup], plan: Plan, protocol: Protocol, nested: bool
) -> CrossValidation:
    """With `nested`, each outer fold also makes its own choices, without its held-out rows."""
    tunings = plan.tunings if nested else []
    # The final model's candidates, and each tuning's. They differ for adaptive searches only.
    offered = {name: s.candidates for name, s in setups.items() if s.candidates is not None}
    searched, trials = _search(engine, setups, plan, protocol, nested)
    if protocol.recipes:
        trials |= _tune_once(engine, offered, plan, protocol)
    offered |= {name: [best_trial(found)[0]] for name, found in trials.items()}
    offered = {name: found for name, found in offered.items() if name not in engine.failed}
    searched = {name: picks for name, picks in searched.items() if name in offered}

    sharing = [n for n in offered if uses_inner_cv(setups[n], plan, protocol) and n not in searched]
    refitted = {name: each for name, each in offered.items() if name not in sharing}
    tables = dict(_refit_in_every_fold(engine, plan, tunings, refitted, searched))
    for name in sharing:
        if found := _share_within_folds(engine, plan, tunings, name, offered[name]):
            tables[name] = found

    final = Choices.among(plan, np.arange(len(plan.splitter.y)), plan.outer)
    inner = [Choices.among(plan, tuning.split.train, tuning.inner) for tuning in tunings]
    tuning_of = [at for _, at in sorted((f, at) for at, t in enumerate(tunings) for f in t.folds)]
    predicted = {}
    for name in filter(tables.__contains__, offered):
        errors = final.add(name, offered[name], tables[name].final, plan.held_out_repeats)
        trials.setdefault(name, list(zip(offered[name], errors.tolist(), strict=True)))
        best = [
            choices.add(name, [searched[name][at]] if name in searched else offered[name], table)
            .argmin()
            for at, (choices, table) in enumerate(zip(inner, tables[name].inner, strict=True))
        ]  # fmt: skip
        chosen = [table[best[at]] for at, table in zip(tuning_of, tables[name].outer, strict=False)]
        predicted[name] = np.concatenate(chosen) if nested else final.predictions[name]
    return CrossValidation(plan, final, [inner[at] for at in tuning_of], predicted, trials)


def _refit_in_every_fold(
    engine: Engine, plan: Plan, tunings: Sequence[Tuning], offered: Offered, searched: Offered
) -> Iterator[tuple[str, _Tables]]:
    own = [offered | {n: [p[at]] for n, p in searched.items()} for at in range(len(tunings))]
    on_outer = [offered] * len(plan.outer)
    for tuning, candidates in zip(tunings, own, strict=True):
        for fold in tuning.folds:
            on_outer[fold] = offered | {n: offered[n] + candidates[n] for n in searched}
    splits = [*plan.outer, *(split for tuning in tunings for split in tuning.inner)]
    wanted = on_outer + [each for each, t in zip(own, tunings, strict=True) for _ in t.inner]
    for name, found in engine.predict(splits, wanted, "Cross-validating").items():
        outer, rest = found[: len(plan.outer)], iter(found[len(plan.outer) :])
        inner = [np.hstack(list(itertools.islice(rest, len(t.inner)))) for t in tunings]
        count = len(offered[name])
        yield name, _Tables(np.hstack(outer)[:count], inner, [table[-count:] for table in outer])


def uses_inner_cv(setup: LearnerSetup, plan: Plan, protocol: Protocol) -> bool:
    """Whether the learner's `inner_cv` stands in for refitting it in the folds that only tune."""
    learner = setup.learner
    return (
        learner.inner_cv is not None
        and len(plan.splitter.y) >= learner.inner_cv_from
        and protocol.nested
        and protocol.outliers == "none"  # else each inner fold trims rows of its own
        and all(len(tuning.folds) == 1 for tuning in plan.tunings)
    )


def _share_within_folds(
    engine: Engine, plan: Plan, tunings: Sequence[Tuning], name: str, candidates: list[Candidate]
) -> _Tables | None:
    rows = np.arange(len(plan.splitter.y))
    sets = [(Split(rows, rows[:0]), plan.outer), *((t.split, t.inner) for t in tunings)]
    if (found := engine.predict_within(name, candidates, sets)) is None:
        return None
    final, *inner = (np.hstack(tables[1:]) for tables in found)
    return _Tables(final, inner, [tables[0] for tables in found[1:]])


def _search(
    engine: Engine, setups: Mapping[str, LearnerSetup], plan: Plan, protocol: Protocol, nested: bool
) -> tuple[Offered, dict[str, list[Trial]]]:
    """Adaptive searches: each tuning's pick, and the trials of the search on all rows."""
    picks: Offered = {}
    trials: dict[str, list[Trial]] = {}
    adaptive = {name: setup for name, setup in setups.items() if setup.candidates is None}
    splits = search_splits(plan, protocol, nested) if adaptive else []
    for name, setup in adaptive.items():
        if found := engine.search(name, setup.search, setup.space, setup.budget, splits):
            error_of = plan.splitter.task.error_of
            trials[name] = [(candidate, float(error_of(loss))) for candidate, loss in found[0]]
            picks[name] = [best_trial(own)[0] for own in found[1:]]
    return picks, trials


def search_splits(plan: Plan, protocol: Protocol, nested: bool = True) -> list[list[Split]]:
    """The folds that searches score on: for all rows, then for each of the plan's tunings."""
    training_sets = [(np.arange(len(plan.splitter.y)), plan.repeats[0])]
    training_sets += [(each.split.train, each.repeat) for each in plan.tunings] if nested else []
    return [
        _tuning_splitter(plan, protocol, repeat).split(train, protocol.search_folds, "search")
        for train, repeat in training_sets
    ]


def _tuning_splitter(plan: Plan, protocol: Protocol, repeat: Sequence[Split]) -> Splitter:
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
    rows = np.arange(len(plan.splitter.y))
    splits = _tuning_splitter(plan, protocol, plan.repeats[0]).split(rows, protocol.folds, "tuning")
    choices, trials = Choices.among(plan, rows, splits), {}
    for name, found in engine.predict(splits, [open_choices] * len(splits), "Tuning").items():
        errors = choices.add(name, open_choices[name], np.hstack(found))
        trials[name] = list(zip(open_choices[name], errors.tolist(), strict=True))
    return trials
