"""All that can be said of one target's predictor. Each part is worked out when it is first read."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data.cells.dates import date_text
from ensemblr.display.phrases import quoted
from ensemblr.engine.worker import on_one_thread
from ensemblr.errors import listed
from ensemblr.model.effects import Importance
from ensemblr.model.explain.dependence import (
    POINTS,
    Dependence,
    Interaction,
    dependence,
    interactions,
    rows_nearby,
)
from ensemblr.model.explain.rules import rules_of
from ensemblr.model.explain.shapley import OTHERS, Shapley, shapley
from ensemblr.model.explain.varying import Variables, some_rows
from ensemblr.model.predictor import Predictor

MOST_FEATURES = 12  # unless they are asked for
MOST_PAIRED = 8
MOST_MAPS = 4
LEAST_INTERACTION = 0.05  # of the predictions' standard deviation; a weaker one gets no map
SMALL_TABLE = 1000  # rows, which all get SHAP values
SHAP_ROWS_OF_LARGE = 400

Part = TypeVar("Part")


class Rows(NamedTuple):
    """`supplied` has the columns that users supply, encoded. `positions` are in the table."""

    name: str
    supplied: Floats
    positions: Ints
    simulated: bool = False


class Sample(NamedTuple):
    """One row to break down, and what `predict` says of it."""

    name: str
    supplied: Floats
    answer: dict[str, Any]


class Map(NamedTuple):
    interaction: Interaction
    dependence: Dependence
    rows_nearby: Ints
    output: int  # the one to show


class Series(NamedTuple):
    """One line of a figure, or column of a table."""

    name: str
    model: int
    output: int


@dataclass(frozen=True, eq=False)
class Explainer:
    """`data` is None only for a file of format 1, which holds curves in place of rows."""

    predictor: Predictor
    data: Rows | None
    asked: Sequence[str] = ()
    sample: Sample | None = None
    shap_rows: int | None = None
    seed: int = 0
    reading_notes: Sequence[str] = field(default_factory=list)

    @cached_property
    def variables(self) -> Variables:
        return Variables(self.predictor)

    @cached_property
    def rows(self) -> Floats:
        width = len(self.predictor.inputs.schema.features)
        return self.variables.rows_from(self.data.supplied if self.data else np.empty((0, width)))

    @property
    def source(self) -> str:
        return self.data.name if self.data else "the training rows"

    @property
    def simulated(self) -> bool:
        return self.predictor.provenance.simulated or bool(self.data and self.data.simulated)

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(getattr(self.predictor.task, "classes", ()))

    @property
    def importance(self) -> Importance | None:
        return self.predictor.effects.importance

    @cached_property
    def features(self) -> list[str]:
        """Those to explain, the most important first unless they were asked for."""
        ranked = self.importance.features if self.importance else self.variables.schema.names
        return list(self.asked or ranked[:MOST_FEATURES])

    @cached_property
    def curves(self) -> list[Dependence]:
        if self.data:
            return [self._measure(dependence, [name]) for name in self.features]
        stored = {each.feature: each for each in self.predictor.effects.curves}
        return [
            Dependence((each.feature,), (np.array(each.points),), np.array(each.means)[..., None])
            for each in map(stored.get, self.features)
            if each
        ]

    @cached_property
    def interactions(self) -> list[Interaction]:
        """Not of two variables that are made from the same column, which cannot vary apart."""
        pairs = [
            (first, second)
            for first, second in itertools.combinations(self.features[:MOST_PAIRED], 2)
            if not self._made_from(first) & self._made_from(second)
        ]
        return self._measure(interactions, pairs) if self.data and pairs else []

    @cached_property
    def maps(self) -> list[Map]:
        maps = []
        for each in self.interactions[:MOST_MAPS]:
            output = max(self.outputs, key=lambda at: each.strength[at])
            if each.share[output] >= LEAST_INTERACTION or len(self.asked) == 2:
                found = self._measure(dependence, each.features)
                maps.append(Map(each, found, rows_nearby(self.variables, self.rows, found), output))
        return maps

    @cached_property
    def shap_positions(self) -> Ints:
        """Among `rows`."""
        usual = SMALL_TABLE if len(self.rows) <= SMALL_TABLE else SHAP_ROWS_OF_LARGE
        return some_rows(len(self.rows), self.shap_rows or usual, self.seed)

    @cached_property
    def shap(self) -> Shapley | None:
        return self._shapley(self.rows[self.shap_positions]) if self.data else None

    @cached_property
    def breakdown(self) -> Shapley | None:
        return self.sample and self._shapley(self.variables.rows_from(self.sample.supplied))

    @cached_property
    def rules(self) -> dict[str, list[str]]:
        return rules_of(self.predictor)

    @property
    def outputs(self) -> list[int]:
        """Those worth showing. Of two classes, the first only mirrors the second."""
        return [1] if len(self.classes) == 2 else list(range(len(self.classes) or 1))

    @property
    def series(self) -> list[Series]:
        """The ensemble beside its members; or with more than two classes, those side by side."""
        if len(self.outputs) > 1:
            return [Series(label, 0, at) for at, label in enumerate(self.classes)]
        return [Series(name, at, *self.outputs) for at, name in enumerate(self.predictor.compared)]

    def by_series(self, values: Floats) -> Floats:
        """From … × models × outputs to … × series."""
        _, models, outputs = zip(*self.series, strict=True)
        return values[..., models, outputs]

    def quantity(self, output: int | None = None) -> str:
        """What is predicted, such as "yield (%)" or "probability of pass"."""
        if not self.classes:
            return _with_unit(self.predictor.target, self.predictor.unit)
        chosen = self.outputs if output is None else [output]
        label = self.classes[chosen[0]] if len(chosen) == 1 else ""
        return f"probability of {self.predictor.target} = {label}" if label else "probability"

    def label(self, name: str) -> str:
        return _with_unit(name, self.variables[name].unit)

    def value_text(self, name: str, value: float, digits: int = 6) -> str:
        """An encoded value as the user wrote it."""
        if name == OTHERS or np.isnan(value):
            return ""
        feature = self.variables[name]
        if feature.kind == "category":
            return feature.levels[int(value)] if value >= 0 else "(not seen in training)"
        if feature.kind == "date":
            return date_text(round(value))
        # `digits` are counted on the feature's range, so that 121.51 and 121.53 stay apart.
        span = (feature.high or 0.0) - (feature.low or 0.0)
        more = int(np.clip(np.log10(abs(value) / span), 0, 9)) if value and span else 0
        return f"{float(f'{value:.{digits + more}g}'):.12g}"

    @cached_property
    def notes(self) -> list[str]:
        return [*self._limits(), *self._about_the_model(), *self.reading_notes]

    def _limits(self) -> list[str]:
        notes, width = [], len(self.variables.schema.features)
        if not self.importance:
            notes.append("The file holds no importances. They are measured by `ensemblr fit`.")
        elif len(self.importance.features) < width:
            notes.append(
                f"Importance was measured for the {len(self.importance.features)} of {width:,} "
                "features that move the predictions most."
            )
        if len(self.features) < width and not self.asked:
            notes.append(
                f"Partial dependence and SHAP cover the leading {len(self.features)} of {width:,} "
                "features. --features chooses others."
            )
        if crowded := [n for n in self.features if len(self.variables[n].levels) > POINTS]:
            notes.append(
                f"Partial dependence has the {POINTS} commonest categories of {quoted(crowded)}."
            )
        if not self.data:
            notes.append(
                "This model file holds no rows. --data FILE would add interactions and SHAP values."
            )
        return notes

    def _about_the_model(self) -> list[str]:
        predictor, notes = self.predictor, []
        scores = predictor.provenance.cv
        for metric, chance, title in (("r2", 0, "R²"), ("auc", 0.5, "AUC")):
            if (score := scores.get(metric)) is not None and score <= chance:
                notes.append(
                    f"The model predicts no better than a guess: CV {title} is not above {chance}. "
                    f"So these effects describe the model, and say little about {predictor.target}."
                )
        if predictor.inputs.derived:
            notes.append(
                f"Derived from other columns: {quoted(predictor.inputs.derived)}. When one of "
                "those columns is varied, what is derived from it follows, and SHAP values credit "
                "the columns that you measure. A derived feature's own importance and curve come "
                "from varying it alone."
            )
        if idle := [name for name in predictor.ensemble.weights if name not in predictor.members]:
            notes.append(
                f"These learners got no weight, and so are not in the model: {listed(idle)}. "
                f"`ensemblr fit --model {idle[0]}` saves one alone."
            )
        return notes

    def _made_from(self, name: str) -> set[str]:
        expression = self.predictor.inputs.derived.get(name)
        if not expression:
            return {name}
        return set().union(*map(self._made_from, expression.columns.values()))

    def _shapley(self, rows: Floats) -> Shapley:
        needed = (column for name in self.features for column in sorted(self._made_from(name)))
        names = list(dict.fromkeys(needed))
        work = partial(shapley, self.variables, rows, self.rows, names, self.seed)
        found: Shapley = on_one_thread(work)
        return found

    def _measure(self, measure: Callable[[Variables, Floats, Any, int], Part], of: Any) -> Part:
        found: Part = on_one_thread(partial(measure, self.variables, self.rows, of, self.seed))
        return found


def _with_unit(name: str, unit: str) -> str:
    return name if unit in name else f"{name} ({unit})"
