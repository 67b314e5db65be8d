"""The part of a model that predicts one target."""

import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ensemblr.arrays import Bools, Floats
from ensemblr.data import Schema
from ensemblr.data.derived import Inputs
from ensemblr.display.document import number
from ensemblr.engine.fitted import FittedLearner
from ensemblr.engine.worker import on_one_thread
from ensemblr.errors import InputError, RunError, cause
from ensemblr.evaluation.ensembles import Ensemble
from ensemblr.model.domain import Domain
from ensemblr.model.effects import Effects
from ensemblr.model.intervals.conformal import Calibration
from ensemblr.model.intervals.widths import Widths
from ensemblr.model.runs import Runs
from ensemblr.task.bounds import UNBOUNDED, Bounds
from ensemblr.task.task import Task

BLOCK_CELLS = 200_000  # rows are predicted a block at a time, which stays in the processor's cache
THREAD_ROWS = 25_000
FAR_OUTSIDE = "far outside the training range, where the model does not follow the trend"
UNLIKE = "this combination of values is unlike any training row"


@dataclass(frozen=True)
class Provenance:
    """Where a model came from, and how well it did. `dataset` says so if it is simulated.

    `protocol` is "nested", or says why the scores are optimistic: "paper" or "un-nested".
    """

    dataset: str
    simulated: bool
    rows: int
    protocol: str
    design: str
    applies_to: str
    cv: dict[str, float | None]
    version: str
    caveats: list[str] = field(default_factory=list)
    test: dict[str, float | None] | None = None

    @property
    def is_optimistic(self) -> bool:
        return self.protocol != "nested"


