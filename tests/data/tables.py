"""Small tables for the tests."""

import io

import numpy as np
import openpyxl
import pandas as pd
from odf import opendocument
from odf import table as odf

from ensemblr.data import audit, read_table, select_samples
from ensemblr.options.groups import ReadOptions, Selection


def read(text, /, **options):
    return read_table(text.encode(), ReadOptions(**options), name="t.csv")


def read_column(cells, **options):
    """A table whose column `v` holds these cells, beside two plain ones."""
    rows = "".join(f'{3 * at % 7}\t"{cell}"\t{at * at}\n' for at, cell in enumerate(cells))
    return read("x\tv\ty\n" + rows, **options)


def workbook(sheets, merged=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
        for cells in merged:
            sheet.merge_cells(cells)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def ods(rows):
    """A cell is a value, None or a dict of attributes; a count is a run of empty rows."""
    book, sheet = opendocument.OpenDocumentSpreadsheet(), odf.Table(name="S")
    for cells in rows:
        is_gap = isinstance(cells, int)
        sheet.addElement(row := odf.TableRow(numberrowsrepeated=cells if is_gap else 1))
        for cell in [None] if is_gap else cells:
            attributes = cell if isinstance(cell, dict) else {} if cell is None else ods_cell(cell)
            row.addElement(odf.TableCell(**attributes))
    book.spreadsheet.addElement(sheet)
    book.save(content := io.BytesIO())
    return content.getvalue()


def ods_cell(value, **attributes):
    if isinstance(value, str):
        return {"valuetype": "string", "stringvalue": value, **attributes}
    return {"valuetype": "float", "value": value, **attributes}


def measurements(rows=40, seed=0, **more):
    """Two inputs, any further columns, and the target `y`."""
    random = np.random.default_rng(seed)
    a, b, noise = random.uniform(1, 9, (3, rows)).round(3)
    return pd.DataFrame({"a": a, "b": b, **more, "y": a + b + noise})


def select(frame, target="y", **selection):
    return select_samples(read_table(frame), Selection(target=target, **selection))


def audited(source, target="y", **options):
    table, selection = read_table(source), Selection(target=target, **options)
    return audit(table, select_samples(table, selection), selection)


def messages(result, kind):
    return " ".join(finding.message for finding in result.findings if finding.kind == kind)
