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
from ensemblr.evaluation.describing import sections
from ensemblr.evaluation.describing.analysis import Sections
from ensemblr.evaluation.describing.verdict import CLAIMS, Verdict, p_text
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
from ensemblr.studies.searches import Searched, affordable_splits, search_and_score
from ensemblr.task.task import Task

BUDGET = 60
SMALL_CELLS, LARGE_CELLS = 5000, 20_000  # tables that get two repeats, and only five folds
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
    settled = study.with_fewer_repeats(options, samples, 2 if samples.X.size <= SMALL_CELLS else 1)
    if samples.X.size > LARGE_CELLS:
        settled = study.with_fewer_folds(settled, samples, 5)
    if settled.learners is None:
        usual = [each.name for each in registry.all_learners if each.search in adaptive]
        settled = replace(settled, learners=list(dict.fromkeys(usual)))
    run = _searching_run(selected, settled, registry, runner, searches[0].name)
    splits, most_rows = affordable_splits(run)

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
    setups = {name: run.setups[name] for name in run.members}
    return TunersStudy(evaluation, options, setups, searched, most_rows)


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
    has_own_models = True
    table_names = ("tuners", "settings", "repeats", "convergence", "comparisons")

    def __init__(
        self,
        evaluation: Evaluation,
        options: Options,
        setups: dict[str, LearnerSetup],
        searched: dict[tuple[str, str], Searched],
        most_rows: int | None,
    ) -> None:
        super().__init__([evaluation], options)
        self.setups, self._searched, self._most_rows = setups, searched, most_rows
        self._held_out: dict[str, HeldOut] = {}  # by learner, with a model for each tuner
        rows, sentences, comparisons, error = [], [], [], self.task.error
        for name in setups:
            own = {tuner: each for (learner, tuner), each in searched.items() if learner == name}
            arms = {tuner: each.predicted for tuner, each in own.items()}
            arms[UNTUNED] = evaluation.held_out.predicted[name]
            held_out = self._held_out[name] = HeldOut(evaluation.cv.plan, arms)
            for tuner in arms:
                each = own.get(tuner)
                rows.append(
                    {"learner": name, "tuner": tuner, "candidates": each.tried if each else 1}
                    | held_out.summary(tuner)
                    | {f"search_{error}": each.search_errors[:, -1].mean() if each else np.nan}
                )
            for found in held_out.compare_all(list(itertools.combinations(arms, 2)), "tuners"):
                sentences.append(_finding(name, found, held_out))
                names = {"model": f"{name} {found.model}", "against": f"{name} {found.against}"}
                comparisons.append(replace(found, **names))  # type: ignore[arg-type]
        self.table, self._verdict = pd.DataFrame(rows), Verdict(" ".join(sentences), comparisons)

    @cached_property
    def convergence(self) -> pd.DataFrame:
        """After so many candidates: the leader's error in the search, and on held-out rows."""
        frames = [
            pd.DataFrame(
                {"learner": name, "tuner": tuner, "candidates": each.checkpoints}
                | {f"search_{self.task.error}": each.search_errors.mean(axis=0)}
                | {f"cv_{self.task.error}": each.held_out_errors}
            )
            for (name, tuner), each in self._searched.items()
        ]
        return pd.concat(frames, ignore_index=True)

    @cached_property
    def repeats(self) -> pd.DataFrame:
        """The held-out error of each repeat, which has folds and search seeds of its own."""
        return pd.DataFrame(
            {"learner": name, "tuner": tuner, "repeat": repeat, f"cv_{self.task.error}": error}
            for name, own in self._held_out.items()
            for tuner in own.predicted
            for repeat, error in enumerate(own.errors_by(tuner, own.plan.held_out_repeats))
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
            own.to_frame(self.evaluations[0].samples.rows, [tuner]).assign(model=name, tuner=tuner)
            for name, own in self._held_out.items()
            for tuner in own.predicted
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
                _score_grid(table, self.task),
                Heading(f"{name}: best settings on all rows, and searches that ended on an edge"),
                _settings_grid(settings),
            ]
            if on_edge := ", ".join(settings[settings["edge"] != ""]["setting"].unique()):
                text = f"On the edge of its range, so a wider one might do better: {on_edge}."
                blocks.append(Paragraph(text, important=True))
        return {"main": blocks}

    def procedure(self) -> str:
        evaluation = self.evaluations[0]
        searched = "; ".join(
            f"{name}: {each.budget} candidates for {', '.join(each.space.names)}"
            for name, each in self.setups.items()
        )
        part = f", on at most {self._most_rows:,} rows a fit" if self._most_rows else ""
        return (
            f"Each tuner searched each of the {len(evaluation.cv.plan.tunings)} training sets with "
            f"a new seed and the same budget ({searched}), scored by "
            f"{evaluation.protocol.search_folds}-fold CV within it{part}. The tuners shared "
            "ranges, folds and seeds. Each winner was refitted and scored on the held-out fold. "
            f'"{UNTUNED}" is the learner at its default settings. {study.ADJUSTMENT}'
        )


def _finding(learner: str, found: Comparison, held_out: HeldOut) -> str:
    other = "the default settings" if found.against == UNTUNED else found.against
    errors = " against ".join(number(held_out.error(n)) for n in (found.model, found.against))
    p = "" if found.finding == "cannot tell" else f", adjusted {p_text(found.p)}"
    claim = f"{found.model} {CLAIMS[found.finding]} {other}"
    return f"For {learner}, {claim} ({held_out.task.error_title} {errors}{p})."


def _score_grid(table: pd.DataFrame, task: Task) -> Grid:
    return Grid(
        [
            Column("tuner", list(table["tuner"])),
            Column.of_numbers("candidates", table["candidates"], style=".0f"),
            *sections.metric_columns(task, table, "cv")[:1],
            Column.of_numbers(task.error_title, table[f"cv_{task.error}"], "CV"),
            *sections.interval_columns(task, table),
            Column.of_numbers(task.error_title, table[f"search_{task.error}"], "search's own"),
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
