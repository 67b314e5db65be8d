"""An explanation as a document for people."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.display.document import (
    Block,
    Bullets,
    Column,
    Grid,
    Heading,
    Paragraph,
    number,
    style_for,
)
from ensemblr.display.phrases import counted
from ensemblr.model.explain.dependence import Dependence
from ensemblr.model.explain.explainer import LEAST_INTERACTION, Explainer, Map

MOST_SHOWN = 15  # features
RULES_SHOWN = 3
CURVES_ABREAST = 4  # the ensemble and its heaviest members
POINTS_SHOWN = 8  # every other one
BAR_LENGTH = 12  # of # signs, which every console has
SLIGHT = 0.1  # a curve that moves less than this share of the largest is shown by its ends
RIPPLE = 0.025  # a peak stands above both ends by this share of its curve plus the largest


def blocks(explainer: Explainer, whole: bool) -> list[Block]:
    """Someone who asks about one sample gets that alone, unless it is to be `whole`."""
    predictor = explainer.predictor
    found: list[Block] = [Paragraph(predictor.description)]
    if len(predictor.compared) > 1:
        weights = (f"{name} {weight:.2f}" for name, weight in predictor.ensemble.used.items())
        found.append(Paragraph(f"Members and their weights: {', '.join(weights)}."))
    parts = (_breakdown, _importance, _dependence, _interactions, _shap, _rules)
    for part in parts[:1] if explainer.sample and not whole else parts:
        found += part(explainer)
    return found + ([Heading("Notes"), Bullets(explainer.notes)] if explainer.notes else [])


def _importance(explainer: Explainer) -> list[Block]:
    if not (importance := explainer.importance):
        return []
    predictor = explainer.predictor
    shown, measured = importance.features[:MOST_SHOWN], len(importance.features)
    text = (
        f"How much the error ({predictor.task.error_title}) rises when a feature's values are "
        f"shuffled, on {importance.rows:,} held-out rows of the training table "
        f"({counted(importance.folds, 'fold')}, {importance.shuffles} shuffles). Near or below 0, "
        "the model makes no use of it. Correlated features can stand in for each other, so to "
        "learn which measurements you can drop, run `ensemblr study features`."
    )
    if predictor.provenance.is_optimistic:
        text += " These rows were not used for training, but they were for tuning and weighting."
    if measured > len(shown):
        text += f" These are the first {len(shown)} of {measured}; --format csv has them all."
    columns = _numbers(predictor.compared, importance.rise[:MOST_SHOWN])
    grid = Grid([Column("feature", shown), *columns])
    return [Heading("Permutation importance"), Paragraph(text), grid]


def _dependence(explainer: Explainer) -> list[Block]:
    if not (curves := explainer.curves):
        return []
    series, several = explainer.series, len(explainer.outputs) > 1
    shown = list(range(len(series)))
    if not several:
        weights = explainer.predictor.ensemble.weights
        heaviest = sorted(shown[1:], key=lambda at: -weights[series[at].name])
        shown = [0, *heaviest[: CURVES_ABREAST - 1]]
    tables = [explainer.by_series(curve.means)[:, shown] for curve in curves]
    # Among many classes, a feature's bars follow the class that it moves most.
    leads = [int(np.ptp(table, axis=0).argmax()) if several else 0 for table in tables]
    largest = max(np.ptp(table[:, lead]) for table, lead in zip(tables, leads, strict=True))
    names, values, bars, means = [], [], list[str](), []
    for curve, table, lead in zip(curves, tables, leads, strict=True):
        (name,), outline = curve.features, _outline(explainer, curve, table[:, lead], largest)
        heads = [name, f"  (bars: {series[lead].name})" if several else ""]
        names += (heads + [""] * len(outline))[: len(outline)]
        values += [explainer.value_text(name, curve.points[0][at], 3) for at in outline]
        bars += outline.values()
        means += [table[at] for at in outline]
    text = (
        f"The mean predicted {explainer.quantity()} when one feature is set to a value in "
        f"{explainer.source}. The bars show the shape: they start at each feature's lowest "
        "prediction, and all have the same scale. --out DIR draws the whole curves"
        f"{', for every member' if len(shown) < len(series) else ''}."
    )
    labels = [Column("feature", names), Column("value", values), Column("shape", bars)]
    grid = Grid([*labels, *_numbers([series[at].name for at in shown], means, largest)])
    return [Heading("Partial dependence"), Paragraph(text), grid]


def _outline(
    explainer: Explainer, curve: Dependence, means: Floats, largest: float
) -> dict[int, str]:
    """The points that show a curve's shape, each with its bar."""
    last, top, bottom = len(means) - 1, int(means.argmax()), int(means.argmin())
    size, marks = np.ptp(means), dict[int, str]()
    count = POINTS_SHOWN if size > SLIGHT * largest else 2
    spread_out = np.unique(np.linspace(0, last, count).round().astype(int))
    if explainer.variables[curve.features[0]].levels:
        points = np.argsort(-means, kind="stable")[spread_out].tolist()
    else:
        margin, ends = RIPPLE * (size + largest), means[[0, last]]
        marks |= {top: " peak"} if means[top] > ends.max() + margin else {}
        marks |= {bottom: " dip"} if means[bottom] < ends.min() - margin else {}
        points = sorted({*spread_out.tolist(), *marks})
    lengths = np.nan_to_num((means - means.min()) / (largest or 1) * BAR_LENGTH)
    return {at: "|" + "#" * round(lengths[at]) + marks.get(at, "") for at in points}


