"""DataFrames and Parquet files, whose columns bring their own types."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa

from ensemblr.data.cells.column import Cells, Column, Conventions, text_array
from ensemblr.data.cells.dates import as_days
from ensemblr.data.cells.numbers import from_floats
from ensemblr.data.limits import check_shape
from ensemblr.data.names import tidy
from ensemblr.data.reading.grid import trimmed
from ensemblr.data.reading.workbooks import cell_text
from ensemblr.errors import InputError


def read_parquet(content: bytes, name: str) -> pd.DataFrame:
    import pyarrow.parquet  # slow to import, and seldom needed

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        check_shape(name, file.metadata.num_rows, file.metadata.num_columns)
        frame = file.read().to_pandas()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} cannot be opened as Parquet ({error}).") from error
    # To the user a named index is a column of the file.
    return frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)


def label_text(label: object) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return tidy(" ".join(cell_text(part) for part in parts if part is not None))


def series_content(series: pd.Series, conventions: Conventions) -> Cells | Column:
    """A column that is numbers or dates already, or else its cells as text."""
    kind = series.dtype.kind
    if kind in "fiu":
        return from_floats(series.to_numpy(np.float64, na_value=np.nan, copy=True), conventions)
    if kind == "M":
        return Column("date", as_days(pd.to_datetime(series)))
    if isinstance(series.dtype, pd.StringDtype) or (
        pd.api.types.is_object_dtype(series) and pd.api.types.infer_dtype(series) == "string"
    ):
        text = pa.chunked_array(pa.array(series, from_pandas=True)).combine_chunks()
        return Cells(trimmed(text.cast(pa.string()).fill_null("")))
    cells = series.to_numpy(dtype=object)
    cells = np.where(pd.isna(cells), "", cells)
    typed = np.array([isinstance(cell, float | np.floating | pd.Timedelta) for cell in cells], bool)
    return Cells(trimmed(text_array(map(cell_text, cells))), typed)
