"""How many learners does an ensemble need? One evaluation, stacked again in every way."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from ensemblr.arrays import Floats
from ensemblr.display.document import Block, Column, Grid, Heading, Paragraph, number
from ensemblr.engine.runner import Runner
from ensemblr.errors import InputError, RunError
from ensemblr.evaluation import scoreboard, summary, wording
from ensemblr.evaluation.evaluate import evaluate_source, open_run
from ensemblr.evaluation.held_out import Stack
from ensemblr.evaluation.options import Options
from ensemblr.evaluation.outcome import Outcome
from ensemblr.evaluation.source import Source
from ensemblr.evaluation.stackers import STACKERS
from ensemblr.evaluation.verdict import Verdict, compare
from ensemblr.plugin.registry import Registry
from ensemblr.studies import members
from ensemblr.studies.study import Study, cv_scores, errors_of, with_predictions
from ensemblr.task.metrics import scores


def run_sizes(
    sources: Sequence[Source], options: Options, registry: Registry, runner: Runner
) -> "SizesStudy":
    for source in sources:  # a slip in the last dataset must not wait for the first one's fits
        if len(open_run(source, options, registry, runner)[0].members) < 2:
            raise InputError("study sizes needs at least 2 learners, besides the baselines.")
    outcomes = [evaluate_source(source, options, registry, runner) for source in sources]
    for outcome in outcomes:
        if len(outcome.members) < 2:
            reasons = " ".join(wording.warnings(outcome))
            raise RunError(f"{outcome.label}: fewer than 2 learners are left. {reasons}")
    return SizesStudy(outcomes, options)


class SizesStudy(Study):
    """`table` has a row for each dataset, stacker and size. Size 1 is the top-ranked learner."""

    name, question = "sizes", "How large an ensemble?"

    def __init__(self, outcomes: Sequence[Outcome], options: Options) -> None:
        super().__init__(outcomes, options, {})
        self.by_label = dict(zip(self.labels, outcomes, strict=True))
        self.scores = {label: scoreboard.score_table(o) for label, o in self.by_label.items()}
        self._predicted: dict[tuple[str, str], dict[str, Floats]] = {}
        rows, sentences, comparisons = [], [], []
        for label, outcome in self.by_label.items():
            for stacker in STACKERS:
                stack = outcome.cv.stack(outcome.members, stacker)
                predicted = self._predicted[label, stacker] = _by_size(outcome, stack)
                table = _score(outcome, stack, predicted)
                best = table["cv_rmse"].idxmin()
                pairs = [(name, best) for name in table.index if name != best]
                found = compare(errors_of(outcome, predicted), table["cv_rmse"], pairs)
                worse = {each.model for each in found if each.finding == "worse"}
                enough = next(name for name in table.index if name not in worse)
                table = table.assign(
                    p_against_best=pd.Series({each.model: each.p for each in found}),
                    best=table.index == best,
                    smallest_enough=table.index == enough,
                )
                rows.append(table.reset_index().assign(stacker=stacker, dataset=label))
                if stacker == outcome.protocol.stacker:
                    comparisons += found
                    sentences.append(_finding(label, stacker, table["cv_rmse"], best, enough))
        self.table = pd.concat(rows, ignore_index=True)
        caution = "Not telling two sizes apart does not show that they are equal."
        self.verdict = Verdict(" ".join([*sentences, caution]), comparisons)

    @cached_property
    def members(self) -> pd.DataFrame:
        """How often each learner is ranked first and chosen, and with what weight."""
        return self._gather(lambda _, outcome: members.membership(outcome))

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Between the learners' held-out errors, a row for each pair."""

        def pairs(_: str, outcome: Outcome) -> pd.DataFrame:
            square = members.error_correlation(outcome)
            return square.melt(var_name="other", value_name="correlation", ignore_index=False)

        return self._gather(pairs)

    @cached_property
    def stability(self) -> pd.DataFrame:
        """The mean, SD and coefficient of variation of each model's per-fold RMSE."""
        return self._gather(lambda label, o: members.stability(o, list(self.scores[label].index)))

    @cached_property
    def predictions(self) -> pd.DataFrame:
        frames = []
        for label, outcome in self.by_label.items():
            singles = [name for name, kind in outcome.kinds.items() if kind != "ensemble"]
            own = scoreboard.held_out_predictions(outcome, singles)
            frames.append(own.assign(stacker="", dataset=label))
            for stacker in STACKERS:
                predicted = self._predicted[label, stacker]
                other = with_predictions(outcome, predicted)
                own = scoreboard.held_out_predictions(other, list(predicted))
                frames.append(own.assign(stacker=stacker, dataset=label))
        return pd.concat(frames, ignore_index=True)

    def details(self) -> dict[str, pd.DataFrame]:
        return {
            "scores": self._gather(lambda label, _: self.scores[label]),
            "members": self.members,
            "correlations": self.correlations,
            "stability": self.stability,
        }

    def sections(self) -> list[Block]:
        blocks: list[Block] = []
        for label, outcome in self.by_label.items():
            table, sizes = self.scores[label], self.table[self.table["dataset"] == label]
            metrics = summary.metric_columns(table, "cv", "final_fit")
            steadiness = self.stability[self.stability["dataset"] == label]
            blocks += [
                Heading(f"{label}: learners and {outcome.protocol.stacker} ensembles"),
                summary.model_grid(table, outcome.default, metrics),
                Heading("RMSE by size and stacker"),
                _size_grid(sizes),
                Heading(f"Members of {outcome.default}"),
                _member_grid(members.membership(outcome)),
                Heading("Correlation of the learners' held-out errors"),
                _correlation_grid(members.error_correlation(outcome)),
                Heading("Spread of per-fold RMSE"),
                _stability_grid(steadiness),
            ]
        key = (
            "* The default model. < The smallest size that cannot be told from that stacker's "
            "best. Size 1 is whichever learner ranks first. CoV is SD / mean: compare models by "
            "the column for the same folds. The last column pools all repeats and splits them "
            "again, as caretEnsemble 2 does for a stack, which makes any model look steadier."
        )
        return [*blocks, Paragraph(key)]

    def method(self) -> str:
        protocols = " ".join(self._of_each(lambda outcome: [wording.protocol_text(outcome)]))
        return (
            f"{protocols} Every size and stacker ({', '.join(STACKERS)}) was built from the same "
            "fits, scored on the same folds, and compared with that stacker's best size."
        )

    def _gather(self, make: Callable[[str, Outcome], pd.DataFrame]) -> pd.DataFrame:
        frames = [make(k, o).reset_index().assign(dataset=k) for k, o in self.by_label.items()]
        return pd.concat(frames, ignore_index=True)


