"""Tables and dictionaries as CSV and JSON."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

# A spreadsheet runs a cell that starts like a formula. A signed number or a lone dash is safe.
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.,\s]*(?:[eE][+-]?\d+)?\s*%?$))")


def as_csv(frame: pd.DataFrame) -> str:
    """At full precision, without the index. Text that looks like a formula gets a leading '."""
    safe = frame.set_axis(range(frame.shape[1]), axis=1)
    for position, column in safe.items():
        if column.dtype.kind == "O":
            risky = {cell: _inert(cell) for cell in column.unique() if _inert(cell) is not cell}
            if risky:
                safe[position] = column.astype(object).replace(risky)
    header = [_inert(str(name)) for name in frame.columns]
    return str(safe.to_csv(index=False, header=header, lineterminator="\n"))


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """A CSV file's content. Without the byte-order mark, Excel would garble °C."""
    return as_csv(frame).encode("utf-8-sig", errors="replace")


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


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
