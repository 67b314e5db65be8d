"""The sections that `evaluate` prints."""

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
from ensemblr.evaluation import wording
from ensemblr.evaluation.outcome import Outcome

_METRICS = {
    "r2": ("R²", ".3f"),
    "rmse": ("RMSE", ""),
    "nrmse": ("NRMSE", ".3f"),
    "mae": ("MAE", ""),
}
_PARTS = {"cv": "CV", "final_fit": "final", "test": "test"}


def metric_columns(table: pd.DataFrame, *parts: str) -> list[Column]:
    return [
        Column.of_numbers(title, table[f"{part}_{metric}"], _PARTS[part], style)
        for part in parts
        for metric, (title, style) in _METRICS.items()
    ]


def model_grid(table: pd.DataFrame, default: str, columns: list[Column]) -> Grid:
    names = [f"{name} *" if name == default else name for name in table.index]
    return Grid([Column("model", names), *columns], marked=list(table.index).index(default))


def comparison(outcome: Outcome, table: pd.DataFrame) -> list[Block]:
    blocks: list[Block] = [
        model_grid(table, outcome.default, metric_columns(table, "cv", "final_fit")),
        Paragraph(
            "* The default model, which the fit command saves: fixed in advance, not by rank. "
            "Final is each model refitted on all rows and scored on those same rows."
        ),
        *(Paragraph(f"Warning: {text}", important=True) for text in wording.warnings(outcome)),
    ]
    if outcome.test:
        blocks += [
            Heading(f"Test on {outcome.test.name} ({len(outcome.test.y)} rows)"),
            model_grid(table, outcome.default, metric_columns(table, "test")),
        ]
    return blocks


def uncertainty(outcome: Outcome, table: pd.DataFrame) -> list[Block]:
    columns = [
        Column.of_numbers("RMSE", table["cv_rmse"], "CV"),
        Column.of_numbers("from", table["cv_rmse_low"], "95%"),
        Column.of_numbers("to", table["cv_rmse_high"], "95%"),
    ]
    if outcome.protocol.name == "paper":
        heading = "Intervals, and caret's metrics (means over folds; R² is a squared correlation)"
        columns += [
            Column.of_numbers("R²", table["caret_squared_correlation"], "caret", ".3f"),
            Column.of_numbers("RMSE", table["caret_rmse"], "caret"),
            Column.of_numbers("MAE", table["caret_mae"], "caret"),
        ]
    else:
        heading = "Intervals, and how much caret's un-nested score would flatter"
        flattery = 1 - table["unnested_rmse"] / table["cv_rmse"]
        columns += [
            Column.of_numbers("RMSE", table["unnested_rmse"], "un-nested"),
            Column.of_numbers("lower by", flattery, "un-nested", ".1%"),
        ]
    return [Heading(heading), model_grid(table, outcome.default, columns)]


def by_category(outcome: Outcome, scores: pd.DataFrame | None) -> list[Block]:
    if scores is None:
        return []
    own = scores[scores["model"] == outcome.default]
    columns = [
        Column(str(outcome.samples.by_column), [str(name) for name in own["category"]]),
        Column.of_numbers("rows", own["rows"], style=".0f"),
        *metric_columns(own.add_prefix("cv_"), "cv"),
    ]
    return [Heading(f"{outcome.default} within each {outcome.samples.by_column}"), Grid(columns)]


def ensembles(outcome: Outcome) -> list[Block]:
    blends = outcome.stack.blends
    if not blends:
        return []
    weights = [wording.blend_text(blend) for blend in blends.values()]
    return [
        Heading(f"Ensembles in the final fit ({outcome.protocol.stacker} weights)"),
        Grid([Column("model", list(blends)), Column("members, best-ranked first", weights)]),
    ]


def settings(outcome: Outcome) -> list[Block]:
    rows = [
        (name, wording.search_text(entrant, outcome), settings_text(chosen_settings(outcome, name)))
        for name, entrant in outcome.entrants.items()
        if outcome.kinds[name] == "learner"
    ] + [(formula.name, "none", formula.expression) for formula in outcome.formulas]
    if not rows:
        return []
    titles = ("model", "search, candidates", "chosen")
    columns = [Column(t, cells) for t, cells in zip(titles, zip(*rows, strict=True), strict=True)]
    return [Heading("Settings in the final fit"), Grid(columns)]


def chosen_settings(outcome: Outcome, name: str) -> dict[str, object]:
    return outcome.fitted[name].settings | outcome.entrants[name].fixed


def notes(outcome: Outcome) -> list[Block]:
    found = wording.notes(outcome)
    return [Heading("Notes"), Bullets(found)] if found else []
