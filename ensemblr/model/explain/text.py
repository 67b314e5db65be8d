"""The findings as a document for people."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from ensemblr.display.document import Block, Bullets, Column, Document, Grid, Heading, Paragraph
from ensemblr.display.phrases import counted
from ensemblr.model.effects import CURVE_ROWS
from ensemblr.model.explain.findings import Findings

MOST_SHOWN = 15  # features
RULES_SHOWN = 3
MOST_MODELS_ABREAST = 6  # more would not fit in a terminal


def document(found: Findings) -> Document:
    model = found.model
    blocks: list[Block] = [Paragraph(model.description)]
    if len(model.compared) > 1:
        weights = ", ".join(f"{name} {weight:.2f}" for name, weight in model.ensemble.used.items())
        blocks.append(Paragraph(f"Members and their weights: {weights}."))
    blocks += [*_importance(found), *_dependence(found), *_shap(found), *_rules(found)]
    blocks += [Heading("Notes"), Bullets(found.notes)] if found.notes else []
    return Document(f"What drives {model.name}: {model.provenance.dataset}", blocks)


def _importance(found: Findings) -> list[Block]:
    if not (importance := found.importance):
        return []
    shown, measured = importance.features[:MOST_SHOWN], len(importance.features)
    text = (
        f"The rise in RMSE when a feature is shuffled, on {importance.rows:,} held-out rows of the "
        f"training table ({counted(importance.folds, 'fold')}, {importance.shuffles} shuffles). "
        "Near or below 0, the model does as well without it. Correlated features hide each other."
    )
    if found.model.provenance.protocol != "nested":
        text += " The fits never saw these rows, but the paper protocol's tuning and weights did."
    if measured > len(shown):
        text += f" These are the first {len(shown)} of {measured}; --format csv has them all."
    grids = _abreast(found, [Column("feature", shown)], importance.rise[:MOST_SHOWN])
    return [Heading("Permutation importance"), Paragraph(text), *grids]


def _dependence(found: Findings) -> list[Block]:
    if not found.curves:
        return []
    names, values, means = [], [], []
    for curve in found.curves:
        ensemble, last = np.array(curve.means)[:, 0], len(curve.points) - 1
        points = {0, last // 2, last}
        if found.feature(curve.feature).kind == "category":
            points = {0, 1, 2, int(ensemble.argmin()), int(ensemble.argmax())} & {*range(last + 1)}
        for place, at in enumerate(sorted(points)):
            names.append("" if place else curve.feature)
            values.append(found.point_text(curve.feature, curve.points[at]))
            means.append(curve.means[at])
    text = (
        f"The mean prediction with one feature set to a value, over {found.source}: at most "
        f"{CURVE_ROWS} rows. --out DIR writes the whole curves, and draws them."
    )
    labels = [Column("feature", names), Column("value", values)]
    return [Heading("Partial dependence"), Paragraph(text), *_abreast(found, labels, means)]


def _shap(found: Findings) -> list[Block]:
    if not (shap := found.shap):
        return []
    text = (
        f"How far a feature moves a prediction: the mean absolute SHAP value of {len(shap.rows):,} "
        f"rows of {found.source}, against a background of {shap.background} "
        f"({'every subset' if shap.exact else 'sampled subsets'} of the features)."
    )
    grids = _abreast(found, [Column("feature", shap.features)], shap.sizes)
    return [Heading("SHAP values"), Paragraph(text), *grids]


def _rules(found: Findings) -> list[Block]:
    blocks: list[Block] = []
    for name, rules in found.rules.items():
        shown = [_shortened(rule) for rule in rules[:RULES_SHOWN]]
        blocks += [Heading(f"Rules of {name}"), Bullets(shown)]
        if shown != rules:
            count = counted(len(rules), "rule")
            blocks.append(Paragraph(f"--out DIR and --format json have all {count} in full."))
    return blocks


def _shortened(rule: str) -> str:
    """A rule on a wide table loses its middle; its conclusion stands at the end."""
    if len(rule) <= 500:
        return rule
    return f"{textwrap.shorten(rule, 350, placeholder=' …')} {rule[-120:].partition(' ')[2]}"


def _abreast(found: Findings, labels: Sequence[Column], numbers: Any) -> list[Block]:
    """Labels, then a column for each model, all in one format. The ensemble leads every grid."""
    names, table = found.model.compared, np.array(numbers, np.float64)
    # Rounding noise, such as an unused feature's 1e-16, must not set the number of decimals.
    largest = np.abs(table[np.isfinite(table)]).max(initial=0.0) or 1.0
    decimals = max(0, 3 - int(np.floor(np.log10(largest))) - int(largest < 1))
    style = f".{decimals}f" if decimals <= 6 else ".1e"
    columns = [Column.of_numbers(n, table[:, at], style=style) for at, n in enumerate(names)]
    step = MOST_MODELS_ABREAST - 1
    starts = range(1, max(2, len(names)), step)
    return [Grid([*labels, columns[0], *columns[at : at + step]]) for at in starts]
