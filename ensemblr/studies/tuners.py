"""Does a clever search pay? Strategies at one budget, against each other and against no tuning."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ensemblr.data.options import as_strings
from ensemblr.display.document import Block, Column, Grid, Heading, Paragraph, number
from ensemblr.engine.runner import Runner
from ensemblr.errors import InputError, RunError
from ensemblr.evaluation import scoreboard, wording
from ensemblr.evaluation.entrants import Entrant
from ensemblr.evaluation.evaluate import evaluate_source, open_run
from ensemblr.evaluation.options import Options
from ensemblr.evaluation.outcome import Outcome
from ensemblr.evaluation.run import Run
from ensemblr.evaluation.source import Source
from ensemblr.evaluation.verdict import Comparison, Verdict, compare, p_text
from ensemblr.plugin.registry import Registry
from ensemblr.studies import edges, study
from ensemblr.studies.searches import Searched, search_and_score, search_splits
from ensemblr.task.metrics import scores_by

BUDGET = 60
UNTUNED = "default"


def read_tuners(given: str | Sequence[str] | None) -> list[str] | None:
    names = " ".join(as_strings(given)).replace(",", " ").split()
    if given is not None and not names:
        raise InputError("--tuners names no search strategy. `ensemblr learners` lists them.")
    return list(dict.fromkeys(names)) or None


def run_tuners(
    source: Source, options: Options, registry: Registry, runner: Runner, tuners: list[str] | None
) -> "TunersStudy":
    adaptive = [name for name, search in registry.searches.items() if search.adaptive]
    searches = [registry.searches.find(name) for name in tuners or [*adaptive, "random"]]
    samples = source.samples()
    settled = study.with_fewer_repeats(options, samples, 2 if len(samples) <= 600 else 1)
    if settled.run.learners is None:
        usual = [n for n, each in registry.learners.items() if each.search in adaptive]
        settled = _with(settled, learners=usual)
    run = _searching_run(source, settled, registry, runner, searches[0].name)
    splits = search_splits(run)

    untuned = [
        replace(run.entrants[name].learner, space={}, ranges=None, search=None)
        for name in run.members
    ]
    outcome = evaluate_source(
        source, _with(settled, learners=untuned, budget=None), registry, runner
    )
    run.engine.failed |= outcome.failed
    found = {
        (name, search.name): search_and_score(run, name, search, splits)
        for name, search in itertools.product(run.members, searches)
    }
    searched = {key: each for key, each in found.items() if each and key[0] in run.members}
    if not searched:
        raise RunError("No search finished.")
    outcome = replace(
        outcome, failed=run.engine.failed, warnings=run.engine.warnings | outcome.warnings
    )
    entrants = {name: run.entrants[name] for name in run.members}
    return TunersStudy(outcome, options, tuners, entrants, searched)


def _with(options: Options, **changes: Any) -> Options:
    return options._replace(run=replace(options.run, **changes))


def _searching_run(
    source: Source, options: Options, registry: Registry, runner: Runner, search: str
) -> Run:
    """A run whose learners have their wide ranges, which naming them in `search` opens."""
    names = open_run(source, options, registry, runner)[0].members
    given = options.run.budget
    budget = given if isinstance(given, Mapping) else {} if given is None else {"*": given}
    options = _with(options, search=dict.fromkeys(names, search), budget={"*": BUDGET, **budget})
    run = open_run(source, options, registry, runner)[0]
    for name in run.members or run.survivors:
        if not run.entrants[name].space.names:
            raise InputError(f"{name} has no setting left to tune. Choose others with --learners.")
    return run


class TunersStudy(study.Study):
    """`table` has a row for each learner and tuner. The tuner "default" is no search at all."""

    name, question = "tuners", "Does the search pay?"

    def __init__(
        self,
        outcome: Outcome,
        options: Options,
        tuners: list[str] | None,
        entrants: dict[str, Entrant],
        searched: dict[tuple[str, str], Searched],
    ) -> None:
        super().__init__([outcome], options, {"tuners": tuners})
        self.entrants, self._searched = entrants, searched
        self._predicted = {}
        rows = []
        pairs: list[tuple[str, str]] = []
        for name in entrants:
            own = {tuner: each for (learner, tuner), each in searched.items() if learner == name}
            arms = {tuner: each.predicted for tuner, each in own.items()}
            arms[UNTUNED] = outcome.stack.predicted[name]
            pairs += itertools.combinations([f"{name} {tuner}" for tuner in arms], 2)
            for tuner, predicted in arms.items():
                self._predicted[name, tuner], each = predicted, own.get(tuner)
                rows.append(
                    {"learner": name, "tuner": tuner, "candidates": each.tried if each else 1}
                    | study.cv_scores(outcome, predicted)
                    | {"search_rmse": each.search_rmse[:, -1].mean() if each else np.nan}
                )
        self.table = pd.DataFrame(rows)
        by_words = {" ".join(key): values for key, values in self._predicted.items()}
        rmse = pd.Series(self.table["cv_rmse"].to_numpy(), list(by_words))
        found = compare(study.errors_of(outcome, by_words), rmse, pairs)
        self.verdict = Verdict(" ".join(_finding(each, rmse) for each in found), found)

    @cached_property
    def convergence(self) -> pd.DataFrame:
        """After so many candidates: the leader's RMSE in the search, and on held-out rows."""
        frames = [
            pd.DataFrame(
                {"learner": name, "tuner": tuner, "candidates": each.checkpoints}
                | {"search_rmse": each.search_rmse.mean(axis=0), "cv_rmse": each.held_out_rmse}
            )
            for (name, tuner), each in self._searched.items()
        ]
        return pd.concat(frames, ignore_index=True)

    @cached_property
    def repeats(self) -> pd.DataFrame:
        """The held-out RMSE of each repeat, which has folds and search seeds of its own."""
        outcome = self.outcomes[0]
        return pd.DataFrame(
            {"learner": name, "tuner": tuner, "repeat": repeat, "cv_rmse": rmse}
            for (name, tuner), values in self._predicted.items()
            for repeat, rmse in enumerate(
                scores_by(outcome.cv.plan.held_out_repeats, outcome.observed, values)["rmse"]
            )
        )

    @cached_property
    def settings(self) -> pd.DataFrame:
        """The best settings on all rows, and the share of the folds' searches at each edge."""
        rows = []
        for (name, tuner), each in self._searched.items():
            space = self.entrants[name].space
            for setting, best in each.final.items():
                low, high = edges.ends(space, setting) or (np.nan, np.nan)
                sides = [edges.edge(space, setting, w.get(setting)) for w in each.winners]
                rows.append(
                    {"learner": name, "tuner": tuner, "setting": setting, "low": low, "high": high}
                    | {"best": best, "edge": edges.edge(space, setting, best)}
                    | {f"share_{side}": sides.count(side) / len(sides) for side in ("low", "high")}
                )
        return pd.DataFrame(rows, dtype=object).astype(
            dict.fromkeys(["low", "high", "share_low", "share_high"], float)
        )

    @cached_property
    def predictions(self) -> pd.DataFrame:
        frames = [
            scoreboard.held_out_predictions(
                study.with_predictions(self.outcomes[0], {name: values}), [name]
            ).assign(tuner=tuner)
            for (name, tuner), values in self._predicted.items()
        ]
        return pd.concat(frames, ignore_index=True)

    def details(self) -> dict[str, pd.DataFrame]:
        return {"settings": self.settings, "repeats": self.repeats, "convergence": self.convergence}

    def sections(self) -> list[Block]:
        blocks: list[Block] = []
        for name in self.entrants:
            table, settings = (f[f["learner"] == name] for f in (self.table, self.settings))
            blocks += [
                Heading(f"{name}: error on rows that the search never saw"),
                _score_grid(table),
                Heading(f"{name}: best settings on all rows, and searches that ended on an edge"),
                _settings_grid(settings),
            ]
            if on_edge := ", ".join(settings[settings["edge"] != ""]["setting"].unique()):
                text = f"On the edge of its range, so a wider one might do better: {on_edge}."
                blocks.append(Paragraph(text, important=True))
        return blocks

    def method(self) -> str:
        outcome = self.outcomes[0]
        budgets = ", ".join(f"{each.budget} for {name}" for name, each in self.entrants.items())
        return (
            f"{wording.protocol_text(outcome)} Each tuner searched each of the "
            f"{len(outcome.cv.plan.outer)} training sets with a new seed and the same budget of "
            f"candidates ({budgets}), scored by {outcome.protocol.search_folds}-fold CV within it. "
            "The tuners shared ranges, folds and seeds. Each winner was refitted and scored on the "
            f'held-out fold. "{UNTUNED}" is the learner at its default settings.'
        )


