"""The studies' figures: error against ensemble size, training rows, features and search effort."""

import itertools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ensemblr.display.figure_style import COLOURS, GREY, MARKERS, TWO_COLUMNS, literal, new_figure
from ensemblr.display.panels import legend_above, panels
from ensemblr.report.figures.common import (
    CaptionedFigure,
    cv_name,
    label_error,
    line_look,
    of_target,
    row_panels,
)
from ensemblr.report.report import Report
from ensemblr.studies.features import FeaturesStudy
from ensemblr.studies.samples import SamplesStudy
from ensemblr.studies.sizes import SizesStudy
from ensemblr.studies.tuners import UNTUNED, TunersStudy

MOST_ON_EVEN_AXIS = 40  # features; for more, the last few steps need a logarithmic one


def sizes(report: Report[SizesStudy]) -> CaptionedFigure:
    table = report.analysis.table
    figure, rows = _pairs_of_panels(report, len(report.by_label))
    for (cv, final), (label, each) in zip(rows, report.by_label.items(), strict=True):
        own, error = table[table["dataset"] == label], each.task.error
        for at, (stacker, curve) in enumerate(own.groupby("stacker", sort=False)):
            look: dict[str, Any] = line_look(at) | {"marker": MARKERS[at % len(MARKERS)]}
            size = curve["size"] + 0.06 * (at - 1)  # side by side, so that the bars all show
            cv.vlines(
                size, curve[f"cv_{error}_low"], curve[f"cv_{error}_high"], look["color"], lw=0.5
            )
            cv.plot(size, curve[f"cv_{error}"], label=literal(stacker), **look)
            final.plot(size, curve[f"final_fit_{error}"], **look)
        for ax, way in ((cv, cv_name(report)), (final, "final fit")):
            ax.set_title(literal(f"{label}: {way}" if report.has_several else way))
            ax.set_xlabel("Learners in the ensemble")
        cv.set_ylabel(of_target(f"{report.error_name} for", each))
    legend_above(figure, rows[0][0])
    caption = (
        f"The {report.error_name} against the size of the ensemble, for each way of "
        "weighting it, with 95% intervals. Size 1 is the learner that ranks first. Two sizes can "
        "differ clearly even where their intervals overlap, as they are scored on the same rows."
    )
    return CaptionedFigure(figure, caption)


def learning_curves(report: Report[SamplesStudy]) -> CaptionedFigure:
    """A panel for each model with its interval, and the default model's curve to compare with."""
    table, default, error = report.analysis.table, report.first.default, f"cv_{report.task.error}"
    # A baseline's flat line, far above the others, would set the scale.
    table = table[(table["kind"] != "baseline") | (table["model"] == default)]
    last = table[table["training_rows"] == table["training_rows"].max()].sort_values(error)
    names = list(dict.fromkeys([default, *last["model"]]))
    height = 1.6 if len(names) > 4 else 2.6
    figure, axes = panels(report.simulated, names, height, across=4, sharey=True)
    curves = dict(iter(table.groupby("model")))
    for ax, name in zip(axes, names, strict=True):
        own, colour = curves[name], COLOURS[1 if name == default else 0]
        rows = own["training_rows"]
        ax.fill_between(rows, own[f"{error}_low"], own[f"{error}_high"], fc=colour, alpha=0.2)
        ax.plot(rows, own[error], "o-", color=colour, markersize=3)
        if name != default:
            ax.plot(rows, curves[default][error], "--", color=COLOURS[1], linewidth=0.8)
        ax.grid(axis="y")
    # A learner that blows up on a handful of rows must not flatten every other curve.
    top = 2 * max(curves[default][f"{error}_high"].max(), last[error].max())
    if table[f"{error}_high"].max() > top:
        axes[0].set_ylim(0, top)
    figure.supxlabel("Training rows")
    figure.supylabel(of_target(f"CV {report.error_name} for", report.first))
    caption = (
        f"The {report.error_name} on held-out rows against the number of training "
        "rows, with 95% intervals."
    )
    return CaptionedFigure(figure, caption + f" The dashed line is {default}." * (len(names) > 1))


