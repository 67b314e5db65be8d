"""Does a clever search pay? Strategies at one budget, against each other and against no tuning."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from ensemblr.display.document import Block, Column, Grid, Heading, Paragraph, number
from ensemblr.engine.runner import Runner
from ensemblr.errors import InputError, RunError
from ensemblr.evaluation.cross_validation import search_splits
from ensemblr.evaluation.describing import wording
from ensemblr.evaluation.describing.analysis import Sections
from ensemblr.evaluation.describing.verdict import Verdict, p_text
from ensemblr.evaluation.evaluate import Evaluation, evaluate_run, open_run
from ensemblr.evaluation.held_out import Comparison, HeldOut
from ensemblr.evaluation.learners import LearnerSetup
from ensemblr.evaluation.run import Run
from ensemblr.evaluation.set_aside import Selected
from ensemblr.options.declaring import as_strings
from ensemblr.options.groups import Options
from ensemblr.options.studies import TunersOptions
from ensemblr.plugin.registry import Registry
from ensemblr.studies import edges, study
from ensemblr.studies.searches import Searched, search_and_score

BUDGET = 60
UNTUNED = "default"


def read_tuners(given: str | Sequence[str] | None) -> list[str] | None:
    names = " ".join(as_strings(given)).replace(",", " ").split()
    if given is not None and not names:
        raise InputError("--tuners names no search strategy. `ensemblr learners` lists them.")
    return list(dict.fromkeys(names)) or None


def run_tuners(
    selected: Selected, options: TunersOptions, registry: Registry, runner: Runner
) -> "TunersStudy":
    adaptive = [name for name, search in registry.searches.items() if search.adaptive]
    names = read_tuners(options.tuners) or [*adaptive, registry.default_search("ranges").name]
    searches, samples = [registry.searches.find(name) for name in names], selected.samples
    settled = study.with_fewer_repeats(options, samples, 2 if len(samples) <= 600 else 1)
    if settled.learners is None:
        usual = [each.name for each in registry.all_learners if each.search in adaptive]
        settled = replace(settled, learners=list(dict.fromkeys(usual)))
    run = _searching_run(selected, settled, registry, runner, searches[0].name)
    splits = search_splits(run.plan, run.protocol)

    untuned = [
        replace(run.setups[name].learner, space={}, ranges=None, search=None)
        for name in run.members
    ]
    plain = open_run(selected, replace(settled, learners=untuned, budget=None), registry, runner)
    evaluation = evaluate_run(selected, plain, settled)
    run.engine.failed |= plain.failed
    found = {
        (name, search.name): search_and_score(run, name, search, splits)
        for name, search in itertools.product(run.members, searches)
    }
    searched = {key: each for key, each in found.items() if each and key[0] in run.members}
    if not searched:
        raise RunError("No search finished.")
    plain.engine.failed |= run.failed
    plain.engine.warnings |= run.engine.warnings
    return TunersStudy(
        evaluation, options, {name: run.setups[name] for name in run.members}, searched
    )


def _searching_run(
    selected: Selected, options: Options, registry: Registry, runner: Runner, search: str
) -> Run:
    """A run whose learners have their wide ranges, which naming them in `search` opens."""
    names, given = open_run(selected, options, registry, runner).members, options.budget
    budget = given if isinstance(given, Mapping) else {} if given is None else {"*": given}
    options = replace(options, search=dict.fromkeys(names, search), budget={"*": BUDGET, **budget})
    run = open_run(selected, options, registry, runner)
    for name in run.members or run.survivors:
        if not run.setups[name].space.names:
            raise InputError(f"{name} has no setting left to tune. Choose others with --learners.")
    return run


class TunersStudy(study.Study):
    """`table` has a row for each learner and tuner. The tuner "default" is no search at all."""

    kind, question = "tuners", "Does the search pay?"

    def __init__(
        self,
        evaluation: Evaluation,
        options: Options,
        setups: dict[str, LearnerSetup],
        searched: dict[tuple[str, str], Searched],
    ) -> None:
        super().__init__([evaluation], options)
        self.setups, self._searched = setups, searched
        self._predicted = {}
        rows = []
        pairs: list[tuple[str, str]] = []
        for name in setups:
            own = {tuner: each for (learner, tuner), each in searched.items() if learner == name}
            arms = {tuner: each.predicted for tuner, each in own.items()}
            arms[UNTUNED] = evaluation.held_out.predicted[name]
            pairs += itertools.combinations([f"{name} {tuner}" for tuner in arms], 2)
            for tuner, predicted in arms.items():
                self._predicted[name, tuner], each = predicted, own.get(tuner)
                rows.append(
                    {"learner": name, "tuner": tuner, "candidates": each.tried if each else 1}
                    | HeldOut(evaluation.cv.plan, {name: predicted}).summary(name)
                    | {"search_rmse": each.search_rmse[:, -1].mean() if each else np.nan}
                )
        self.table = pd.DataFrame(rows)
        by_words = {" ".join(key): values for key, values in self._predicted.items()}
        rmse = pd.Series(self.table["cv_rmse"].to_numpy(), list(by_words))
        found = [HeldOut(evaluation.cv.plan, by_words).compare(*pair, "tuners") for pair in pairs]
        self._verdict = Verdict(" ".join(_finding(each, rmse) for each in found), found)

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
        evaluation = self.evaluations[0]
        return pd.DataFrame(
            {"learner": name, "tuner": tuner, "repeat": repeat, "cv_rmse": rmse}
            for (name, tuner), values in self._predicted.items()
            for repeat, rmse in enumerate(
                HeldOut(evaluation.cv.plan, {name: values}).errors_by(
                    name, evaluation.cv.plan.held_out_repeats
                )
            )
        )

    @cached_property
    def settings(self) -> pd.DataFrame:
        """The best settings on all rows, and the share of the folds' searches at each edge."""
        rows = []
        for (name, tuner), each in self._searched.items():
            space = self.setups[name].space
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
            HeldOut(self.evaluations[0].cv.plan, {name: values})
            .to_frame(self.evaluations[0].samples.rows)
            .assign(tuner=tuner)
            for (name, tuner), values in self._predicted.items()
        ]
        return pd.concat(frames, ignore_index=True)

    def details(self) -> dict[str, pd.DataFrame]:
        return {"settings": self.settings, "repeats": self.repeats, "convergence": self.convergence}

    def findings(self) -> Sections:
        blocks: list[Block] = []
        for name in self.setups:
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
        return {"main": blocks}

    def method(self) -> str:
        evaluation = self.evaluations[0]
        budgets = ", ".join(f"{each.budget} for {name}" for name, each in self.setups.items())
        return (
            f"{wording.protocol_text(evaluation)} Each tuner searched each of the "
            f"{len(evaluation.cv.plan.outer)} training sets with a new seed and the same budget of "
            f"candidates ({budgets}), scored by {evaluation.protocol.search_folds}-fold CV within it. "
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
