"""The findings as figures. The ensemble is black in all of them, and a member keeps its colour."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ensemblr.arrays import Floats
from ensemblr.display.figure_style import (
    COLOURS,
    GREY,
    MARKERS,
    TWO_COLUMNS,
    literal,
    new_figure,
    styled,
)
from ensemblr.model.explain.findings import Findings
from ensemblr.model.explain.shapley import OTHERS, Shapley
from ensemblr.model.explain.text import MOST_SHOWN

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PANELS_ABREAST = 4


@styled()
def draw(found: Findings) -> dict[str, "Figure"]:
    figures, target = {}, literal(found.model.target, 40)
    if importance := found.importance:
        label = f"Rise in held-out RMSE of {target} when shuffled (± SD between shuffles)"
        rise, sd = (np.array(table[:MOST_SHOWN]) for table in (importance.rise, importance.sd))
        figures["importance"] = _dots(found, importance.features[:MOST_SHOWN], rise, sd, label)
    if found.curves:
        figures["dependence"] = _curves(found)
    if shap := found.shap:
        label = f"Mean absolute SHAP value ({target})"
        figures["shap-sizes"] = _dots(found, shap.features, shap.sizes, None, label)
        figures["shap"] = _swarms(found, shap)
    return figures


def _dots(
    found: Findings, features: list[str], values: Floats, errors: Floats | None, label: str
) -> "Figure":
    count = values.shape[1]
    height = 1.1 + len(features) * (0.14 + 0.05 * count)
    figure, (axes,) = new_figure(found.model.description, size=(TWO_COLUMNS, height))
    for own in range(count):
        places = np.arange(len(features)) + 0.8 * ((own + 0.5) / count - 0.5)
        spread = None if errors is None else errors[:, own]
        look = _look(found, own)
        axes.errorbar(values[:, own], places, xerr=spread, ls="none", elinewidth=0.6, **look)
    for at in range(1, len(features), 2):
        axes.axhspan(at - 0.5, at + 0.5, color="#f3f3f3", linewidth=0, zorder=0)
    _name_rows(axes, features)
    axes.set_xlabel(label)
    _legend(figure, axes)
    return figure


def _curves(found: Findings) -> "Figure":
    figure, panels = _panels(found, len(found.curves), 1.7)
    for axes, curve in zip(panels, found.curves, strict=True):
        kind = found.feature(curve.feature).kind
        places = np.arange(len(curve.points)) if kind == "category" else np.array(curve.points)
        for own, means in enumerate(np.transpose(curve.means)):
            joined = {"linestyle": "none"} if kind == "category" else {"markevery": (own % 4, 4)}
            axes.plot(places, means, **_look(found, own) | joined)
        if kind == "number":
            axes.locator_params(axis="x", nbins=4)
        else:
            ticks = range(0, len(places), 1 if kind == "category" else max(1, len(places) // 2))
            words = [literal(found.point_text(curve.feature, curve.points[t]), 14) for t in ticks]
            axes.set_xticks(places[ticks], words, rotation=90 if len(words) > 6 else 30)
            axes.tick_params(axis="x", labelsize=5 if len(words) > 8 else 7)
            axes.margins(x=0.6 / len(words))
        axes.set_xlabel(literal(curve.feature, 26))
    figure.supylabel(f"Mean predicted {literal(found.model.target, 24)}")
    _legend(figure, panels[0])
    return figure


def _swarms(found: Findings, shap: Shapley) -> "Figure":
    """One panel for each model, and in it a dot for each row, coloured by the feature's value."""
    names = found.model.compared
    figure, panels = _panels(found, len(names), 0.9 + 0.2 * len(shap.features), sharex=True)
    heights = np.random.default_rng(0).uniform(-0.3, 0.3, len(shap.rows))
    shades = np.column_stack(
        [
            _shade(found, name, column)
            for name, column in zip(shap.features, shap.inputs.T, strict=True)
        ]
    )
    places, plain = heights[:, None] + np.arange(len(shap.features)), np.isnan(shades)
    for own, axes in enumerate(panels):
        values, dots = shap.values[:, :, own], {"s": 6, "linewidths": 0}
        look: dict[str, Any] = {"c": shades[~plain], "vmin": 0, "vmax": 1, **dots}
        axes.scatter(values[plain], places[plain], color="#999999", s=6, linewidths=0)
        coloured = axes.scatter(values[~plain], places[~plain], **look)
        _name_rows(axes, shap.features)
        axes.set_title(literal(names[own], 24))
        axes.set_xlabel(f"SHAP value ({literal(found.model.target, 14)})")
        axes.tick_params(labelbottom=True)
    key = figure.colorbar(coloured, ax=panels, ticks=[0, 1], aspect=40)
    key.set_ticklabels(["low", "high"])
    key.set_label("Feature's value (grey: none, or a category)")
    return figure


def _shade(found: Findings, name: str, values: Floats) -> Floats:
    """Ranks from 0 to 1, so that one outlier does not take the whole colour scale."""
    known = np.sort(values[~np.isnan(values)])
    if name == OTHERS or found.feature(name).kind == "category" or not len(known):
        return np.full(len(values), np.nan)
    ranks = np.searchsorted(known, values, "left") + np.searchsorted(known, values, "right")
    return np.where(np.isnan(values), np.nan, ranks / (2 * len(known)))


def _panels(
    found: Findings, count: int, height: float, sharex: bool = False
) -> tuple["Figure", list["Axes"]]:
    rows = math.ceil(count / PANELS_ABREAST)
    columns, size = math.ceil(count / rows), (TWO_COLUMNS, 0.5 + height * rows)
    footer = f"{found.model.description} Effects over {found.source}."
    figure, panels = new_figure(footer, rows, columns, size, sharex=sharex, sharey=True)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def _name_rows(axes: "Axes", features: list[str]) -> None:
    axes.axvline(0, color=GREY, linewidth=0.6, zorder=1)
    axes.set_yticks(range(len(features)), [literal(name, 28) for name in features])
    axes.set_ylim(len(features) - 0.5, -0.5)


def _look(found: Findings, own: int) -> dict[str, Any]:
    model, colours = found.model, (*COLOURS[:-1], "#999999", "#8C510A", "#332288")
    name = model.compared[own]
    if not own:
        return {"label": name, "color": "black", "marker": "o", "linewidth": 1.8, "zorder": 3}
    return {
        "label": f"{name} ({model.ensemble.weights[name]:.2f})",
        "color": colours[(own - 1) % len(colours)],
        "marker": MARKERS[own % len(MARKERS)],
        "markersize": 3,
        "linewidth": 0.9,
    }


def _legend(figure: "Figure", axes: "Axes") -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=5)
