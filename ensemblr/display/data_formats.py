"""Tables and dictionaries as CSV and JSON."""

import json
import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ensemblr.arrays import Floats

# A spreadsheet runs a cell that starts like a formula. A signed number or a lone dash is safe.
_FORMULA = r"^[\s\pZ\v]*[=@+-]"
_SIGNED_NUMBER = r"^[\s\pZ]*[+-][\d.,\s\pZ]*([eE][+-]?\d+)?[\s\pZ]*%?$"
_TEXT = pa.large_string()


def as_csv(frame: pd.DataFrame) -> str:
    """At full precision, without the index. Text that looks like a formula gets a leading '.

    The text is what pandas would write. pyarrow's own writer would quote every string.
    """
    header = _cells(pd.Series([str(name) for name in frame.columns], dtype=object))
    parts = [",".join(header.to_pylist())]
    if frame.size:
        lines = _joined([_cells(column) for _, column in frame.items()], ",")
        lines = _wrapped(lines, pc.equal(lines, ""), '"', '"')  # or a reader would skip the row
        together = pa.LargeListArray.from_arrays([0, len(lines)], lines)
        parts.append(pc.binary_join(together, pa.scalar("\n", _TEXT))[0].as_py())
    return "\n".join([*parts, ""])


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """A CSV file's content. Without the byte-order mark, Excel would garble °C."""
    return as_csv(frame).encode("utf-8-sig")


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype == np.float64:
        cells = _decimals(column.to_numpy())
    elif column.dtype.kind in "iu":
        cells = pa.array(column).cast(_TEXT)
    else:
        cells = _words(column)
    return pc.if_else(column.isna().to_numpy(), "", cells) if column.hasnans else cells


def _decimals(values: Floats) -> pa.Array:
    """Python's shortest exact form. pyarrow's is the same, but for exponents and a last '.0'."""
    cells = pa.array(values).cast(_TEXT)
    ordinary = (values == 0) | ((abs(values) >= 1e-4) & (abs(values) < 1e10))
    whole = ordinary & (values == np.trunc(values))
    cells = _wrapped(cells, whole, "", ".0")
    other = ~ordinary & ~np.isnan(values)
    return pc.replace_with_mask(
        cells, other, pa.array(map(repr, values[other].tolist()), cells.type)
    )


def _words(column: pd.Series) -> pa.Array:
    try:
        cells = pa.chunked_array([pa.array(column.astype(str), _TEXT)]).combine_chunks()
    except UnicodeError:  # as in the name of a file from another system
        cells = pa.array([str(c).encode(errors="replace") for c in column], _TEXT)
    distinct = cells.fill_null("").dictionary_encode()  # notes and labels repeat
    matches = partial(pc.match_substring_regex, words := distinct.dictionary)
    words = _wrapped(words, pc.and_not(matches(_FORMULA), matches(_SIGNED_NUMBER)), "'", "")
    words = _wrapped(pc.replace_substring(words, '"', '""'), matches('[",\r\n]'), '"', '"')
    return words.take(distinct.indices)


def _wrapped(cells: pa.Array, where: Any, before: str, after: str) -> pa.Array:
    if not pc.any(where).as_py():
        return cells
    return pc.replace_with_mask(cells, where, _joined([before, cells.filter(where), after], ""))


def _joined(parts: list[Any], separator: str) -> pa.Array:
    texts = [pa.scalar(p, _TEXT) if isinstance(p, str) else p for p in [*parts, separator]]
    return pc.binary_join_element_wise(*texts)


def as_json(content: Any) -> str:
    return json.dumps(plain(content), indent=2) + "\n"


def plain(value: Any) -> Any:
    """JSON's own types. An undefined number becomes None, and any other object its text."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)
