"""Figures of what was chosen and why: weights, correlations and candidates."""

from typing import Any

import numpy as np
import pandas as pd

from ensemblr.display.figure_style import COLOURS, GREY
from ensemblr.display.panels import legend_above
from ensemblr.evaluation.describing import details
from ensemblr.report.figures.common import (
    CaptionedFigure,
    correlation_maps,
    label_error,
    row_panels,
)
from ensemblr.report.report import Report

MOST_FOLDS_SHOWN = 100


def weights(report: Report[Any]) -> CaptionedFigure | None:
    stacked = {label: each for label, each in report.by_label.items() if each.stack.ensembles}
    if not stacked:
        return None
    by_fold = {label: details.fold_weights(each) for label, each in stacked.items()}
    figure, axes, names = row_panels(report, {label: list(own) for label, own in by_fold.items()})
    for ax, (label, each) in zip(axes, stacked.items(), strict=True):
        final, dots = each.stack.ensembles[each.default].weights, by_fold[label][:MOST_FOLDS_SHOWN]
        ax.use_sticky_edges = False
        at = [names.index(name) for name in dots]
        ax.barh(at, [final[name] for name in dots], 0.7, color=COLOURS[5], label="final fit")
        if len(dots):
            rows = at + np.linspace(-0.25, 0.25, len(dots))[:, None]
            ax.plot(dots.to_numpy().ravel(), rows.ravel(), "k.", ms=3, mew=0, label="one CV fold")
        ax.update_datalim([(0, 0), (1, 0)])
        ax.autoscale(axis="x")
        ax.set_xlabel("Weight")
    legend_above(figure, axes[0])
    caption = (
        "Each learner's weight in the ensemble. Learners that make similar errors can trade weight "
        "freely, so a small weight does not mean a poor learner."
    )
    thinned = any(len(own) > MOST_FOLDS_SHOWN for own in by_fold.values())
    return CaptionedFigure(
        figure, caption + f" Dots are the first {MOST_FOLDS_SHOWN} folds." * thinned
    )


def error_correlation(report: Report[Any]) -> CaptionedFigure | None:
    stacked = {label: each for label, each in report.by_label.items() if each.stack.ensembles}
    if not stacked or len(report.by_label) > len(report.datasets):
        return None
    squares = {label: details.error_correlation(each) for label, each in stacked.items()}
    return CaptionedFigure(
        correlation_maps(report, squares, "Correlation of errors"),
        "Pearson correlation of the learners' errors on held-out rows. Near 1, they miss the same "
        "samples, and an ensemble has little to gain.",
    )


def tuning(report: Report[Any]) -> CaptionedFigure | None:
    if report.has_several or (table := details.candidates(report.first)).empty:
        return None
    figure, (ax,), _ = row_panels(report, {"": table["learner"]})
    at, errors = pd.factorize(table["learner"])[0], table[report.task.error].to_numpy()
    chosen = table["chosen"].to_numpy(bool)
    limit = 3 * errors[chosen].max()  # one diverged candidate would squeeze all the others
    shown = ~chosen & (errors <= limit)
    ax.plot(errors[shown], at[shown], "|", color=GREY, ms=8, mew=0.7, label="tried")
    ax.plot(errors[chosen], at[chosen], "o", color=COLOURS[1], label="chosen")
    label_error(report, ax, report.first, "Tuning {}")
    legend_above(figure, ax)
    caption = (
        "The settings that were tried for each learner's final fit. The chosen one looks better "
        "here than it is, and searches may use different folds, so compare only within a row."
    )
    beyond = np.count_nonzero(errors > limit)
    return CaptionedFigure(figure, caption + f" Off the scale: {beyond} of them." * bool(beyond))
