"""Figures of the features: their importance to the model, and their correlations."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ensemblr.display.figure_style import COLOURS, new_figure
from ensemblr.display.panels import height_for, width_for
from ensemblr.report.figures.common import (
    NUMBERED_CELL,
    CaptionedFigure,
    correlation_maps,
    figure_number,
    heat_map,
    label_error,
    row_panels,
)
from ensemblr.report.importance import MOST_SHOWN
from ensemblr.report.report import Report

MOST_COLUMNS = 20  # of the data, in a heat map
FEWEST_PAIRS = 10  # of values; fewer correlate by chance
MOST_BAR_PANELS = 2  # more targets share a heat map


def importance(report: Report[Any]) -> CaptionedFigure | None:
    if not (tables := report.importances.by_target):
        return None
    shares = pd.DataFrame(
        {target: own["rise"] / (own["rise"].abs().max() or 1) for target, own in tables.items()}
    )
    leading = shares.loc[shares.max(axis=1).nlargest(MOST_SHOWN).index]
    if len(tables) > MOST_BAR_PANELS:
        figure, scale = _importance_map(report, leading), "as a share of the target's largest rise"
    else:
        figure, scale = _importance_bars(report, list(leading.index)), "± the SD between shuffles"
    caption = (
        f"Permutation importance: how much the {report.error_name} on held-out rows "
        f"rises when one feature's values are shuffled, {scale}. It shows what the model relies "
        "on, which need not be a cause. A feature that ranks high may still be dispensable if "
        "another can stand in for it."
    )
    more = f" The figure has the {len(leading)} leading features." * (len(leading) < len(shares))
    return CaptionedFigure(figure, caption + more)


def _importance_bars(report: Report[Any], features: list[str]) -> Figure:
    tables = report.importances.by_target
    figure, axes, _ = row_panels(report, dict.fromkeys(tables, features))
    evaluations = {each.samples.target: each for each in report.analysis.evaluations}
    for ax, (target, own) in zip(axes, tables.items(), strict=True):
        shown, at = own.reindex(features), range(len(features))
        ax.barh(at, shown["rise"], 0.7, color=COLOURS[5])
        ax.errorbar(shown["rise"], at, xerr=shown["sd"], fmt="none", c="black", lw=0.7)
        ax.axvline(0, color="black", linewidth=0.6)
        label_error(report, ax, evaluations[target], "Rise in {}")
    return figure


def _importance_map(report: Report[Any], shares: pd.DataFrame) -> Figure:
    cell = max(NUMBERED_CELL, (height_for(shares.columns) - 1) / shares.shape[1])
    width = width_for(shares.index) - 2 + max(2, cell * shares.shape[1])
    height = height_for(shares.index, 0.24) + width_for(shares.columns) - 3.2
    figure, (ax,) = new_figure(report.simulated, size=(width, max(height, 2.5)))
    texts = [figure_number(share, ".2f") for share in shares.to_numpy().flat]
    mesh = heat_map(ax, shares, texts, cmap="Blues", vmin=0, vmax=1)
    figure.colorbar(mesh, label="Relative importance", shrink=min(1, 3 / height))
    return figure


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
    enough = min(FEWEST_PAIRS, len(numbers))
    if features.shape[1] > MOST_COLUMNS:
        truth = pd.get_dummies(data.frame[data.targets], dtype=float)
        with np.errstate(all="ignore"):
            each = [features.corrwith(own / own.abs().max()).abs() for _, own in truth.items()]
        strength = pd.concat(each, axis=1).max(axis=1).fillna(0) * (features.count() >= enough)
        closest = strength.nlargest(MOST_COLUMNS).index
        caption += (
            f" Of the {features.shape[1]:,} features, it has the "
            f"{MOST_COLUMNS} that correlate most with a target."
        )
        features = features[closest]
    square = features.join(numbers[targets]).corr(min_periods=enough)
    if square.isna().any(axis=None):
        caption += " A cell is blank where too few rows have both values, or one never varies."
    return CaptionedFigure(correlation_maps(report, {"": square}, "Pearson correlation"), caption)
