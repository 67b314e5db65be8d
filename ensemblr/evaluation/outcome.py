"""Everything that an evaluation computed, before any of it is scored or worded."""

from dataclasses import dataclass

from ensemblr.arrays import Floats
from ensemblr.data import Audit, Samples
from ensemblr.engine.fitted import FittedLearner
from ensemblr.evaluation.entrants import Entrant
from ensemblr.evaluation.formulas import Formula
from ensemblr.evaluation.grouped_check import GroupedCheck
from ensemblr.evaluation.held_out import CrossValidation, Stack
from ensemblr.evaluation.options import Options
from ensemblr.evaluation.protocol import Protocol
from ensemblr.evaluation.set_aside import TestSet
from ensemblr.evaluation.source import labelled


@dataclass(frozen=True, eq=False, repr=False)
class Outcome:
    samples: Samples
    simulated: bool
    options: Options
    protocol: Protocol
    entrants: dict[str, Entrant]  # those that ran to the end
    formulas: list[Formula]
    kinds: dict[str, str]  # every model of the table: "learner", "ensemble" or "baseline"
    default: str
    cv: CrossValidation
    stack: Stack
    fitted: dict[str, FittedLearner]
    final_fit: dict[str, Floats]  # by model, predictions for the samples that it was fitted on
    test: TestSet | None
    on_test: dict[str, Floats]
    audit: Audit
    grouped_check: GroupedCheck | None
    failed: dict[str, str]
    skipped: dict[str, str]
    warnings: dict[str, str]

    @property
    def label(self) -> str:
        return labelled(self.samples.name, self.simulated)

    @property
    def observed(self) -> Floats:
        """The target in each of the plan's cells."""
        return self.cv.final.observed

    @property
    def members(self) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind == "learner"]
