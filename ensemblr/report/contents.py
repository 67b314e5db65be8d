"""Which figures and files each kind of report has. Its first figure stands beside the summary."""

from collections.abc import Callable
from typing import Any

from ensemblr.display.figure_style import styled
from ensemblr.engine.runner import Runner
from ensemblr.evaluation.describing.analysis import Analysis
from ensemblr.evaluation.describing.result import Result
from ensemblr.report.figures import choices, classes, curves, errors, features, numbers
from ensemblr.report.figures.common import CaptionedFigure
from ensemblr.report.importance import Importances
from ensemblr.report.report import TABLE_NAMES, Report
from ensemblr.studies.features import FeaturesStudy
from ensemblr.studies.samples import SamplesStudy
from ensemblr.studies.sizes import SizesStudy
from ensemblr.studies.tuners import TunersStudy

PAGE = "report.html"
# A figure is named after its function, which returns None where it does not apply.
Drawing = Callable[[Report[Any]], CaptionedFigure | None]

_BY_TASK: dict[str, list[Drawing]] = {
    "regression": [numbers.predicted, numbers.final_fit, numbers.residuals],
    "classification": [classes.confusion, classes.roc, classes.calibration],
}
_OF_ENSEMBLES: list[Drawing] = [errors.folds, choices.weights, choices.error_correlation]


def _drawings(task: str) -> dict[type[Analysis], list[Drawing]]:
    return {
        Result: [
            *_BY_TASK[task],
            errors.scores,
            *_OF_ENSEMBLES,
            choices.tuning,
            features.importance,
            features.feature_correlation,
        ],
        SizesStudy: [curves.sizes, *_OF_ENSEMBLES],
        SamplesStudy: [curves.learning_curves],
        FeaturesStudy: [curves.backward_path, curves.left_out],
        TunersStudy: [curves.tuners, curves.convergence],
    }


def report_on(analysis: Analysis, runner: Runner) -> Report[Analysis]:
    """Feature importance takes further fits, so only a report that shows it measures it."""
    if features.importance not in _drawings(analysis.evaluations[0].task.name)[type(analysis)]:
        return Report(analysis)
    return Report(analysis, Importances.measure(analysis.evaluations, runner))


@styled()
def draw_figures(report: Report[Analysis]) -> dict[str, CaptionedFigure]:
    drawings = _drawings(report.task.name)[type(report.analysis)]
    return {_name(draw): found for draw in drawings if (found := draw(report))}


def file_names(kind: str | None = None) -> list[str]:
    """Every file that a report of this kind, or of any, may have. Known before any fit."""
    names = [PAGE, "result.json", "predictions.csv", "tables/main.tex", "tables/all.tex"]
    for task in _BY_TASK:
        for analysis, drawings in _drawings(task).items():
            if kind in (None, analysis.kind):
                names += [f"tables/{name}.csv" for name in (*analysis.table_names, *TABLE_NAMES)]
                names += [f"figures/{_name(d)}.{form}" for d in drawings for form in ("svg", "png")]
    return list(dict.fromkeys(names))


def _name(drawing: Drawing) -> str:
    return drawing.__name__.replace("_", "-")
