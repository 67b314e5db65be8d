"""An analysis, with what a report adds to it: the data's statistics and feature importance."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

import pandas as pd

from ensemblr.evaluation.describing.analysis import Analysis, Sections
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.report import descriptive
from ensemblr.report.importance import Importances
from ensemblr.task.task import Task

Kind = TypeVar("Kind", bound=Analysis, covariant=True)
TABLE_NAMES = ("data", "importance")


@dataclass(frozen=True, eq=False)
class Report(Generic[Kind]):
    analysis: Kind
    importances: Importances = field(default_factory=Importances)

    @cached_property
    def by_label(self) -> dict[str, Evaluation]:
        """One for each target or dataset."""
        return dict(zip(self.analysis.labels, self.analysis.evaluations, strict=True))

    @property
    def first(self) -> Evaluation:
        return self.analysis.evaluations[0]

    @property
    def has_several(self) -> bool:
        return len(self.analysis.evaluations) > 1

    @property
    def task(self) -> Task:
        return self.first.task

    @property
    def error_name(self) -> str:
        """As it stands in a sentence; a column's title can be shorter."""
        return {"brier": "Brier score"}.get(self.task.error, self.task.error_title)

    @property
    def simulated(self) -> bool:
        return any(each.simulated for each in self.analysis.evaluations)

    @cached_property
    def datasets(self) -> list[descriptive.UsedData]:
        return descriptive.used_data(self.by_label)

    @cached_property
    def sections(self) -> Sections:
        data = [block for each in self.datasets for block in each.blocks()]
        return self.analysis.sections() | {
            "importance": self.importances.blocks(self.error_name),
            "data": data,
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        data = pd.concat([each.statistics for each in self.datasets], ignore_index=True)
        return self.analysis.tables() | {"data": data, "importance": self.importances.to_frame()}
