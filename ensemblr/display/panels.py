"""What several figures share: a panel for each of some things, and rows labelled by name."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ensemblr.display.figure_style import COLOURS, GREY, TWO_COLUMNS, literal, new_figure

KIND_COLOURS = {"learner": COLOURS[0], "ensemble": COLOURS[1], "baseline": GREY}
LONGEST_NAME = 24


def panels(
    footer: str, titles: Sequence[str], height: float, across: int = 3, **subplots: Any
) -> tuple[Figure, list[Axes]]:
    """One panel for each title, `height` inches tall. A lone panel needs no title."""
    columns = min(across, len(titles))
    rows = math.ceil(len(titles) / columns)
    width = TWO_COLUMNS if columns > 1 else 0.7 * TWO_COLUMNS
    figure, axes = new_figure(footer, rows, columns, (width, rows * height), **subplots)
    for spare in axes[len(titles) :]:
        spare.remove()
    if len(titles) > 1:
        for ax, title in zip(axes, titles, strict=False):
            ax.set_title(literal(title, 100 // columns).replace(" (simulated", "\n(simulated"))
    return figure, axes[: len(titles)]


def height_for(rows: int) -> float:
    return 1.0 + 0.19 * rows


def name_rows(ax: Axes, names: Iterable[object]) -> None:
    """Label the positions 0, 1, 2, … from the top down."""
    labels = [literal(name, LONGEST_NAME) for name in names]
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x")


def of_target(quantity: str, target: str) -> str:
    return f"{quantity} ({literal(target, 30)})"
