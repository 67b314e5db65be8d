"""What calamine does not tell of a sheet, or not before it has filled the memory with it."""

import re
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

Position = tuple[int, int]  # row and column, from 0

_XLSX_CELL = re.compile(
    rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"([^>]*)(?<!/)>(?!\s*</)'
    rb"(\s*<f\b[^>]*(?:/>|>[^<]*</f>)\s*(?:<v ?/>|<v></v>)?\s*</c>)?"
)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_VALUE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class Survey:
    end: Position = (0, 0)  # the last row and the last column that hold anything
    unsaved: list[Position] = field(default_factory=list)  # formulas without a value
    merged: list[tuple[Position, Position]] = field(default_factory=list)


def survey_xlsx(archive: zipfile.ZipFile, title: str) -> Survey:
    parts = {re.split(r"[/\\]", name)[-1].lower(): name for name in archive.namelist()}

    def read(path: str) -> bytes:
        return archive.read(parts[path.split("/")[-1].lower()])

    links = {it.get("Id"): it for it in ElementTree.fromstring(read("workbook.xml.rels"))}
    sheets = ElementTree.fromstring(read("workbook.xml")).iterfind(".//{*}sheet")
    ids = {it.get("name"): value for it in sheets for key, value in it.items() if key[-3:] == "}id"}
    letters, row, unsaved = {b"A"}, b"1", []
    for cell in _XLSX_CELL.finditer(read(links[ids[title]].attrib["Target"])):
        letter, row, attributes, without_value = cell.groups()
        letters.add(letter)
        if without_value and b'"str"' not in attributes:  # a formula's text may rightly be empty
            unsaved.append((int(row) - 1, _column(letter)))
    return Survey((int(row) - 1, max(map(_column, letters))), unsaved)


def survey_ods(archive: zipfile.ZipFile) -> dict[str, Survey]:
    surveys, survey, top = {}, Survey(), 0
    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        if element.tag == f"{_TABLE}table":
            surveys[element.get(f"{_TABLE}name", "")], survey, top = survey, Survey(), 0
        elif element.tag == f"{_TABLE}table-row":
            left, below = 0, top + _count(element, "rows-repeated")
            for cell in element:
                beyond = left + _count(cell, "columns-repeated")
                if cell.get(_ODS_VALUE):
                    survey.end = below - 1, max(survey.end[1], beyond - 1)
                elif cell.get(f"{_TABLE}formula") and not len(cell):
                    survey.unsaved.append((top, left))
                down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                if down * across > 1:
                    survey.merged.append(((top, left), (top + down - 1, left + across - 1)))
                left = beyond
            top = below
            element.clear()
    return surveys


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _column(letters: bytes) -> int:
    return int(sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters)))) - 1
