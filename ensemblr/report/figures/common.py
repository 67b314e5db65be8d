"""What the report's figures share: their panels, their labels and their choice of models."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure

from ensemblr.arrays import Floats
from ensemblr.display.document import number
from ensemblr.display.figure_style import COLOURS, GREY, ONE_COLUMN, TWO_COLUMNS, literal
from ensemblr.display.panels import (
    LINE_HEIGHT,
    height_for,
    name_rows,
    panels,
    row_labels,
    width_for,
)
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.report.descriptive import with_unit
from ensemblr.report.report import Report

KIND_COLOURS = {"learner": COLOURS[0], "ensemble": COLOURS[1], "baseline": GREY}
COLOUR_KEY = "The ensemble is orange, learners are blue and baselines grey."
SHORT_LABEL = 12  # characters; the columns of a heat map with longer names are numbered
NUMBERED_CELL = 0.36  # inches that a cell of a heat map needs to hold its value
_DASHES = ("-", "--", "-.", ":")


class CaptionedFigure(NamedTuple):
    figure: Figure
    caption: str


class Pairs(NamedTuple):
    observed: Floats
    predicted: Floats


def line_look(position: int) -> dict[str, Any]:
    """Colour and dashes both differ, so that lines can be told apart in grey."""
    return {
        "color": COLOURS[position % len(COLOURS)],
        "linestyle": _DASHES[position % len(_DASHES)],
    }


def cv_name(report: Report[Any]) -> str:
    """A figure may travel without its caption, so its own labels tell an optimistic score."""
    return "CV" if report.first.protocol.nested else "un-nested CV"


def of_target(quantity: str, evaluation: Evaluation) -> str:
    """An axis label that names the target, and its unit."""
    samples = evaluation.samples
    return literal(f"{quantity} {with_unit(samples.target, samples.unit)}")


def label_error(report: Report[Any], ax: Axes, evaluation: Evaluation, pattern: str = "{}") -> None:
    """The x axis. Where there are several panels, their titles name the targets."""
    quantity = pattern.format(report.error_name)
    short = literal(with_unit(quantity, evaluation.samples.unit))
    ax.set_xlabel(short if report.has_several else of_target(f"{quantity} for", evaluation))


def ranked_models(evaluation: Evaluation) -> list[str]:
    """Lowest CV error first. The smaller ensembles are near-copies of the default, and left out."""
    kinds = evaluation.kinds
    names = [name for name in kinds if kinds[name] != "ensemble" or name == evaluation.default]
    return sorted(names, key=evaluation.held_out.error)


def leading_models(evaluation: Evaluation, count: int) -> list[str]:
    """The default model, then the best learners."""
    learners = sorted(evaluation.members, key=evaluation.held_out.error)
    return list(dict.fromkeys([evaluation.default, *learners]))[:count]


def first_repeat(evaluation: Evaluation, name: str) -> Pairs:
    """A mean over the repeats would be an ensemble of its own, and look better than the model."""
    held_out = evaluation.held_out
    first = held_out.plan.held_out_repeats == 0
    return Pairs(held_out.observed[first], held_out.predicted[name][first])


def repeats_note(report: Report[Any]) -> str:
    several = any(each.protocol.repeats > 1 for each in report.by_label.values())
    return ", in the first repeat of the cross-validation" if several else ""


def row_panels(
    report: Report[Any], rows: Mapping[str, Iterable[str]], least: float = 0.19
) -> tuple[Figure, list[Axes], list[str]]:
    """A panel for each label in `rows`. All panels have the same named rows, also returned."""
    names = list(dict.fromkeys(name for own in rows.values() for name in own))
    width = width_for(names)
    across = 4 if len(rows) > 6 and width == ONE_COLUMN else 3 if width < 4.5 else 2
    height = height_for(names, least if len(rows) <= across else 0.15) - 0.3
    height += LINE_HEIGHT * (len(report.first.samples.target) // 35)  # the axis label wraps
    figure, axes = panels(report.simulated, list(rows), height, across, width, sharey=True)
    for ax in axes:
        name_rows(ax, names)
    return figure, axes, names


def heat_map(
    ax: Axes, table: pd.DataFrame, texts: Sequence[str] | None, **colours: Any
) -> QuadMesh:
    """With `texts` in its cells, row by row. Long names that are also the columns' get numbers."""
    at, names = np.arange(len(table)), [str(name) for name in table.index]
    across, columns = np.arange(table.shape[1]), [str(name) for name in table.columns]
    mesh = ax.pcolormesh(across, at, table.to_numpy(), **colours)
    if columns == names and max(map(len, names)) > SHORT_LABEL:
        ax.set_xticks(across, [str(place + 1) for place in at])
        names = [f"{name} [{place}]" for place, name in enumerate(names, 1)]
    else:
        upright = len(columns) * max(map(len, columns)) > 30
        ax.set_xticks(across, row_labels(columns), rotation=90 if upright else 0)
    ax.set_yticks(at, row_labels(names))
    ax.tick_params(length=0)
    ax.invert_yaxis()
    ax.spines[:].set_visible(False)
    shades = mesh.to_rgba(table.to_numpy(), alpha=1)[..., :3] @ [0.3, 0.6, 0.1]
    for ((row, column), shade), text in zip(np.ndenumerate(shades), texts or (), strict=False):
        colour = "white" if shade < 0.45 and np.isfinite(table.iat[row, column]) else "black"
        ax.text(column, row, text, ha="center", va="center", c=colour, size=7, in_layout=False)
    return mesh


def heat_map_size(names: Iterable[object], cell: float) -> tuple[float, float]:
    """Inches for a lone heat map with its labels and colour bar, whose cells are `cell` wide."""
    names = [f"{name} [00]" if len(str(name)) > SHORT_LABEL else name for name in names]
    width = width_for(names) - 2.1 + max(cell * len(names), 2.0)
    return width, max(height_for(names, 0.75 * cell), 2.8)


def correlation_maps(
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


def figure_number(value: float, style: str = "") -> str:
    return number(value, style).replace("-", "−")
