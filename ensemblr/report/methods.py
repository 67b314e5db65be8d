"""A methods paragraph, written from what really ran."""

from collections.abc import Iterable

import numpy as np

from ensemblr import __version__
from ensemblr.display.document import settings_text
from ensemblr.display.phrases import counted
from ensemblr.errors import listed
from ensemblr.evaluation import wording
from ensemblr.evaluation.entrants import Entrant
from ensemblr.evaluation.outcome import Outcome
from ensemblr.evaluation.result import Result
from ensemblr.evaluation.statistics import LEVEL
from ensemblr.studies.study import HOLM, Study
from ensemblr.studies.tuners import TunersStudy

_STACKERS = {
    "greedy": "by greedy forward selection with replacement (Caruana et al. 2004)",
    "linear": "by least squares with an intercept",
    "mean": "equally",
}


def methods_text(result: Result | Study) -> str:
    outcomes = [result.outcome] if isinstance(result, Result) else result.outcomes
    first = outcomes[0]
    sentences = [f"The analysis was run with ensemblr {__version__}.", *map(_data, outcomes)]
    if isinstance(result, TunersStudy):
        sentences.append(_learners(result.entrants.values(), None))
    else:
        # Datasets of different sizes may get different learners or candidates.
        models = dict.fromkeys(_models(outcome) for outcome in outcomes)
        each = [f"On {outcome.label}: {_models(outcome)}" for outcome in outcomes]
        sentences += models if len(models) == 1 else each
    sentences.append(
        wording.protocol_text(first) if isinstance(result, Result) else result.method()
    )
    if first.test:
        rows = counted(len(first.test.y), "row")
        sentences.append(f"The final fits were also scored on {first.test.name} ({rows}).")
    sentences.append(
        "Held-out rows were pooled within each repeat and the scores averaged over repeats; R² is "
        "1 − SSE/SST, and NRMSE is RMSE over the target's mean. The 95% intervals are t-intervals "
        "for log MSE from the spread between samples, or between groups where there are groups."
    )
    if result.verdict.comparisons:
        adjustment = HOLM if isinstance(result, Result) else result.adjustment
        sentences.append(
            "Per-fold RMSE was compared by the corrected resampled t-test (Nadeau and Bengio 2003) "
            f"with folds − 1 degrees of freedom and a level of {LEVEL}, with {adjustment}."
        )
    return " ".join(sentences)


def _data(outcome: Outcome) -> str:
    samples = outcome.samples
    names = samples.schema.names
    text = (
        f"The target {samples.target} was predicted from {counted(len(names), 'feature')} "
        f"({listed(names)}) in {len(samples):,} samples of {outcome.label}."
    )
    if empty := int(np.isnan(samples.X).sum()):
        text += f" Empty feature cells ({empty:,}) were imputed."
    if outcome.protocol.name == "paper" and outcome.protocol.outliers == "iqr":
        text += " Rows outside 1.5 interquartile ranges had been removed from the whole table."
    return text


def _models(outcome: Outcome) -> str:
    sentences = [_learners([outcome.entrants[name] for name in outcome.members], outcome)]
    if outcome.protocol.name == "paper":
        sentences.append("Candidates were chosen by one separate cross-validation on all rows.")
    if outcome.failed:
        sentences.append(f"Left out after failing: {listed(outcome.failed)}.")
    if outcome.stack.blends:
        sentences.append(
            "The ensemble ensK takes the K learners with the lowest cross-validated RMSE and "
            f"weights them {_STACKERS[outcome.protocol.stacker]}; {outcome.default} was named as "
            "the default in advance."
        )
    baselines = [name for name in outcome.entrants if outcome.kinds[name] == "baseline"]
    baselines += [f"{formula.name} = {formula.expression}" for formula in outcome.formulas]
    if baselines:
        sentences.append(f"Baselines: {'; '.join(baselines)}.")
    return " ".join(filter(None, sentences))


def _learners(entrants: Iterable[Entrant], outcome: Outcome | None) -> str:
    described = []
    for entrant in entrants:
        learner = entrant.learner
        facts = [learner.description or type(learner.estimator).__name__]
        if outcome is None:  # a description may speak of a search that this run replaces
            facts = [type(learner.estimator).__name__, f"tuning {listed(entrant.space.names)}"]
        elif (tried := len(outcome.cv.trials[learner.name])) > 1:
            facts.append(
                f"{entrant.search.name} search of {tried} candidates for "
                f"{listed(entrant.space.names)}"
            )
            if entrant.candidates is None:
                facts[-1] += f", on {outcome.protocol.search_folds} folds"
        if entrant.fixed:
            facts.append(f"fixed: {settings_text(entrant.fixed)}")
        described.append(f"{learner.name} ({'; '.join(facts)})")
    return f"Learners: {', '.join(described)}." if described else ""
