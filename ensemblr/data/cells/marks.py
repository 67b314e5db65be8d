"""The ways in which people write that a cell has no value. Letter case never matters."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from ensemblr.arrays import Bools
from ensemblr.data.cells.column import Conventions, among, matching, text_array
from ensemblr.options.declaring import as_strings

UNSAVED_FORMULA = "=…"
_DASHES = "-{1,3}|[–—−]"
MAY_MEAN_ZERO = r"n[./]? ?d\.?|none"
_ANYWHERE = (
    rf"|n[./]? ?a\.?|nan|(?-i:NaT)|<na>|null|\?|\.|{_DASHES}|{UNSAVED_FORMULA}"
    r"|#(?:n/a|div/0!|value!|ref!|num!|name\?|null!|nv|wert!)"
)
# Among words these are categories: Nd is neodymium, and 'none' a treatment.
_AMONG_NUMBERS = (
    rf"{_ANYWHERE}|{MAY_MEAN_ZERO}|n[./]?[rm]\.?|k\.a\.|missing|unknown|no\s+data"
    r"|not\s+(?:available|measured|reported|determined)|\.\.\.?|\?\?|\\n|[…/_*]"
)


def listed_marks(given: object) -> tuple[str, ...]:
    """The marks in --na. Commas separate them, except in a number such as -99,9."""
    marks: list[str] = []
    for text in as_strings(given):
        marks += [text] if re.fullmatch(r"-?\d+,\d\d?", text) else text.split(",")
    return tuple(mark.strip().lower() for mark in marks)


def missing_among_numbers(text: pa.Array, conventions: Conventions) -> Bools:
    mark = f"(?:{_AMONG_NUMBERS})"
    return matching(text, rf"{mark}(?:\s*(?:±|\+/?-)\s*{mark})?") | _listed(text, conventions)


def missing_among_words(labels: pa.Array, conventions: Conventions) -> Bools:
    levels = text_array(conventions.levels)
    has_signs = matching(levels, _DASHES).any() if len(levels) else matching(labels, r"\++").any()
    # Na is sodium, and beside + a dash is a level of a factorial design.
    meant = among(labels, ["Na", *conventions.levels]) | (matching(labels, _DASHES) & has_signs)
    return (matching(labels, _ANYWHERE) & ~meant) | _listed(labels, conventions)


def _listed(text: pa.Array, conventions: Conventions) -> Bools:
    marks = conventions.missing_marks
    return among(pc.utf8_lower(text) if marks else text, marks)
