"""Figures of what was chosen and why: weights, correlations and candidates."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ensemblr.display.figure_style import COLOURS, GREY, TWO_COLUMNS
from ensemblr.display.panels import legend_above, panels
from ensemblr.evaluation.describing import details
from ensemblr.report.figures.common import (
    CaptionedFigure,
    figure_number,
    heat_map,
    heat_map_size,
    label_error,
    row_panels,
)
from ensemblr.report.report import Report

MOST_FOLDS_SHOWN = 100
MOST_COLUMNS = 20  # of the data, in a heat map
NUMBERED_CELL = 0.36  # inches that a cell of a heat map needs to hold its value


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
        _correlations(report, squares, "Correlation of errors"),
        "Pearson correlation of the learners' errors on held-out rows. Near 1, they miss the same "
        "samples, and an ensemble has little to gain.",
    )


def feature_correlation(report: Report[Any]) -> CaptionedFigure | None:
    data = report.datasets[0]
    numbers = data.of_kind("number")
    numbers = numbers / numbers.abs().max().replace(0, 1)  # squares of huge numbers overflow
    targets = [name for name in data.targets if name in numbers]
    features = numbers.drop(columns=targets)
    if features.empty or numbers.shape[1] < 2:
        return None
    caption = "Pearson correlation of the numeric features with each other"
    caption += f" and with the target{'s' * (len(targets) > 1)}." if targets else "."
    if features.shape[1] > MOST_COLUMNS:
        truth = pd.get_dummies(data.frame[data.targets], dtype=float)
        with np.errstate(all="ignore"):
            each = [features.corrwith(own / own.abs().max()).abs() for _, own in truth.items()]
        closest = pd.concat(each, axis=1).max(axis=1).nlargest(MOST_COLUMNS).index
        caption += (
            f" Of the {features.shape[1]:,} features, it has the "
            f"{MOST_COLUMNS} that correlate most with a target."
        )
        features = features[closest]
    square = features.join(numbers[targets]).corr()
    return CaptionedFigure(_correlations(report, {"": square}, "Pearson correlation"), caption)


def _correlations(
    report: Report[Any], squares: Mapping[str, pd.DataFrame], quantity: str
) -> Figure:
    """On one scale: from 0 if none is negative, and else from −1."""
    signed = any((square < 0).any(axis=None) for square in squares.values())
    colours = {"cmap": "RdBu_r" if signed else "Blues", "vmin": -1 if signed else 0, "vmax": 1}
    names = max((square.index for square in squares.values()), key=len)
    width, height = heat_map_size(names, NUMBERED_CELL)
    if not (numbered := width <= TWO_COLUMNS / min(len(squares), 2)):
        width, height = heat_map_size(names, 0.2)
    figure, axes = panels(report.simulated, list(squares), height, 2, width)
    for ax, square in zip(axes, squares.values(), strict=True):
        texts = [figure_number(value, ".2f") for value in square.to_numpy().flat]
        mesh = heat_map(ax, square, texts if numbered else None, **colours)
    figure.colorbar(mesh, ax=axes, label=quantity, shrink=min(0.8, 2.6 / figure.get_figheight()))
    return figure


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
