"""One line for each column."""

import pandas as pd

from ensemblr.data.auditing.findings import Scope
from ensemblr.data.cells.dates import date_text


def summarise(scope: Scope, reasons: dict[str, str]) -> pd.DataFrame:
    table, target = scope.table, scope.roles.target
    values = pd.DataFrame({name: scope.values(name) for name in table.columns})
    kinds = pd.Series({name: column.kind for name, column in table.columns.items()})
    roles = dict.fromkeys(values, "not used") | dict.fromkeys(scope.features, "feature")
    roles |= {name: f"{roles[name]} ({why})" for name, why in reasons.items()}
    size = values.abs().max().replace(0, 1)  # squares of huge numbers overflow
    numbers, scaled = values.loc[:, kinds == "number"], (values / size).loc[:, kinds != "category"]
    summary = {
        "kind": kinds,
        "role": roles | ({target: "target"} if target else {}),
        "missing": values.isna().sum(),
        "distinct": scope.distinct,
        "min": numbers.min(),
        "median": (numbers / 2).median() * 2,
        "max": numbers.max(),
        "mean": (scaled.mean() * size)[numbers.columns],
        "sd": (scaled.std() * size)[numbers.columns],
    }
    if target in scope.numeric:
        x = scaled[scaled[target].notna()]
        y = (x * 0).add(x[target], axis=0)  # the target in the rows that each column has
        others = (x.count() > 2) & (x.min() < x.max()) & (y.min() < y.max()) & (x.columns != target)
        summary["spearman"] = x.rank().corrwith(y.rank())[others].clip(-1, 1)
        summary["pearson"] = x.corrwith(y)[others].clip(-1, 1)
    summary["unit"] = {name: table.unit(name) for name in values}
    summary["dates"] = dict.fromkeys(values, "") | {
        name: f"{date_text(days.min())} to {date_text(days.max())}"
        for name, days in values.loc[:, (kinds == "date") & values.notna().any()].items()
    }
    return pd.DataFrame(summary, index=values.columns).reset_index(names="column")
