"""What a result and a study share, and all that a report needs of either."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar

import pandas as pd

from ensemblr.display.document import Block, Document
from ensemblr.display.presentable import Presentable
from ensemblr.evaluation.describing import wording
from ensemblr.evaluation.describing.verdict import Verdict
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.options.groups import Options

Sections = dict[str, list[Block]]


class Analysis(Presentable):
    """`evaluations` has one for each target or dataset. `options` are as the user gave them."""

    kind: ClassVar[str]  # the command's last word
    table_names: ClassVar[tuple[str, ...]] = ()  # every name that `tables()` may use
    has_own_models: ClassVar[bool] = False  # in place of the evaluations'; `procedure` names them

    def __init__(self, evaluations: Sequence[Evaluation], options: Options) -> None:
        self.evaluations, self.options = list(evaluations), options

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def verdict(self) -> Verdict: ...

    @property
    @abstractmethod
    def predictions(self) -> pd.DataFrame:
        """Every held-out prediction."""

    @abstractmethod
    def sections(self) -> Sections:
        """All that there is to show, in order and by name. "summary" is the answer in words, "main"
        the table for a paper, and "method" says how it was found."""

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """The numbers behind the sections, by name, at full precision."""

    def procedure(self) -> str:
        """What was done beyond the plain evaluations, for the methods of a report."""
        return ""

    @property
    def labels(self) -> list[str]:
        """What tells the evaluations apart: their targets, or their datasets, or a number."""
        targets = [each.samples.target for each in self.evaluations]
        if len(set(targets)) > 1 and len({each.selected.source for each in self.evaluations}) == 1:
            return targets
        names = [each.label for each in self.evaluations]
        return [f"{n} #{at}" if names.count(n) > 1 else n for at, n in enumerate(names, 1)]

    def document(self) -> Document:
        return self._document_of(self.sections())

    def notices(self) -> list[str]:
        return self.of_each(wording.warnings) + self.of_each(wording.notes)

    def of_each(self, sentences: Callable[[Evaluation], list[str]]) -> list[str]:
        """Each sentence once. One that does not hold for every evaluation names those it does."""
        holds_for: dict[str, list[str]] = {}
        for label, evaluation in zip(self.labels, self.evaluations, strict=True):
            for text in dict.fromkeys(sentences(evaluation)):
                holds_for.setdefault(text, []).append(label)
        shared = [text for text, own in holds_for.items() if len(own) == len(self.evaluations)]
        named = (f"{wording.joined(own)}: {t}" for t, own in holds_for.items() if t not in shared)
        return [*shared, *named]

    def _document_of(self, sections: Sections) -> Document:
        return Document(self.title, [block for blocks in sections.values() for block in blocks])
