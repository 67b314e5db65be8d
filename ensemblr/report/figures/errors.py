"""Figures of how large the errors are, and of where they lie."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ensemblr.arrays import Floats
from ensemblr.display.document import number
from ensemblr.display.figure_style import COLOURS, GREY, TWO_COLUMNS, literal, new_figure, styled
from ensemblr.display.panels import height_for, name_rows, panels
from ensemblr.report.figures import KIND_COLOURS, of_target
from ensemblr.task.regression import Regression

MOST_POINTS = 2000
MOST_VECTOR_POINTS = 300  # more are a picture inside the SVG, which keeps it small


class Pairs(NamedTuple):
    observed: Floats
    predicted: Floats


@styled()
def score_intervals(table: pd.DataFrame, target: str, footer: str) -> Figure:
    figure, (ax,) = panels(footer, [""], height_for(range(len(table))) + 0.2)
    at, colours = np.arange(len(table)), [KIND_COLOURS[kind] for kind in table["kind"]]
    ax.hlines(at, table["cv_rmse_low"], table["cv_rmse_high"], colours)
    ax.scatter(table["cv_rmse"], at, 16, colours, label="CV, with 95% interval", zorder=3)
    ax.plot(table["final_fit_rmse"], at, "x", color="black", mew=0.7, label="final fit")
    if "test_rmse" in table:
        ax.plot(table["test_rmse"], at, "^", color="black", mfc="none", mew=0.7, label="test")
    name_rows(ax, table.index)
    ax.set_xlabel(of_target("RMSE", target))
    figure.legend(loc="outside upper center", ncols=3)
    return figure


@styled()
def fold_boxes(
    folds: Mapping[str, pd.DataFrame], kinds: Mapping[str, str], target: str, footer: str
) -> Figure:
    """For each dataset, from a table of RMSE by folds × models."""
    most = max(table.shape[1] for table in folds.values())
    figure, axes = panels(footer, list(folds), height_for(range(most)))
    for ax, table in zip(axes, folds.values(), strict=True):
        at, colours = np.arange(table.shape[1]), [KIND_COLOURS[kinds[name]] for name in table]
        low, first, median, third, high = np.quantile(table, [0, 0.25, 0.5, 0.75, 1], axis=0)
        ax.use_sticky_edges = False
        ax.hlines([*at, *at], [*low, *third], [*first, *high], colours, linewidth=0.7)
        ax.barh(at, third - first, 0.6, first, color=colours, alpha=0.45)
        ax.vlines(median, at - 0.3, at + 0.3, colours, linewidth=1.5)
        name_rows(ax, table.columns)
        ax.set_xlabel(of_target("RMSE per fold", target))
    return figure


@styled()
def predicted_against_observed(
    models: Mapping[str, Mapping[str, Pairs]], target: str, footer: str
) -> Figure:
    """A row for each model, and a column for each way of predicting."""
    cells = [(model, way, pairs) for model, ways in models.items() for way, pairs in ways.items()]
    if any(len(pairs.observed) > MOST_POINTS for *_, pairs in cells):
        pass
    columns = len(cells) // len(models)
    side = min(2.7, TWO_COLUMNS / columns)
    size = (side * columns, side * len(models))
    figure, axes = new_figure(footer, len(models), columns, size, sharex=True, sharey=True)
    values = np.concatenate([np.concatenate(pairs) for *_, pairs in cells])
    ends = [values.min(), values.max()]
    for ax, (model, way, (observed, predicted)) in zip(axes, cells, strict=True):
        shown = np.random.default_rng(0).permutation(len(observed))[:MOST_POINTS]
        dense = len(shown) > MOST_POINTS / 2
        ax.plot(ends, ends, color=GREY, linewidth=0.7)
        ax.plot(
            *(observed[shown], predicted[shown], "o"),
            markersize=2 if dense else 3.5,
            markeredgewidth=0,
            alpha=0.4 if dense else 0.7,
            color=COLOURS[0],
            rasterized=len(shown) > MOST_VECTOR_POINTS,
        )
        found = Regression().scores(observed, predicted)
        words = f"R² {number(found['r2'], '.3f')}\nRMSE {number(found['rmse'])}"
        ax.text(0.04, 0.96, words, transform=ax.transAxes, va="top")
        ax.set_title(f"{literal(model, 20)}: {way}")
        ax.set(xlabel=of_target("Observed", target), ylabel=of_target("Predicted", target))
        ax.label_outer()
    return figure


@styled()
def residual_histograms(residuals: Mapping[str, Floats], target: str, footer: str) -> Figure:
    across = 2 if len(residuals) == 4 else 3
    figure, axes = panels(footer, list(residuals), 2.0, across, sharex=True, sharey=True)
    rows = len(next(iter(residuals.values())))
    reach = max(np.abs(values).max() for values in residuals.values()) or 1.0
    edges = np.linspace(-reach, reach, 2 * int(np.clip(np.sqrt(rows), 4, 25)) + 2)
    for ax, (name, values) in zip(axes, residuals.items(), strict=True):
        ax.stairs(np.histogram(values, edges)[0], edges, fill=True, color=COLOURS[0])
        ax.axvline(0, color="black", linewidth=0.6)
        ax.set_title(
            f"{literal(name, 20)}\nmean {number(values.mean())}, SD {number(values.std())}"
        )
        ax.set_xlabel(of_target("Residual", target))
        ax.tick_params(labelbottom=True)
        ax.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    for ax in axes[::across]:
        ax.set_ylabel("Rows")
    return figure
