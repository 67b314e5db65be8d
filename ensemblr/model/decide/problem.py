"""The steps that `optimise` and `suggest` share, from the options to a region to search."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats
from ensemblr.data import Schema
from ensemblr.display.phrases import shown
from ensemblr.errors import InputError, listed
from ensemblr.model.decide.goals import Aim, Requirement, Values
from ensemblr.model.decide.history import History
from ensemblr.model.decide.region import Region, differences
from ensemblr.model.decide.search import Obstacle
from ensemblr.model.decide.variables import Span, Variable, as_frame, fixed, varied


@dataclass(frozen=True, eq=False)
class Problem:
    """`given` are the features that the user varied or fixed, and `held` those left at a run's
    values. `mixtures` are the sums that the runs keep, though the user did not require them."""

    history: History
    aims: Sequence[Aim]
    requirements: Sequence[Requirement]
    given: Mapping[str, Variable]
    held: Mapping[str, Variable]
    variables: Sequence[Variable]
    mixtures: Sequence[Requirement]

    @classmethod
    def pose(
        cls,
        history: History,
        aims: Sequence[Aim],
        requirements: Sequence[Requirement],
        given: Mapping[str, Variable],
        vary_rest: bool,
    ) -> Self:
        """Any other feature varies if `vary_rest`, or if it has to keep a sum."""
        equations = [each for each in requirements if each.sign == "="]
        declared = [set(each.names) for each in equations]
        mixtures = [each for each in history.mixtures if set(each.names) not in declared]
        linked = {name for each in equations for name in each.names}
        linked |= {n for each in mixtures if given.keys() & each.names for n in each.names}
        anchor = history.best(aims[0], requirements, given, nearby=True) or 0
        variables, held = [], {}
        for feature in history.schema.features:
            name, seen = feature.name, history.values[feature.name]
            if name in given:
                variables.append(given[name])
            elif (vary_rest or name in linked) and feature.kind != "date":
                variables.append(varied(feature, Span(), seen))
            elif not len(seen):
                raise InputError(
                    f"The model holds no runs to take {shown(name)} from. Put it in --vary or "
                    "--fix, or fit the model again."
                )
            else:
                value = seen[anchor] if np.isfinite(seen[anchor]) else _usual(seen)
                held[name] = Variable.among(feature, [value])
                variables.append(held[name])
        free = {each.feature.name for each in variables if each.varies}
        if not free:
            raise InputError("Nothing is left to vary: every feature has a single value.")
        mixtures = [each for each in mixtures if free.intersection(each.names)]
        return cls(history, aims, requirements, given, held, variables, mixtures)

    @property
    def equations(self) -> list[Requirement]:
        return [*self.mixtures, *(each for each in self.requirements if each.sign == "=")]

    @property
    def inequalities(self) -> list[Requirement]:
        return [each for each in self.requirements if each.sign != "="]

    def region(self, named: Callable[[Floats], Values]) -> Region:
        return Region(self.variables, self.equations, named)

    def apart(self, X: Floats, others: Floats) -> Floats:
        """Rows × others, in the features that vary."""
        spans = np.array([each.high - each.low for each in self.variables])
        return differences(self.history.schema, X, others, spans)

    def notes(self) -> list[str]:
        """What was varied and what was not."""
        still = [each for each in self.variables if not each.varies]
        kinds = {
            "Varied": [each for each in self.variables if each.varies],
            "Fixed": [each for each in still if each.feature.name not in self.held],
            "Not in --vary or --fix, so held as in the best comparable run": [*self.held.values()],
        }
        notes = [f"{kind}: {listed(v.text for v in own)}." for kind, own in kinds.items() if own]
        return notes + [f"Kept {each.text}, as the runs do." for each in self.mixtures]

    def facts(self) -> dict[str, object]:
        schema = Schema(tuple(each.feature for each in self.variables))
        settings = as_frame(schema, np.array([[each.low for each in self.variables]]))
        free = [each.feature.name for each in self.variables if each.varies]
        return {
            "requirements": [each.text for each in (*self.requirements, *self.mixtures)],
            "varied": free,
            "fixed": {name: settings[name][0] for name in settings if name not in free},
        }

    def obstacle_text(self, obstacle: Obstacle) -> str:
        """With the --vary and --fix that bear on it, since those may be what is in the way."""
        limit = obstacle.requirement
        direct = set(limit.names) <= set(self.history.schema.names)
        told = [*self.given.values(), *self.held.values()]
        bearing = [v.text for v in told if not direct or v.feature.name in limit.names]
        cause = "The runs are mixtures with a constant total. " * (limit in self.mixtures)
        where = "by any allowed setting" if bearing else "within the ranges of the runs"
        given = f" The settings are limited to {listed(bearing)}." * bool(bearing)
        return cause + obstacle.text(where) + given


def given_variables(
    history: History, vary: Mapping[str, Span | list[object]], fix: Mapping[str, object]
) -> dict[str, Variable]:
    features = {feature.name: feature for feature in history.schema.features}
    found = {name: varied(features[name], own, history.values[name]) for name, own in vary.items()}
    return found | {name: fixed(features[name], value) for name, value in fix.items()}


def runs_frame(history: History, outputs: Collection[str], aims: Sequence[Aim]) -> pd.DataFrame:
    """The runs' features, their measured outputs, and any aim that is computed from those."""
    frame = as_frame(history.schema, history.X).assign(**{n: history.values[n] for n in outputs})
    return frame.assign(**{a.name: a.quantity(history.values) for a in aims if a.name not in frame})


def goal_text(aims: Sequence[Aim], requirements: Sequence[Requirement]) -> str:
    limits = " and ".join(each.text for each in requirements)
    return " and ".join(aim.text for aim in aims) + (f", with {limits}" if limits else "")


def _usual(values: Floats) -> float:
    return float(np.nanquantile(values, 0.5, method="nearest"))
