"""Measures the text that a figure really draws."""

import itertools
import warnings
from unittest import mock

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox


def drawn_texts(figure):
    """Each text with its outline, in pixels. Ticks beyond an axis exist, but are never drawn."""
    found, draw = {}, Text.draw

    def recording(text, renderer):
        if text.get_visible() and text.get_text().strip():
            found[text] = (text.get_text(), _outline(text, renderer))
        draw(text, renderer)

    with mock.patch.object(Text, "draw", recording), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        FigureCanvasAgg(figure).draw()
    return list(found.values())


def text_faults(figure):
    """What overlaps other text, or leaves the figure. A sound figure has nothing."""
    texts, page = drawn_texts(figure), figure.bbox.padded(0.5)
    faults = [
        f"{words!r} leaves the figure"
        for words, outline in texts
        if not all(page.contains(*corner) for corner in outline.vertices)
    ]
    return faults + [
        f"{first!r} overlaps {second!r}"
        for (first, a), (second, b) in itertools.combinations(texts, 2)
        if a.intersects_path(b)
    ]


def _outline(text, renderer):
    box, angle = Text.get_window_extent(text, renderer), text.get_rotation()
    text.set_rotation(0)
    width, height = Text.get_window_extent(text, renderer).size - 1  # touching is not overlapping
    text.set_rotation(angle)
    upright = Bbox.from_bounds(-width / 2, -height / 2, width, height).corners()[[0, 1, 3, 2, 0]]
    placed = Affine2D().rotate_deg(angle).translate(*(box.min + box.max) / 2)
    return Path(placed.transform(upright), closed=True)
