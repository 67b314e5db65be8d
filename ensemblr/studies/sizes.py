"""How many learners does an ensemble need? One evaluation, stacked again in every way."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from ensemblr.display.document import Block, Column, Grid, Heading, Paragraph, number
from ensemblr.engine.runner import Runner
from ensemblr.errors import InputError, RunError
from ensemblr.evaluation.choices import Stack, with_ensembles
from ensemblr.evaluation.describing import details, sections, wording
from ensemblr.evaluation.describing.analysis import Sections
from ensemblr.evaluation.describing.scores import score_table
from ensemblr.evaluation.describing.verdict import Verdict
from ensemblr.evaluation.evaluate import Evaluation, evaluate_run, open_run
from ensemblr.evaluation.held_out import HeldOut
from ensemblr.evaluation.set_aside import Selected
from ensemblr.options.groups import Options
from ensemblr.plugin.registry import Registry
from ensemblr.plugin.stacker import Stacker
from ensemblr.studies.study import ADJUSTMENT, Study
from ensemblr.task.task import Task


def run_sizes(
    selected: Sequence[Selected], options: Options, registry: Registry, runner: Runner
) -> "SizesStudy":
    # A slip in the last dataset must not wait for the first one's fits.
    runs = [open_run(each, options, registry, runner) for each in selected]
    if len({run.task.name for run in runs}) > 1:
        raise InputError("The targets of study sizes must be all numbers, or all classes.")
    if any(len(run.members) < 2 for run in runs):
        raise InputError("study sizes needs at least 2 learners, besides the baselines.")
    evaluations = [
        evaluate_run(each, run, options) for each, run in zip(selected, runs, strict=True)
    ]
    for evaluation in evaluations:
        if len(evaluation.members) < 2:
            reasons = " ".join(wording.warnings(evaluation))
            raise RunError(f"{evaluation.label}: fewer than 2 learners are left. {reasons}")
    return SizesStudy(evaluations, options, list(registry.stackers.values()))


class SizesStudy(Study):
    """`table` has a row for each dataset, stacker and size. Size 1 is the top-ranked learner."""

    kind, question = "sizes", "How large an ensemble?"
    table_names = ("sizes", "scores", "members", "correlations", "stability", "comparisons")

    def __init__(
        self, evaluations: Sequence[Evaluation], options: Options, stackers: Sequence[Stacker]
    ) -> None:
        super().__init__(evaluations, options)
        self.stackers = [each.name for each in stackers]
        self.by_label = dict(zip(self.labels, evaluations, strict=True))
        self.scores = {label: score_table(o) for label, o in self.by_label.items()}
        self._predicted: dict[tuple[str, str], HeldOut] = {}
        rows, sentences, comparisons = [], [], []
        for label, evaluation in self.by_label.items():
            for weighing in stackers:
                stacker, stack = weighing.name, evaluation.cv.stack(evaluation.members, weighing)
                predicted = self._predicted[label, stacker] = _by_size(evaluation, stack)
                table = _score(evaluation, stack, predicted)
                best = min(table.index, key=predicted.error)
                pairs = [(name, best) for name in table.index if name != best]
                found = predicted.compare_all(pairs, "best size")
                worse = {each.model for each in found if each.finding == "worse"}
                enough = next(name for name in table.index if name not in worse)
                table = table.assign(
                    p_against_best=pd.Series({each.model: each.p for each in found}),
                    best=table.index == best,
                    smallest_enough=table.index == enough,
                )
                rows.append(table.reset_index().assign(stacker=stacker, dataset=label))
                if stacker == evaluation.protocol.stacker:
                    comparisons += found
                    sentences.append(_finding(label, stacker, predicted, best, enough))
        self.table = pd.concat(rows, ignore_index=True)
        caution = "Differences too small for these rows to show may remain."
        self._verdict = Verdict(" ".join([*sentences, caution]), comparisons)

    @cached_property
    def members(self) -> pd.DataFrame:
        """How often each learner is ranked first and chosen, and with what weight."""
        return self._gather(lambda _, evaluation: details.membership(evaluation))

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Between the learners' held-out errors, a row for each pair."""

        def pairs(_: str, evaluation: Evaluation) -> pd.DataFrame:
            square = details.error_correlation(evaluation)
            return square.melt(var_name="other", value_name="correlation", ignore_index=False)

        return self._gather(pairs)

    @cached_property
    def stability(self) -> pd.DataFrame:
        """The mean, SD and coefficient of variation of each model's per-fold error."""
        return self._gather(lambda label, o: details.stability(o, list(self.scores[label].index)))

    @cached_property
    def predictions(self) -> pd.DataFrame:
        frames = []
        for label, evaluation in self.by_label.items():
            singles = [name for name, kind in evaluation.kinds.items() if kind != "ensemble"]
            own = evaluation.held_out.to_frame(evaluation.samples.rows, singles)
            frames.append(own.assign(stacker="", dataset=label))
            for stacker in self.stackers:
                own = self._predicted[label, stacker].to_frame(evaluation.samples.rows)
                frames.append(own.assign(stacker=stacker, dataset=label))
        return pd.concat(frames, ignore_index=True)

    def details(self) -> dict[str, pd.DataFrame]:
        return {
            "scores": self._gather(lambda label, _: self.scores[label]),
            "members": self.members,
            "correlations": self.correlations,
            "stability": self.stability,
        }

    def findings(self) -> Sections:
        main: list[Block] = []
        blocks: list[Block] = []
        for label, evaluation in self.by_label.items():
            table, sizes = self.scores[label], self.table[self.table["dataset"] == label]
            metrics = sections.metric_columns(evaluation.task, table, "cv", "final_fit")
            steadiness = self.stability[self.stability["dataset"] == label]
            title = self.task.error_title
            main += [Heading(f"{label}: {title} by size and stacker"), _size_grid(sizes, self.task)]
            blocks += [
                Heading(f"{label}: learners and {evaluation.protocol.stacker} ensembles"),
                sections.model_grid(table, evaluation.default, metrics),
                Heading(f"Members of {evaluation.default}"),
                _member_grid(details.membership(evaluation)),
                Heading("Correlation of the learners' held-out errors"),
                _correlation_grid(details.error_correlation(evaluation)),
                Heading(f"Spread of the {title} between folds"),
                _stability_grid(steadiness, self.task),
            ]
        marks = (
            "< The smallest size that scores about as well as that stacker's best. Size 1 is "
            "whichever learner ranks first."
        )
        key = (
            "* The default model. CoV is SD / mean: compare models by the column for the same "
            "folds. The last column pools all repeats and splits them again, as caretEnsemble 2 "
            "does for a stack, which makes any model look steadier."
        )
        return {"main": [*main, Paragraph(marks)], "details": [*blocks, Paragraph(key)]}

    def procedure(self) -> str:
        return (
            f"Every size and stacker ({', '.join(self.stackers)}) was built from the same fits, "
            f"scored on the same folds, and compared with that stacker's best size. {ADJUSTMENT}"
        )

    def _gather(self, make: Callable[[str, Evaluation], pd.DataFrame]) -> pd.DataFrame:
        frames = [make(k, o).reset_index().assign(dataset=k) for k, o in self.by_label.items()]
        return pd.concat(frames, ignore_index=True)


