"""Models' predictions for the same held-out rows: scored, compared and exported here alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ensemblr.arrays import Floats, Ints
from ensemblr.evaluation.resampling.plans import Plan
from ensemblr.evaluation.statistics import (
    LEVEL,
    holm,
    independent_units,
    mean_loss_interval,
    paired_test,
)
from ensemblr.task.task import Task, mean_by


@dataclass(frozen=True)
class Comparison:
    """`finding` is "better", "worse" or "cannot tell". `rmse_difference` is the model's error less
    the other's; for classes that error is the Brier score."""

    model: str
    against: str
    rmse_difference: float
    p: float
    finding: str
    question: str = ""


@dataclass(frozen=True, eq=False)
class HeldOut:
    """`predicted` has, for each model, a prediction for each of the plan's `held_out_rows`."""

    plan: Plan
    predicted: dict[str, Floats]

    @property
    def task(self) -> Task:
        return self.plan.splitter.task

    @property
    def observed(self) -> Floats:
        return self.plan.splitter.y[self.plan.held_out_rows]

    def losses(self, name: str) -> Floats:
        return self.task.loss(self.observed, self.predicted[name])

    def scores(self, name: str, parts: Ints | None = None) -> dict[str, float]:
        """Every metric, pooled within each repeat (or each of `parts`) and then averaged."""
        parts = self.plan.held_out_repeats if parts is None else parts
        return self.task.scores(self.observed, self.predicted[name], parts)

    def errors_by(self, name: str, parts: Ints) -> Floats:
        errors: Floats = self.task.error_of(mean_by(parts, self.losses(name)))
        return errors

    def error(self, name: str) -> float:
        return float(self.errors_by(name, self.plan.held_out_repeats).mean())

    def interval(self, name: str) -> tuple[float, float]:
        """The error's 95% interval. A sample counts once, however many repeats there are."""
        ends = mean_loss_interval(self.losses(name), independent_units(self.plan))
        low, high = self.error(name) * self.task.error_of(np.array(ends))
        return float(low), float(high)

    def summary(self, name: str) -> dict[str, float]:
        """The main metrics and the error's interval, as the `cv_…` columns of a table."""
        scores, (low, high), error = self.scores(name), self.interval(name), self.task.error
        main = {f"cv_{metric}": scores[metric] for metric in self.task.metrics}
        return main | {f"cv_{error}_low": low, f"cv_{error}_high": high}

    def difference_interval(self, model: str, against: str) -> tuple[float, float]:
        """The 95% interval of the model's error less the other's, paired by sample or group."""
        units, base = independent_units(self.plan), self.losses(against)
        differences, counts = self.losses(model) - base, np.bincount(units)
        shares = (np.bincount(units, differences) - counts * differences.mean()) / len(units)
        count = max(int(np.count_nonzero(counts)), 2)
        reach = stdtrit(count - 1, 1 - LEVEL / 2) * np.sqrt(shares @ shares * count / (count - 1))
        ends = self.task.error_of(
            (self.losses(model).mean() + np.array([-reach, 0, reach])).clip(0)
        )
        low, high = ends[[0, 2]] - ends[1] + self.error(model) - self.error(against)
        return float(low), float(high)

    def compare(self, model: str, against: str, question: str = "", looks: int = 1) -> Comparison:
        """`looks` is how many pairs this one was picked from, after seeing their scores. Its
        p-value is multiplied by that."""
        gap, p = paired_test(self.losses(model), self.losses(against), self.plan)
        return self._comparison(model, against, gap, min(1.0, p * looks), question)

    def compare_all(self, pairs: Sequence[tuple[str, str]], question: str) -> list[Comparison]:
        """With Holm's adjustment, so that the chance of any false finding stays at the level."""
        tests = [paired_test(self.losses(a), self.losses(b), self.plan) for a, b in pairs]
        adjusted = holm(np.array([p for _, p in tests])).tolist()
        return [
            self._comparison(*pair, gap, p, question)
            for pair, (gap, _), p in zip(pairs, tests, adjusted, strict=True)
        ]

    def _comparison(
        self, model: str, against: str, gap: float, p: float, question: str
    ) -> Comparison:
        """A finding needs the test and the pooled error to agree."""
        difference = self.error(model) - self.error(against)
        clear = p < LEVEL and gap * difference > 0
        finding = "cannot tell" if not clear else "better" if difference < 0 else "worse"
        return Comparison(model, against, difference, p, finding, question)

    def to_frame(self, table_rows: Ints, models: Iterable[str] | None = None) -> pd.DataFrame:
        """model, repeat, fold, row, observed, predicted. `table_rows` numbers the samples."""
        plan = self.plan
        place = {"repeat": plan.held_out_repeats, "fold": plan.held_out_folds}
        predicted = {name: self.predicted[name] for name in models or self.predicted}
        rows = place | {"row": table_rows[plan.held_out_rows]}
        return predictions_frame(self.task, rows, self.observed, predicted)


def predictions_frame(
    task: Task, rows: dict[str, Ints], y: Floats, predicted: dict[str, Floats]
) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": np.repeat(np.array(list(predicted), object), len(y))}
        | {name: np.tile(values, len(predicted)) for name, values in rows.items()}
        | {"observed": task.values(np.tile(y, len(predicted)))}
        | task.columns("predicted", np.concatenate(list(predicted.values())))
    )
