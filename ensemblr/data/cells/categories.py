"""A column read as categories."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import compress

import numpy as np

from ensemblr.arrays import Bools
from ensemblr.data.cells.column import (
    UNTICKED,
    Cells,
    Column,
    Conventions,
    distinct,
    number_text,
    text_array,
)
from ensemblr.data.cells.marks import missing_among_words
from ensemblr.data.limits import MAX_LEVELS
from ensemblr.data.names import tidy
from ensemblr.display.phrases import shown
from ensemblr.errors import listed

_SYNONYMS = {"true": "1", "false": "0", "–": "-", "—": "-", "−": "-"}


def read_categories(cells: Cells, conventions: Conventions, *, join_case: bool) -> Column:
    """Levels are sorted, so that their codes do not depend on the order of the rows."""
    spellings, positions = distinct(cells.text)
    labels = [text if text.isascii() and text.isalnum() else tidy(text) for text in spellings]
    missing, notes = missing_among_words(text_array(labels), conventions), []
    counts: Counter[str] = Counter()
    for label, count in compress(zip(labels, np.bincount(positions), strict=True), ~missing):
        counts[label] += count
    if join_case and len(counts) <= MAX_LEVELS and (usual := _usual_spellings(counts)):
        labels = [usual.get(label, label) for label in labels]
        pairs = (f"{shown(rare)} as {shown(common)}" for rare, common in usual.items())
        notes.append(f"read {listed(pairs, 4)} (--text keeps them apart).")
    levels = tuple(sorted(counts.keys() & labels))
    codes = {level: code for code, level in enumerate(levels)}
    values = np.array([codes.get(label, np.nan) for label in labels], dtype=np.float64)
    return Column("category", values[positions], levels, notes=notes)


def with_ticks(columns: dict[str, Column]) -> dict[str, Column]:
    """One mark, such as x, yes or 1, in some samples and none in the others is two categories."""
    samples = ~np.all([column.empty for column in columns.values()], axis=0)
    return {name: _ticks(column, samples) for name, column in columns.items()}


def _ticks(column: Column, samples: Bools) -> Column:
    ticked = ~np.isnan(column.values)
    is_one = column.kind == "number" and not column.unit and (column.values[ticked] == 1).all()
    marks = ("1",) if is_one else column.levels
    if len(marks) != 1 or column.problems or not 1 < ticked.sum() < samples.sum():
        return column
    note = f"{shown(marks[0])} and an empty cell are read as two categories."
    values, levels = np.where(samples, ticked, np.nan), (UNTICKED, *marks)
    return replace(column, kind="category", values=values, levels=levels, notes=[note])


def label_key(label: str) -> str:
    """The same for two ways to type one label: Air and air, 1 and 1.0 and TRUE."""
    if re.fullmatch(r"[+-]?\d{1,15}([.,]\d+)?", label):
        return number_text(float(label.replace(",", ".")))
    key = tidy(label).casefold()
    return _SYNONYMS.get(key, key)


def _usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """For words typed in several letter cases, the commonest spelling of each rarer one."""
    alike = defaultdict(list)
    for label in sorted(counts):
        alike[label.casefold().replace("−", "-").replace("–", "-")].append(label)
    usual = {}
    for key, spellings in alike.items():
        # Case is the meaning in Co and CO, in mM and MM, and in the genotypes AaBb and AABB.
        short = len(key) < 3 and key not in ("no", "x", "-")
        if not (short or any(re.search("[a-z][A-Z]", text) for text in spellings)):
            commonest = max(spellings, key=counts.__getitem__)
            usual.update({text: commonest for text in spellings if text != commonest})
    return usual
