"""The tables that `evaluate` shows."""

import pandas as pd

from ensemblr.display.document import (
    Block,
    Bullets,
    Column,
    Grid,
    Heading,
    Paragraph,
    settings_text,
)
from ensemblr.evaluation.describing import wording
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.task.task import Task

_PARTS = {"cv": "CV", "final_fit": "final", "test": "test"}
SCORES_HEADING = "Scores: CV on unseen rows, and the final fit on its own training rows"


def metric_columns(task: Task, table: pd.DataFrame, *parts: str) -> list[Column]:
    return [
        Column.of_numbers(title, table[f"{part}_{metric}"], _PARTS[part], style)
        for part in parts
        for metric, (title, style) in task.metrics.items()
    ]


def interval_columns(task: Task, table: pd.DataFrame) -> list[Column]:
    return [
        Column.of_numbers(title, table[f"cv_{task.error}_{end}"], "95%")
        for title, end in (("from", "low"), ("to", "high"))
    ]


def model_grid(table: pd.DataFrame, default: str, columns: list[Column]) -> Grid:
    names = [f"{name} *" if name == default else name for name in table.index]
    return Grid([Column("model", names), *columns], marked=list(table.index).index(default))


def scores(evaluation: Evaluation, table: pd.DataFrame) -> list[Block]:
    columns = metric_columns(evaluation.task, table, "cv", "final_fit")
    return [
        Heading(SCORES_HEADING),
        model_grid(table, evaluation.default, columns),
        Paragraph("* The default model, to report and save. It is fixed in advance, not by rank."),
    ]


def without_smaller_ensembles(evaluation: Evaluation, table: pd.DataFrame) -> pd.DataFrame:
    """They are near-copies of the default one. The paper protocol is about them, and keeps them."""
    if evaluation.protocol.recipes:
        return table
    return table[(table["kind"] != "ensemble") | (table.index == evaluation.default)]


def sizes(evaluation: Evaluation, table: pd.DataFrame) -> list[Block]:
    names, task = list(evaluation.stack.ensembles), evaluation.task
    if len(names) < 2:
        return []
    errors = table.loc[names, f"cv_{task.error}"]
    short = "#.3g" if errors.between(0.01, 99).all() else ""  # so that ten sizes fit one line
    cells, span = Column.of_numbers("", errors, style=short).cells, f"2-{len(names) + 1}"
    return [Paragraph(f"{task.error_title} by ensemble size, {span}: {' '.join(cells)}")]


def test(evaluation: Evaluation, table: pd.DataFrame) -> list[Block]:
    if not evaluation.test:
        return []
    return [
        Heading(f"Test on {evaluation.test.name} ({len(evaluation.test.y)} rows)"),
        model_grid(table, evaluation.default, metric_columns(evaluation.task, table, "test")),
    ]


def uncertainty(evaluation: Evaluation, table: pd.DataFrame) -> list[Block]:
    task = evaluation.task
    error, metrics = task.error, {**task.metrics, **task.extra_metrics}
    columns = [
        Column.of_numbers(task.error_title, table[f"cv_{error}"], "CV"),
        *interval_columns(task, table),
        *(
            Column.of_numbers(title, table[f"cv_{name}"], "CV", style)
            for name, (title, style) in task.extra_metrics.items()
            if name not in task.fold_metrics and table[f"cv_{name}"].notna().any()
        ),
    ]
    if evaluation.protocol.nested:
        heading = "Intervals, and how much lower the error looks without nesting, as in caret"
        flattery = 1 - table[f"unnested_{error}"] / table[f"cv_{error}"]
        columns += [
            Column.of_numbers(task.error_title, table[f"unnested_{error}"], "un-nested"),
            Column.of_numbers("lower by", flattery, "un-nested", ".1%"),
        ]
    else:
        heading = "Intervals, and caret's metrics (means over folds; r² is a squared correlation)"
        columns += [
            Column.of_numbers(metrics[m].title, table[f"caret_{m}"], "caret", metrics[m].style)
            for m in task.fold_metrics
        ]
    return [Heading(heading), model_grid(table, evaluation.default, columns)]


def by_category(evaluation: Evaluation, table: pd.DataFrame | None) -> list[Block]:
    if table is None:
        return []
    own, by = table[table["model"] == evaluation.default], evaluation.samples.by_column
    columns = [
        Column(str(by), [str(name) for name in own["category"]]),
        Column.of_numbers("rows", own["rows"], style=".0f"),
        *metric_columns(evaluation.task, own.add_prefix("cv_"), "cv"),
    ]
    return [Heading(f"{evaluation.default} within each {by}"), Grid(columns)]


def weights(evaluation: Evaluation) -> list[Block]:
    if not (ensembles := evaluation.stack.ensembles):
        return []
    members = [wording.weights_text(ensemble) for ensemble in ensembles.values()]
    return [
        Heading(f"Ensembles in the final fit ({evaluation.protocol.stacker} weights)"),
        Grid([Column("model", list(ensembles)), Column("members, best-ranked first", members)]),
    ]


def settings(evaluation: Evaluation) -> list[Block]:
    rows = [
        (
            name,
            wording.search_text(evaluation.run.setups[name], evaluation),
            settings_text(chosen_settings(evaluation, name)),
        )
        for name in evaluation.members
    ] + [(formula.name, "none", formula.expression) for formula in evaluation.formulas]
    if not rows:
        return []
    titles = ("model", "search, candidates", "chosen")
    columns = [Column(t, cells) for t, cells in zip(titles, zip(*rows, strict=True), strict=True)]
    return [Heading("Settings in the final fit"), Grid(columns)]


def chosen_settings(evaluation: Evaluation, name: str) -> dict[str, object]:
    return evaluation.fitted[name].settings | evaluation.run.setups[name].fixed


def targets(task: Task, table: pd.DataFrame) -> list[Block]:
    """The default model's scores, a row for each of several targets. Their units differ."""

    def each_alone(title: str, name: str, group: str, style: str = "") -> Column:
        cells = [Column.of_numbers("", [value], style=style).cells[0] for value in table[name]]
        return Column(title, cells, True, group)

    shown = list(task.metrics.items())[:2]
    columns = [
        Column("target", list(table.index)),
        Column.of_numbers("rows", table["rows"], style=".0f"),
        *(
            each_alone(title, f"{part}_{name}", _PARTS[part], style)
            for part in ("cv", "final_fit", "test")
            for name, (title, style) in shown
            if f"{part}_{name}" in table
        ),
        Column("learner", list(table["best_learner"]), group="best"),
        each_alone(f"CV {task.error_title}", f"best_learner_cv_{task.error}", "best"),
    ]
    return [Heading(SCORES_HEADING), Grid(columns)]


def notes(found: list[str]) -> list[Block]:
    return [Heading("Notes"), Bullets(found)] if found else []
