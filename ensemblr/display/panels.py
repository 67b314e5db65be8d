"""What several figures share: a panel for each of some things, rows labelled by name, a legend."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ensemblr.display.figure_style import ONE_COLUMN, TWO_COLUMNS, literal, new_figure

LINE_HEIGHT, LETTER_WIDTH = 0.135, 0.068  # inches, in the style's font
SHORT_NAME, WIDEST_NAME = 32, 44  # characters in a line of a row's label


def panels(
    simulated: bool,
    titles: Sequence[str],
    height: float,
    across: int = 3,
    lone_width: float = ONE_COLUMN,
    **subplots: Any,
) -> tuple[Figure, list[Axes]]:
    """One panel for each title, `height` inches tall. A lone panel needs no title."""
    rows = math.ceil(len(titles) / across)
    columns = math.ceil(len(titles) / rows)
    width = TWO_COLUMNS if columns > 1 else lone_width
    if len(titles) > 1:
        height += LINE_HEIGHT * math.ceil(max(map(len, titles)) * columns / 70)
    figure, axes = new_figure(simulated, rows, columns, (width, rows * height), **subplots)
    for spare in axes[len(titles) :]:
        spare.remove()
    if len(titles) > 1:
        for ax, title in zip(axes, titles, strict=False):
            ax.set_title(literal(title))
    return figure, axes[: len(titles)]


def row_labels(names: Iterable[object]) -> list[str]:
    """Whole names, on about two lines if they are long."""
    texts = [str(name) for name in names]
    width = min(max(SHORT_NAME, max(map(len, texts), default=0) // 2 + 5), WIDEST_NAME)
    return [literal(text, width) for text in texts]


def height_for(names: Iterable[object], least: float = 0.19) -> float:
    """Inches for a panel with `name_rows`, each row at least `least` tall."""
    lines = [label.count("\n") + 1 for label in row_labels(names)]
    return 1.0 + len(lines) * max(least, 0.05 + LINE_HEIGHT * max(lines, default=1))


def width_for(names: Iterable[object]) -> float:
    """Inches for a lone panel with `name_rows`."""
    longest = max(len(line) for label in row_labels(names) for line in label.split("\n"))
    return min(TWO_COLUMNS, max(ONE_COLUMN, 2.8 + LETTER_WIDTH * longest))


def name_rows(ax: Axes, names: Iterable[object]) -> None:
    """Label the positions 0, 1, 2, … from the top down."""
    labels = row_labels(names)
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x")


def legend_above(figure: Figure, ax: Axes) -> None:
    """Of what is labelled in `ax`, in as many columns as fit. The figure grows to hold it."""
    handles, labels = ax.get_legend_handles_labels()
    if not labels:
        return
    longest = max(len(line) for label in labels for line in label.split("\n"))
    fitting = max(1, int(figure.get_figwidth() / (0.42 + LETTER_WIDTH * longest)))
    rows = math.ceil(len(labels) / fitting)
    lines = rows * max(label.count("\n") + 1 for label in labels)
    figure.set_figheight(figure.get_figheight() + 0.05 * rows + LINE_HEIGHT * lines)
    spacing = {"columnspacing": 1.0, "handletextpad": 0.5}
    columns = math.ceil(len(labels) / rows)
    figure.legend(handles, labels, loc="outside upper center", ncols=columns, **spacing)
