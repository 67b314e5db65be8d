"""How much the default model relies on each feature, measured on held-out rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from ensemblr.display.document import Block, Column, Grid, Heading, Paragraph, style_for
from ensemblr.engine.runner import Runner
from ensemblr.engine.worker import on_one_thread
from ensemblr.errors import cause
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.model.building import predictor_of
from ensemblr.model.effects import Importance
from ensemblr.model.measuring import held_out_importance

MOST_SHOWN = 20


@dataclass(frozen=True)
class Importances:
    """By target. `failed` says why any has none."""

    measured: dict[str, Importance] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)

    @classmethod
    def measure(cls, evaluations: list[Evaluation], runner: Runner) -> Self:
        found = cls()
        for each in evaluations:
            try:
                found.measured[each.samples.target] = _importance(each, runner)
            except Exception as error:  # shuffled rows can upset a plugin's estimator in any way
                found.failed[each.samples.target] = cause(error)
        return found

    @property
    def by_target(self) -> Mapping[str, pd.DataFrame]:
        """The `rise` in error and its `sd` between shuffles, by feature, largest first."""
        return {
            target: pd.DataFrame(
                {"rise": np.array(own.rise)[:, 0], "sd": np.array(own.sd)[:, 0]},
                pd.Index(own.features, name="feature"),
            )
            for target, own in self.measured.items()
        }

    def to_frame(self) -> pd.DataFrame:
        frames = [own.reset_index().assign(target=name) for name, own in self.by_target.items()]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    def blocks(self, error_name: str) -> list[Block]:
        blocks: list[Block] = [
            Paragraph(f"Importance could not be measured for {target} ({why}).", important=True)
            for target, why in self.failed.items()
        ]
        for target, every in self.by_target.items():
            table = every[: max(5, MOST_SHOWN // len(self.measured))]
            which = f" (the first {len(table)})" if len(table) < len(every) else ""
            style = style_for([table["rise"].abs().max()])
            columns = [
                Column("feature", list(table.index)),
                Column.of_numbers("rise", table["rise"], style=style),
                Column.of_numbers("SD", table["sd"], style=style),
            ]
            heading = f"Rise in the {error_name} for {target} when a feature is shuffled{which}"
            blocks += [Heading(heading), Grid(columns)]
        return blocks


def _importance(evaluation: Evaluation, runner: Runner) -> Importance:
    by_fold = list(zip(evaluation.cv.inner, evaluation.stack.fold_ensembles, strict=True))
    predictor = predictor_of(evaluation, None, None)
    measure = partial(held_out_importance, predictor, evaluation.run, by_fold, runner)
    found: Importance = on_one_thread(measure)
    return found
