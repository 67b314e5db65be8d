"""An explanation as figures. The ensemble is always black, and a member keeps its colour."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ensemblr.arrays import Floats
from ensemblr.display.document import number, style_for
from ensemblr.display.figure_style import COLOURS, GREY, MARKERS, TWO_COLUMNS, literal, new_figure
from ensemblr.display.panels import (
    LETTER_WIDTH,
    LINE_HEIGHT,
    height_for,
    legend_above,
    name_rows,
    panels,
    row_labels,
    width_for,
)
from ensemblr.model.explain.explainer import Explainer, Map, Series
from ensemblr.model.explain.shapley import OTHERS
from ensemblr.model.explain.text import MOST_SHOWN
from ensemblr.model.explain.varying import some_rows

PALETTE = (*COLOURS[:-1], "#999999", "#8C510A", "#332288")
PALE = "#999999"
MOST_DOTS = 1000
LEVEL_WIDTH = 30  # characters in a line of a category's label


def _importance(explainer: Explainer) -> Figure | None:
    if not (found := explainer.importance):
        return None
    predictor = explainer.predictor
    label = (
        f"Rise in the held-out error ({predictor.task.error_title}) for "
        f"{predictor.target if explainer.classes else explainer.quantity()} when the feature is "
        "shuffled (± SD between shuffles)"
    )
    models = [Series(name, at, 0) for at, name in enumerate(predictor.compared)]
    looks = [_model_look(explainer, each) for each in models]
    rise, sd = (np.array(table[:MOST_SHOWN]) for table in (found.rise, found.sd))
    return _dots(explainer, found.features[:MOST_SHOWN], looks, rise, sd, label)


def _shap_sizes(explainer: Explainer) -> Figure | None:
    if not (shap := explainer.shap):
        return None
    label = f"Mean absolute SHAP value for {explainer.quantity()}"
    sizes = explainer.by_series(shap.sizes)
    return _dots(explainer, shap.features, _looks(explainer), sizes, None, label)


def _dots(
    explainer: Explainer,
    features: list[str],
    looks: list[dict[str, Any]],
    values: Floats,
    errors: Floats | None,
    label: str,
) -> Figure:
    size = TWO_COLUMNS, height_for(features, 0.14 + 0.05 * len(looks))
    figure, (ax,) = new_figure(explainer.simulated, size=size)
    for own, look in enumerate(looks):
        places = np.arange(len(features)) + 0.8 * ((own + 0.5) / len(looks) - 0.5)
        spread = None if errors is None else errors[:, own]
        ax.errorbar(values[:, own], places, xerr=spread, ls="none", elinewidth=0.6, **look)
    for at in range(1, len(features), 2):
        ax.axhspan(at - 0.5, at + 0.5, color="#f3f3f3", linewidth=0, zorder=0)
    name_rows(ax, features)
    ax.axvline(0, color=GREY, linewidth=0.6, zorder=1)
    ax.set_xlabel(literal(label))
    legend_above(figure, ax)
    return figure


def _curves(explainer: Explainer) -> Figure | None:
    if not (curves := explainer.curves):
        return None
    names = [curve.features[0] for curve in curves]
    levels = [_levels(explainer, n, c.points[0]) for n, c in zip(names, curves, strict=True)]
    across = 2 if any(map(_are_many, levels)) else 4
    rows = math.ceil(len(curves) / across)
    columns = math.ceil(len(curves) / rows)
    room = (TWO_COLUMNS - 0.7) / columns
    below = [
        _label_room(own, room) + LINE_HEIGHT * (LETTER_WIDTH * len(name) // room)
        for name, own in zip(names, levels, strict=True)
    ]
    height = sum(1.7 + max(below[at : at + columns]) for at in range(0, len(curves), columns))
    size = TWO_COLUMNS if columns > 1 else 5.0, 0.4 + height
    figure, axes = new_figure(explainer.simulated, rows, columns, size, sharey=True)
    for spare in axes[len(curves) :]:
        spare.remove()
    for ax, name, curve, words in zip(axes, names, curves, levels, strict=False):
        places = _places(explainer, name, curve.points[0], curve.points[0])
        means = explainer.by_series(curve.means)
        for own, look in enumerate(_looks(explainer)):
            joined = {"markevery": (own % 4, 4)} if len(places) > 8 else {}
            look.update({"linestyle": "none"} if words else joined)
            ax.plot(places, means[:, own], **look)
        if words:
            ax.set_xlim(-0.6, len(words) - 0.4)
        else:
            _rug(explainer, ax, name, places)
        _name_axis(explainer, ax.xaxis, name, curve.points[0], room)
    figure.supylabel(literal(f"Mean predicted {explainer.quantity()}"))
    legend_above(figure, axes[0])
    return figure


def _rug(explainer: Explainer, ax: Axes, name: str, points: Floats) -> None:
    """A tick for each row, along the foot of the panel."""
    values = np.unique(_drawn_rows(explainer)[:, explainer.variables.column[name]])
    values = values[(values >= points[0]) & (values <= points[-1])]
    foot: dict[str, Any] = {"transform": ax.get_xaxis_transform(), "markeredgewidth": 0.4}
    ax.plot(values, np.full(len(values), 0.02), "|", color=GREY, **foot)
    ax.margins(y=0.08)


def _maps(explainer: Explainer) -> Figure | None:
    if not (maps := explainer.maps):
        return None
    labels = [[_levels(explainer, *axis) for axis in _axes_of(explainer, each)] for each in maps]
    is_roomy = any(_are_many(own) for pair in labels for own in pair)
    columns = 1 if len(maps) == 1 or is_roomy else 2
    rows, room = math.ceil(len(maps) / columns), 3.6 / columns
    needs = [max(2.2, len(up) * (0.04 + LINE_HEIGHT * _lines(up))) for _, up in labels]
    heights = [max(needs[at : at + columns]) for at in range(0, len(maps), columns)]
    below = 0.5 * rows + sum(_label_room(along, room) for along, _ in labels)
    size = TWO_COLUMNS if columns > 1 or is_roomy else 4.6, 0.3 + sum(heights) + below
    spacing = {"gridspec_kw": {"wspace": 0.08, "height_ratios": heights}}
    figure, axes = new_figure(explainer.simulated, rows, columns, size, **spacing)
    for spare in axes[len(maps) :]:
        spare.remove()
    for ax, each in zip(axes, maps, strict=False):
        _map(explainer, figure, ax, each, room)
    keys = [
        Line2D([], [], ls="none", marker="o", ms=3, mfc="white", mec="black", label="a sample"),
        Patch(facecolor="white", edgecolor=PALE, hatch="////", label="no data nearby"),
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=2)
    return figure


def _axes_of(explainer: Explainer, of: Map) -> list[tuple[str, Floats]]:
    """Along and up. A category goes up the side, where its names can be read."""
    axes = zip(of.dependence.features, of.dependence.points, strict=True)
    return sorted(axes, key=lambda axis: len(explainer.variables[axis[0]].levels))


def _map(explainer: Explainer, figure: Figure, ax: Axes, of: Map, room: float) -> None:
    sides, rows = _axes_of(explainer, of), _drawn_rows(explainer)
    means, empty = of.dependence.means[:, :, 0, of.output], of.rows_nearby == 0
    if sides[0][0] == of.dependence.features[0]:
        means, empty = means.T, empty.T
    edges, dots, rng = [], [], np.random.default_rng(0)
    for axis, (name, points) in zip((ax.xaxis, ax.yaxis), sides, strict=True):
        edges.append(_edges(_places(explainer, name, points, points)))
        places = _places(explainer, name, points, rows[:, explainer.variables.column[name]])
        jitter = rng.uniform(-0.25, 0.25, len(rows)) * bool(explainer.variables[name].levels)
        dots.append(places + jitter)
        _name_axis(explainer, axis, name, points, room)
    mesh = ax.pcolormesh(*edges, means, cmap="viridis", rasterized=True)
    for up, along in np.argwhere(empty):
        xs, ys = edges[0][along : along + 2], edges[1][up : up + 2]
        veil: dict[str, Any] = {"hatch": "////", "edgecolor": PALE, "linewidth": 0}
        ax.fill_between(xs, *ys, facecolor=(1, 1, 1, 0.7), antialiased=False, **veil)
    size = 10 if len(rows) < 200 else 5
    ax.scatter(dots[0], dots[1], s=size, facecolor="white", edgecolor="black", linewidths=0.3)
    ax.set(xlim=edges[0][[0, -1]], ylim=edges[1][[0, -1]])
    key = figure.colorbar(mesh, ax=ax)
    key.set_label(literal(f"Mean predicted {explainer.quantity(of.output)}"))


def _edges(centres: Floats) -> Floats:
    """Of the cells round these points."""
    gaps = np.diff(centres) if len(centres) > 1 else np.ones(1)
    outer = np.r_[centres[0] - gaps[0], centres, centres[-1] + gaps[-1]]
    return np.asarray((outer[1:] + outer[:-1]) / 2)


def _swarms(explainer: Explainer) -> Figure | None:
    """A panel for each series, and in it a dot for each row, coloured by the feature's value."""
    if not (shap := explainer.shap):
        return None
    series, names = explainer.series, shap.features
    across = 3 if max(map(len, "\n".join(row_labels(names)).split("\n"))) < 24 else 2
    titles, height = [each.name for each in series], height_for(names, 0.24) - 0.3
    height += 0.7 if len(series) <= across else 0.0
    shared = {"sharex": True, "sharey": True}
    figure, axes = panels(explainer.simulated, titles, height, across, TWO_COLUMNS, **shared)
    given = zip(names, shap.inputs.T, strict=True)
    shades = np.column_stack([_shades(explainer, *each) for each in given])
    plain, values = np.isnan(shades), explainer.by_series(shap.values)
    dots: dict[str, Any] = {"s": 7 if len(values) < 200 else 3, "linewidths": 0}
    dots["rasterized"] = values.size > 20_000  # or the SVG would be too large to edit
    for own, ax in enumerate(axes):
        across_row = values[:, :, own]
        heights = [_swarmed(column, np.ptp(values)) for column in across_row.T]
        places = np.column_stack(heights) + np.arange(len(names))
        ax.scatter(across_row[plain], places[plain], color=PALE, **dots)
        coloured = ax.scatter(
            across_row[~plain], places[~plain], c=shades[~plain], vmin=0, vmax=1, **dots
        )
        name_rows(ax, names)
        ax.axvline(0, color=GREY, linewidth=0.6, zorder=0.9)
        ax.tick_params(labelbottom=True)
        ax.set_xlabel("SHAP value")
    figure.suptitle(literal(f"How each feature moves the predicted {explainer.quantity()}"))
    key = figure.colorbar(coloured, ax=axes, ticks=[0, 1], aspect=40)
    key.set_ticklabels(["low", "high"])
    key.set_label("Feature's value" + " (grey: a category, or none)" * bool(plain.any()))
    return figure


