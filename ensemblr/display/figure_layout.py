"""Makes a figure's text fit: titles and axis labels wrap, and crowded ticks thin out."""

import itertools
import re
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cbook import is_math_text
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.ticker import Formatter, MaxNLocator, ScalarFormatter

MOST_PASSES = 4


class FittingLayout(ConstrainedLayoutEngine):
    """Constrained layout makes room beside an axis, but lets text be longer than the axis."""

    def __init__(self, **margins: Any) -> None:
        super().__init__(**margins)
        self._wrapped: dict[Text, tuple[str, str]] = {}  # as it was given, and as it is now

    def execute(self, fig: Figure) -> Any:
        for ax in fig.axes:
            for axis in (ax.xaxis, ax.yaxis):
                if type(axis.get_major_formatter()) is ScalarFormatter:
                    axis.set_major_formatter(_WholeNumbers())
        grids = super().execute(fig)
        for _ in range(MOST_PASSES):
            if not self._fit(fig):
                break
            grids = super().execute(fig)
        return grids

    def _fit(self, figure: Figure) -> bool:
        """Whether anything had to change."""
        changes = []
        for text in figure.texts:
            upright = text.get_rotation() == 90
            # Clear of the corners, where the figure's two labels would meet.
            changes.append(self._wrap(text, 0.82 * figure.bbox.size[int(upright)]))
        for ax in figure.axes:
            width, height = _room_across(ax, figure), ax.bbox.height
            rooms = {ax.title: width, ax.xaxis.label: width, ax.yaxis.label: height}
            changes += [self._wrap(text, room) for text, room in rooms.items()]
            changes.append(_thin_out(ax.xaxis))
        return any(changes)

    def _wrap(self, text: Text, room: float) -> bool:
        def length() -> float:
            return float(text.get_window_extent().size[int(text.get_rotation() == 90)])

        before = text.get_text()
        if not before or is_math_text(before) or length() <= room:
            return False
        given, last = self._wrapped.get(text, (before, before))
        lines = (given if last == before else before).replace(r"\$", "$").split("\n")
        width = max(map(len, before.split("\n")))
        while length() > room and width > 8:
            width = max(8, min(width - 1, int(width * room / length()) + 1))
            text.set_text("\n".join(fill(line, width) for line in lines).replace("$", r"\$"))
        self._wrapped[text] = "\n".join(lines), text.get_text()
        return text.get_text() != before


def _room_across(ax: Axes, figure: Figure) -> float:
    """Centred text may reach past its axes: to the figure's edge, or half way to a neighbour."""
    box = ax.bbox
    others = [each.bbox for each in figure.axes]
    gaps = [max(other.x0 - box.x1, box.x0 - other.x1) for other in others]
    edges = 2 * min(box.x0, figure.bbox.width - box.x1)
    return float(box.width + 0.6 * min([edges, *(gap for gap in gaps if gap > 0)]))


def fill(line: str, width: int) -> str:
    return "\n".join(_NameWrapper(width).wrap(line))


class _NameWrapper(textwrap.TextWrapper):
    """Breaks at spaces, and inside a name_like_this or name-like-this."""

    wordsep_re = re.compile(r"( +|(?<=\w[_-])(?=[^\W_]{2}))")


def _thin_out(axis: Axis) -> bool:
    """matplotlib allows three letters' width for a tick's number, however long it is."""
    locator = axis.get_major_locator()
    if not isinstance(locator, MaxNLocator) or not _is_crowded(axis):
        return False
    before = list(axis.get_majorticklocs())
    for bins in range(len(before) - 2, 0, -1):
        locator.set_params(nbins=bins, min_n_ticks=min(bins, 2))
        if not _is_crowded(axis):
            break
    return list(axis.get_majorticklocs()) != before


def _is_crowded(axis: Axis) -> bool:
    low, high = sorted(axis.get_view_interval())
    labels = [each for each in axis.get_majorticklabels() if low <= each.get_position()[0] <= high]
    boxes = [each.get_window_extent() for each in labels]
    return any(a.padded(a.height / 2).overlaps(b) for a, b in itertools.pairwise(boxes))


class _WholeNumbers(Formatter):
    """Each tick says its whole value, with no offset or factor in the corner to overlook."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        ticks = np.asarray(values, np.float64)
        largest = np.abs(ticks).max(initial=0)
        slack = 1e-6 * (np.ptp(ticks) if len(ticks) > 1 else largest)
        notation = "f" if largest == 0 or 1e-4 <= largest < 1e6 else "e"
        for digits in range(16):
            texts = [f"{tick if abs(tick) > slack else 0:.{digits}{notation}}" for tick in ticks]
            if np.allclose(np.array(texts, np.float64), ticks, rtol=0, atol=slack):
                break
        short = (
            re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", text) if float(text) else "0" for text in texts
        )
        return [text.replace("-", "−") for text in short]
