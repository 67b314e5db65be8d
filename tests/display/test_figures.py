import numpy as np
import pytest
from matplotlib.figure import Figure

from ensemblr.display.figure_style import SIMULATED_MARK, literal, new_figure, styled
from ensemblr.display.panels import height_for, legend_above, name_rows, panels, width_for
from tests.figures import drawn_texts, text_faults

LONG = "Compressive strength of the cured specimen after 28 days under water, in $ and $ (MPa)"


def words(figure):
    return [text.replace("\n", " ").replace(r"\$", "$") for text, _ in drawn_texts(figure)]


def test_the_measure_finds_overlapping_and_escaping_text():
    figure = Figure((2, 2))
    figure.text(0.3, 0.5, "first")
    figure.text(0.35, 0.5, "second")
    figure.text(0.9, 0.1, "outside")
    assert text_faults(figure) == ["'outside' leaves the figure", "'first' overlaps 'second'"]


@pytest.mark.parametrize("values", [(1.2e6, 9.9e6), (-3e-12, 4e-12), (121.501, 121.566), (0, 7e14)])
def test_long_labels_wrap_and_ticks_say_their_whole_value(values):
    with styled():
        figure, axes = panels(False, [LONG, "b", "c"], 2.6)
        for ax in axes:
            ax.plot(values, values)
            ax.set_xlabel(literal(LONG))
        axes[0].set_ylabel(literal(LONG.replace(" ", "_")))
    assert text_faults(figure) == []
    assert words(figure).count(LONG) == 4
    for label in axes[0].get_xticklabels():
        shown = float(label.get_text().replace("−", "-"))
        assert shown == pytest.approx(label.get_position()[0], abs=1e-5 * np.ptp(values))


def test_names_that_differ_at_the_end_stay_whole():
    names = [f"{LONG} {at}" for at in range(5)]
    with styled():
        figure, (ax,) = panels(False, [""], height_for(names), lone_width=width_for(names))
        for name in names:
            ax.plot([0, 1], label=literal(name, 40))
        name_rows(ax, names)
        legend_above(figure, ax)
    assert text_faults(figure) == []
    assert all(words(figure).count(name) == 2 for name in names)


def test_only_simulated_data_is_marked():
    assert [text.get_text() for text in new_figure(True)[0].texts] == [SIMULATED_MARK]
    assert not new_figure(False)[0].texts