class Answer(NamedTuple):
    """Predictions, their rows × (lower, upper) if there are any, and the rows of each note."""

    predicted: Floats
    interval: Floats | None
    notes: dict[str, Bools]


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """`members` are those with weight. `X` always means rows of `schema`, the features as the
    learners know them; `inputs.expand` makes those from the columns that users supply."""

    name: str
    target: str
    task: Task
    schema: Schema
    inputs: Inputs
    members: dict[str, FittedLearner]
    ensemble: Ensemble
    calibration: Calibration | None  # classes have probabilities instead
    provenance: Provenance
    bounds: Bounds = UNBOUNDED
    unit: str = ""
    effects: Effects = field(default_factory=Effects)
    # A model of format 1 has none of these three, and one width for all its intervals.
    domain: Domain | None = None
    widths: Widths | None = None
    runs: Runs | None = None

    @property
    def description(self) -> str:
        """Its origin and its error, what that error applies to, and any caveats."""
        facts = self.provenance
        kind = f"optimistic; {facts.protocol} protocol," if facts.is_optimistic else facts.protocol
        subject = "The error and the intervals apply" if self.calibration else "These scores apply"
        if self.widths and self.widths.apart:  # the intervals allow for what the caveats say
            subject = "This error applies"
        sentences = [
            f"{self.name} predicts {self.target}, fitted on {facts.rows:,} rows of "
            f"{facts.dataset}. CV {self._scores(facts.cv)} ({kind} {facts.design}).",
            *([f"On the test rows, {self._scores(facts.test)}."] if facts.test else []),
            f"{subject} to {facts.applies_to}.",
        ]
        return " ".join(sentences + facts.caveats)

    @property
    def compared(self) -> list[str]:
        """The model's name, then its members' if it is an ensemble."""
        return list(dict.fromkeys([self.name, *self.members]))

    def predict(self, X: Floats) -> Floats:
        return self.task.confine(self._each(X)[:, 0], self.bounds)

    def predict_each(self, X: Floats) -> Floats:
        """Rows × `compared`, with a third axis for classes."""
        return self.task.confine(self._each(X), self.bounds)

    def answer(self, X: Floats, level: float, bounds: Bounds) -> Answer:
        """A long table is shared among threads, if every member is plain arrays. A plugin's
        estimator need not be safe in threads."""
        plain = all(hasattr(member.estimator, "to_arrays") for member in self.members.values())
        if len(X) <= 2 * THREAD_ROWS or not plain:
            return self._answer(X, level, bounds)
        blocks = np.array_split(X, len(X) // THREAD_ROWS)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            work = partial(self._answer, level=level, bounds=bounds)
            parts = on_one_thread(lambda: list(pool.map(work, blocks)))
        predicted, intervals, notes = zip(*parts, strict=True)
        return Answer(
            np.concatenate(predicted),
            np.concatenate(intervals) if self.calibration else None,
            {note: np.concatenate([own[note] for own in notes]) for note in notes[0]},
        )

    def _answer(self, X: Floats, level: float, bounds: Bounds) -> Answer:
        each, far = self._each(X), self.far_outside(X)
        raw = each[:, 0]
        predicted, interval = self.task.confine(raw, bounds), None
        distance, novelty = self.domain.locate(X) if self.domain else np.zeros((2, len(X)))
        notes = {
            "no prediction: a value is too large to compute with": _in_any(np.isnan(raw)),
            FAR_OUTSIDE: far,
            UNLIKE: (novelty > 1) & ~far,
        }
        if calibration := self.calibration:
            notes["prediction moved to the bound"] = (raw < bounds[0]) | (raw > bounds[1])
            if shortfall := calibration.shortfall(level):
                notes[shortfall], reach = np.ones(len(X), bool), np.full(len(X), np.nan)
            elif self.widths and self.domain:
                signs = self.signs(each, calibration.on_logs)
                reach = self.widths.reach(X, *signs, distance, self.domain, calibration, level)
            else:
                reach = np.full(len(X), calibration.reach(level))
            interval = np.clip(calibration.around(predicted, reach), *bounds)
        return Answer(predicted, interval, notes)

    def signs(self, each: Floats, on_logs: bool) -> tuple[Floats, Floats]:
        """From rows × `compared`: the prediction, and how much the members disagree with it."""
        each = self.task.confine(each, self.bounds)
        each = np.log(np.maximum(each, np.finfo(float).tiny)) if on_logs else each
        weights = np.abs([self.ensemble.weights.get(name, 0.0) for name in self.compared])
        return each[:, 0], np.sum(np.abs(each - each[:, :1]) * weights, axis=1)

    def require_interval(self, level: float) -> None:
        if not self.calibration:
            raise InputError(
                f"{self.target} holds classes, which have probabilities, not intervals."
            )
        self.calibration.require(level)

    def columns(self, answer: Answer) -> Iterator[tuple[str, Any]]:
        yield from self.task.columns("prediction", answer.predicted).items()
        if answer.interval is not None:
            yield from zip(("lower", "upper"), answer.interval.T, strict=True)

    def far_outside(self, X: Floats) -> Bools:
        """The rows with a value past the limits that preprocessing holds it to."""
        limits = next(filter(None, (m.preprocessor.limits for m in self.members.values())), None)
        return _in_any(limits.holds(X)) if limits else np.zeros(len(X), bool)

    def _each(self, X: Floats) -> Floats:
        try:
            with np.errstate(all="ignore"):
                raw = side_by_side(self.ensemble, self.members, self.compared[1:], X)
        except (Exception, SystemExit) as error:  # a plugin's estimator may raise anything
            raise RunError(f"{self.name} could not predict these rows ({cause(error)}).") from error
        return np.where(np.isfinite(raw), raw, np.nan)

    def _scores(self, scores: Mapping[str, float | None]) -> str:
        def text(metric: str) -> str:
            title, style = self.task.metrics[metric]
            value = np.nan if (saved := scores[metric]) is None else saved
            return f"{title} {number(value, style)}"

        unit = f" {self.unit}" if self.unit else ""
        return f"{text(self.task.error)}{unit} and {text(next(iter(self.task.metrics)))}"


def side_by_side(
    ensemble: Ensemble, members: Mapping[str, FittedLearner], shown: Sequence[str], X: Floats
) -> Floats:
    """The ensemble's predictions as the first column, then those of the members in `shown`."""

    def columns(block: Floats) -> Floats:
        own = {name: member.predict(block) for name, member in members.items()}
        return np.stack([ensemble.combine(own), *(own[name] for name in shown)], axis=1)

    size = max(256, BLOCK_CELLS // X.shape[1])
    return np.concatenate([columns(X[at : at + size]) for at in range(0, len(X) or 1, size)])


def _in_any(cells: Bools) -> Bools:
    return np.asarray(cells.any(axis=tuple(range(1, cells.ndim))))
