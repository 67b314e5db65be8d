"""Columns that name a sample or its source, and say nothing about it."""

import re

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data.cells.column import has_decimals
from ensemblr.data.table import Table

_COUNTED = (
    r"(sample|run|row|exp|experiment|test|trial|specimen|case|obs|observation|record|entry|item"
    r"|serial|lfd|probe|versuch|muestra|essai|mix|subject|patient|batch)"
)
_NUMBER = r"(no|nr|num|number|nummer|n°|nº|#|№|order|index|code|name)"
# 'Sample ID' is a sample's own name. 'Catalyst ID' and 'variety no' may be shared by many.
_OF_A_SAMPLE = re.compile(rf"u{{0,2}}id|{_COUNTED} ?(id|{_NUMBER})|idx|#|№|序号|编号|番号")
_OF_ANYTHING = re.compile(r"(.* )?(u{0,2}id|barcode)|id [a-z]+")
_IF_COUNTING = re.compile(rf"{_COUNTED}s?|(.* )?{_NUMBER}|i|s ?no?|std|level 0|key|point|line")
_SOURCE = re.compile(
    r"(.* )?(refs?|references?|doi|citations?|authors?|papers?|study|studies|literature"
    r"|publications?|quelle|url)( (id|no|nr|name|number))?|data source"
)
_CITATION = re.compile(r"et al|\bdoi\b|[a-z],? \(?(19|20)\d\d\)")
_REPLICATE = re.compile(
    r"(tech(nical)? |bio(logical)? )?(rep|repl|replicate|replication|repetition|wiederholung|wdh)"
    rf"( ?(id|{_NUMBER}))?"
)
_REMARK = re.compile(r"(.* )?(notes?|comments?|remarks?|bemerkung(en)?|备注)")


def name_words(name: str) -> str:
    """'SampleID' and 'sample_id' as 'sample id'."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    return " ".join(re.sub(r"[_./:-]", " ", spaced).lower().split())


def names_a_source(table: Table, name: str) -> bool:
    column, words = table.columns[name], name_words(name)
    if column.kind == "number" and not column.problems:
        whole = not has_decimals(column.values)
        return whole and " " not in words.removesuffix(" id") and bool(_SOURCE.fullmatch(words))
    if column.kind == "date":
        return False
    levels, named = column.levels[:50], _SOURCE.fullmatch(words)
    citations = sum(bool(_CITATION.search(level)) for level in levels)
    # 'internal reference' with three labels is a factor.
    return bool(named and (not named[1] or len(levels) > 5)) or 2 * citations > len(levels)


def why_no_feature(table: Table, name: str, rows: Ints) -> str:
    """Why a column is left out unless the user asks for it, or ''. The target plays no part."""
    column, words = table.columns[name], name_words(name)
    if column.empty[rows].all():
        return "empty"
    if name in table.stray:
        return table.stray[name]
    if names_a_source(table, name):
        return "names the source"
    if _REPLICATE.fullmatch(words):
        return "numbers the replicates"
    values = column.values[rows]
    values = values[~np.isnan(values)]
    if column.kind == "category":
        return "remarks" if _REMARK.fullmatch(words) else _why_not_labels(words, values, len(rows))
    if column.kind == "date" or has_decimals(values) or not len(values):
        return ""
    return _why_not_whole_numbers(words, values, len(table))


def _why_not_labels(words: str, codes: Floats, rows: int) -> str:
    """The less a name says, the more nearly each row must have a label of its own."""
    different = len(np.unique(codes))
    share = different / max(len(codes), 1)
    identifies = (
        _OF_A_SAMPLE.fullmatch(words)
        # 'sample' holds kinds of sample if it has few labels, and their names if it has many.
        or (re.fullmatch(f"{_COUNTED}s?", words) and different >= 8 and share >= 0.25)
        or (_OF_ANYTHING.fullmatch(words) and share > 0.5)
        or (_IF_COUNTING.fullmatch(words) and different >= 8 and share > 0.5)
        or (share > 0.9 and (different >= 5 or len(codes) == rows))
    )
    return "an identifier" if identifies else ""


def _why_not_whole_numbers(words: str, values: Floats, table_rows: int) -> str:
    """The name decides with the values, since day = 1, 2, 3... is a variable like any other."""
    if _OF_A_SAMPLE.fullmatch(words) or _OF_ANYTHING.fullmatch(words):
        return "an identifier"
    if not _IF_COUNTING.fullmatch(words):
        return ""
    different = len(np.unique(values))
    in_order = (np.diff(values) >= 0).all()
    gapless = np.ptp(values) < 1.2 * table_rows
    # NO and 'Reynolds number' are measurements unless they run down the table one by one.
    plainly_a_counter = re.fullmatch(rf"{_COUNTED}|index|nr", words)
    if different == len(values) and (plainly_a_counter or (in_order and gapless)):
        return "a row number"
    # Replicates share their sample's number.
    if plainly_a_counter and gapless and 4 * different >= len(values):
        return "an identifier"
    return ""
