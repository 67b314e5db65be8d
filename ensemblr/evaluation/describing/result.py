"""What `evaluate` returns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import pandas as pd

from ensemblr.data.names import NameIndex
from ensemblr.display.data_formats import plain
from ensemblr.display.document import Block, Document, Heading, Paragraph
from ensemblr.display.phrases import quoted
from ensemblr.errors import InputError, unknown
from ensemblr.evaluation.describing import as_json, details, scores, sections, summary, wording
from ensemblr.evaluation.describing.analysis import Analysis, Sections
from ensemblr.evaluation.describing.verdict import Verdict, reach_verdict
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.options.groups import Options


class Result(Analysis):
    """The comparison of learners, ensembles and baselines on one table.

    With several targets, `result["yield"]` is that target's own result, and `table` has a row for
    each target. `failed_targets` says why any of them has no result.
    """

    kind = "evaluate"
    table_names = (
        "targets", "scores", "folds", "members", "candidates", "by_category", "comparisons"
    )  # fmt: skip

    def __init__(
        self,
        evaluations: Sequence[Evaluation],
        options: Options,
        failed_targets: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(evaluations, options)
        self.failed_targets = dict(failed_targets or {})
        self.has_several = len(self.evaluations) + len(self.failed_targets) > 1

    @cached_property
    def by_target(self) -> dict[str, "Result"]:
        return {
            each.samples.target: Result([each], self.options) if self.has_several else self
            for each in self.evaluations
        }

    def __getitem__(self, target: str) -> "Result":
        names = NameIndex([*self.by_target, *self.failed_targets])
        if not (found := names.matches(str(target))):
            raise unknown("target", target, names.names)
        if found[0] in self.failed_targets:
            raise InputError(f"{found[0]} has no result: {self.failed_targets[found[0]]}")
        return self.by_target[found[0]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.by_target)

    @property
    def evaluation(self) -> Evaluation:
        """That of the only target."""
        if self.has_several:
            first = next(iter(self))
            raise InputError(f"This result has several targets. Pick one, as in result[{first!r}].")
        return self.evaluations[0]

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row per model, indexed by name, lowest CV error first; or one per target."""
        if not self.has_several:
            return scores.score_table(self.evaluation)
        rows = {target: own._as_one_row() for target, own in self.by_target.items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("target")

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """model, repeat, fold, row, observed, predicted. The rows of a test set have fold −1."""
        if self.has_several:
            return self._stacked({name: own.predictions for name, own in self.by_target.items()})
        return scores.all_predictions(self.evaluation, list(self.table.index))

    @cached_property
    def by_category(self) -> pd.DataFrame | None:
        """With `by`, each model's CV scores within each category."""
        if not self.has_several:
            return scores.scores_by_category(self.evaluation, list(self.table.index))
        each = {target: own.by_category for target, own in self.by_target.items()}
        return self._stacked(each) if self.options.by else None

    @cached_property
    def verdict(self) -> Verdict:
        if not self.has_several:
            return reach_verdict(self.evaluation)
        each = {target: own.verdict for target, own in self.by_target.items()}
        text = " ".join(f"For {target}, {own.text}" for target, own in each.items())
        return Verdict(text, [found for own in each.values() for found in own.comparisons])

    @property
    def default(self) -> str:
        """The model that `fit` saves."""
        return self.evaluation.default

    @property
    def weights(self) -> dict[str, dict[str, float]]:
        """Each ensemble's members and their weights in the final fit."""
        return {name: each.weights for name, each in self.evaluation.stack.ensembles.items()}

    @property
    def settings(self) -> dict[str, dict[str, Any]]:
        """Each learner's tuned and fixed settings in the final fit."""
        evaluation = self.evaluation
        return {name: sections.chosen_settings(evaluation, name) for name in evaluation.members}

    @property
    def failed(self) -> dict[str, str]:
        """The learners that failed, and why; with several targets, the targets that did."""
        return self.failed_targets if self.has_several else self.evaluation.run.failed

    @property
    def title(self) -> str:
        if self.has_several:
            return f"{self.evaluations[0].label}: targets {wording.joined(list(self))}"
        return wording.title(self.evaluation)

    def sections(self, full: bool = True) -> Sections:
        if self.has_several:
            return self._sections_of_several(full)
        evaluation, table = self.evaluation, self.table
        shown = table if full else sections.without_smaller_ensembles(evaluation, table)
        method = wording.protocol_text if full else wording.protocol_line
        found: Sections = {
            "summary": summary.summary(evaluation, table, self.verdict),
            "main": sections.scores(evaluation, shown),
            "sizes": sections.sizes(evaluation, table) if len(shown) < len(table) else [],
            "test": sections.test(evaluation, shown),
            "by": sections.by_category(evaluation, self.by_category),
        }
        if full:
            found["intervals"] = sections.uncertainty(evaluation, table)
            found["weights"] = sections.weights(evaluation)
            found["settings"] = sections.settings(evaluation)
        found["notes"] = sections.notes(wording.notes(evaluation))
        return found | {"method": [Paragraph(method(evaluation))]}

    def document(self) -> Document:
        full = getattr(self.options, "full", False)
        closing = {} if full else {"next": summary.next_step(self.options)}
        return self._document_of(self.sections(full) | closing)

    def notices(self) -> list[str]:
        return [*self._failures(), *super().notices()]

    def tables(self) -> dict[str, pd.DataFrame]:
        if not self.has_several:
            found = {"scores": self.to_frame()} | details.tables(self.evaluation, self.table)
            if self.by_category is not None:
                found["by_category"] = self.by_category
            return found | {"comparisons": pd.DataFrame(map(asdict, self.verdict.comparisons))}
        each = {target: own.tables() for target, own in self.by_target.items()}
        names = dict.fromkeys(name for own in each.values() for name in own)
        return {"targets": self.to_frame()} | {
            name: self._stacked({target: own[name] for target, own in each.items() if name in own})
            for name in names
        }

    def to_frame(self) -> pd.DataFrame:
        table, first = self.table.reset_index(), self.evaluations[0]
        marks = {} if self.has_several else {"default": table["model"] == self.default}
        return table.assign(**marks, protocol=first.protocol.name, dataset=first.label)

    def to_dict(self) -> dict[str, Any]:
        if self.has_several:
            targets = {target: own.to_dict() for target, own in self.by_target.items()}
            return {"targets": targets, "failed": as_json.reasons(self.failed_targets)}
        content = {
            "models": [as_json.model(self.evaluation, row) for _, row in self.table.iterrows()],
            "default": self.default,
            "verdict": asdict(self.verdict),
            "by": self.by_category,
        }
        return dict(plain(as_json.about(self.evaluation) | content))

    def _as_one_row(self) -> dict[str, Any]:
        table, error = self.table, f"cv_{self.evaluation.task.error}"
        own = table.loc[self.default].filter(regex="^(cv|final_fit|test)_")
        best = next(iter(table.index[table["kind"] == "learner"]), self.default)
        return (
            {"rows": len(self.evaluation.samples), "model": self.default}
            | dict(own)
            | {"best_learner": best, f"best_learner_{error}": table.loc[best, error]}
        )

    def _sections_of_several(self, full: bool) -> Sections:
        first, warnings = self.evaluations[0], self._failures() + self.of_each(wording.warnings)
        opening = self.of_each(lambda each: [f"Predicted from {summary.features_text(each)}."])
        opening += self.of_each(
            lambda each: [f"The CV scores are for {wording.applies_to(each.run)}."]
        )
        if unskilled := [t for t, own in self.by_target.items() if not own.verdict.shows_skill]:
            opening.append(f"The model does not clearly beat the baseline for {quoted(unskilled)}.")
        else:
            opening.append("Each target has its own ensemble, and each beats the baseline.")
        found: Sections = {
            "summary": [Paragraph(" ".join(opening)), *summary.warning_blocks(warnings)],
            "main": sections.targets(first.task, self.table),
        }
        for target, own in self.by_target.items() if full else ():
            parts = (
                each for name, each in own.sections().items() if name not in ("notes", "method")
            )
            blocks: list[Block] = [block for part in parts for block in part]
            found[f"target {target}"] = [Heading(own.title), *blocks]
        method = wording.protocol_text if full else wording.protocol_line
        found["notes"] = sections.notes(self.of_each(wording.notes))
        return found | {"method": [Paragraph(" ".join(self.of_each(lambda each: [method(each)])))]}

    def _failures(self) -> list[str]:
        return [f"The target {name} failed: {why}" for name, why in self.failed_targets.items()]

    @staticmethod
    def _stacked(frames: dict[str, pd.DataFrame]) -> pd.DataFrame:
        named = [frame.assign(target=target) for target, frame in frames.items()]
        return pd.concat(named, ignore_index=True)
