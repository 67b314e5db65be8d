"""The report's tables, each as CSV and as LaTeX."""

from typing import Any

from ensemblr.display.data_formats import csv_bytes
from ensemblr.display.document import Document, Grid, Paragraph
from ensemblr.display.latex import as_latex
from ensemblr.report.report import Report


def table_files(report: Report[Any]) -> dict[str, bytes]:
    label = ", ".join(dict.fromkeys(each.label for each in report.datasets))
    paths = {f"tables/{name}.csv": frame for name, frame in report.tables().items() if len(frame)}
    paths["predictions.csv"] = report.analysis.predictions
    return {
        path: csv_bytes(frame if "dataset" in frame else frame.assign(dataset=label))
        for path, frame in paths.items()
    } | {
        "tables/main.tex": _latex(report, ["main", "test"]),
        "tables/all.tex": _latex(report, list(report.sections)),
    }


def _latex(report: Report[Any], names: list[str]) -> bytes:
    """The sections that have a table, each with its heading and the key to its marks."""
    sections = [report.sections.get(name, []) for name in names]
    blocks = [block for own in sections if any(isinstance(b, Grid) for b in own) for block in own]
    if caution := report.first.protocol.caution:
        blocks.append(Paragraph(caution))
    return as_latex(Document(report.analysis.title, blocks)).encode(errors="replace")
