"""A column read as categories."""

import re
from collections import defaultdict

import numpy as np

from ensemblr.data.cells.column import Cells, Column, Conventions, distinct, number_text
from ensemblr.data.cells.marks import missing_among_words
from ensemblr.data.limits import MAX_LEVELS
from ensemblr.data.names import tidy
from ensemblr.display.phrases import shown
from ensemblr.errors import listed


def read_categories(cells: Cells, conventions: Conventions, *, join_case: bool) -> Column:
    """Levels are sorted, so that their codes do not depend on the order of the rows."""
    spellings, positions = distinct(cells.text)
    labels = [text if text.isascii() and text.isalnum() else tidy(text) for text in spellings]
    notes = []
    if join_case and len(labels) <= MAX_LEVELS:
        usual = _usual_spellings(labels, np.bincount(positions, minlength=len(labels)).tolist())
        labels = [usual.get(label, label) for label in labels]
        if usual:
            pairs = (f"{shown(rare)} as {shown(common)}" for rare, common in usual.items())
            notes.append(f"read {listed(pairs, 4)} (--text keeps them apart).")
    present = set(labels)
    levels = tuple(sorted(present - missing_among_words(present, conventions)))
    codes = {level: code for code, level in enumerate(levels)}
    values = np.array([codes.get(label, np.nan) for label in labels], dtype=np.float64)
    return Column("category", values[positions], levels, notes=notes)


def label_key(label: str) -> str:
    """The same for two ways to type one label: Air and air, 1 and 1.0 and TRUE."""
    if re.fullmatch(r"[+-]?\d{1,15}([.,]\d+)?", label):
        return number_text(float(label.replace(",", ".")))
    key = tidy(label).casefold()
    return {"true": "1", "false": "0"}.get(key, key)


def _usual_spellings(labels: list[str], counts: list[int]) -> dict[str, str]:
    """For words typed in several letter cases, the commonest spelling of each rarer one."""
    totals: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for label, count in zip(labels, counts, strict=True):
        totals[label.casefold()][label] += count
    usual = {}
    for key, spellings in totals.items():
        # Case is the meaning in Co and CO, in mM and MM, and in the genotypes AaBb and AABB.
        short = len(key) < 3 and key != "no"
        meaningful = short or any(re.search("[a-z][A-Z]", text) for text in spellings)
        if len(spellings) > 1 and not meaningful:
            commonest = max(sorted(spellings), key=spellings.__getitem__)
            usual.update({text: commonest for text in spellings if text != commonest})
    return usual
