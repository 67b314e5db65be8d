"""What `evaluate` returns."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

import pandas as pd

from ensemblr.display.data_formats import plain
from ensemblr.display.document import Document, Heading, Paragraph
from ensemblr.display.presentable import Presentable
from ensemblr.evaluation import scoreboard, summary, wording
from ensemblr.evaluation.outcome import Outcome
from ensemblr.evaluation.verdict import Verdict, reach_verdict


class Result(Presentable):
    """The comparison of learners, ensembles and baselines on one table."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row per model, indexed by name, best CV RMSE first."""
        return scoreboard.score_table(self.outcome)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """Every held-out prediction: model, repeat, fold, row, observed, predicted."""
        return scoreboard.held_out_predictions(self.outcome, list(self.table.index))

    @cached_property
    def by_category(self) -> pd.DataFrame | None:
        """With `by`, each model's CV scores within each category."""
        return scoreboard.scores_by_category(self.outcome, list(self.table.index))

    @cached_property
    def verdict(self) -> Verdict:
        return reach_verdict(self.outcome, self.table)

    @property
    def default(self) -> str:
        """The model that `fit` saves."""
        return self.outcome.default

    @property
    def weights(self) -> dict[str, dict[str, float]]:
        """Each ensemble's members and their weights in the final fit."""
        return {name: blend.weights for name, blend in self.outcome.stack.blends.items()}

    @property
    def settings(self) -> dict[str, dict[str, Any]]:
        """Each learner's tuned and fixed settings in the final fit."""
        return {name: summary.chosen_settings(self.outcome, name) for name in self.outcome.members}

    @property
    def failed(self) -> dict[str, str]:
        """The learners that failed, and why."""
        return self.outcome.failed

    def document(self) -> Document:
        outcome = self.outcome
        blocks = [
            *summary.comparison(outcome, self.table),
            *summary.by_category(outcome, self.by_category),
            *summary.uncertainty(outcome, self.table),
            *summary.ensembles(outcome),
            *summary.settings(outcome),
            *summary.notes(outcome),
            Paragraph(wording.protocol_text(outcome)),
            Heading("Verdict"),
            Paragraph(self.verdict.text),
        ]
        return Document(wording.title(outcome), blocks)

    def notices(self) -> list[str]:
        return [*wording.warnings(self.outcome), *wording.notes(self.outcome)]

    def to_frame(self) -> pd.DataFrame:
        table = self.table.reset_index()
        return table.assign(
            default=table["model"] == self.default,
            protocol=self.outcome.protocol.name,
            dataset=self.outcome.label,
        )

    def to_dict(self) -> dict[str, Any]:
        outcome, samples = self.outcome, self.outcome.samples
        content = {
            "dataset": {
                "name": samples.name,
                "label": outcome.label,
                "rows": len(samples),
                "target": samples.target,
                "features": samples.schema.names,
                "simulated": outcome.simulated,
            },
            "protocol": asdict(outcome.protocol)
            | {"group": samples.group_columns, "applies_to": wording.applies_to(outcome)},
            "models": [self._model_dict(name) for name in self.table.index],
            "default": self.default,
            "failed": [{"name": name, "reason": why} for name, why in outcome.failed.items()],
            "skipped": [{"name": name, "reason": why} for name, why in outcome.skipped.items()],
            "verdict": asdict(self.verdict),
            "test": outcome.test and {"name": outcome.test.name, "rows": len(outcome.test.y)},
            "by": self.by_category,
            "grouped_check": outcome.grouped_check and asdict(outcome.grouped_check),
            "warnings": wording.warnings(outcome),
            "notes": wording.notes(outcome),
        }
        return dict(plain(content))

    def _model_dict(self, name: str) -> dict[str, Any]:
        outcome, row = self.outcome, self.table.loc[name]
        content = {"name": name, "kind": row["kind"]}
        for part in ("cv", "final_fit", "test", "unnested", "caret"):
            prefix = f"{part}_"
            if found := {k.removeprefix(prefix): v for k, v in row.items() if k.startswith(prefix)}:
                content[part] = found
        if name in outcome.stack.blends:
            content |= asdict(outcome.stack.blends[name])
        if name in outcome.members:
            content["settings"] = self.settings[name]
            content["search"] = outcome.entrants[name].search.name
            content["candidates"] = len(outcome.cv.trials[name])
        return content
