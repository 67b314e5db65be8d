"""One line for each column."""

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats
from ensemblr.data.auditing.findings import Scope
from ensemblr.data.cells.dates import date_text


def summarise(scope: Scope, reasons: dict[str, str]) -> pd.DataFrame:
    target, features = scope.roles.target, set(scope.features)
    y = scope.values(target) if target in scope.numeric and target else None
    y_ranks = None if y is None else ranks(y)
    records = []
    for name, column in scope.table.columns.items():
        ordered = scope.ordered[name]
        role = "target" if name == target else "feature" if name in features else "not used"
        record: dict[str, object] = {
            "column": name,
            "kind": column.kind,
            "role": f"{role} ({reasons[name]})" if name in reasons and name != target else role,
            "missing": len(scope.rows) - len(ordered),
            "distinct": scope.distinct[name],
        } | dict.fromkeys(("min", "median", "max", "mean", "sd"), np.nan)
        if column.kind == "number" and len(ordered):
            middle = ordered[(len(ordered) - 1) // 2] / 2 + ordered[len(ordered) // 2] / 2
            size = max(-ordered[0], ordered[-1]) or 1.0  # squares of huge numbers overflow
            record |= {"min": ordered[0], "median": middle, "max": ordered[-1]}
            record["mean"] = (ordered / size).mean() * size
            record["sd"] = (ordered / size).std(ddof=1) * size if len(ordered) > 1 else np.nan
        if y is not None and y_ranks is not None:
            record |= {"spearman": np.nan, "pearson": np.nan}
            if column.kind != "category" and name != target:
                x = scope.values(name)
                both = ~np.isnan(x) & ~np.isnan(y)
                record["pearson"] = pearson(x[both], y[both])
                record["spearman"] = pearson(
                    ranks(x[both]), y_ranks if both.all() else ranks(y[both])
                )
        dated = column.kind == "date" and len(ordered) > 0
        record["unit"] = scope.table.unit(name)
        record["dates"] = " to ".join(map(date_text, ordered[[0, -1]])) if dated else ""
        records.append(record)
    return pd.DataFrame(records)


def ranks(values: Floats) -> Floats:
    """Ties share the mean of their ranks."""
    return np.asarray(pd.Series(values).rank())


def pearson(x: Floats, y: Floats) -> float:
    if len(x) < 3 or x.min() == x.max() or y.min() == y.max():
        return np.nan
    x, y = x / np.abs(x).max(), y / np.abs(y).max()
    x, y = x - x.mean(), y - y.mean()
    return float(np.clip((x * y).sum() / np.sqrt((x * x).sum() * (y * y).sum()), -1, 1))