def _finding(found: Comparison, rmse: pd.Series) -> str:
    learner, first = found.model.split(" ", 1)
    second = found.against.split(" ", 1)[1]
    second = "the default settings" if second == UNTUNED else second
    claim = {
        "better": f"{first} beats {second}",
        "worse": f"{first} is worse than {second}",
        "cannot tell": f"cannot tell from this data whether {first} beats {second}",
    }[found.finding]
    scores = f"RMSE {number(rmse[found.model])} against {number(rmse[found.against])}"
    return f"For {learner}, {claim} ({scores}, {p_text(found.p)})."


def _score_grid(table: pd.DataFrame) -> Grid:
    return Grid(
        [
            Column("tuner", list(table["tuner"])),
            Column.of_numbers("candidates", table["candidates"], style=".0f"),
            Column.of_numbers("R²", table["cv_r2"], "CV", ".3f"),
            Column.of_numbers("RMSE", table["cv_rmse"], "CV"),
            Column.of_numbers("from", table["cv_rmse_low"], "95%"),
            Column.of_numbers("to", table["cv_rmse_high"], "95%"),
            Column.of_numbers("RMSE", table["search_rmse"], "search's own"),
        ]
    )


def _settings_grid(table: pd.DataFrame) -> Grid:
    ends = zip(table["low"], table["high"], strict=True)
    return Grid(
        [
            Column("tuner", list(table["tuner"])),
            Column("setting", list(table["setting"])),
            Column("range", ["" if np.isnan(a) else f"{a:.4g} to {b:.4g}" for a, b in ends]),
            Column("best", [f"{v:.3g}" if isinstance(v, float) else str(v) for v in table["best"]]),
            Column("edge", list(table["edge"])),
            Column.of_numbers("low", table["share_low"], "ended", ".0%"),
            Column.of_numbers("high", table["share_high"], "ended", ".0%"),
        ]
    )
