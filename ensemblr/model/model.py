"""A model as `fit` makes it, `load` returns it and the scikit-learn estimators hold it."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ensemblr.arrays import Bools, Floats
from ensemblr.data import Encoded, Feature, Schema, Table
from ensemblr.data.names import NameIndex
from ensemblr.data.schema import UNSEEN, row_notes
from ensemblr.errors import InputError, unknown
from ensemblr.model.predictor import FAR_OUTSIDE, Predictor
from ensemblr.options.declaring import as_strings
from ensemblr.options.groups import GivenBounds, ReadOptions
from ensemblr.task.bounds import bounds_by_target, read_bounds

NewRows: TypeAlias = pd.DataFrame | Table | str | Path | dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A predictor for each target. New rows are a DataFrame, a file or one sample's dict, whose
    columns are matched by name. With several targets, `model["yield"]` is the model of one."""

    predictors: dict[str, Predictor]
    missing_marks: tuple[str, ...] = ()  # --na at fitting, which holds for new rows too
    notes: list[str] = field(default_factory=list)  # from fitting; they are not saved
    has_several: bool = False  # it was asked for several targets, so its outputs name theirs

    def __repr__(self) -> str:
        return f"<Model: {self.description}>"

    def __getitem__(self, target: str) -> "Model":
        if not (found := NameIndex(self.predictors).matches(str(target))):
            raise unknown("target", target, self.predictors)
        return Model({found[0]: self.predictors[found[0]]}, self.missing_marks)

    def __iter__(self) -> Iterator[str]:
        return iter(self.predictors)

    @property
    def predictor(self) -> Predictor:
        """That of the only target."""
        first, *others = self.predictors
        if others:
            raise InputError(f"This model has several targets. Pick one, as in model[{first!r}].")
        return self.predictors[first]

    @property
    def description(self) -> str:
        """The model's origin and its error, what that error applies to, and any caveats."""
        return " ".join(each.description for each in self.predictors.values())

    @cached_property
    def schema(self) -> Schema:
        """The columns that new rows must supply, with their ranges over all the targets' rows."""
        features: dict[str, Feature] = {}
        for predictor in self.predictors.values():
            for each in predictor.inputs.schema.features:
                features[each.name] = _widened(features.get(each.name, each), each)
        return Schema(tuple(features.values()))

    def predict(self, rows: NewRows) -> Any:
        """One number or class for each row; with several targets, rows × targets."""
        found = [
            each.task.columns("prediction", predicted)["prediction"]
            for each, predicted in self._predictions(rows)
        ]
        return np.column_stack(found) if self.has_several else found[0]

    def predict_proba(self, rows: NewRows) -> Floats:
        """Rows × classes, in the order of `classes`."""
        if not self.classes:
            raise InputError("The model predicts numbers, not classes. See predict_interval.")
        return self._predictions(rows)[0][1]

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(getattr(next(iter(self.predictors.values())).task, "classes", ()))

    def predict_interval(self, rows: NewRows, level: float = 0.9) -> Floats:
        """Rows × (lower, upper); with several targets, rows × targets × (lower, upper). New
        observations fall inside at about the rate `level`."""
        found = []
        for predictor, X, encoded in self._encoded(self.read(rows)):
            predictor.require_interval(level)
            interval = predictor.answer(X, level, predictor.bounds).interval
            found.append(_blanked(np.asarray(interval), encoded.empty))
        return np.stack(found, axis=1) if self.has_several else found[0]

    def predict_table(
        self, rows: NewRows, level: float = 0.9, bounds: GivenBounds = None
    ) -> pd.DataFrame:
        """The input's columns and index, then those of `answers`."""
        table = self.read(rows)
        answers = self.answers(table, level, bounds)
        given = table.original.rename(columns=lambda name: _apart(name, answers, table))
        found = given.assign(**answers)
        found.attrs = {"model": self.description, "level": level}
        return found.set_axis(rows.index) if isinstance(rows, pd.DataFrame) else found

    def answers(self, table: Table, level: float, bounds: GivenBounds = None) -> dict[str, Any]:
        """The columns prediction, lower, upper and note. Classes have p_<class> for the interval,
        and with several targets each name but the note's ends in its target."""
        columns, flags = self.answers_and_flags(table, level, bounds)
        return columns | {"note": row_notes(flags, len(table))}

    def answers_and_flags(
        self, table: Table, level: float, bounds: GivenBounds = None
    ) -> tuple[dict[str, Any], dict[str, Bools]]:
        """The columns but the last, and each note with the rows that it is about."""
        given, each_target = bounds_by_target(bounds, list(self.predictors)), self._encoded(table)
        whole = self.schema.encode(table) if self.has_several else each_target[0][2]
        columns: dict[str, Any] = {}
        flags = dict(whole.flags)
        for predictor, X, encoded in each_target:
            target = predictor.target
            if self.classes and given[target] is not None:
                raise InputError(f"--bounds is for a numeric target, and {target} holds classes.")
            answer = predictor.answer(X, level, read_bounds(given[target], predictor.bounds))
            _blanked(answer.predicted, encoded.empty)
            if answer.interval is not None:
                _blanked(answer.interval, encoded.empty)
            ending, prefix = (f"_{target}", f"{target}: ") if self.has_several else ("", "")
            columns |= {name + ending: values for name, values in predictor.columns(answer)}
            if self.has_several:
                own = _outside(predictor.inputs.schema, encoded.X) & ~_outside(self.schema, whole.X)
                answer.notes["outside the range of the training rows that have this target"] = own
            flags |= predictor.inputs.undefined(encoded.X, X)
            flags |= {prefix + note: rows & ~encoded.empty for note, rows in answer.notes.items()}
        if any(each.provenance.simulated for each in self.predictors.values()):
            # A file of predictions has no other place to say so.
            flags["the model was fitted on a simulated stand-in"] = np.ones(len(table), bool)
        return columns, flags

    def read(
        self, rows: NewRows | bytes, options: ReadOptions | None = None, name: str | None = None
    ) -> Table:
        """New rows as a table."""
        if isinstance(rows, Table):
            return rows
        if isinstance(rows, dict):
            if any(map(pd.api.types.is_list_like, rows.values())):
                raise InputError("A dict is one sample, with one value for each name.")
            rows, name = pd.DataFrame([rows]), "the sample"
        if not isinstance(rows, pd.DataFrame | str | Path | bytes):
            raise InputError(
                "Columns are matched by name, so give a DataFrame, a file or a dict; "
                f"got {type(rows).__name__}."
            )
        options = options or ReadOptions()
        marks = [*self.missing_marks, *as_strings(options.na)]
        return self.schema.read(rows, replace(options, na=marks), name)

    def _encoded(self, table: Table) -> list[tuple[Predictor, Floats, Encoded]]:
        """For each predictor, its features and the inputs that they came from."""
        encode = cache(lambda schema: schema.encode(table))  # targets mostly share theirs
        found = [(each, encode(each.inputs.schema)) for each in self.predictors.values()]
        return [(each, each.inputs.expand(encoded.X), encoded) for each, encoded in found]

    def _predictions(self, rows: NewRows) -> list[tuple[Predictor, Floats]]:
        return [
            (predictor, _blanked(predict_or_warn(predictor, X), encoded.empty))
            for predictor, X, encoded in self._encoded(self.read(rows))
        ]


