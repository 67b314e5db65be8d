"""Puts a report together and writes it."""

from pathlib import Path

from ensemblr.display.data_formats import as_json
from ensemblr.display.figure_style import figure_files
from ensemblr.display.folder import FORMAT, check_folder, write_folder
from ensemblr.engine.runner import Runner
from ensemblr.evaluation.describing.analysis import Analysis
from ensemblr.report.contents import PAGE, draw_figures, file_names, report_on
from ensemblr.report.page import page
from ensemblr.report.record import Record
from ensemblr.report.tables import table_files


def record_of(analysis: Analysis) -> Record:
    selected = [each.selected for each in analysis.evaluations]
    return Record(analysis.kind, selected, analysis.options)


def check_destination(out: Path, record: Record, overwrite: bool) -> None:
    check_folder(out, record.identity, file_names(record.kind), overwrite)


def write(analysis: Analysis, record: Record, out: Path, overwrite: bool, runner: Runner) -> Path:
    check_destination(out, record, overwrite)
    about, report = record.to_dict(), report_on(analysis, runner)
    figures = draw_figures(report)
    images = {name: figure_files(each.figure) for name, each in figures.items()}
    texts = {
        "result.json": as_json({"format": FORMAT} | analysis.to_dict()),
        PAGE: page(report, figures, {name: own["svg"] for name, own in images.items()}, about),
    }
    files = {f"figures/{name}.{f}": data for name, own in images.items() for f, data in own.items()}
    files |= {name: text.encode(errors="replace") for name, text in texts.items()}
    files |= table_files(report)
    write_folder(out, about, files, file_names())
    return out / PAGE
