"""The ways in which people write that a cell has no value."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from ensemblr.data.cells.column import Bools, Conventions, among
from ensemblr.data.options import as_strings

_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV", "#WERT!"]
_DASHES = ["-", "--", "---", "–", "—", "−"]

# Exact spellings, because among categories Na is sodium, Nd neodymium and 'none' a treatment.
_AMONG_WORDS = [
    *["", "NA", "N/A", "n/a", "N/a", "n.a.", "N.A.", "NaN", "nan", "NAN", "NaT", "<NA>"],
    *["NULL", "null", "?", ".", *_DASHES, *_ERRORS],
]
MAY_MEAN_ZERO = ["nd", "n.d.", "n.d", "n. d.", "n/d", "none"]
AMONG_NUMBERS = frozenset(
    [
        *(mark.lower() for mark in _AMONG_WORDS),
        *MAY_MEAN_ZERO,
        *["n.a", "n. a.", "missing", "unknown", "nr", "n.r.", "n/r", "nm", "n.m.", "k.a."],
        *["not available", "not measured", "not reported", "not determined", "no data", "/"],
        *["..", "...", "…", "??", "\\n", "_", "*"],
    ]
)


def listed_marks(given: object) -> tuple[str, ...]:
    """The marks in --na. Commas separate them, except in a number such as -99,9."""
    marks: list[str] = []
    for text in as_strings(given):
        marks += [text] if re.fullmatch(r"-?\d+,\d\d?", text) else text.split(",")
    return tuple(mark.strip().lower() for mark in marks)


def missing_among_numbers(text: pa.Array, conventions: Conventions) -> Bools:
    return among(pc.utf8_lower(text), [*AMONG_NUMBERS, *conventions.missing_marks])


def missing_among_words(labels: set[str], conventions: Conventions) -> set[str]:
    marks = labels.intersection(_AMONG_WORDS)
    if "+" in labels:  # the levels of a factorial design
        marks.difference_update(_DASHES)
    if conventions.missing_marks:
        marks.update(label for label in labels if label.lower() in conventions.missing_marks)
    return marks
