"""The report's tables, each as CSV and as LaTeX."""

from ensemblr.display.data_formats import csv_bytes
from ensemblr.display.document import Document, Grid, Heading
from ensemblr.display.latex import as_latex
from ensemblr.evaluation.describing.analysis import Analysis

# Every table that a kind of report may hold, so that a folder can be checked before any fit.
_CSV = {
    "evaluate": ["targets", "scores", "folds", "members", "candidates", "by_category"],
    "sizes": ["sizes", "scores", "members", "correlations", "stability"],
    "samples": ["samples"],
    "tuners": ["tuners", "settings", "repeats", "convergence"],
}


def table_names(kind: str) -> list[str]:
    csv = [f"tables/{name}.csv" for name in (*_CSV[kind], "comparisons")]
    return [*csv, "tables/main.tex", "tables/all.tex", "predictions.csv"]


def table_files(result: Analysis) -> dict[str, bytes]:
    label = ", ".join(dict.fromkeys(each.label for each in result.evaluations))
    paths = {f"tables/{name}.csv": frame for name, frame in result.tables().items() if len(frame)}
    paths["predictions.csv"] = result.predictions
    sections = result.sections()

    def latex(*names: str) -> bytes:
        own = [sections[n] for n in names if any(isinstance(b, Grid) for b in sections.get(n, ()))]
        blocks = [block for each in own for block in each if isinstance(block, Grid | Heading)]
        return as_latex(Document(result.title, blocks)).encode(errors="replace")

    return {
        path: csv_bytes(frame if "dataset" in frame else frame.assign(dataset=label))
        for path, frame in paths.items()
    } | {"tables/main.tex": latex("main", "test"), "tables/all.tex": latex(*sections)}