def _swarmed(values: Floats, span: float) -> Floats:
    """Heights that spread the dots where they are dense, so that the outline shows how many."""
    bins = np.nan_to_num(np.floor((values - values.min()) / (span or 1) * 80)).astype(int)
    order, counts = np.argsort(bins, kind="stable"), np.bincount(bins)
    place_in_bin = np.argsort(order) - (np.cumsum(counts) - counts)[bins]
    return np.asarray(0.8 * (place_in_bin - (counts[bins] - 1) / 2) / max(counts.max(), 8))


def _shades(explainer: Explainer, name: str, values: Floats) -> Floats:
    """Ranks from 0 to 1, so that one outlier does not take the whole colour scale."""
    known = np.sort(values[~np.isnan(values)])
    if name == OTHERS or explainer.variables[name].levels or not len(known):
        return np.full(len(values), np.nan)
    ranks = np.searchsorted(known, values, "left") + np.searchsorted(known, values, "right")
    return np.where(np.isnan(values), np.nan, ranks / (2 * len(known)))


def _waterfall(explainer: Explainer) -> Figure | None:
    """From the average prediction to the sample's, a feature at a time."""
    if not (explainer.sample and (shap := explainer.breakdown)):
        return None
    totals = shap.base[0] + shap.values[0, :, 0].sum(axis=0)
    output = max(explainer.outputs, key=lambda at: totals[at])
    steps, base = shap.values[0, :, 0, output], shap.base[0, output]
    ends = base + np.cumsum(steps)
    given = zip(
        shap.features, map(explainer.value_text, shap.features, shap.inputs[0]), strict=True
    )
    features = [f"{name} = {value}" if value else name for name, value in given]
    names = ["average prediction", *features, "prediction"]
    size = max(5.0, width_for(names)), height_for(names, 0.24)
    figure, (ax,) = new_figure(explainer.simulated, size=size)
    rows, colours = 1 + np.arange(len(steps)), np.where(steps > 0, COLOURS[1], COLOURS[0])
    ax.use_sticky_edges = False  # or the bars would touch the frame
    ax.barh(rows, steps, 0.6, ends - steps, color=colours)
    ax.vlines([base, *ends], [0, *rows], [*rows, len(names) - 1], color=GREY, linewidth=0.6)
    ax.plot([base, ends[-1]], [0, len(names) - 1], "o", color="black")
    style = style_for([np.abs(steps).max()])
    words = [number(base, style), *(number(s, f"+{style}") for s in steps), number(ends[-1], style)]
    figures = ax.secondary_yaxis("right")
    figures.set_ticks(range(len(names)), [word.replace("-", "−") for word in words])
    figures.tick_params(length=0)
    figures.spines["right"].set_visible(False)
    name_rows(ax, names)
    ax.set_xlabel(literal(f"Predicted {explainer.quantity(output)}"))
    return figure


