"""Puts a report together and writes it."""

from pathlib import Path

from ensemblr.display.data_formats import as_json
from ensemblr.display.figure_style import figure_files
from ensemblr.display.folder import FORMAT, check_folder, write_folder
from ensemblr.evaluation.describing.analysis import Analysis
from ensemblr.report.page import page
from ensemblr.report.plates import PLATES, draw_plates
from ensemblr.report.record import Record
from ensemblr.report.tables import table_files, table_names

PAGE = "report.html"


def record_of(result: Analysis) -> Record:
    return Record(result.kind, [each.selected for each in result.evaluations], result.options)


def check_destination(out: Path, record: Record, overwrite: bool) -> None:
    check_folder(out, record.identity, _names(record.kind), overwrite)


def write(result: Analysis, record: Record, out: Path, overwrite: bool) -> Path:
    check_destination(out, record, overwrite)
    about, plates = record.to_dict(), draw_plates(record.kind, result)
    images = {name: figure_files(plate.figure) for name, plate in plates.items()}
    texts = {
        "result.json": as_json({"format": FORMAT} | result.to_dict()),
        PAGE: page(result, plates, {name: own["svg"] for name, own in images.items()}, about),
    }
    files = {f"figures/{name}.{f}": data for name, own in images.items() for f, data in own.items()}
    files |= {name: text.encode(errors="replace") for name, text in texts.items()}
    files |= table_files(result)
    write_folder(out, about, files, [name for kind in PLATES for name in _names(kind)])
    return out / PAGE


def _names(kind: str) -> list[str]:
    figures = [f"figures/{name}.{format}" for name in PLATES[kind] for format in ("svg", "png")]
    return [PAGE, "result.json", *table_names(kind), *figures]
