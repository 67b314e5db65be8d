"""The next experiments, from the runs so far."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats, Ints
from ensemblr.data import Table
from ensemblr.display.phrases import counted, quoted
from ensemblr.errors import InputError
from ensemblr.model.decide.batches import GENERATIONS, Pick, Planner
from ensemblr.model.decide.campaign import Campaign
from ensemblr.model.decide.decision import ANSWERS, Decision, indexed_like, joined
from ensemblr.model.decide.problem import (
    Problem,
    given_variables,
    goal_text,
    runs_frame,
)
from ensemblr.model.decide.process import MOST_RUNS, Axes, Process
from ensemblr.model.decide.region import differences
from ensemblr.model.decide.search import Pool, Search, find_obstacle
from ensemblr.model.decide.variables import Variable, as_frame, matching
from ensemblr.options.deciding import SuggestOptions
from ensemblr.task.bounds import bounds_by_target
from ensemblr.task.regression import Regression

MOST_IN_BATCH = 100
SPACING = 0.05  # of its range: how far some feature should differ between two experiments
SHORT_LIST = 1000  # so few candidates are each worth running, however alike; more are a fine grid
GAIN = "gain: predicted to be among the best"
EXPLORE = "explore: uncertain, and could beat the best"
EXPLORE_FOR_LIMITS = "explore: uncertain, and could meet the requirements"


class Suggester:
    def __init__(self, campaign: Campaign, options: SuggestOptions) -> None:
        if options.batch > MOST_IN_BATCH:
            raise InputError(f"--batch can be at most {MOST_IN_BATCH}; got {options.batch}.")
        if not (isinstance(options.level, float) and 0 < options.level < 1):
            raise InputError(
                f"--level must lie between 0 and 1, such as 0.9; got {options.level!r}."
            )
        self.campaign, self.history, self.options = campaign, campaign.history, options
        self.given = given_variables(self.history, campaign.vary, campaign.fix)
        self.hopes = [r for r in campaign.requirements if set(r.names) & set(campaign.outputs)]
        self.limits = [each for each in campaign.requirements if each not in self.hopes]
        self.notes = list(campaign.notes)

    def decide(self) -> Decision:
        campaign = self.campaign
        return (
            self._in_region() if campaign.candidates is None else self._among(campaign.candidates)
        )

    def _in_region(self) -> Decision:
        campaign, history = self.campaign, self.history
        problem = Problem.pose(
            history, campaign.aims, campaign.requirements, self.given, not campaign.vary
        )
        search = Search(problem.region(self._named), self._named, history.X, self.options.seed)
        self.limits = list({r.text: r for r in (*problem.equations, *self.limits)}.values())
        if obstacle := find_obstacle(search, self.limits, 4 * GENERATIONS, len(problem.equations)):
            raise InputError(problem.obstacle_text(obstacle))
        self.notes += problem.notes()
        planner = self._planner(search, search.X, problem.variables)
        picks = self._ordered(planner)
        X = search.X[[pick.position for pick in picks]]
        decision = self._decision(as_frame(history.schema, X), X, picks, planner)
        return replace(decision, facts=problem.facts() | decision.facts)

    def _among(self, table: Table) -> Decision:
        schema, campaign = self.history.schema, self.campaign
        X, rows = self._open_candidates(table)
        values = self._named(X) | {name: table.columns[name].values for name in campaign.known}

        def pool_of(rows: Ints) -> Pool:
            return Pool(X[rows], {name: own[rows] for name, own in values.items()})

        if obstacle := find_obstacle(pool_of(rows), self.limits, 0):
            raise InputError(obstacle.text("by any candidate that is still to be run"))
        planner = self._planner(pool_of(rows), X[rows], list(self.given.values()))
        planner.pool = pool_of(rows := rows[planner.shortlist()])
        picks = self._ordered(planner)
        rows = rows[[pick.position for pick in picks]]
        columns = matching(self.history.values, table)
        results = [columns[name] for name in campaign.outputs if name in columns]
        given = table.original.iloc[rows].drop(columns=results).reset_index(drop=True)
        for name, values_read in as_frame(schema, X[rows]).items():  # a text file's cells are text
            if name not in columns or given[columns[name]].dtype.kind not in "iufb":
                given[columns.get(name, name)] = values_read
        decision = self._decision(given, X[rows], picks, planner)
        return replace(decision, table=indexed_like(decision.table, self.options.candidates, rows))

    def _open_candidates(self, table: Table) -> tuple[Floats, Ints]:
        """All the candidates, and the positions of the different ones that are still to be run."""
        schema = self.history.schema
        columns = matching(schema.names, table)
        listed = [name in columns or name not in self.given for name in schema.names]
        encoded = replace(schema, features=tuple(np.array(schema.features)[listed])).encode(table)
        X, kept = np.empty((len(table), len(listed))), ~encoded.empty
        X[:, listed] = encoded.X
        for name, variable in self.given.items():
            values = X[:, (at := schema.names.index(name))]
            if not listed[at]:
                values[:] = variable.low
            elif not (kept := kept & variable.allows(values)).any():
                raise InputError(f"No candidate has {variable.text}.")
        repeats = pd.DataFrame(np.vstack([self.history.X, X])).round(12)
        seen = repeats[np.r_[np.ones(len(self.history.X), bool), kept]].duplicated().to_numpy()
        rows = np.flatnonzero(kept)[~seen[len(self.history.X) :]]
        if not len(rows):
            raise InputError(f"{table.name} has no candidate that is still to be run.")
        if skipped := int(kept.sum()) - len(rows):
            self.notes.append(
                f"Passed over {counted(skipped, 'candidate')}: run already, or listed twice."
            )
        self.notes += [*table.notes, f"Inputs: {quoted(schema.names)}."]
        return X, rows

    def _named(self, X: Floats) -> dict[str, Floats]:
        return dict(zip(self.history.schema.names, X.T, strict=True))

    def _planner(self, pool: Pool, possible: Floats, variables: Sequence[Variable]) -> Planner:
        history, schema = self.history, self.history.schema
        axes = Axes.fit(history.X, possible, np.array([len(f.levels) for f in schema.features]))
        processes = {}
        for name in self.campaign.outputs:
            measured = np.isfinite(y := history.values[name])
            processes[name] = Process.fit(axes, history.X[measured], y[measured])
        if len(history.X) > MOST_RUNS:
            self.notes.append(
                f"The model uses {MOST_RUNS} of the runs: the highest, the lowest and a spread of "
                "the rest. With so many runs, `fit` and `optimise` may serve you better."
            )
        allowed = map(history.allowed, variables)
        rivals = np.all([history.meeting(self.campaign.requirements), *allowed], axis=0)
        order = np.argsort(self.campaign.aims[0].cost(history.values))
        spans = np.nanmax(possible, axis=0) - np.nanmin(possible, axis=0)
        return Planner(
            pool,
            processes,
            self.campaign.aims,
            self.limits,
            self.hopes,
            history.X,
            history.X[order[rivals[order]][:MOST_RUNS]],
            lambda X, others: differences(schema, X, others, spans),
            SPACING * (isinstance(pool, Search) or len(pool.X) > SHORT_LIST),
        )

    def _ordered(self, planner: Planner) -> list[Pick]:
        """Gains first, and each kind by its prediction."""
        picks, aim = planner.choose(self.options.batch), self.campaign.aims[0]
        if not picks:
            raise InputError(
                "Every allowed setting has been run. Widen --vary, or refine its steps."
            )
        if len(picks) < self.options.batch:
            self.notes.append(f"There is room for only {counted(len(picks), 'new experiment')}.")
        X = planner.pool.X[[pick.position for pick in picks]]
        worth = aim.sign * planner.processes[aim.name].predict(X)[0]
        return [
            picks[at] for at in np.lexsort((-worth, np.array([not pick.gains for pick in picks])))
        ]

    def _decision(
        self, settings: pd.DataFrame, X: Floats, picks: Sequence[Pick], planner: Planner
    ) -> Decision:
        campaign, history, level = self.campaign, self.history, self.options.level
        outputs = {name: f"_{name}" * (len(campaign.outputs) > 1) for name in campaign.outputs}
        bounds = bounds_by_target(self.options.bounds, campaign.outputs)
        answers: dict[str, Floats] = {}
        for name, ending in outputs.items():
            y = history.values[name]
            ends = Regression(given_bounds=bounds[name]).bounds(y[np.isfinite(y)])
            own = planner.processes[name].answers(X, level).clip(*ends)
            answers |= {kind + ending: each for kind, each in zip(ANSWERS, own.T, strict=True)}
        chances = np.exp(
            planner.log_chance(
                X, {n: v[[p.position for p in picks]] for n, v in planner.pool.values.items()}
            )
        )
        notes = []
        for pick, chance, flags in zip(picks, chances, self._flags(X), strict=True):
            purpose = GAIN if pick.gains else EXPLORE if chance >= 0.5 else EXPLORE_FOR_LIMITS
            odds = f"about {chance:.0%} likely to meet the requirements" if self.hopes else ""
            simulated = "the runs are a simulated stand-in" * campaign.simulated
            notes.append("; ".join(filter(None, [purpose, odds, flags, simulated])))
        runs = runs_frame(history, campaign.outputs, campaign.aims)
        best = [history.best(aim, campaign.requirements, self.given) for aim in campaign.aims]
        purposes = ["gain" if pick.gains else "explore" for pick in picks]
        labels = {"chance": [f"{each:.0%}" for each in chances]} if self.hopes else {}
        return Decision(
            f"Next experiments for the {goal_text(campaign.aims, campaign.requirements)}",
            joined(settings, answers | {"note": notes}),
            runs.iloc[list(dict.fromkeys(best))].reset_index(drop=True),
            runs,
            self._summary(purposes, chances),
            self.notes,
            campaign.aims,
            outputs,
            level,
            campaign.simulated,
            {
                "dataset": campaign.name,
                "rows": len(runs),
                "features": history.schema.names,
                "purposes": purposes,
            },
            labels | {"purpose": purposes},
        )

    def _flags(self, X: Floats) -> list[str]:
        """The notes that `predict` would give, on values outside the runs' ranges and the like."""
        return self.history.schema.encode(as_frame(self.history.schema, X)).notes

    def _summary(self, purposes: Sequence[str], chances: Floats) -> list[str]:
        campaign = self.campaign
        kinds = {
            "gain": "to gain, where the prediction is best",
            "explore": "to explore, where the model is unsure and the result could be better still",
        }
        parts = [f"{purposes.count(kind)} {why}" for kind, why in kinds.items() if kind in purposes]
        texts = [
            f"From {counted(len(self.history.X), 'run')} in {campaign.name}: "
            f"{', and '.join(parts)}. Run them, add the results to the table, and ask again."
        ]
        if self.hopes:
            texts[0] += " 'chance' is that of meeting the requirements."
        if self.hopes and chances.max() < 0.5:
            unmet = [each for each in self.hopes if not self.history.meeting([each]).any()]
            limits = " and ".join(each.text for each in unmet or self.hopes)
            texts.append(
                f"No allowed setting is expected to meet {limits}. These have the best chance."
            )
        return texts
