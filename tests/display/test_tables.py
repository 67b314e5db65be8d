import numpy as np
import pytest

from ensemblr.display.document import WIDTH, Column, Document, Grid, Paragraph, number
from ensemblr.display.latex import as_latex
from ensemblr.display.terminal import as_terminal_text
from tests.latex import latex_faults

VALUES = [
    sign * 5.50423 * 10.0**power for power in [*range(-12, 15), -300, 300] for sign in (1, -1)
]


def test_a_number_keeps_three_figures_at_any_size():
    assert [float(number(value)) for value in VALUES] == pytest.approx(VALUES, rel=5e-3, abs=0)
    assert max(len(number(value)) for value in VALUES) <= 10
    assert (number(550423.2), number(-1e-9, ".2f"), number(np.inf)) == ("550423", "0.00", "n/a")
    assert number(3.2e9, ".1%") == "3.20e+11%"


@pytest.mark.parametrize("others", [1e-5, 12.0, 4e6])
def test_no_number_is_lost_beside_others_of_another_size(others):
    for value in VALUES:
        cell = Column.of_numbers("", [value, *[others] * 9]).cells[0]
        assert float(cell) == pytest.approx(value, rel=0.05, abs=0)


def wide_table():
    names = [f"Concentration_of_dissolved_organic_carbon_in_WWTP_leachate_{n}" for n in range(60)]
    values = np.random.default_rng(0).normal(size=(12, 60)) * 10.0 ** np.arange(-9, 15, 2)[:, None]
    numbers = [Column.of_numbers("RMSE", own, f"part {at // 4}") for at, own in enumerate(values)]
    return Grid([Column("name", names), *numbers, Column("note", ["some words " * 9] * 60)])


def test_a_table_too_wide_for_the_terminal_is_split_and_not_cut():
    text = as_terminal_text(Document("", [grid := wide_table()]))
    assert max(map(len, text.splitlines())) <= WIDTH
    cells = {cell for column in grid.columns if column.numeric for cell in column.cells}
    assert cells <= set(text.split())


def test_any_table_and_any_letter_fit_an_article(tmp_path):
    starts = [*range(0, 0x500, 32), *range(0x2000, 0x2300, 32), 0x4EA0, 0xFF00]
    letters = [Paragraph(" ".join(map(chr, range(start, start + 32)))) for start in starts]
    assert latex_faults(as_latex(Document("x" * 200, [wide_table(), *letters])), tmp_path) == []
