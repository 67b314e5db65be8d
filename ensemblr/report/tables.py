"""The report's tables, each as CSV and as LaTeX."""

from collections.abc import Iterator
from dataclasses import asdict

import pandas as pd

from ensemblr.display.data_formats import as_csv
from ensemblr.display.document import Block, Document, Grid, Heading
from ensemblr.display.markup import as_latex
from ensemblr.evaluation.result import Result
from ensemblr.studies import members
from ensemblr.studies.study import Study

# Every table that a kind of report may hold, so that a folder can be checked before any fit.
_CSV = {
    "evaluate": ["scores", "folds", "members", "candidates", "by_category"],
    "sizes": ["sizes", "scores", "members", "correlations", "stability"],
    "samples": ["samples"],
    "tuners": ["tuners", "settings", "repeats", "convergence"],
}


def table_names(kind: str) -> list[str]:
    csv = [f"tables/{name}.csv" for name in (*_CSV[kind], "comparisons")]
    return [*csv, "tables/main.tex", "tables/all.tex", "predictions.csv"]


def table_files(result: Result | Study) -> dict[str, str]:
    label = result.outcome.label if isinstance(result, Result) else ", ".join(result.labels)
    frames = _frames(result) | {
        "comparisons": pd.DataFrame(map(asdict, result.verdict.comparisons))
    }
    paths = {f"tables/{name}.csv": frame for name, frame in frames.items() if len(frame)}
    paths["predictions.csv"] = result.predictions
    document = result.document()
    tables = list(_headed_grids(document))
    main = [block for table in tables if _is_main(table, tables[0]) for block in table]
    return {
        path: as_csv(frame if "dataset" in frame else frame.assign(dataset=label))
        for path, frame in paths.items()
    } | {
        "tables/main.tex": as_latex(Document(document.title, main)),
        "tables/all.tex": as_latex(Document(document.title, [b for t in tables for b in t])),
    }


def _frames(result: Result | Study) -> dict[str, pd.DataFrame]:
    if isinstance(result, Study):
        return {result.name: result.table} | result.details()
    outcome = result.outcome
    folds = members.fold_rmse(outcome, list(result.table.index))
    frames = {
        "scores": result.to_frame(),
        "folds": folds.melt(var_name="model", value_name="rmse", ignore_index=False).reset_index(),
        "candidates": members.candidates(outcome),
    }
    if outcome.stack.blends:
        frames["members"] = members.membership(outcome).reset_index()
    if result.by_category is not None:
        frames["by_category"] = result.by_category
    return frames


def _headed_grids(document: Document) -> Iterator[list[Block]]:
    """Each table of the document, after its heading if it has one."""
    for before, block in zip([None, *document.blocks], document.blocks, strict=False):
        if isinstance(block, Grid):
            yield [before, block] if isinstance(before, Heading) else [block]


def _is_main(table: list[Block], first: list[Block]) -> bool:
    """The first table, and those with its columns: one for each further dataset or learner."""

    def titles(grid: Block) -> list[tuple[str, str]]:
        return [(c.group, c.title) for c in grid.columns] if isinstance(grid, Grid) else []

    return titles(table[-1]) == titles(first[-1])
