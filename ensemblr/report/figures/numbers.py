"""Figures of a numeric target: predicted against observed, and residuals."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ensemblr.arrays import Floats
from ensemblr.display.figure_style import COLOURS, GREY, TWO_COLUMNS, literal, new_figure
from ensemblr.display.panels import legend_above, panels
from ensemblr.report.descriptive import with_unit
from ensemblr.report.figures.common import (
    CaptionedFigure,
    Pairs,
    cv_name,
    figure_number,
    first_repeat,
    leading_models,
    of_target,
    repeats_note,
)
from ensemblr.report.report import Report

MOST_POINTS = 2000
MOST_VECTOR_POINTS = 300  # more are a picture inside the SVG, which keeps it small
MOST_HISTOGRAMS = 6
HISTOGRAM_REACH = 3  # times the size that nine residuals in ten stay within


def predicted(report: Report[Any]) -> CaptionedFigure:
    """The default model of each target."""
    evaluations = report.analysis.evaluations
    titles = [with_unit(each.samples.target, each.samples.unit) for each in evaluations]
    across = 4 if len(titles) > 6 else 2 if len(titles) == 4 else 3
    height = {1: 3.4, 2: 3.0, 4: 2.9}.get(len(titles), 6.3 / across)
    figure, axes = panels(report.simulated, titles, height, across)
    drawn = []
    for ax, each in zip(axes, evaluations, strict=True):
        own = [first_repeat(each, each.default)]
        own += [Pairs(each.test.y, each.on_test[each.default])] if each.test else []
        _diagonal(ax, own)
        _points(ax, own[0], "o", COLOURS[0], cv_name(report))
        for tested in own[1:]:
            _points(ax, tested, "^", COLOURS[1], "test")
        _scores(ax, each.held_out.scores(each.default))
        drawn += own
    if report.has_several:
        figure.supxlabel("Observed")
        figure.supylabel(f"Predicted in {cv_name(report)}")
    else:
        way = "Predicted" if report.first.protocol.nested else "Predicted (un-nested CV)"
        axes[0].set(xlabel=of_target("Observed", report.first), ylabel=of_target(way, report.first))
    if report.first.test:
        legend_above(figure, axes[0])
    model = "each target's model" if report.has_several else report.first.default
    caption = (
        f"Predicted against observed values for {model}. Each row was predicted by a model that "
        f"was fitted without it{repeats_note(report)}. The line marks perfect predictions, and "
        "the scores are the CV scores of the table."
    )
    return CaptionedFigure(figure, caption + _thinning_note(drawn))


def final_fit(report: Report[Any]) -> CaptionedFigure | None:
    """A row for each of two models, and a column for each way of predicting."""
    if report.has_several:
        return None
    each, names, cells = report.first, leading_models(report.first, 2), {}
    for name in names:
        cells[f"{name}: {cv_name(report)}"] = first_repeat(each, name)
        cells[f"{name}: final fit"] = Pairs(each.samples.y, each.final_fit[name])
        if each.test:
            cells[f"{name}: test"] = Pairs(each.test.y, each.on_test[name])
    columns = len(cells) // len(names)
    side = min(2.7, TWO_COLUMNS / columns)
    size = (side * columns, 0.3 + (side - 0.2) * len(names))
    figure, axes = new_figure(report.simulated, len(names), columns, size, sharex=True, sharey=True)
    for at, (ax, (title, pairs)) in enumerate(zip(axes, cells.items(), strict=True)):
        _diagonal(ax, list(cells.values()))
        _points(ax, pairs, "o", COLOURS[0])
        _scores(
            ax,
            each.task.scores(*pairs)
            if at % columns
            else each.held_out.scores(names[at // columns]),
        )
        ax.set_title(literal(title))
    figure.supxlabel(of_target("Observed", each))
    figure.supylabel(of_target("Predicted", each))
    caption = (
        f"Cross-validation beside the final fit, for {' and '.join(names)}. The final fit was "
        "trained on the rows that it predicts here, so it looks better than it will be on new "
        f"samples. The CV panels show held-out rows{repeats_note(report)}."
    )
    return CaptionedFigure(figure, caption + _thinning_note(list(cells.values())))


def residuals(report: Report[Any]) -> CaptionedFigure:
    """Each histogram has its own scale, or beside a poor model a good one would be a single bar."""
    if report.has_several:
        models = {
            with_unit(label, e.samples.unit): (e, e.default) for label, e in report.by_label.items()
        }
    else:
        models = {n: (report.first, n) for n in leading_models(report.first, MOST_HISTOGRAMS)}
    across = 4 if len(models) > 6 else 2 if len(models) == 4 else 3
    figure, axes = panels(report.simulated, list(models), 2.3 if len(models) < 4 else 1.8, across)
    beyond = False
    for ax, model in zip(axes, models.values(), strict=True):
        pairs = first_repeat(*model)
        beyond |= _histogram(ax, pairs.observed - pairs.predicted)
    lone = of_target("Observed − predicted", report.first)
    figure.supxlabel("Observed − predicted" if report.has_several else lone)
    figure.supylabel("Rows")
    which = "each target's model" if report.has_several else ", ".join(models)
    caption = f"Residuals of held-out rows{repeats_note(report)}, for {which}."
    caption += " Each panel has its own scale." if len(models) > 1 else ""
    caption += " An orange bar at the end gathers the residuals beyond the axis." if beyond else ""
    return CaptionedFigure(figure, caption)


def _histogram(ax: Axes, values: Floats) -> bool:
    """Whether any value is off the scale."""
    largest = np.abs(values).max() or 1.0
    reach = min(largest, HISTOGRAM_REACH * np.quantile(np.abs(values), 0.9) or largest)
    edges = np.linspace(-reach, reach, 2 * int(np.clip(np.sqrt(len(values)), 4, 25)) + 2)
    ax.stairs(np.histogram(values, edges)[0], edges, fill=True, color=COLOURS[0])
    if reach < largest:
        step, counts = edges[1] - edges[0], [np.sum(values < -reach), np.sum(values > reach)]
        ax.bar([-reach - step / 2, reach + step / 2], counts, step, color=COLOURS[1])
    ax.axvline(0, color="black", linewidth=0.6)
    ax.locator_params("y", integer=True, nbins=5)
    words = f"mean\u00a0{figure_number(values.mean())}, SD\u00a0{figure_number(values.std(ddof=1))}"
    ax.set_xlabel(words, size=7, color=GREY)
    return bool(reach < largest)


def _diagonal(ax: Axes, shown: list[Pairs]) -> None:
    values = np.concatenate([np.concatenate(pairs) for pairs in shown])
    ends = [values.min(), values.max()]
    ax.plot(ends, ends, color=GREY, linewidth=0.7)


def _points(ax: Axes, pairs: Pairs, marker: str, colour: str, label: str = "") -> None:
    shown = np.random.default_rng(0).permutation(len(pairs.observed))[:MOST_POINTS]
    dense = len(shown) > MOST_POINTS / 2
    ax.plot(
        *(pairs.observed[shown], pairs.predicted[shown], marker),
        markersize=2 if dense else 3.5,
        markeredgewidth=0,
        alpha=0.4 if dense else 0.7,
        color=colour,
        label=label,
        rasterized=len(shown) > MOST_VECTOR_POINTS,
    )


def _scores(ax: Axes, scores: dict[str, float]) -> None:
    """In the two corners that good predictions leave empty."""
    place: dict[str, Any] = {"transform": ax.transAxes, "in_layout": False}
    ax.text(0.04, 0.98, f"R² {figure_number(scores['r2'], '.3f')}", va="top", **place)
    ax.text(0.99, 0.03, f"RMSE {figure_number(scores['rmse'])}", ha="right", **place)


def _thinning_note(drawn: list[Pairs]) -> str:
    thinned = any(len(pairs.observed) > MOST_POINTS for pairs in drawn)
    return f" A panel shows {MOST_POINTS:,} rows at most; its scores are of all rows." * thinned
