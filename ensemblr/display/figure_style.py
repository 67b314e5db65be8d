"""The journal style: sizes, colours, users' text, and files that are the same on every run."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib import rcsetup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ensemblr.display.document import printable
from ensemblr.display.figure_layout import FittingLayout, fill

# Okabe and Ito's palette for colour-blind readers, without its yellow, which is faint on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#666666"
MARKERS = ("o", "s", "^", "D", "v", "P", "X")  # a second cue, for print in grey
ONE_COLUMN, TWO_COLUMNS = 3.5, 7.0  # of a journal's page, in inches
DPI = 300

_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titley": 1.0,  # working out its place takes longer than drawing it
    "figure.titlesize": 9,
    "figure.labelsize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": rcsetup.cycler(color=COLOURS),
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "legend.frameon": False,
    "text.hinting": "no_hinting",  # text is as wide at any resolution as it was laid out
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "ensemblr",  # or the ids in an SVG would be random
}
SIMULATED_MARK = "Simulated data"
_MARK_HEIGHT = 0.15  # inches


@contextmanager
def styled() -> Iterator[None]:
    """The style, whatever the user's own. Decorate a function that draws with `@styled()`."""
    with matplotlib.style.context(["default", _STYLE]):
        yield


class JournalFigure(Figure):
    """A figure that keeps its style when drawn later, and shows itself in a notebook."""

    def draw(self, renderer: Any) -> None:
        with styled():  # ticks are made only now
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        return figure_bytes(self, "png", dpi=110)


@styled()
def new_figure(
    simulated: bool,
    rows: int = 1,
    columns: int = 1,
    size: tuple[float, float] = (TWO_COLUMNS, 3.5),
    **subplots: Any,
) -> tuple[Figure, list[Axes]]:
    """A figure and its axes, row by row. `size` is in inches. Its titles and axis labels wrap by
    themselves. One of simulated data says so in a corner, since it may travel without a caption."""
    strip = _MARK_HEIGHT if simulated else 0.0
    width, height = size[0], size[1] + strip
    layout = FittingLayout(rect=(0, strip / height, 1, 1 - strip / height))
    figure = JournalFigure(figsize=(width, height), layout=layout)
    if simulated:
        figure.text(0.05 / width, 0.03 / height, SIMULATED_MARK, color=GREY, va="bottom")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **subplots).flat)


def literal(text: object, width: int | None = None) -> str:
    """Users' text for a figure, in lines of `width` characters. Its $ signs start no formula."""
    words = printable(str(text))
    return (fill(words, width) if width else words).replace("$", r"\$")


def figure_bytes(figure: Figure, format: str, dpi: int = DPI) -> bytes:
    """The figure as "svg" or "png", with no date in it."""
    file = io.BytesIO()
    with styled(), _missing_letters_allowed():
        undated = {"Date": None} if format == "svg" else None
        figure.savefig(file, format=format, dpi=dpi, metadata=undated)
    return file.getvalue()


@styled()
def figure_files(figure: Figure) -> dict[str, bytes]:
    """By format, the SVG and the 300-dpi PNG. The figure's layout is then fixed."""
    if engine := figure.get_layout_engine():
        with _missing_letters_allowed():
            engine.execute(figure)
    figure.set_layout_engine(None)  # or each file would be drawn twice, and laid out again
    return {format: figure_bytes(figure, format) for format in ("svg", "png")}


@contextmanager
def _missing_letters_allowed() -> Iterator[None]:
    """A PNG shows a box for a letter that the font lacks; an SVG holds the letter itself."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield
