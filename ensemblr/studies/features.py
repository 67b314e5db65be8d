"""Which measurements can be dropped? The model is refitted without them."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ensemblr.arrays import Ints
from ensemblr.data.names import NameIndex
from ensemblr.display.data_formats import plain
from ensemblr.display.document import Column, Grid, Heading, Paragraph, number
from ensemblr.display.phrases import counted
from ensemblr.engine.runner import Runner
from ensemblr.errors import InputError
from ensemblr.evaluation.describing import sections
from ensemblr.evaluation.describing.analysis import Sections
from ensemblr.evaluation.describing.verdict import Verdict
from ensemblr.evaluation.describing.wording import joined
from ensemblr.evaluation.evaluate import Evaluation, evaluate_run, open_run
from ensemblr.evaluation.held_out import HeldOut
from ensemblr.evaluation.set_aside import Selected
from ensemblr.options.declaring import as_strings
from ensemblr.options.groups import Options
from ensemblr.options.studies import FeaturesOptions
from ensemblr.plugin.registry import Registry
from ensemblr.studies import study
from ensemblr.studies.elimination import ONE_AT_A_TIME
from ensemblr.studies.refits import Path, Refits
from ensemblr.studies.stand_ins import linked_features

MOST_LEFT_OUT = 2 * ONE_AT_A_TIME  # on a wider table, only the leading features are left out singly
MOST_STAND_INS = 6  # sets
MOST_ROWS_FOR_TEN_FOLDS = 300
# A rise in error below the first share never matters, and one above the second always does.
NEGLIGIBLE, SUBSTANTIAL = 0.03, 0.10
_RISES = [("rise", "rise", ""), ("from", "rise_low", "95%"), ("to", "rise_high", "95%")]
_ALL = ""  # no feature has this name


def run_features(
    selected: Selected, options: FeaturesOptions, registry: Registry, runner: Runner
) -> "FeaturesStudy":
    samples, names = selected.samples, selected.samples.schema.names
    if len(names) < 2:
        raise InputError(f"study features needs at least 2 features, and there is only {names[0]}.")
    named = _read_sets(options.sets, selected)
    settled = study.with_fewer_repeats(options, samples, 1)
    if len(samples) > MOST_ROWS_FOR_TEN_FOLDS:
        settled = study.with_fewer_folds(settled, samples, 5)
    evaluation = evaluate_run(selected, open_run(selected, settled, registry, runner), settled)
    refits = Refits(evaluation, settled, registry)
    path = refits.path()

    singly = path.final[len(names) if len(names) <= MOST_LEFT_OUT else ONE_AT_A_TIME]
    linked = linked_features(samples.X, samples.categorical)
    linked = [each for each in linked if len(each) < len(names) and np.isin(each, singly).any()]
    sets = {
        "feature": {names[at]: np.array([at]) for at in singly},
        "set": named,
        "stand-ins": {
            joined([names[at] for at in each], most=4): each for each in linked[:MOST_STAND_INS]
        },
    }
    without = refits.without({name: each for own in sets.values() for name, each in own.items()})
    return FeaturesStudy(evaluation, options, path, sets, without)


def _read_sets(given: Any, selected: Selected) -> dict[str, Ints]:
    names, sets = selected.samples.schema.names, {}
    typed = (text.partition("=")[::2] for text in as_strings(given))
    for name, columns in given.items() if isinstance(given, Mapping) else typed:
        members = NameIndex(names).several(columns, "sets")
        if not 0 < len(members) < len(names) or not name.strip() or name.strip() in names:
            raise InputError(
                "--sets takes a new name and some of the features, but not all, such as "
                f"ultimate=C,H,N,S,O; got '{name}'."
            )
        sets[name.strip()] = np.array([names.index(member) for member in members])
    return sets


class FeaturesStudy(study.Study):
    """`table` has a row for each feature or set that was left out, and `path` one for each number
    of features. `selected` names the smallest set that scores about as well as all."""

    kind, question = "features", "Which measurements can be dropped?"
    table_names = ("features", "path", "chosen", "comparisons")

    def __init__(
        self,
        evaluation: Evaluation,
        options: Options,
        path: Path,
        sets: dict[str, dict[str, Ints]],
        without: HeldOut,
    ) -> None:
        super().__init__([evaluation], options)
        self._path, self._sets, self._names = path, sets, evaluation.samples.schema.names
        self._all, self._count = str(len(self._names)), _smallest_enough(path.held_out)
        everything = {_ALL: path.held_out.predicted[self._all]}
        self._without = HeldOut(without.plan, without.predicted | everything)
        self._error_of_all = path.held_out.error(self._all)
        self.selected = self._named(path.final[self._count])
        self.path = pd.DataFrame(
            {"features": count, **path.held_out.summary(str(count))}
            | {"selected": count == self._count, "names": self._named(columns)}
            for count, columns in path.final.items()
        )
        rows = [self._rise(name, kind) for kind, own in sets.items() for name in own]
        self.table = pd.DataFrame(rows).sort_values("rise", ascending=False, ignore_index=True)
        self.table["chosen"] = self.table["feature"].map(self.chosen.set_index("feature")["chosen"])
        self._verdict = self._judge(evaluation)

    @cached_property
    def chosen(self) -> pd.DataFrame:
        """For each feature, the share of the outer folds whose own selection kept it."""
        folds = self._path.by_fold[self._count]
        shares = np.bincount(np.concatenate(folds), minlength=len(self._names)) / len(folds)
        table = pd.DataFrame({"feature": self._names, "chosen": shares})
        return table.assign(selected=table["feature"].isin(self.selected))

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The default model's, for each number of features."""
        evaluation = self.evaluations[0]
        found = self._path.held_out.to_frame(evaluation.samples.rows)
        return found.assign(features=found["model"].astype(int), model=evaluation.default)

    @property
    def option(self) -> str:
        """The selection, to paste into `evaluate` or `fit`."""
        source = self.evaluations[0].selected.source
        typed = source.table.names.as_option("features", self.selected)
        # What --derive makes is a feature whether --features names it or not.
        unwanted = [name for name in source.derived if name not in self.selected]
        return f"{typed} {source.table.names.as_option('drop', unwanted)}" if unwanted else typed

    def details(self) -> dict[str, pd.DataFrame]:
        return {
            "path": self.path.assign(names=self.path["names"].str.join(", ")),
            "chosen": self.chosen,
        }

    def to_dict(self) -> dict[str, Any]:
        held_out, error = self._path.held_out, self.task.error
        answer = {
            "selected": self.selected,
            f"{error}_selected": held_out.error(str(self._count)),
            f"{error}_all": self._error_of_all,
            "option": self.option,
            "path": self.path,
        }
        return super().to_dict() | dict(plain(answer))

    def findings(self) -> Sections:
        table, path, task = self.table, self.path, self.task
        kinds = {"feature": "{}", "set": "{} (set)", "stand-ins": "{} together"}
        rises = [
            Column("left out", [kinds[row.kind].format(row.feature) for row in table.itertuples()]),
            Column.of_numbers(task.error_title, self._error_of_all + table["rise"], "CV"),
            *(
                Column.of_numbers(title, table[name] / self._error_of_all, group, ".0%")
                for title, name, group in _RISES
            ),
            Column(
                "kept it",
                ["" if pd.isna(c) else f"{c:.0%}" for c in table["chosen"]],
                True,
                "folds",
            ),
        ]
        kept: list[list[str]] = list(path["names"])
        lost = [
            joined([name for name in before if name not in after], most=2)
            for before, after in zip(kept[:1] + kept, kept, strict=False)
        ]
        steps = [
            Column("features", [f"{r.features}{' *' * r.selected}" for r in path.itertuples()]),
            *sections.metric_columns(task, path, "cv")[:1],
            Column.of_numbers(task.error_title, path[f"cv_{task.error}"], "CV"),
            *sections.interval_columns(task, path),
            Column("dropped at this step", lost),
        ]
        return {
            "main": [
                Heading("The rise in CV error when the model is refitted without each feature"),
                Grid(rises),
            ],
            "path": [
                Heading("From all the features down to one (* the selection)"),
                Grid(steps, marked=int(path["selected"].argmax())),
            ],
        }

    def sections(self) -> Sections:
        return super().sections() | {
            "next": [Paragraph("To use the selected features, add:"), Paragraph(self.option)]
        }

    def procedure(self) -> str:
        text = (
            "Within each outer training set, the ensemble was refitted at that set's settings and "
            "weights while features were dropped step by step. Each step dropped the feature that "
            "changed the predictions least when it was replaced by an estimate from the other "
            "features. So the rows that were scored took no part in choosing which features to "
            "keep; only how many to keep was chosen from those scores. The selected features come "
            "from the same steps on all rows. The intervals of the rises are paired t-intervals."
        )
        if len(self._names) > MOST_LEFT_OUT:
            text += f" Only the last {ONE_AT_A_TIME} features on that path were left out singly."
        return text

    def _named(self, columns: Ints) -> list[str]:
        return [self._names[at] for at in columns]

    def _rise(self, name: str, kind: str) -> dict[str, Any]:
        held_out = self._without
        low, high = held_out.difference_interval(name, _ALL)
        rise = held_out.error(name) - held_out.error(_ALL)
        return {"feature": name, "kind": kind, "rise": rise, "rise_low": low, "rise_high": high}

    def _judge(self, evaluation: Evaluation) -> Verdict:
        held_out, count, title = self._path.held_out, str(self._count), self.task.error_title
        error, of_all = number(held_out.error(count)), number(self._error_of_all)
        sentences = [
            f"{counted(self._count, 'feature')} of {len(self._names):,} "
            f"{'scores' if self._count == 1 else 'score'} about as well as all, or better: "
            f"{joined(self.selected, most=30)} (CV {title} {error}, against {of_all})."
        ]
        if count == self._all:
            sentences = [
                f"All {count} features are needed: with fewer, the CV {title} rises from {error}."
            ]
        baselines = [name for name in evaluation.fitted if evaluation.run.is_baseline(name)]
        both = HeldOut(
            held_out.plan, evaluation.held_out.predicted | {"selected": held_out.predicted[count]}
        )
        found = [both.compare("selected", name, "baseline") for name in baselines]
        if not Verdict("", found).shows_skill:
            sentences.append(
                "But that does not clearly beat the baseline, so the choice means little."
            )
        rises = self.table.set_index("feature")
        for name, columns in self._sets["stand-ins"].items():
            alone, together = rises["rise"].reindex(self._named(columns)).max(), rises.loc[name]
            if together["rise_low"] > 0 and together["rise"] > 2 * alone:
                sentences.append(
                    f"{name} stand in for each other: without any one of them the {title} rises "
                    f"by at most {max(alone, 0) / self._error_of_all:.0%}, but without them all by "
                    f"{together['rise'] / self._error_of_all:.0%}."
                )
        return Verdict(" ".join(sentences), found)


def _smallest_enough(held_out: HeldOut) -> int:
    """The fewest features that lose little against all of them, nor much against the best number.

    On a wide table all the features may score badly, and be too easy to match.
    """
    counts = sorted(held_out.predicted, key=int)
    every, best = counts[-1], min(counts, key=held_out.error)

    def is_enough(count: str) -> bool:
        error = held_out.error(count)
        if (
            error > (1 + SUBSTANTIAL) * held_out.error(best)
            and held_out.difference_interval(count, best)[0] > 0
        ):
            return False
        low, high = held_out.difference_interval(count, every)
        standard_error = (high - low) / 4
        chance = min(standard_error, SUBSTANTIAL * held_out.error(every))
        return error - held_out.error(every) <= max(NEGLIGIBLE * held_out.error(every), chance)

    return int(next(filter(is_enough, counts)))
