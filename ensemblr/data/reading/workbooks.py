"""Excel and OpenDocument workbooks."""

import datetime
import io
import zipfile
from collections.abc import Iterator, Sequence

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ensemblr.data.cells.column import cell_text, matching, text_array
from ensemblr.data.cells.marks import UNSAVED_FORMULA
from ensemblr.data.limits import MAX_BYTES, check_limit, check_reach
from ensemblr.data.names import NameIndex
from ensemblr.data.reading.sheet import Sheet
from ensemblr.data.reading.survey import Survey, survey_ods, survey_xlsx
from ensemblr.display.phrases import quoted, shown
from ensemblr.errors import InputError, unknown


def read_workbook(
    content: bytes, name: str, choice: str | int | None, features: Sequence[str]
) -> Sheet:
    """The chosen sheet, or the first with a model's features, or else the first with a table."""
    seen = []
    try:
        for sheet in _sheets(content, name, choice):
            if sheet.row_naming(features) is not None if features else _has_table(sheet):
                return sheet
            seen.append(sheet)
    except InputError:
        raise
    except Exception as error:  # zip, zlib, XML and calamine each have their own errors
        raise InputError(
            f"{name} cannot be opened as a workbook ({error}). It may be damaged, too large, "
            "locked with a password, or another kind of file. Copy the table into a new .xlsx or "
            ".csv file."
        ) from error
    if not seen:
        raise InputError(f"{f'Sheet {shown(str(choice))} of ' if choice else ''}{name} is empty.")
    return max(seen, key=_has_table)


def _has_table(sheet: Sheet) -> bool:
    """Whether a sheet is more than a cover page."""
    with_digits = matching(sheet.text, r".{0,2}\pN.*").sum()
    return bool(with_digits >= 5 and (sheet.filled.sum(axis=1) >= 2).sum() >= 2)


def _sheets(content: bytes, name: str, choice: str | int | None) -> Iterator[Sheet]:
    archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
    parts = {part.filename: part.file_size for part in archive.infolist()} if archive else {}
    check_limit(name, sum(parts.values()), MAX_BYTES, "bytes once unpacked")
    ods = survey_ods(archive) if archive and "content.xml" in parts else {}
    for title, survey in ods.items():  # calamine loads all of these as it opens the file
        check_reach(name, title, survey.end, len(content))
    xlsx = archive if "xl/workbook.xml" in parts else None
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for title in _candidates(workbook, choice):
        survey = survey_xlsx(xlsx, title) if xlsx else ods.get(title, Survey())
        check_reach(name, title, survey.end, len(content))
        loaded = workbook.get_sheet_by_name(title, load_merged_cells=not ods)
        if loaded.end is None:
            continue
        check_reach(name, title, loaded.end, len(content))  # .xls and .xlsb have no survey
        survey.merged += [] if ods else loaded.merged_cell_ranges
        cells = np.array(loaded.to_python(skip_empty_area=False), dtype=object)
        _complete(cells, survey)
        typed = np.array([type(cell) in (float, int, datetime.timedelta) for cell in cells.flat])
        others = [other for other in workbook.sheet_names if other != title]
        notes = [f"Read sheet {shown(title)}. --sheet picks another: {quoted(others)}."]
        text = text_array(map(cell_text, cells.flat))
        yield Sheet(name, text, cells.shape[1], typed, notes=notes if others else [])


def _candidates(workbook: CalamineWorkbook, choice: str | int | None) -> list[str]:
    titles = workbook.sheet_names
    if choice is None:
        return [
            about.name
            for about in workbook.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        ] or titles
    if len(found := NameIndex(titles).matches(str(choice))) == 1:
        return found
    if str(choice).isdecimal() and 1 <= int(choice) <= len(titles):
        return [titles[int(choice) - 1]]
    raise unknown("sheet", choice, titles)


def _complete(cells: np.ndarray, survey: Survey) -> None:
    """Mark the formulas that have no value, and give merged cells the value that they show."""
    for row, column in survey.unsaved:
        cells[row : row + 1, column : column + 1] = UNSAVED_FORMULA
    for (top, left), (bottom, right) in survey.merged:
        merged = cells[top : bottom + 1, left : right + 1]
        if merged.size and right > left:  # a title, a heading or a footnote is said only once
            alone = (cells[top] != "").sum() <= 1
            if alone or (top == bottom and isinstance(merged[0, 0], str)):
                continue
        merged[:] = merged[:1, :1]