def _by_size(evaluation: Evaluation, stack: Stack) -> HeldOut:
    """Held-out predictions. `ens1` is the learner that each outer fold's own ranking puts first."""
    plan = evaluation.cv.plan
    rankings = stack.fold_ensembles or [stack.ensembles] * len(plan.outer)
    first = np.array([evaluation.members.index(next(iter(b["ens2"].weights))) for b in rankings])
    table = np.array([stack.held_out.predicted[name] for name in evaluation.members])
    single = table[first[plan.held_out_splits], np.arange(table.shape[1])]
    return HeldOut(
        plan, {"ens1": single} | {name: stack.held_out.predicted[name] for name in stack.ensembles}
    )


def _score(evaluation: Evaluation, stack: Stack, held_out: HeldOut) -> pd.DataFrame:
    samples, task = evaluation.samples, evaluation.task
    members = {name: evaluation.fitted[name].predict(samples.X) for name in evaluation.members}
    final = with_ensembles(members, stack.ensembles, evaluation.cv.final)
    final["ens1"] = final[details.ranked_members(evaluation)[0]]
    rows = []
    for size, name in enumerate(held_out.predicted, 1):
        scores = task.scores(samples.y, final[name])
        fit = {f"final_fit_{metric}": scores[metric] for metric in task.metrics}
        rows.append({"model": name, "size": size} | held_out.summary(name) | fit)
    return pd.DataFrame(rows).set_index("model")


def _finding(label: str, stacker: str, held_out: HeldOut, best: str, enough: str) -> str:
    def size(name: str) -> str:
        words = "the top-ranked learner alone" if name == "ens1" else name
        return f"{words} (CV {held_out.task.error_title} {number(held_out.error(name))})"

    start = f"On {label}, with {stacker} weights, the best size is {size(best)}"
    if enough != best:
        return f"{start}, and {size(enough)} scores about as well."
    return f"{start}." if best == "ens1" else f"{start}, and every smaller one is worse."


def _size_grid(sizes: pd.DataFrame, task: Task) -> Grid:
    columns = [Column.of_numbers("size", sizes["size"].unique(), style=".0f")]
    for stacker, own in sizes.groupby("stacker", sort=False):
        cv = Column.of_numbers("CV", own[f"cv_{task.error}"])
        marks = np.where(own["smallest_enough"], " <", "  ")
        columns += [
            Column("CV", [a + b for a, b in zip(cv.cells, marks, strict=True)], True, stacker),
            Column.of_numbers("final", own[f"final_fit_{task.error}"], stacker),
        ]
    return Grid(columns)


def _member_grid(table: pd.DataFrame) -> Grid:
    over_folds = [
        Column.of_numbers("ranked first", table["ranked_first"], "folds", ".0%"),
        Column.of_numbers("chosen", table["chosen"], "folds", ".0%"),
        Column.of_numbers("mean", table["mean_weight"], "weight", ".2f"),
        Column.of_numbers("SD", table["sd_weight"], "weight", ".2f"),
    ]
    nested = table["chosen"].notna().any()
    final = Column.of_numbers("final fit", table["final_weight"], "weight", ".2f")
    return Grid([Column("learner", list(table.index)), *(over_folds if nested else []), final])


def _correlation_grid(square: pd.DataFrame) -> Grid:
    """Columns go by number, so that ten learners fit a terminal."""
    names = [f"{at} {name}" for at, name in enumerate(square.index, 1)]
    columns = [Column.of_numbers(str(at), square[n], style=".2f") for at, n in enumerate(square, 1)]
    return Grid([Column("learner", names), *columns])


def _stability_grid(table: pd.DataFrame, task: Task) -> Grid:
    return Grid(
        [
            Column("model", list(table["model"])),
            Column.of_numbers("mean", table[f"mean_{task.error}"], "same folds"),
            Column.of_numbers("SD", table[f"sd_{task.error}"], "same folds"),
            Column.of_numbers("CoV", table["cov"], "same folds", ".3f"),
            Column.of_numbers("CoV", table["resplit_cov"], "split again", ".3f"),
        ]
    )
