"""The findings as DataFrames. Each is long: one row for each model and item, at full precision."""

import numpy as np
import pandas as pd

from ensemblr.model.explain.findings import Findings
from ensemblr.model.explain.shapley import OTHERS


def importance_table(found: Findings) -> pd.DataFrame:
    rows = []
    if importance := found.importance:
        rows = [
            (
                feature,
                model,
                importance.rise[at][own],
                importance.sd[at][own],
                importance.rmse[own],
            )
            for at, feature in enumerate(importance.features)
            for own, model in enumerate(found.model.compared)
        ]
    return pd.DataFrame(rows, columns=["feature", "model", "importance", "sd", "held_out_rmse"])


def dependence_table(found: Findings) -> pd.DataFrame:
    rows = [
        (curve.feature, _value(found, curve.feature, point), model, mean)
        for curve in found.curves
        for point, means in zip(curve.points, curve.means, strict=True)
        for model, mean in zip(found.model.compared, means, strict=True)
    ]
    return pd.DataFrame(rows, columns=["feature", "value", "model", "prediction"])


def shap_table(found: Findings) -> pd.DataFrame:
    rows = []
    if shap := found.shap:
        rows = [
            (row, feature, _value(found, feature, given), model, value, base)
            for row, inputs, values in zip(shap.rows, shap.inputs, shap.values, strict=True)
            for feature, given, by_model in zip(shap.features, inputs, values, strict=True)
            for model, value, base in zip(found.model.compared, by_model, shap.base, strict=True)
        ]
    return pd.DataFrame(rows, columns=["row", "feature", "value", "model", "shap", "base"])


def rules_table(found: Findings) -> pd.DataFrame:
    rows = [(model, rule) for model, rules in found.rules.items() for rule in rules]
    return pd.DataFrame(rows, columns=["model", "rule"])


def _value(found: Findings, feature: str, value: float) -> float | str:
    if feature == OTHERS or np.isnan(value):
        return np.nan
    is_number = found.feature(feature).kind == "number"
    return float(value) if is_number else found.point_text(feature, value)
