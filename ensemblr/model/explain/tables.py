"""An explanation as DataFrames. Each is long: a row for each model and item, at full precision."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats
from ensemblr.model.explain.dependence import Dependence
from ensemblr.model.explain.explainer import Explainer
from ensemblr.model.explain.shapley import OTHERS, Shapley


def importance(explainer: Explainer) -> pd.DataFrame:
    predictor, rows = explainer.predictor, []
    if found := explainer.importance:
        rows = [
            (feature, *of_model)
            for feature, rises, sds in zip(found.features, found.rise, found.sd, strict=True)
            for of_model in zip(predictor.compared, rises, sds, found.error, strict=True)
        ]
    columns = ["feature", "model", "importance", "sd", f"held_out_{predictor.task.error}"]
    return pd.DataFrame(rows, columns=columns)


def dependence(explainer: Explainer) -> pd.DataFrame:
    tables = [_means(explainer, curve) for curve in explainer.curves]
    return _stacked(tables, ["feature", "value", *_outputs(explainer), "prediction"])


def interactions(explainer: Explainer) -> pd.DataFrame:
    by_class = ["class"] if explainer.classes else []
    labels: list[tuple[str, ...]] = [(label,) for label in explainer.classes] or [()]
    rows = [
        (*each.features, *label, strength, share)
        for each in explainer.interactions
        for label, strength, share in zip(labels, each.strength, each.share, strict=True)
    ]
    return pd.DataFrame(rows, columns=["feature", "other_feature", *by_class, "strength", "share"])


def maps(explainer: Explainer) -> pd.DataFrame:
    outputs = _outputs(explainer)
    tables = [
        _means(explainer, each.dependence).assign(rows_nearby=each.rows_nearby.repeat(len(outputs)))
        for each in explainer.maps
    ]
    places = ["feature", "value", "other_feature", "other_value"]
    return _stacked(tables, [*places, *outputs, "prediction", "rows_nearby"])


def shap(explainer: Explainer) -> pd.DataFrame:
    table = _shap_values(explainer, explainer.shap)
    rows = explainer.data.positions[explainer.shap_positions] if explainer.data else np.arange(0)
    table.insert(0, "row", rows.repeat(len(table) // max(1, len(rows))))
    return table


def breakdown(explainer: Explainer) -> pd.DataFrame:
    table = _shap_values(explainer, explainer.breakdown)
    sums = table.groupby(list(_outputs(explainer)))["shap"].transform("sum")
    return table.assign(prediction=table["base"] + sums)


def rules(explainer: Explainer) -> pd.DataFrame:
    rows = [(model, rule) for model, own in explainer.rules.items() for rule in own]
    return pd.DataFrame(rows, columns=["model", "rule"])


TABLES = {
    each.__name__: each
    for each in (importance, dependence, interactions, maps, shap, breakdown, rules)
}


def _means(explainer: Explainer, found: Dependence) -> pd.DataFrame:
    axes = [
        pd.DataFrame({f"{which}feature": name, f"{which}value": _values(explainer, name, points)})
        for which, name, points in zip(("", "other_"), found.features, found.points, strict=False)
    ]
    return _crossed(*axes, _outputs(explainer)).assign(prediction=found.means.ravel())


def _shap_values(explainer: Explainer, found: Shapley | None) -> pd.DataFrame:
    outputs = _outputs(explainer)
    if not found:
        return pd.DataFrame(columns=["feature", "value", *outputs, "shap", "base"])
    given = zip(found.features, found.inputs.T, strict=True)
    values = np.column_stack([_values(explainer, *each).astype(object) for each in given])
    cells = pd.DataFrame({"feature": found.features * len(values), "value": values.ravel()})
    bases = np.broadcast_to(found.base, found.values.shape)
    table = _crossed(cells.infer_objects(), outputs)
    return table.assign(shap=found.values.ravel(), base=bases.ravel())


def _outputs(explainer: Explainer) -> pd.DataFrame:
    """A row for each model, and for classes within it for each class."""
    models = pd.DataFrame({"model": explainer.predictor.compared})
    classes = [pd.DataFrame({"class": explainer.classes})] if explainer.classes else []
    return _crossed(models, *classes)


def _crossed(*axes: pd.DataFrame) -> pd.DataFrame:
    return reduce(lambda left, right: left.merge(right, how="cross"), axes)


def _stacked(tables: Sequence[pd.DataFrame], columns: list[Any]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)


def _values(explainer: Explainer, name: str, values: Floats) -> np.ndarray[Any, Any]:
    if name == OTHERS or explainer.variables[name].kind == "number":
        return values
    return np.array([explainer.value_text(name, each) or np.nan for each in values], object)
