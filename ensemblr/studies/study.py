"""What the studies share: their defaults, their notes and the frame of what they print."""

from abc import abstractmethod
from dataclasses import asdict, replace
from numbers import Integral
from typing import Any, ClassVar

import pandas as pd

from ensemblr.data import Samples
from ensemblr.display.data_formats import plain
from ensemblr.display.document import Paragraph
from ensemblr.evaluation.describing import as_json, sections, summary, wording
from ensemblr.evaluation.describing.analysis import Analysis, Sections
from ensemblr.evaluation.describing.verdict import Verdict
from ensemblr.options.groups import Options
from ensemblr.task.task import Task

ADJUSTMENT = (
    "The p-values are adjusted upwards by Holm's method, so that the chance of any false finding "
    "among those comparisons stays at 5%."
)


class Study(Analysis):
    """`evaluations` are the plain ones that it builds on, one for each dataset."""

    question: ClassVar[str]
    table: pd.DataFrame
    _verdict: Verdict

    @abstractmethod
    def findings(self) -> Sections:
        """The tables, with their headings. One of them is "main"."""

    @abstractmethod
    def procedure(self) -> str:
        """What the study did beyond the plain evaluation."""

    @abstractmethod
    def details(self) -> dict[str, pd.DataFrame]:
        """The further tables, by name."""

    @property
    def task(self) -> Task:
        return self.evaluations[0].task

    def method(self) -> str:
        protocols = self.of_each(lambda evaluation: [wording.protocol_text(evaluation)])
        return " ".join([*protocols, self.procedure()])

    @property
    def verdict(self) -> Verdict:
        return self._verdict

    @property
    def title(self) -> str:
        several = len(self.evaluations) > 1
        subject = ", ".join(self.labels) if several else wording.title(self.evaluations[0])
        return f"{self.question} {subject}"

    def sections(self) -> Sections:
        warnings = summary.warning_blocks(self.of_each(wording.warnings))
        return {
            "summary": [Paragraph(self.verdict.text), *warnings],
            **self.findings(),
            "notes": sections.notes(self.of_each(wording.notes)),
            "method": [Paragraph(self.method())],
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        comparisons = pd.DataFrame(map(asdict, self.verdict.comparisons))
        return {self.kind: self.table} | self.details() | {"comparisons": comparisons}

    def to_frame(self) -> pd.DataFrame:
        return self.table if "dataset" in self.table else self.table.assign(dataset=self.labels[0])

    def to_dict(self) -> dict[str, Any]:
        about = [as_json.about(evaluation) for evaluation in self.evaluations]
        content = {"study": self.kind, **about[0], "datasets": about, "table": self.table}
        ending = {"method": self.method(), "verdict": asdict(self.verdict)}
        return dict(plain(content | self.details() | ending))


def with_fewer_repeats(options: Options, samples: Samples, repeats: int) -> Options:
    """A study multiplies the work. It saves on repeats, as a test's power lies in the folds."""
    fixed = samples.fold_labels is not None or samples.time is not None
    if fixed or options.repeats or not isinstance(options.folds, Integral | None):
        return options
    return replace(options, repeats=repeats)


def with_fewer_folds(options: Options, samples: Samples, folds: int) -> Options:
    if options.folds is not None or samples.fold_labels is not None or samples.time is not None:
        return options
    units = len(samples) if samples.groups is None else len(set(samples.groups))
    return replace(options, folds=folds) if units > folds else options
