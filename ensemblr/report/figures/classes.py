"""Figures of a target of classes: the confusion matrix, and ROC and calibration curves."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve
from sklearn.metrics import auc, confusion_matrix, roc_curve

from ensemblr.arrays import Floats
from ensemblr.display.figure_style import (
    COLOURS,
    GREY,
    MARKERS,
    ONE_COLUMN,
    literal,
    new_figure,
)
from ensemblr.display.panels import legend_above
from ensemblr.report.figures.common import (
    CaptionedFigure,
    cv_name,
    first_repeat,
    heat_map,
    heat_map_size,
    leading_models,
    line_look,
    of_target,
    repeats_note,
)
from ensemblr.report.report import Report

MOST_COUNTED = 20  # classes whose cells still have room for their counts
ROWS_PER_POINT = 15  # of a calibration curve, at least; it has 3 to 10 points


def confusion(report: Report[Any]) -> CaptionedFigure:
    each, classes = report.first, report.first.samples.classes
    observed, shares = first_repeat(each, each.default)
    counts = confusion_matrix(observed, shares.argmax(axis=1), labels=range(len(classes)))
    by_row = pd.DataFrame(counts, classes, classes).div(counts.sum(axis=1), axis=0)
    counted = len(classes) <= MOST_COUNTED
    width, height = heat_map_size(classes, 0.42 if len(classes) < 10 else 0.3 if counted else 0.2)
    figure, (ax,) = new_figure(report.simulated, size=(width, height + 0.2))
    texts = [f"{count:,}" for count in counts.flat] if counted else None
    mesh = heat_map(ax, by_row, texts, cmap="Blues", vmin=0, vmax=1)
    figure.colorbar(mesh, label="Share of the observed class", aspect=30)
    ax.set(xlabel=f"Predicted in {cv_name(report)}", ylabel=of_target("Observed", each))
    caption = (
        f"Confusion matrix of {each.default}: how many rows of each class were given which class. "
        f"Each row was predicted by a model that was fitted without it{repeats_note(report)}. "
        "The diagonal holds the right answers."
    )
    return CaptionedFigure(figure, caption)


def roc(report: Report[Any]) -> CaptionedFigure:
    figure, ax = _unit_square(report, "False positive rate", "True positive rate")
    for at, (name, truth, shares) in enumerate(_curves(report)):
        false, true, _ = roc_curve(truth, shares)
        ax.plot(
            false, true, label=literal(f"{name}, AUC {auc(false, true):.3f}", 40), **line_look(at)
        )
    legend_above(figure, ax)
    caption = (
        f"ROC curves {_subject(report)}. A curve along the diagonal is no better than chance, and "
        "one through the top left corner separates the classes perfectly."
    )
    return CaptionedFigure(figure, caption)


def calibration(report: Report[Any]) -> CaptionedFigure:
    figure, ax = _unit_square(report, "Predicted probability", "Observed share")
    for at, (name, truth, shares) in enumerate(_curves(report)):
        points = int(np.clip(len(truth) // ROWS_PER_POINT, 3, 10))
        seen, said = calibration_curve(truth, shares.clip(0, 1), n_bins=points, strategy="quantile")
        ax.plot(said, seen, marker=MARKERS[at], label=literal(name, 40), **line_look(at))
    legend_above(figure, ax)
    caption = (
        f"Calibration {_subject(report)}. The rows are sorted by their predicted probability into "
        "groups of equal size. A point on the diagonal means that the class was as frequent in "
        "that group as the model said."
    )
    return CaptionedFigure(figure, caption)


def _unit_square(report: Report[Any], x: str, y: str) -> tuple[Figure, Axes]:
    figure, (ax,) = new_figure(report.simulated, size=(ONE_COLUMN, 3.3))
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.7)
    ax.set(xlabel=f"{x} in {cv_name(report)}", ylabel=y)
    return figure, ax


def _curves(report: Report[Any]) -> Iterator[tuple[str, Any, Floats]]:
    """Each curve's name, which rows are of its class, and their predicted probabilities of that."""
    each, classes = report.first, report.first.samples.classes
    if len(classes) == 2:
        wanted = [(name, name, 1) for name in leading_models(each, 2)]
    else:
        commonest = np.argsort(-np.bincount(each.samples.y.astype(int)), kind="stable")
        wanted = [(classes[code], each.default, code) for code in sorted(commonest[: len(COLOURS)])]
    for label, model, code in wanted:
        observed, shares = first_repeat(each, model)
        if (
            0 < np.sum(observed == code) < len(observed)
        ):  # in time order, a class may never be held out
            yield label, observed == code, shares[:, code]


def _subject(report: Report[Any]) -> str:
    each, classes = report.first, report.first.samples.classes
    which = (
        f"each of the {len(COLOURS)} commonest classes"
        if len(classes) > len(COLOURS)
        else "each class"
    )
    subject = f"of {each.default} for {which} against the rest"
    if len(classes) == 2:
        subject = f"for the class {classes[1]} of {each.samples.target}"
    return f"{subject}, on held-out rows{repeats_note(report)}"