def backward_path(report: Report[FeaturesStudy]) -> CaptionedFigure:
    path, error = report.analysis.path, f"cv_{report.task.error}"
    figure, (ax,) = panels(report.simulated, [""], 2.8)
    counts, chosen = path["features"], path[path["selected"]]
    ax.fill_between(counts, path[f"{error}_low"], path[f"{error}_high"], alpha=0.2, linewidth=0)
    ax.plot(counts, path[error], "o-", markersize=3, label="CV, 95% interval")
    ax.axhline(path[error][counts.idxmax()], color=GREY, linestyle=":", label="all features")
    ax.plot(chosen["features"], chosen[error], "D", color=COLOURS[1], ms=6, label="selected")
    ax.locator_params("x", integer=True)
    if counts.max() > MOST_ON_EVEN_AXIS:
        ticks = np.outer(10 ** np.arange(6), [1, 3]).ravel()
        ax.set_xscale("log")
        ax.set_xticks(ticks := ticks[ticks <= counts.max()], map(str, ticks))
        ax.minorticks_off()
    ax.set(xlabel="Features kept", ylabel=of_target(f"{report.error_name} for", report.first))
    ax.grid(axis="y")
    legend_above(figure, ax)
    caption = (
        f"The {report.error_name} on held-out rows as features are dropped, from all of them on "
        "the right to one on the left. Each fold chose its own features, without its held-out "
        "rows. The diamond is the smallest set that scores about as well as all."
    )
    return CaptionedFigure(figure, caption)


def left_out(report: Report[FeaturesStudy]) -> CaptionedFigure:
    table = report.analysis.table
    figure, (ax,), _ = row_panels(report, {"": table["feature"]})
    at, colours = range(len(table)), [COLOURS[int(kind != "feature")] for kind in table["kind"]]
    ax.axvline(0, color="black", linewidth=0.6)
    ax.hlines(at, table["rise_low"], table["rise_high"], colours)
    ax.scatter(table["rise"], at, 16, colours, zorder=3)
    label_error(report, ax, report.first, "Rise in {}")
    caption = (
        f"How much the {report.error_name} on held-out rows rises when the model is refitted "
        "without a feature, with 95% intervals."
    )
    sets = " Orange marks a set of features that was left out together."
    return CaptionedFigure(figure, caption + sets * bool((table["kind"] != "feature").any()))


def tuners(report: Report[TunersStudy]) -> CaptionedFigure:
    table, repeats, error = (
        report.analysis.table,
        report.analysis.repeats,
        f"cv_{report.task.error}",
    )
    keys = list(zip(table["learner"], table["tuner"], strict=True))
    figure, (ax,), _ = row_panels(report, {"": itertools.starmap("{}, {}".format, keys)})
    at = range(len(keys))
    ax.hlines(at, table[f"{error}_low"], table[f"{error}_high"], COLOURS[0])
    ax.plot(table[error], at, "o", color=COLOURS[0], label="CV, 95% interval")
    rows = [keys.index(key) for key in zip(repeats["learner"], repeats["tuner"], strict=True)]
    ax.plot(repeats[error], rows, "k|", markersize=9, mew=0.6, label="one repeat")
    label_error(report, ax, report.first)
    legend_above(figure, ax)
    caption = (
        f"The {report.error_name} on rows that the search never saw. Each repeat has "
        "its own folds and search seeds."
    )
    return CaptionedFigure(figure, caption)


def convergence(report: Report[TunersStudy]) -> CaptionedFigure:
    table, error = report.analysis.table, report.task.error
    untuned = table[table["tuner"] == UNTUNED].set_index("learner")[f"cv_{error}"]
    by_learner = report.analysis.convergence.groupby("learner", sort=False)
    figure, rows = _pairs_of_panels(report, len(by_learner))
    for (seen, unseen), (name, own) in zip(rows, by_learner, strict=True):
        for at, (tuner, curve) in enumerate(own.groupby("tuner", sort=False)):
            look: dict[str, Any] = line_look(at) | {
                "drawstyle": "steps-post",
                "label": literal(tuner),
            }
            seen.plot(curve["candidates"], curve[f"search_{error}"], **look)
            unseen.plot(curve["candidates"], curve[f"cv_{error}"], **look)
        unseen.axhline(untuned[name], color=GREY, linestyle=":", label="default settings")
        for ax, way in ((seen, "as the search saw it"), (unseen, "on held-out rows")):
            ax.set(title=literal(f"{name}: the best so far, {way}"), xlabel="Settings tried")
    figure.supylabel(of_target(f"{report.error_name} for", report.first))
    legend_above(figure, rows[0][1])
    caption = (
        "The best settings so far as the searches go on, averaged over the searches. The left "
        "curve can only fall; the right one shows whether that is a real gain."
    )
    return CaptionedFigure(figure, caption)


def _pairs_of_panels(report: Report[Any], rows: int) -> tuple[Figure, list[tuple[Axes, Axes]]]:
    figure, axes = new_figure(report.simulated, rows, 2, (TWO_COLUMNS, 0.3 + 2.3 * rows))
    for ax in axes:
        ax.locator_params("x", integer=True)
        ax.grid(axis="y")
    return figure, list(zip(axes[::2], axes[1::2], strict=True))
