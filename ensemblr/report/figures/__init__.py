"""Figures fit for a journal, drawn from plain tables and arrays."""

from ensemblr.display.figure_style import COLOURS, GREY, literal

KIND_COLOURS = {"learner": COLOURS[0], "ensemble": COLOURS[1], "baseline": GREY}
LONGEST_NAME = 24


def of_target(quantity: str, target: str) -> str:
    return f"{quantity} ({literal(target)})"
