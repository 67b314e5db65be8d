"""The conditions of --where."""

import operator
import re

import numpy as np

from ensemblr.arrays import Bools
from ensemblr.data.cells.categories import label_key
from ensemblr.data.cells.column import Cells, text_array
from ensemblr.data.cells.kinds import understand_as
from ensemblr.data.table import Table
from ensemblr.display.phrases import option, shown
from ensemblr.errors import InputError, unknown
from ensemblr.options.declaring import as_strings

_SIGN = re.compile(r"==|!=|<>|>=|<=|[=<>≥≤≠]")
_SYNONYMS = {"==": "=", "<>": "!=", "≠": "!=", "≥": ">=", "≤": "<="}
_ORDERINGS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


def rows_meeting(table: Table, where: object) -> Bools:
    """The rows that meet every condition. An empty cell meets only `name=` and `name!=value`."""
    kept = np.ones(len(table), dtype=bool)
    conditions = [part for text in as_strings(where) for part in _separate(table, text)]
    for name, sign, value in conditions:
        if sign in _ORDERINGS:
            kept &= _compare(table, name, sign, value)
        else:
            kept &= _equals(table, name, value) == (sign == "=")
    # An unreadable cell matters only in a row that no other condition rules out.
    for name, sign, _ in conditions:
        if sign in _ORDERINGS:
            table.check(name, np.flatnonzero(kept))
    return kept


def _separate(table: Table, text: str) -> list[tuple[str, str, str]]:
    """Conditions joined by commas or 'and', each as column, sign and value."""
    for joint in re.finditer(r",|\s+and\s+|&+", text):
        first, rest = text[: joint.start()], text[joint.end() :]
        if _SIGN.search(rest) and (condition := _parse(table, first)):
            return [condition, *_separate(table, rest)]
    if condition := _parse(table, text):
        return [condition]
    if sign := _SIGN.search(text):
        raise table.names.unknown(text[: sign.start()].strip(), "where")
    raise InputError(
        f"{option('where', text)} is not a condition. Write a column, a sign and a value, in "
        'quotes: --where "agent=air" or --where "T>=500".'
    )


def _parse(table: Table, text: str) -> tuple[str, str, str] | None:
    for sign in reversed(list(_SIGN.finditer(text))):  # a name may hold a sign: 'size <2 mm'
        if table.names.matches(name := text[: sign.start()].strip()):
            value = re.sub(r"""^(['"])(.*)\1$""", r"\2", text[sign.end() :].strip())
            return table.names.one(name, "where"), _SYNONYMS.get(sign[0], sign[0]), value
    return None


def _as_value(table: Table, name: str, text: str) -> float:
    if re.fullmatch(r"-?\d+\.\d+", text) and table.columns[name].kind == "number":
        return float(text)
    cells = Cells(text_array([text.strip()]))
    return float(understand_as(table.columns[name].kind, cells, table.conventions).values[0])


def _compare(table: Table, name: str, sign: str, text: str) -> Bools:
    column = table.columns[name]
    if column.kind == "category":
        raise InputError(f"--where: column {shown(name)} holds text, so it takes only = and !=.")
    if np.isnan(value := _as_value(table, name, text)):
        example = "a date such as 2024-01-31" if column.kind == "date" else "a number"
        raise InputError(f"--where: compare {shown(name)} with {example}, not {shown(text)}.")
    unreadable = np.isnan(column.values) & ~column.empty
    return np.asarray(_ORDERINGS[sign](column.values, value) | unreadable)


def _equals(table: Table, name: str, text: str) -> Bools:
    """`a|b` and `a,b` mean either."""
    column = table.columns[name]
    if not text:
        return column.empty
    value = np.nan if column.kind == "category" else _as_value(table, name, text)
    equal = np.asarray(column.values == value)
    if equal.any() or ("," not in text and not np.isnan(value)):
        return equal
    labels = table.labels(name)
    codes = [code for code, level in enumerate(labels.levels) if level == text] or [
        code for code, level in enumerate(labels.levels) if label_key(level) == label_key(text)
    ]
    if codes:
        return np.isin(labels.values, codes)
    if len(parts := text.split("|" if "|" in text else ",")) > 1:
        return np.asarray(np.any([_equals(table, name, part.strip()) for part in parts], axis=0))
    raise unknown(f"value of {shown(name)} in --where:", text, labels.levels)
