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
_ALWAYS = re.compile(
    rf"(.* )?(id|uid|uuid|barcode)|id [a-z]+|{_COUNTED} ?(id|{_NUMBER})|idx|#|№|序号|编号|番号"
)
_IF_COUNTING = re.compile(rf"{_COUNTED}s?|(.* )?{_NUMBER}|i|s ?no?|std|level 0|key|point|line")
_SOURCE = re.compile(
    r"(.* )?(refs?|references?|doi|citations?|authors?|papers?|study|studies|literature"
    r"|publications?|quelle|url)( (id|no|nr|name|number))?|data source"
)
_REPLICATE = re.compile(
    r"(tech(nical)? |bio(logical)? )?(rep|repl|replicate|replication|repetition|wiederholung|wdh)"
    rf"( ?(id|{_NUMBER}))?"
)
_REMARK = re.compile(r"(.* )?(notes?|comments?|remarks?|bemerkung(en)?|备注)")


def name_words(name: str) -> str:
    """'SampleID' and 'sample_id' as 'sample id'."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    return " ".join(re.sub(r"[_./:-]", " ", spaced).lower().split())


def could_be_codes(values: Floats) -> bool:
    """Whole numbers with no common step. Settings have one: 250, 300, 350."""
    if has_decimals(values) or not np.abs(values).max(initial=0) < 2**53:
        return False
    return bool(np.gcd.reduce(np.diff(values).astype(np.int64)) == 1)


def counts_up(values: Floats) -> bool:
    """Whole numbers that never repeat, and run in order or lie too close for that to be luck."""
    values = values[~np.isnan(values)]
    count, steps = len(values), np.diff(values)
    if count < 8 or not could_be_codes(values) or len(np.unique(values)) < count:
        return False
    in_order = max(np.mean(steps > 0), np.mean(steps < 0)) > 0.9 and np.median(np.abs(steps)) <= 20
    return bool(in_order or count**2 > 12 * np.ptp(values))


def is_serial(ordered: Floats) -> bool:
    """Long whole numbers that start with the same digits."""
    return could_be_codes(ordered) and bool(ordered[0] >= max(1e5, 0.99 * ordered[-1]))


def names_a_source(table: Table, name: str) -> bool:
    column, words = table.columns[name], name_words(name)
    if column.kind == "number" and not column.problems:
        whole = not has_decimals(column.values)
        return whole and " " not in words.removesuffix(" id") and bool(_SOURCE.fullmatch(words))
    if column.kind == "date":
        return False
    cited = [
        re.search(r"et al|\bdoi\b|[a-z],? \(?(19|20)\d\d\)", text) for text in column.levels[:50]
    ]
    named = _SOURCE.fullmatch(words)
    # 'internal reference' with three labels is a factor.
    return bool(named and (not named[1] or len(cited) > 5)) or 2 * sum(map(bool, cited)) > len(
        cited
    )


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
    different = len(np.unique(codes))
    one_each = different > 0.9 * len(codes) and (different >= 5 or len(codes) == rows)
    # 'sample' holds kinds of sample if it has few labels, and their names if it has many.
    few_each = _IF_COUNTING.fullmatch(words) and different >= max(8, len(codes) / 4)
    return "an identifier" if one_each or few_each or _ALWAYS.fullmatch(words) else ""


def _why_not_whole_numbers(words: str, values: Floats, table_rows: int) -> str:
    """The name decides with the values, since day = 1, 2, 3... is a variable like any other."""
    if _ALWAYS.fullmatch(words):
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
