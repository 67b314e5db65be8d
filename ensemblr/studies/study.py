"""What the studies share: their defaults, their notes and the frame of what they print."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats
from ensemblr.data import Samples
from ensemblr.display.data_formats import plain
from ensemblr.display.document import Block, Bullets, Document, Heading, Paragraph
from ensemblr.display.presentable import Presentable
from ensemblr.evaluation import wording
from ensemblr.evaluation.fold_errors import FoldErrors
from ensemblr.evaluation.options import Options
from ensemblr.evaluation.outcome import Outcome
from ensemblr.evaluation.result import Result
from ensemblr.evaluation.verdict import Verdict
from ensemblr.task.metrics import scores

HOLM = "Holm's adjustment"


class Study(Presentable):
    """`outcomes` are the plain evaluations that it builds on, one for each dataset.

    `options` are as the user gave them, and `own` are those that only this study takes.
    """

    name: ClassVar[str]
    question: ClassVar[str]
    adjustment: ClassVar[str] = HOLM
    table: pd.DataFrame
    verdict: Verdict

    def __init__(self, outcomes: Sequence[Outcome], options: Options, own: dict[str, Any]) -> None:
        self.outcomes, self.options, self.own = list(outcomes), options, own

    @abstractmethod
    def sections(self) -> list[Block]:
        """The tables, with their headings."""

    @abstractmethod
    def method(self) -> str:
        """What the study did, beyond the protocol."""

    @abstractmethod
    def details(self) -> dict[str, pd.DataFrame]:
        """The further tables, by name."""

    @property
    @abstractmethod
    def predictions(self) -> pd.DataFrame:
        """Every held-out prediction."""

    @property
    def labels(self) -> list[str]:
        """The datasets' names, numbered where two are alike."""
        names = [outcome.label for outcome in self.outcomes]
        return [f"{n} #{at}" if names.count(n) > 1 else n for at, n in enumerate(names, 1)]

    def document(self) -> Document:
        notes = self._of_each(wording.notes)
        listed: list[Block] = [Heading("Notes"), Bullets(notes)]
        blocks: list[Block] = [
            *(Paragraph(f"Warning: {w}", important=True) for w in self._of_each(wording.warnings)),
            *self.sections(),
            *(listed if notes else []),
            Paragraph(self.method()),
            Heading("Verdict"),
            Paragraph(self.verdict.text),
        ]
        several = len(self.outcomes) > 1
        subject = ", ".join(self.labels) if several else wording.title(self.outcomes[0])
        return Document(f"{self.question} {subject}", blocks)

    def notices(self) -> list[str]:
        return self._of_each(wording.warnings) + self._of_each(wording.notes)

    def to_frame(self) -> pd.DataFrame:
        return self.named(self.table)

    def named(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With the dataset in every row."""
        return frame if "dataset" in frame else frame.assign(dataset=self.labels[0])

    def to_dict(self) -> dict[str, Any]:
        shared = ("dataset", "protocol", "failed", "skipped", "warnings", "notes")
        results = [Result(outcome).to_dict() for outcome in self.outcomes]
        about = [{key: result[key] for key in shared} for result in results]
        content = {"study": self.name, **about[0], "datasets": about, "table": self.table}
        ending = {"method": self.method(), "verdict": asdict(self.verdict)}
        return dict(plain(content | self.details() | ending))

    def _of_each(self, sentences: Callable[[Outcome], list[str]]) -> list[str]:
        """A sentence that holds for every dataset stands once. The others name theirs."""
        found = [sentences(outcome) for outcome in self.outcomes]
        shared = [text for text in found[0] if all(text in own for own in found)]
        return shared + [
            f"{label}: {text}"
            for label, own in zip(self.labels, found, strict=True)
            for text in own
            if text not in shared
        ]


def with_fewer_repeats(options: Options, samples: Samples, repeats: int) -> Options:
    """A study multiplies the work. It saves on repeats, as a test's power lies in the folds."""
    run = options.run
    fixed = samples.fold_labels is not None or samples.time is not None
    if fixed or run.repeats is not None or np.ndim(run.folds) or isinstance(run.folds, str):
        return options
    return options._replace(run=replace(run, repeats=repeats))


def cv_scores(outcome: Outcome, predicted: Floats) -> dict[str, float]:
    """The CV metrics and the RMSE's interval, for predictions on the outcome's own folds."""
    plan, observed = outcome.cv.plan, outcome.observed
    found = scores(observed, predicted, plan.held_out_repeats)
    factor = errors_of(outcome, {"": predicted}).interval_factor("")
    return {f"cv_{metric}": found[metric] for metric in ("r2", "rmse", "nrmse", "mae")} | {
        "cv_rmse_low": found["rmse"] / factor,
        "cv_rmse_high": found["rmse"] * factor,
    }


def errors_of(outcome: Outcome, predicted: dict[str, Floats]) -> FoldErrors:
    squares = {name: (values - outcome.observed) ** 2 for name, values in predicted.items()}
    return FoldErrors(outcome.cv.plan, squares)


def with_predictions(outcome: Outcome, predicted: dict[str, Floats]) -> Outcome:
    """The outcome with other held-out predictions on the same folds."""
    return replace(outcome, stack=replace(outcome.stack, predicted=predicted))