def _interactions(explainer: Explainer) -> list[Block]:
    if not explainer.interactions:
        return []
    heading, maps = Heading("Interactions"), explainer.maps
    if not maps:
        text = (
            "The leading features act independently in this model: no interaction reaches "
            f"{LEAST_INTERACTION:.0%} of the spread of the predictions."
        )
        return [heading, Paragraph(text)]
    text = (
        "Pairs in which the effect of one feature depends on the other. The share is the size of "
        "that joint effect against the spread of the predictions. The highest point is sought "
        "only where there are data. --out DIR draws the maps."
    )
    shares = [each.interaction.share[each.output] for each in maps]
    places, peaks = zip(*(_highest(explainer, each) for each in maps), strict=True)
    columns = [
        Column("features", [" and ".join(each.dependence.features) for each in maps]),
        *(
            [Column("class", [explainer.classes[m.output] for m in maps])]
            if explainer.classes
            else []
        ),
        Column.of_numbers("share", shares, style=".0%"),
        Column("highest at", places),
        *_numbers(["prediction"], np.array(peaks)[:, None]),
    ]
    return [heading, Paragraph(text), Grid(columns)]


def _highest(explainer: Explainer, of: Map) -> tuple[str, float]:
    if not of.rows_nearby.any():
        return "", np.nan
    found = of.dependence
    means = np.where(of.rows_nearby, found.means[:, :, 0, of.output], -np.inf)
    top = np.unravel_index(means.argmax(), means.shape)
    values = zip(found.features, found.points, top, strict=True)
    words = (explainer.value_text(name, points[at], 3) for name, points, at in values)
    return " and ".join(words), means[top]


def _shap(explainer: Explainer) -> list[Block]:
    if not (shap := explainer.shap):
        return []
    text = (
        f"How far a feature moves the predicted {explainer.quantity()}, on average: the mean "
        f"absolute SHAP value over {explainer.source} ({counted(len(shap.values), 'row')})."
    )
    columns = _numbers([each.name for each in explainer.series], explainer.by_series(shap.sizes))
    grid = Grid([Column("feature", shap.features), *columns])
    return [Heading("SHAP values"), Paragraph(text), grid]


def _breakdown(explainer: Explainer) -> list[Block]:
    if not (explainer.sample and (shap := explainer.breakdown)):
        return []
    answer, values = explainer.sample.answer, explainer.by_series(shap.values[0])
    base, predicted = explainer.by_series(shap.base), answer["prediction"]
    if explainer.classes:
        surest = max(answer[f"p_{label}"] for label in explainer.classes)
        verdict = f"{explainer.predictor.target} is {predicted}, with probability {surest:.2f}"
    else:
        verdict = f"{explainer.quantity()} is {number(predicted)}"
        if np.isfinite(answer["lower"]):
            verdict += f" (90% interval {number(answer['lower'])} to {number(answer['upper'])})"
    text = (
        f"The predicted {verdict}. Below, each feature's SHAP value says how far it moves the "
        f"{explainer.quantity() if explainer.classes else 'prediction'} from the average over "
        f"{explainer.source}."
    )
    given = map(explainer.value_text, shap.features, shap.inputs[0])
    table = np.vstack([base, values, base + values.sum(axis=0)])
    columns = [
        Column("feature", ["average prediction", *shap.features, "prediction"]),
        Column("value", ["", *given, ""]),
        *_numbers(
            [each.name for each in explainer.series], table, np.abs(values).max(), slice(1, -1)
        ),
    ]
    warning = [Paragraph(f"Note: {answer['note']}.", important=True)] if answer["note"] else []
    grid = Grid(columns, marked=len(table) - 1)
    return [Heading(f"Breakdown of {explainer.sample.name}"), Paragraph(text), *warning, grid]


def _rules(explainer: Explainer) -> list[Block]:
    found: list[Block] = []
    for name, rules in explainer.rules.items():
        shown = [_shortened(rule) for rule in rules[:RULES_SHOWN]]
        found += [Heading(f"Rules of {name}"), Bullets(shown)]
        if shown != rules:
            count = counted(len(rules), "rule")
            found.append(Paragraph(f"--out DIR and --format json have all {count} in full."))
    return found


def _shortened(rule: str) -> str:
    """A rule on a wide table loses its middle; its conclusion stands at the end."""
    if len(rule) <= 500:
        return rule
    return f"{textwrap.shorten(rule, 350, placeholder=' …')} {rule[-120:].partition(' ')[2]}"


def _numbers(
    titles: Sequence[str], numbers: Any, scale: float = 0.0, signed: slice = slice(0)
) -> list[Column]:
    """Columns in one format, which shows differences of the size `scale`. The rows in `signed`
    show a plus sign too."""
    table, columns = np.array(numbers, np.float64), []
    # Rounding noise, such as an unused feature's 1e-16, must not set the number of decimals.
    largest = np.abs(table[np.isfinite(table)]).max(initial=0.0)
    style = style_for([np.clip(10 * scale, largest / 1000, largest) if scale else largest])
    for title, values in zip(titles, table.T, strict=True):
        cells = [number(value, style) for value in values]
        cells[signed] = [f"+{c}" if c[0].isdigit() and float(c) else c for c in cells[signed]]
        columns.append(Column(title, cells, numeric=True))
    return columns
