"""The studies' curves: error against ensemble size, training rows, and candidates tried."""

import itertools
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ensemblr.display.figure_style import (
    COLOURS,
    GREY,
    MARKERS,
    TWO_COLUMNS,
    literal,
    new_figure,
    styled,
)
from ensemblr.display.panels import height_for, name_rows, panels
from ensemblr.report.figures import of_target

_DASHES = ("-", "--", "-.", ":")


def _line(position: int) -> dict[str, Any]:
    """Colour, marker and dashes all differ, so that lines can be told apart in grey."""
    cues = {"color": COLOURS, "marker": MARKERS, "linestyle": _DASHES}
    return {cue: values[position % len(values)] for cue, values in cues.items()}


def _pairs_of_panels(footer: str, rows: int) -> tuple[Figure, list[Any]]:
    figure, axes = new_figure(footer, rows, 2, (TWO_COLUMNS, 0.4 + 2.3 * rows))
    for ax in axes:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.grid(axis="y")
    return figure, list(zip(axes[::2], axes[1::2], strict=True))


@styled()
def size_curves(table: pd.DataFrame, target: str, footer: str) -> Figure:
    figure, rows = _pairs_of_panels(footer, table["dataset"].nunique())
    for (cv, final), (label, own) in zip(rows, table.groupby("dataset", sort=False), strict=True):
        for at, (stacker, curve) in enumerate(own.groupby("stacker", sort=False)):
            size = curve["size"] + 0.06 * (at - 1)  # side by side, so that the bars all show
            cv.vlines(size, curve["cv_rmse_low"], curve["cv_rmse_high"], COLOURS[at], lw=0.5)
            cv.plot(size, curve["cv_rmse"], label=stacker, **_line(at))
            final.plot(size, curve["final_fit_rmse"], **_line(at))
        for ax, way in ((cv, "CV"), (final, "final fit")):
            ax.set(xlabel="Learners in the ensemble", ylabel=of_target("RMSE", target))
            ax.set_title(f"{literal(label, 45)}: {way}")
    figure.legend(*rows[0][0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


@styled()
def learning_curves(table: pd.DataFrame, default: str, target: str, footer: str) -> Figure:
    """A panel for each model with its interval, and the default model's curve to compare with."""
    # A baseline's flat line, far above the others, would set the scale.
    table = table[(table["kind"] != "baseline") | (table["model"] == default)]
    last = table[table["training_rows"] == table["training_rows"].max()].sort_values("cv_rmse")
    names = list(dict.fromkeys([default, *last["model"]]))
    across = 3 if len(names) in (3, 5, 6, 9) else 4
    figure, axes = panels(footer, names, 1.9 if len(names) > 4 else 2.4, across, sharey=True)
    curves = dict(iter(table.groupby("model")))
    guide = curves[default]
    for ax, name in zip(axes, names, strict=True):
        own, colour = curves[name], COLOURS[1 if name == default else 0]
        rows = own["training_rows"]
        ax.fill_between(rows, own["cv_rmse_low"], own["cv_rmse_high"], fc=colour, alpha=0.2)
        ax.plot(rows, own["cv_rmse"], "o-", color=colour, markersize=3)
        if name != default:
            ax.plot(rows, guide["cv_rmse"], "--", color=COLOURS[1], linewidth=0.8)
        ax.set_xlabel("Training rows")
        ax.grid(axis="y")
    # A learner that blows up on a handful of rows must not flatten every other curve.
    top = 2 * max(guide["cv_rmse_high"].max(), last["cv_rmse"].max())
    if table["cv_rmse_high"].max() > top:
        axes[0].set_ylim(0, top)
    for ax in axes[::across]:
        ax.set_ylabel(of_target("CV RMSE", target))
    return figure


@styled()
def convergence_curves(
    curves: pd.DataFrame, untuned: pd.Series, target: str, footer: str
) -> Figure:
    """`untuned` is each learner's held-out RMSE at its default settings."""
    figure, rows = _pairs_of_panels(footer, len(untuned))
    for (seen, unseen), (name, own) in zip(
        rows, curves.groupby("learner", sort=False), strict=True
    ):
        for at, (tuner, curve) in enumerate(own.groupby("tuner", sort=False)):
            look = _line(at) | {"marker": "", "drawstyle": "steps-post", "label": literal(tuner)}
            seen.plot(curve["candidates"], curve["search_rmse"], **look)
            unseen.plot(curve["candidates"], curve["cv_rmse"], **look)
        unseen.axhline(untuned[name], color=GREY, linestyle=":", label="default settings")
        for ax, way in ((seen, "as the search saw it"), (unseen, "on held-out rows")):
            ax.set(xlabel="Candidates tried", ylabel=of_target("RMSE", target))
            ax.set_title(f"{literal(name, 24)}: the best so far, {way}")
    figure.legend(*rows[0][1].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


@styled()
def tuner_intervals(table: pd.DataFrame, repeats: pd.DataFrame, target: str, footer: str) -> Figure:
    figure, (ax,) = panels(footer, [""], height_for(range(len(table))) + 0.5)
    keys = list(zip(table["learner"], table["tuner"], strict=True))
    at = range(len(keys))
    ax.hlines(at, table["cv_rmse_low"], table["cv_rmse_high"], COLOURS[0])
    ax.plot(table["cv_rmse"], at, "o", color=COLOURS[0], label="CV, with 95% interval")
    rows = [keys.index(key) for key in zip(repeats["learner"], repeats["tuner"], strict=True)]
    ax.plot(repeats["cv_rmse"], rows, "k|", markersize=9, mew=0.6, label="one repeat")
    name_rows(ax, itertools.starmap("{}, {}".format, keys))
    ax.set_xlabel(of_target("RMSE", target))
    figure.legend(loc="outside upper center", ncols=2)
    return figure
