"""The best settings according to a model."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from ensemblr.arrays import Floats
from ensemblr.data import read_table
from ensemblr.data.names import NameIndex
from ensemblr.display.phrases import quoted, shown
from ensemblr.errors import InputError, listed
from ensemblr.model.decide.decision import Decision, joined
from ensemblr.model.decide.goals import read_aims, read_requirements, refuse_exact_outputs
from ensemblr.model.decide.landscape import NOVELTY, Landscape, familiar
from ensemblr.model.decide.optima import distinct_optima, effort, pareto_front
from ensemblr.model.decide.problem import (
    Problem,
    given_variables,
    goal_text,
    runs_frame,
)
from ensemblr.model.decide.search import Obstacle, Search, find_obstacle
from ensemblr.model.decide.variables import (
    Variable,
    as_frame,
    read_fix,
    read_vary,
)
from ensemblr.model.decide.verdict import judge
from ensemblr.model.model import Model
from ensemblr.options.deciding import OptimiseOptions
from ensemblr.task.bounds import bounds_by_target, read_bounds

MOST_SETTINGS = 200
LEEWAY = 1.15


class NoSettingError(InputError):
    """Under --for-each, it ends only one row's search."""


class Optimiser:
    """Reads the options against a model, so that any slip shows before the search."""

    def __init__(self, model: Model, options: OptimiseOptions) -> None:
        if model.classes:
            raise InputError(
                f"optimise is for numbers, and this model predicts classes of {quoted(model)}. "
                "If those are numbers with only two values, fit with --task regression."
            )
        if (options.top or 0) > MOST_SETTINGS:
            raise InputError(f"--top can be at most {MOST_SETTINGS}; got {options.top}.")
        bounds = bounds_by_target(options.bounds, list(model))
        predictors = {
            target: replace(each, bounds=read_bounds(bounds[target], each.bounds))
            for target, each in model.predictors.items()
        }
        self.model, self.options = replace(model, predictors=predictors), options
        derived = [name for each in predictors.values() for name in each.inputs.derived]
        names = NameIndex(dict.fromkeys([*model, *model.schema.names, *derived]))
        labels = [each.name for each in model.schema.features if each.kind != "number"]
        self.aims = read_aims(options, names, labels)
        required = read_requirements(options.require, names, labels)
        refuse_exact_outputs(required, predictors)
        if options.cautious:
            required = [
                replace(each, cautious=tuple(t for t in model if t in each.names))
                for each in required
            ]
        self.requirements = required
        mentioned = {name for aim in self.aims for name in aim.quantity.names}
        mentioned |= {name for each in required for name in each.names}
        cautious = {name for each in required for name in each.cautious}
        for target, each in predictors.items():
            if target in cautious or not (
                each.calibration and each.calibration.shortfall(options.level)
            ):
                each.require_interval(options.level)
        used = [target for target in model if target in mentioned]
        self.landscape = Landscape(self.model, used, cautious, options.level)
        vary = read_vary(options.vary, names)
        fix = read_fix(options.fix, names, vary)
        if others := [name for name in (*vary, *fix) if name not in model.schema.names]:
            raise InputError(
                f"{shown(others[0])} is {'predicted' if others[0] in predictors else 'derived'}, "
                f"so it cannot be varied or fixed. Limit it with --require. The inputs are "
                f"{quoted(model.schema.names)}."
            )
        self.given, self.vary_rest = given_variables(self.landscape.history, vary, fix), not vary
        self.notes: list[str] = []

    def decide(self) -> Decision:
        problem = self.pose({})
        X = self.solve(problem, self.options.top or (5 if len(self.aims) == 1 else 21))
        history = problem.history
        best = [history.best(aim, self.requirements, self.given) for aim in self.aims]
        decision = self.decision(as_frame(history.schema, X), X, problem)
        runs = decision.runs.iloc[list(dict.fromkeys(at for at in best if at is not None))]
        decision = replace(decision, best_runs=runs.reset_index(drop=True))
        return judge(decision, problem, self.landscape, best)

    def pose(self, case: Mapping[str, Variable]) -> Problem:
        history, given = self.landscape.history, {**self.given, **case}
        problem = Problem.pose(history, self.aims, self.requirements, given, self.vary_rest)
        if self.options.extrapolate:
            return problem
        return replace(problem, variables=[self._inside(each) for each in problem.variables])

    def _inside(self, variable: Variable) -> Variable:
        feature = variable.feature
        if feature.kind != "number" or not variable.varies:
            return variable
        low, high = self.landscape.range_of(feature.name)
        inside = variable.within(low, high)
        if inside is None:
            raise InputError(
                f"--vary {variable.text} is outside the training range ({low:g} to {high:g}), "
                "where the model only guesses. --extrapolate allows that."
            )
        if (inside.high - inside.low) < 0.95 * (variable.high - variable.low):
            self.notes.append(
                f"{feature.name} was kept within its training range ({low:g} to {high:g}). "
                "--extrapolate lifts that, and `suggest` proposes runs beyond it."
            )
        return inside

    def solve(self, problem: Problem, count: int, lenient: bool = False) -> Floats:
        """If `lenient` and the fixed values are unlike the training rows whatever the others are,
        the settings stay about as near to those rows as they can."""
        if not any(each.varies for each in problem.variables):
            raise InputError("Nothing is left to vary inside the training ranges.")
        landscape, equations = self.landscape, problem.equations
        region = problem.region(landscape.inputs)
        search = Search(region, landscape.measure, problem.history.X, self.options.seed)
        inside = [] if self.options.extrapolate else [familiar(1)]
        if inside and lenient and (least := search.values[NOVELTY].min()) >= 1:
            inside = [familiar(least * LEEWAY)]
        # Limits on the inputs come first, since they are certain.
        predicted = [r for r in problem.inequalities if self.model.predictors.keys() & r.names]
        certain = [each for each in problem.inequalities if each not in predicted]
        limits = [*equations, *certain, *inside, *predicted]
        if obstacle := find_obstacle(search, limits, effort(search), kept=len(equations)):
            raise NoSettingError(_why_impossible(obstacle, problem))
        if len(self.aims) == 1:
            found = distinct_optima(search, self.aims[0], limits, problem.apart, count)
        else:
            found = pareto_front(search, self.aims, limits, count)
        if not found:
            aims = listed(aim.name for aim in self.aims)
            raise NoSettingError(f"{aims} cannot be computed for any allowed setting.")
        return search.X[found]

    def decision(self, settings: pd.DataFrame, X: Floats, problem: Problem) -> Decision:
        """With nothing said yet of how good the settings are. `X` is the same rows, encoded."""
        model, level = self.model, self.options.level
        rows = read_table(settings[list(model.schema.names)], features=model.schema.names)
        values = self.landscape.measure(X)
        computed = [aim for aim in self.aims if aim.name not in (*model, *settings)]
        answers = model.answers(rows, level) | {aim.name: aim.quantity(values) for aim in computed}
        notes = [*problem.notes(), *dict.fromkeys(self.notes), model.description]
        if not all(each.domain for each in self.landscape.predictors):
            notes.insert(
                0,
                "This model file is from release 0.1, so ensemblr can check each value against its "
                "range, but not whether they can occur together. Fit the model again for that.",
            )
        return Decision(
            f"Settings for the {goal_text(self.aims, self.requirements)}",
            joined(settings, answers),
            pd.DataFrame(),
            runs_frame(problem.history, list(model), self.aims),
            [],
            notes,
            self.aims,
            {target: f"_{target}" * model.has_several for target in model},
            level,
            any(each.provenance.simulated for each in model.predictors.values()),
            problem.facts(),
        )


def _why_impossible(obstacle: Obstacle, problem: Problem) -> str:
    others = [each for each in obstacle.others if each.text != NOVELTY]
    if obstacle.requirement.text == NOVELTY:
        causes = [each.text for each in others]
        causes += [each.text for each in (*problem.given.values(), *problem.held.values())]
        return (
            f"Every setting with {listed(causes)} is unlike the training rows, so the model would "
            "only guess. Let more features vary, or add --extrapolate."
        )
    text = problem.obstacle_text(replace(obstacle, others=others))
    hint = " Only settings unlike the training rows meet it, which --extrapolate allows."
    return text + hint * (others != obstacle.others)
