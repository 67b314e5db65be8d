"""Features that may give the target away."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ensemblr.data.auditing.findings import Finding, Scope
from ensemblr.data.auditing.summary import pearson
from ensemblr.data.selecting.identifiers import counts_rows
from ensemblr.display.phrases import quoted, shown

_COPY_CORRELATION = 0.98


def outputs_as_features(scope: Scope) -> Iterator[Finding]:
    """Lab sheets put inputs on the left and results on the right."""
    target, order = scope.roles.target, list(scope.table.columns)
    if target is None or scope.roles.features:
        return
    after = set(order[order.index(target) + 1 :])
    right = [name for name in scope.features if name in after]
    if not right:
        return
    if len(right) == len(scope.features):
        # With the target first, the order of the columns says nothing.
        message = f"Every feature stands to the right of {shown(target)}. Are all of them inputs?"
        yield Finding("outputs", message)
        return
    yield Finding(
        "outputs",
        f"Features to the right of {shown(target)} may be results, not inputs: "
        f"{quoted(right, 20)}. Whatever is measured with the target, or computed from it, "
        f"flatters the score. To leave them out, add {scope.drop_option(right)} (and any results "
        "further left).",
        important=True,
    )


def copies_of_target(scope: Scope, summary: pd.DataFrame, coded: set[str]) -> Iterator[Finding]:
    """`coded` columns hold a missing-value code, which alone can make a correlation."""
    if "pearson" not in summary or scope.roles.target is None:
        return
    # A setting with few levels can order the target perfectly without being a copy of it.
    as_varied = 2 * summary["distinct"] >= scope.distinct[scope.roles.target]
    strength = np.fmax(summary["pearson"].abs(), summary["spearman"].abs().where(as_varied))
    compared = len(scope.rows) - summary["missing"]
    close = summary["column"][(strength >= _COPY_CORRELATION) & (compared >= 8)]
    if names := [name for name in close if name in scope.features and name not in coded]:
        weakest = strength[summary["column"].isin(names)].min()
        yield Finding(
            "target copy",
            f"{quoted(names)} all but cop{'y' if len(names) > 1 else 'ies'} the target "
            f"(correlation {weakest:.3f}). If computed from it, or not known before it is "
            f"measured, add {scope.drop_option(names)}.",
            important=len(names) < len(scope.features),
        )


def computed_from_target(scope: Scope) -> Iterator[Finding]:
    """A ratio, product or sum that holds the target hides it from any one correlation."""
    target = scope.roles.target
    names = [name for name in scope.numeric if name != target and scope.distinct[name] > 8]
    if target not in scope.numeric or target is None or not 2 <= len(names) <= 60:
        return
    sample = slice(None, None, 1 + len(scope.rows) // 300)
    table = np.column_stack([scope.values(name)[sample] for name in [target, *names]])
    with np.errstate(all="ignore"):
        forms = {"sum or difference": table, "ratio or product": np.log(table)}
    for form, values in forms.items():
        usable = np.isfinite(values).mean(axis=0) > 0.8
        values = values[:, usable][np.isfinite(values[:, usable]).all(axis=1)]
        if not usable[0] or len(values) < 20:
            continue
        others = [name for name, kept in zip(names, usable[1:], strict=True) if kept]
        if pair := _exact_pair(values, others):
            yield Finding(
                "target formula",
                f"The target is a {form} of {shown(pair[0])} and {shown(pair[1])}, almost "
                f"exactly. If one of them was computed from the target, leave it out: "
                f"{scope.drop_option([pair[1]])}.",
                important=len(scope.features) > 2,
            )
            return


def _exact_pair(values: np.ndarray, names: list[str]) -> tuple[str, str] | None:
    """Two columns that together, but not alone, explain the first."""
    with np.errstate(all="ignore"):
        r = np.corrcoef(values, rowvar=False).reshape(len(names) + 1, -1)
        a, b, between = r[0, 1:, None], r[0, None, 1:], r[1:, 1:]
        explained = (a**2 + b**2 - 2 * a * b * between) / (1 - between**2)
    alone = np.maximum(abs(a), abs(b)) >= _COPY_CORRELATION
    exact = np.argwhere(np.triu((explained > 0.9999) & ~alone & (abs(between) < 0.9999), 1))
    return (names[exact[0][0]], names[exact[0][1]]) if len(exact) else None


def row_counters(scope: Scope) -> Iterator[Finding]:
    """Columns that count the rows under a name that could be a real variable."""
    target = scope.roles.target
    for name in scope.numeric if len(scope.features) > 1 and not scope.roles.features else []:
        if name != target and counts_rows(values := scope.table.columns[name].values):
            trend = pearson(values[scope.rows], scope.values(target)) if target else 0
            yield Finding(
                "row number",
                f"{shown(name)} counts {values[0]:g}, {values[1]:g}, {values[2]:g}... down the "
                f"table, and is used as a feature. If it only numbers the rows, add "
                f"{scope.drop_option([name])}.",
                important=abs(trend) > 0.3,
            )