FIGURES: dict[str, Callable[[Explainer], Figure | None]] = {
    "importance": _importance,
    "dependence": _curves,
    "maps": _maps,
    "shap-sizes": _shap_sizes,
    "shap": _swarms,
    "breakdown": _waterfall,
}


def _drawn_rows(explainer: Explainer) -> Floats:
    return explainer.rows[some_rows(len(explainer.rows), MOST_DOTS, explainer.seed)]


def _places(explainer: Explainer, name: str, points: Floats, values: Floats) -> Floats:
    """Where values lie on an axis. The categories in `points` are at 0, 1, 2, …"""
    if not explainer.variables[name].levels:
        return values
    return np.where(np.isin(values, points), np.searchsorted(points, values), np.nan)


def _levels(explainer: Explainer, name: str, points: Floats) -> list[str]:
    """A category's labels; a number has none."""
    shown = points if explainer.variables[name].levels else ()
    return [literal(explainer.value_text(name, each), LEVEL_WIDTH) for each in shown]


def _lines(levels: list[str]) -> int:
    return max((each.count("\n") + 1 for each in levels), default=0)


def _are_many(levels: list[str]) -> bool:
    return len(levels) * _lines(levels) > 7


def _label_room(levels: list[str], room: float) -> float:
    """Inches for labels that must stand upright, or 0 if they fit side by side in `room`."""
    longest = LETTER_WIDTH * max(map(len, "\n".join(levels).split("\n")))
    return longest if len(levels) * (longest + 0.12) > 0.85 * room else 0.0


