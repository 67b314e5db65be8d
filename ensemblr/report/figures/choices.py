"""Figures of what was chosen and why: weights, correlations and candidates."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ensemblr.display.figure_style import COLOURS, GREY, literal, styled
from ensemblr.display.panels import height_for, name_rows, panels
from ensemblr.report.figures import LONGEST_NAME, of_target

MOST_NUMBERED = 12  # rows of a heat map whose cells still have room for their values
MOST_FOLDS_SHOWN = 100


@styled()
def weight_bars(weights: Mapping[str, tuple[pd.Series, pd.DataFrame]], footer: str) -> Figure:
    """For each dataset, the final weights and a table of them by folds × members."""
    if any(len(by_fold) > MOST_FOLDS_SHOWN for _, by_fold in weights.values()):
        pass
    most = max(len(final) for final, _ in weights.values())
    figure, axes = panels(footer, list(weights), height_for(range(most)) + 0.5)
    for ax, (final, by_fold) in zip(axes, weights.values(), strict=True):
        at, dots = np.arange(len(final)), by_fold[final.index].to_numpy()[:MOST_FOLDS_SHOWN]
        ax.use_sticky_edges = False
        ax.barh(at, final, 0.7, color=COLOURS[5], label="final fit")
        if len(dots):
            rows = at + np.linspace(-0.25, 0.25, len(dots))[:, None]
            ax.plot(dots.ravel(), rows.ravel(), "k.", ms=3, mew=0, label="an outer fold")
        name_rows(ax, final.index)
        ax.set_xlabel("Weight")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


@styled()
def heat_maps(squares: Mapping[str, pd.DataFrame], quantity: str, footer: str) -> Figure:
    """Correlations, on one scale: from 0 if none is negative, and else from −1."""
    signed = any((square < 0).any(axis=None) for square in squares.values())
    colours, lowest = ("RdBu_r", -1) if signed else ("Blues", 0)
    most = max(len(square) for square in squares.values())
    height = 4.3 if most > 6 and len(squares) == 1 else 3.3
    figure, axes = panels(footer, list(squares), height, across=2)
    for ax, square in zip(axes, squares.values(), strict=True):
        values, at = square.to_numpy(), np.arange(len(square))
        mesh = ax.pcolormesh(at, at, values, cmap=colours, vmin=lowest, vmax=1)
        labels = [literal(name, LONGEST_NAME) for name in square.index]
        ax.set_xticks(at, labels, rotation=45, ha="right", rotation_mode="anchor")
        ax.set_yticks(at, labels)
        ax.tick_params(length=0, labelsize=8 if most <= MOST_NUMBERED else 6.5)
        ax.invert_yaxis()
        ax.spines[:].set_visible(False)
        if most <= MOST_NUMBERED:
            for (row, column), value in np.ndenumerate(values):
                text = "n/a" if np.isnan(value) else f"{value:.2f}".replace("-", "−")
                colour, size = "white" if abs(value) > 0.6 else "black", 7 if most < 9 else 5.5
                label = ax.text(column, row, text, ha="center", va="center", c=colour, size=size)
                label.set_in_layout(False)
    figure.colorbar(mesh, ax=axes, label=quantity, shrink=min(0.8, 2.6 / figure.get_figheight()))
    return figure


@styled()
def candidate_strips(candidates: pd.DataFrame, target: str, footer: str) -> Figure:
    """From rows of learner, rmse and chosen."""
    at, names = pd.factorize(candidates["learner"])
    rmse, chosen = candidates["rmse"].to_numpy(), candidates["chosen"].to_numpy(bool)
    limit = 3 * rmse[chosen].max()  # one diverged candidate would squeeze all the others
    if beyond := np.count_nonzero(rmse > limit):
        pass
    figure, (ax,) = panels(footer, [""], height_for(range(len(names))) + 0.5)
    shown = ~chosen & (rmse <= limit)
    ax.plot(rmse[shown], at[shown], "|", color=GREY, ms=8, mew=0.7, label="candidate")
    ax.plot(rmse[chosen], at[chosen], "o", color=COLOURS[1], label="chosen")
    name_rows(ax, names)
    ax.set_xlabel(of_target("RMSE while tuning", target))
    figure.legend(loc="outside upper center", ncols=2)
    return figure