def predict_or_warn(predictor: Predictor, X: Floats) -> Floats:
    """An array has no place for a note, so the one that matters most becomes a warning."""
    if predictor.far_outside(X).any():
        message = f"Some rows are {FAR_OUTSIDE}. predict_table says which."
        warnings.warn(message, UserWarning, stacklevel=2)
    return predictor.predict(X)


def _widened(feature: Feature, other: Feature) -> Feature:
    ends = [end for each in (feature, other) for end in (each.low, each.high) if end is not None]
    levels = tuple(dict.fromkeys(feature.levels + other.levels))
    return replace(
        feature, levels=levels, low=min(ends, default=None), high=max(ends, default=None)
    )


def _outside(schema: Schema, X: Floats) -> Bools:
    low, high = np.array([(each.low, each.high) for each in schema.features], np.float64).T
    unseen = (X == UNSEEN) & np.array([each.kind == "category" for each in schema.features])
    return np.asarray(((low > X) | (high < X) | unseen).any(axis=1))


def _blanked(values: Floats, empty: Bools) -> Floats:
    """A row with no value in it gets no number."""
    values[empty] = np.nan
    return values


def _apart(name: str, ours: dict[str, Any], table: Table) -> str:
    """An input column's name, changed if it is one of ours."""
    if name in ours:
        while name in table.columns:
            name += " (input)"
    return name