def _name_axis(explainer: Explainer, axis: Axis, name: str, points: Floats, room: float) -> None:
    axis.set_label_text(literal(explainer.label(name)))
    along = axis is axis.axes.xaxis
    if levels := _levels(explainer, name, points):
        size = min(8.0, 46 * room / (len(levels) * _lines(levels))) if along else 8.0
        upright = along and _label_room(levels, room)
        axis.set_ticks(range(len(levels)), levels, rotation=90 if upright else 0, fontsize=size)
    elif explainer.variables[name].kind == "date":
        days = np.unique(np.linspace(points[0], points[-1], 3).round())
        words = [explainer.value_text(name, day) for day in days]
        axis.set_ticks(days, words, rotation=30 * along, ha="right", rotation_mode="anchor")


def _looks(explainer: Explainer) -> list[dict[str, Any]]:
    if len(explainer.outputs) == 1:
        return [_model_look(explainer, each) for each in explainer.series]
    return [_look(label, at) | {"linewidth": 1.4} for at, label in enumerate(explainer.classes)]


def _model_look(explainer: Explainer, series: Series) -> dict[str, Any]:
    if not series.model:
        return _look(series.name, 0) | {"color": "black", "ms": 4, "linewidth": 1.8, "zorder": 3}
    weight = explainer.predictor.ensemble.weights[series.name]
    look = _look(f"{series.name} ({weight:.2f})", series.model)
    return look | {"color": PALETTE[(series.model - 1) % len(PALETTE)]}


def _look(label: str, at: int) -> dict[str, Any]:
    return {
        "label": f" {literal(label, 30)}",  # a legend leaves out a label that starts with _
        "color": PALETTE[at % len(PALETTE)],
        "marker": MARKERS[at % len(MARKERS)],
        "ms": 3,
        "linewidth": 0.9,
    }
