"""The figure of a trade-off between aims."""

import math
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from ensemblr.display.figure_style import COLOURS, GREY, TWO_COLUMNS, literal, new_figure, styled

if TYPE_CHECKING:
    from ensemblr.model.decide.decision import Decision

MOST_NUMBERED = 5


@styled()
def draw_front(decision: "Decision") -> Figure:
    """A panel for each pair of aims."""
    pairs = list(combinations(decision.aims, 2))
    size = (TWO_COLUMNS, 2.8) if len(pairs) > 1 else (4.6, 3.6)
    figure, axes = new_figure(decision.simulated, 1, len(pairs), size)
    for ax, pair in zip(axes, pairs, strict=True):
        if len(decision.runs):
            measured = (decision.runs[aim.name] for aim in pair)
            ax.plot(*measured, "x", color=GREY, alpha=0.6, markersize=3, label="measured runs")
        (x, *x_ends), (y, *y_ends) = (np.array(decision.answers(aim.name)) for aim in pair)
        faint = {"color": COLOURS[0], "alpha": 0.3, "linewidth": 0.8}
        label = f"{100 * decision.level:g}% interval"
        if x_ends:
            ax.hlines(y, *x_ends, label=label, **faint)  # type: ignore[arg-type]
        if y_ends:
            ax.vlines(x, *y_ends, label=None if x_ends else label, **faint)  # type: ignore[arg-type]
        ax.plot(x, y, "o", color=COLOURS[0], label="predicted settings")
        if len(pairs) == 1:  # the rows' numbers, on the empty side of the front
            offset = (7 * pair[0].sign, 7 * pair[1].sign)
            for at in range(0, len(x), math.ceil(len(x) / MOST_NUMBERED)):
                ax.annotate(
                    str(at + 1),
                    (x[at], y[at]),
                    offset,
                    textcoords="offset points",
                    ha="center",
                    va="center",
                )
            ax.margins(0.07)
        titles = [
            f"{literal(a.name)} ({'higher' if a.sign > 0 else 'lower'} is better)" for a in pair
        ]
        ax.set(xlabel=titles[0], ylabel=titles[1])
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
