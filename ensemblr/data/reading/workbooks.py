"""Excel and OpenDocument workbooks."""

import datetime
import io
import zipfile

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ensemblr.data.cells.column import number_text, text_array
from ensemblr.data.limits import MAX_UNPACKED_BYTES, check_limit, check_shape
from ensemblr.data.names import NameIndex
from ensemblr.data.reading.grid import Grid
from ensemblr.display.phrases import quoted, shown
from ensemblr.errors import InputError, unknown


def read_workbook(content: bytes, name: str, sheet: str | int | None) -> Grid:
    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist() if content[:2] == b"PK" else []
        size = sum(part.file_size for part in parts)
        check_limit(name, size, MAX_UNPACKED_BYTES, "bytes once unpacked")
        is_ods = any(part.filename == "content.xml" for part in parts)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        grids = {}
        for title in _candidates(workbook, sheet):
            grids[title] = grid = _grid(workbook, title, name, with_merged_cells=not is_ods)
            if grid and _holds_a_table(grid):
                break
        else:  # nothing but cover pages, or a table of very few rows
            title, grid = next((pair for pair in grids.items() if pair[1]), (title, None))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{name} cannot be opened as a workbook ({error}). It may be damaged, too large, "
            "locked with a password, or another kind of file. Copy the table into a new .xlsx or "
            ".csv file."
        ) from error
    if grid is None:
        raise InputError(f"Sheet {shown(title)} of {name} is empty.")
    if others := [other for other in workbook.sheet_names if other != title]:
        grid.notes.append(f"Read sheet {shown(title)}. --sheet picks another: {quoted(others)}.")
    return grid


def cell_text(cell: object) -> str:
    """Any Python value as the text that a spreadsheet would show."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float | np.floating):
        return number_text(float(cell))
    if isinstance(cell, bool | np.bool_):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):
        return number_text(cell.total_seconds() / 3600)
    return str(cell)


def _candidates(workbook: CalamineWorkbook, sheet: str | int | None) -> list[str]:
    titles = workbook.sheet_names
    if sheet is None:
        return [
            about.name
            for about in workbook.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        ] or titles
    if len(found := NameIndex(titles).matches(str(sheet))) == 1:
        return found
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(titles):
        return [titles[int(sheet) - 1]]
    raise unknown("sheet", sheet, titles)


def _grid(
    workbook: CalamineWorkbook, title: str, name: str, *, with_merged_cells: bool
) -> Grid | None:
    sheet = workbook.get_sheet_by_name(title, load_merged_cells=with_merged_cells)
    if sheet.end is None:
        return None
    check_shape(name, sheet.end[0], sheet.end[1] + 1)
    rows = sheet.to_python(skip_empty_area=False)
    width = len(rows[0])
    # A cell merged down several rows shows one value for them all.
    merged = sheet.merged_cell_ranges if with_merged_cells else None
    for (top, left), (bottom, right) in merged or []:
        if left == right < width:
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    cells = [cell for row in rows for cell in row]
    typed = np.array([type(cell) in (float, int, datetime.timedelta) for cell in cells])
    return Grid(text_array(map(cell_text, cells)), width, typed)


def _holds_a_table(grid: Grid) -> bool:
    with_digits = [any(map(str.isdigit, cell[:3])) for cell in grid.text[:20_000].to_pylist()]
    return bool((grid.filled.sum(axis=1) >= 2).sum() >= 2 and sum(with_digits) >= 5)
