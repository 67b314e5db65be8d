"""Gathers all that can be said of a model, with or without rows."""

from dataclasses import dataclass

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.data import Feature, Table
from ensemblr.data.cells.dates import date_text
from ensemblr.data.names import NameIndex
from ensemblr.data.options import Names
from ensemblr.display.phrases import counted, quoted
from ensemblr.errors import InputError, import_extra, listed
from ensemblr.model.effects import CURVE_POINTS, MOST_CURVES, Curve, Importance, dependence
from ensemblr.model.explain.rules import rules_of
from ensemblr.model.explain.shapley import Shapley, shapley
from ensemblr.model.predictor import Predictor


@dataclass(frozen=True, eq=False)
class Findings:
    """`source` names the rows behind the curves and the SHAP values."""

    model: Predictor
    source: str
    curves: list[Curve]
    shap: Shapley | None
    rules: dict[str, list[str]]
    notes: list[str]

    @property
    def importance(self) -> Importance | None:
        return self.model.effects.importance

    def feature(self, name: str) -> Feature:
        return self.model.schema.features[self.model.schema.names.index(name)]

    def point_text(self, name: str, value: float) -> str:
        """An encoded value as the user wrote it."""
        feature = self.feature(name)
        if np.isnan(value):
            return ""
        if feature.kind == "category":
            return feature.levels[int(value)] if value >= 0 else "(not seen in training)"
        return date_text(round(value)) if feature.kind == "date" else f"{value:.6g}"


def find(
    model: Predictor, table: Table | None, features: Names, shap_rows: int | None, seed: int
) -> Findings:
    importance, stored = model.effects.importance, {c.feature: c for c in model.effects.curves}
    asked = NameIndex(model.schema.names).several(features, "features")
    names = asked or list(importance.features if importance else model.schema.names)[:MOST_CURVES]
    notes, shap = _notes_on(model, names, bool(asked)), None
    if table is None:
        if absent := [name for name in asked if name not in stored]:
            raise InputError(f"The file has no curve for {quoted(absent)}. Add --data FILE.")
        source, curves = "the training rows", [stored[name] for name in names if name in stored]
        notes.append(
            "--data FILE would add SHAP values (with the 'shap' extra), and partial dependence "
            "over that file's rows."
        )
    else:
        X = _rows(model, table)
        source, curves = table.name, dependence(model.predict_each, model.schema, X, names, seed)
        notes += table.notes
        try:
            import_extra("shap", "shap")
        except InputError as missing:
            notes.append(f"There are no SHAP values. {missing}")
        else:
            shap = shapley(model, X, names, shap_rows, seed)
    return Findings(model, source, curves, shap, rules_of(model), notes)


def _rows(model: Predictor, table: Table) -> Floats:
    X = model.inputs.expand(model.inputs.schema.encode(table).X)
    if (filled := int((~np.isnan(X)).any(axis=1).sum())) < 2:
        raise InputError(
            f"{table.name} has {counted(filled, 'row')} with values. Effects are measured against "
            "the other rows of --data, so it needs at least 2."
        )
    return X


def _notes_on(model: Predictor, names: list[str], asked: bool) -> list[str]:
    notes, width = [], len(model.schema.names)
    if not (importance := model.effects.importance):
        notes.append("The file holds no importances. They are measured by `ensemblr fit`.")
    elif len(importance.features) < width:
        notes.append(
            f"Importance was measured for the {len(importance.features)} of {width:,} features "
            "that move the predictions most."
        )
    if len(names) < width and not asked:
        notes.append(
            f"Partial dependence and SHAP cover the leading {len(names)} of {width:,} features. "
            "--features chooses others."
        )
    crowded = [each.name for each in model.schema.features if len(each.levels) > CURVE_POINTS]
    if crowded := [name for name in crowded if name in names]:
        notes.append(
            f"Partial dependence has the {CURVE_POINTS} commonest categories of {quoted(crowded)}."
        )
    if (r2 := model.provenance.cv["r2"]) is not None and r2 <= 0:
        notes.append(
            "The model predicts no better than the mean (CV R² is not above 0), so these effects "
            f"describe the model and say little about {model.target}."
        )
    if idle := [name for name in model.ensemble.weights if name not in model.members]:
        notes.append(
            f"Without weight, and so not in the model: {listed(idle)}. "
            f"`ensemblr fit --model {idle[0]}` saves one alone."
        )
    return notes
