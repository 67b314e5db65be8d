"""Figures of how large the errors are."""

from typing import Any

from ensemblr.display.panels import legend_above
from ensemblr.evaluation.describing import details
from ensemblr.evaluation.describing.scores import score_table
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.report.figures.common import (
    COLOUR_KEY,
    KIND_COLOURS,
    CaptionedFigure,
    cv_name,
    label_error,
    ranked_models,
    row_panels,
)
from ensemblr.report.report import Report

MOST_TARGETS = 3  # for a figure that only gives detail


def scores(report: Report[Any]) -> CaptionedFigure:
    models = {label: ranked_models(each) for label, each in report.by_label.items()}
    figure, axes, names = row_panels(report, models)
    for ax, (label, each) in zip(axes, report.by_label.items(), strict=True):
        table, error = score_table(each).loc[models[label]], each.task.error
        at, colours = [names.index(name) for name in table.index], _colours(each, models[label])
        ax.hlines(at, table[f"cv_{error}_low"], table[f"cv_{error}_high"], colours)
        ax.scatter(table[f"cv_{error}"], at, 16, colours, zorder=3)
        ax.plot([], "o-", color="black", label=f"{cv_name(report)}, 95% interval")
        ax.plot(table[f"final_fit_{error}"], at, "x", color="black", mew=0.7, label="final fit")
        if each.test:
            ax.plot(table[f"test_{error}"], at, "k^", mfc="none", mew=0.7, label="test")
        label_error(report, ax, each)
    legend_above(figure, axes[0])
    caption = (
        f"Each model's {report.error_name} in cross-validation, beside that of its "
        "final fit on its own training rows. Lower is better. The intervals reflect the number of "
        f"samples, not of repeats. {COLOUR_KEY}"
    )
    return CaptionedFigure(figure, caption)


def folds(report: Report[Any]) -> CaptionedFigure | None:
    if len(report.by_label) > MOST_TARGETS * len(report.datasets):
        return None
    models = {label: ranked_models(each) for label, each in report.by_label.items()}
    figure, axes, names = row_panels(report, models)
    for ax, (label, each) in zip(axes, report.by_label.items(), strict=True):
        drawn = ax.boxplot(
            details.fold_errors(each, models[label]),
            positions=[names.index(name) for name in models[label]],
            orientation="horizontal",
            whis=(0, 100),
            widths=0.6,
            manage_ticks=False,
            patch_artist=True,
            showcaps=False,
            showfliers=False,
            medianprops={"color": "black"},
            whiskerprops={"linewidth": 0.7},
        )
        for box, colour in zip(drawn["boxes"], _colours(each, models[label]), strict=True):
            box.set(facecolor=colour, alpha=0.6, linewidth=0)
        label_error(report, ax, each, "{} per fold")
    caption = (
        f"The {report.error_name} in each held-out fold; all models share the folds. "
        f"Boxes show the median and quartiles, and whiskers the range. {COLOUR_KEY}"
    )
    return CaptionedFigure(figure, caption)


def _colours(evaluation: Evaluation, models: list[str]) -> list[str]:
    return [KIND_COLOURS[evaluation.kinds[name]] for name in models]
