"""Columns that name a sample or its source, and say nothing about it."""

import re

import numpy as np

from ensemblr.arrays import Floats, Ints
from ensemblr.data.table import Table

_COUNTED = (
    r"(sample|run|row|exp|experiment|test|trial|specimen|case|obs|observation|record|entry|item"
    r"|serial|std|sl|sr|s|lfd|probe|versuch|lab|mix|subject|patient|batch|data|point|line)"
)
_NUMBER = r"(no|nr|num|number|nummer|n°|nº|#|№|order|index|code|name)"
_ALWAYS = re.compile(
    rf"(.* )?(id|uid|uuid|barcode)|id .*|{_COUNTED} ?(id|{_NUMBER})|idx|#|№|序号|编号|番号"
)
_IF_COUNTING = re.compile(rf"{_COUNTED}s?|(.* )?{_NUMBER}|i|sn|s n|level 0|key|muestra|essai")
_SOURCE = re.compile(
    r"(.* )?(refs?|references?|doi|citations?|authors?|papers?|study|studies|literature"
    r"|publications?|quelle|url)( (id|no|nr|name|number))?|data source"
)
_REMARK = re.compile(r"(.* )?(notes?|comments?|remarks?|bemerkung(en)?|备注)")


def name_words(name: str) -> str:
    """'SampleID' and 'sample_id' as 'sample id'."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    return " ".join(re.sub(r"[_./:-]", " ", spaced).lower().split())


def counts_rows(values: Floats) -> bool:
    """Whether these are 0, 1, 2... or 1, 2, 3... from top to bottom."""
    return bool(len(values) > 4 and values[0] in (0, 1) and (np.diff(values) == 1).all())


def names_a_source(table: Table, name: str) -> bool:
    column, words = table.columns[name], name_words(name)
    if column.kind == "number" and not column.problems:
        whole = not np.nansum(column.values % 1)
        return whole and " " not in words.removesuffix(" id") and bool(_SOURCE.fullmatch(words))
    if column.kind == "date":
        return False
    cited = [
        re.search(r"et al|\bdoi\b|[a-z],? \(?(19|20)\d\d\)", text) for text in column.levels[:50]
    ]
    return bool(_SOURCE.fullmatch(words)) or 2 * sum(map(bool, cited)) > len(cited)


def why_no_feature(table: Table, name: str, rows: Ints) -> str:
    """Why a column is left out unless the user asks for it, or ''. The target plays no part."""
    column, words = table.columns[name], name_words(name)
    if column.empty[rows].all():
        return "empty"
    if name in table.unnamed:
        return "stray cells without a column name"
    if names_a_source(table, name):
        return "names the source"
    values = column.values[rows]
    values = values[~np.isnan(values)]
    if column.kind == "category":
        if _REMARK.fullmatch(words):
            return "remarks"
        different = len(np.unique(values))
        one_each = different > 0.9 * len(values) and (different >= 5 or len(values) == len(rows))
        return "an identifier" if one_each or _ALWAYS.fullmatch(words) else ""
    if column.kind == "date" or (values % 1).any():
        return ""
    if _ALWAYS.fullmatch(words) and not re.match(r".*\(", words):
        return "an identifier"
    if _IF_COUNTING.fullmatch(words) and len(values):
        different = len(np.unique(values))
        in_order = bool((np.diff(values) >= 0).all()) and 4 * different >= len(values)
        dense = np.ptp(np.unique(column.values[~np.isnan(column.values)])) < 1.2 * len(table)
        named_outright = " " not in words and words not in ("no", "s", "sn", "sr", "i")
        if different == len(values) and (in_order or dense) and (named_outright or in_order):
            return "a row number"
        if in_order and named_outright and np.ptp(values) < 1.2 * different:
            return "an identifier"
    return ""