def _by_size(outcome: Outcome, stack: Stack) -> dict[str, Floats]:
    """Held-out predictions. `ens1` is the learner that each outer fold's own ranking puts first."""
    plan = outcome.cv.plan
    rankings = stack.fold_blends or [stack.blends] * len(plan.outer)
    first = np.array([outcome.members.index(next(iter(b["ens2"].weights))) for b in rankings])
    table = np.array([stack.predicted[name] for name in outcome.members])
    single = table[first[plan.held_out_splits], np.arange(table.shape[1])]
    return {"ens1": single} | {name: stack.predicted[name] for name in stack.blends}


def _score(outcome: Outcome, stack: Stack, predicted: dict[str, Floats]) -> pd.DataFrame:
    final = {"ens1": outcome.final_fit[members.ranked_members(outcome)[0]]}
    final |= {name: blend.combine(outcome.final_fit) for name, blend in stack.blends.items()}
    rows = [
        {"model": name, "size": size}
        | cv_scores(outcome, values)
        | {f"final_fit_{m}": scores(outcome.samples.y, final[name])[m] for m in scoreboard.METRICS}
        for size, (name, values) in enumerate(predicted.items(), 1)
    ]
    return pd.DataFrame(rows).set_index("model")


def _finding(label: str, stacker: str, rmse: pd.Series, best: str, enough: str) -> str:
    def size(name: str) -> str:
        words = "the top-ranked learner alone" if name == "ens1" else name
        return f"{words} (CV RMSE {number(rmse[name])})"

    start = f"On {label}, with {stacker} weights, the best size is {size(best)}"
    if enough != best:
        return f"{start}; the smallest that cannot be told from it is {size(enough)}."
    return f"{start}." if best == "ens1" else f"{start}, and every smaller one is worse."


def _size_grid(sizes: pd.DataFrame) -> Grid:
    columns = [Column.of_numbers("size", sizes["size"].unique(), style=".0f")]
    for stacker, own in sizes.groupby("stacker", sort=False):
        cv = Column.of_numbers("CV", own["cv_rmse"])
        marks = np.where(own["smallest_enough"], " <", "  ")
        columns += [
            Column("CV", [a + b for a, b in zip(cv.cells, marks, strict=True)], True, stacker),
            Column.of_numbers("final", own["final_fit_rmse"], stacker),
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


def _stability_grid(table: pd.DataFrame) -> Grid:
    return Grid(
        [
            Column("model", list(table["model"])),
            Column.of_numbers("mean", table["mean_rmse"], "same folds"),
            Column.of_numbers("SD", table["sd_rmse"], "same folds"),
            Column.of_numbers("CoV", table["cov"], "same folds", ".3f"),
            Column.of_numbers("CoV", table["resplit_cov"], "split again", ".3f"),
        ]
    )
