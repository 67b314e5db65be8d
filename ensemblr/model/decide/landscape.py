"""A model as `optimise` sees it: named values for any setting, and the runs behind it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.data import Schema
from ensemblr.model.decide.goals import Quantity, Requirement, end_key
from ensemblr.model.decide.history import History
from ensemblr.model.decide.variables import recoded
from ensemblr.model.model import Model
from ensemblr.model.predictor import Predictor

NOVELTY = "\0novelty"  # no column can have this name


def familiar(most: float) -> Requirement:
    return Requirement(NOVELTY, Quantity.sum_of(NOVELTY), "<", Quantity.number(most))


@dataclass(frozen=True, eq=False)
class Landscape:
    """`used` are the targets that the aims and limits mention; `cautious` need their intervals."""

    model: Model
    used: Collection[str]
    cautious: Collection[str]
    level: float

    @cached_property
    def predictors(self) -> list[Predictor]:
        return [self.model.predictors[target] for target in self.used or self.model]

    def inputs(self, X: Floats) -> dict[str, Floats]:
        """The columns that users supply, and those derived from them."""
        values = dict(zip(self.model.schema.names, X.T, strict=True))
        for predictor in self.model.predictors.values():
            for name, expression in predictor.inputs.derived.items():
                values[name] = expression.evaluate(values.__getitem__, len(X))
        return values

    def measure(self, X: Floats) -> dict[str, Floats]:
        """Inputs, predictions, and a novelty that is above 1 for a setting unlike the runs."""
        values, novelty = self.inputs(X), np.zeros(len(X))
        for predictor in self.predictors:
            target, inputs = predictor.target, predictor.inputs
            own = inputs.expand(recoded(X, self.model.schema, inputs.schema))
            if target in self.cautious:
                values[target], ends, _ = predictor.answer(own, self.level, predictor.bounds)[:3]
                for end, column in zip(("lower", "upper"), np.asarray(ends).T, strict=True):
                    values[end_key(end, target)] = column
            else:
                values[target] = predictor.predict(own)
            if predictor.domain:
                novelty = np.maximum(novelty, predictor.domain.novelty(own))
            for each in predictor.schema.features:  # a ratio has a range of its own
                if each.name in inputs.derived and each.range_text:
                    low, high, derived = each.low or 0.0, each.high or 0.0, values[each.name]
                    past = np.nan_to_num(np.abs(derived.clip(low, high) - derived), nan=1e6)
                    novelty = np.maximum(novelty, (past > 0) + past / (high - low or 1))
        return values | {NOVELTY: novelty}

    def range_of(self, name: str) -> tuple[float, float]:
        """The part of a feature's range in which every target that matters has training rows."""
        schemas = [self.model.schema, *(each.inputs.schema for each in self.predictors)]
        features = [f for schema in schemas for f in schema.features if f.name == name]
        low, high = np.array([(f.low, f.high) for f in features], np.float64).T
        return float(np.fmax.reduce(low)), float(np.fmin.reduce(high))

    @cached_property
    def history(self) -> History:
        schema: Schema = self.model.schema
        known = [(each, each.runs) for each in self.model.predictors.values() if each.runs]
        rows = np.unique([row for _, runs in known for row in runs.rows])
        X = np.full((len(rows), len(schema.features)), np.nan)
        measured = {target: np.full(len(rows), np.nan) for target in self.model}
        for predictor, runs in known:
            at = np.searchsorted(rows, runs.rows)
            X[at] = np.fmax(X[at], recoded(runs.inputs, predictor.inputs.schema, schema))
            measured[predictor.target][at] = runs.y
        return History(schema, X, self.inputs(X) | measured)
