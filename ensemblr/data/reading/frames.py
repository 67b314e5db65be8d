"""DataFrames and Parquet files, whose columns bring their own types."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa

from ensemblr.data.cells.column import Cells, Column, Conventions, cell_text, text_array, trimmed
from ensemblr.data.cells.dates import as_days
from ensemblr.data.cells.numbers import from_floats
from ensemblr.data.limits import check_shape
from ensemblr.data.names import tidy
from ensemblr.data.reading.layout import Layout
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


def frame_layout(frame: pd.DataFrame, name: str, conventions: Conventions) -> Layout:
    check_shape(name, *frame.shape)
    if frame.empty:
        raise InputError(f"{name} is empty: it has no {'columns' if len(frame) else 'rows'}.")
    return Layout(
        rows=np.arange(len(frame)),
        names=dict(enumerate(map(_label_text, frame.columns))),
        contents=[_content(series, conventions) for _, series in frame.items()],
        as_given=lambda: frame.reset_index(drop=True),
        # A category dtype says that 1, 2 and 3 are labels.
        labels=[at for at, dtype in enumerate(frame.dtypes) if dtype.name == "category"],
    )


def _label_text(label: object) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return tidy(" ".join(cell_text(part) for part in parts if part is not None))


def _content(series: pd.Series, conventions: Conventions) -> Cells | Column:
    """A column that is numbers or dates already, or else its cells as text."""
    if series.dtype.kind in "fiu":
        return from_floats(series.to_numpy(np.float64, na_value=np.nan, copy=True), conventions)
    if series.dtype.kind == "M":
        return Column("date", as_days(pd.to_datetime(series)))
    if pd.api.types.infer_dtype(series) == "string":
        text = pa.chunked_array(pa.array(series, from_pandas=True)).combine_chunks()
        return Cells(trimmed(text.cast(pa.string()).fill_null("")))
    cells = series.to_numpy(dtype=object)
    cells = np.where(pd.isna(cells), "", cells)
    typed = np.array([isinstance(cell, float | np.floating | pd.Timedelta) for cell in cells], bool)
    return Cells(trimmed(text_array(map(cell_text, cells))), typed)
