"""The plain answer: does the ensemble beat the best learner, and does anything beat the obvious?"""

from dataclasses import dataclass

import pandas as pd

from ensemblr.errors import listed
from ensemblr.evaluation.fold_errors import FoldErrors
from ensemblr.evaluation.outcome import Outcome
from ensemblr.evaluation.scoreboard import fold_errors
from ensemblr.evaluation.statistics import LEVEL


@dataclass(frozen=True)
class Comparison:
    """`finding` is "better", "worse" or "cannot tell". `p` is adjusted within its question."""

    model: str
    against: str
    rmse_difference: float
    p: float
    finding: str


@dataclass(frozen=True)
class Verdict:
    text: str
    comparisons: list[Comparison]


def compare(errors: FoldErrors, rmse: pd.Series, pairs: list[tuple[str, str]]) -> list[Comparison]:
    """One question's comparisons. A finding needs the folds and the pooled RMSE to agree."""
    comparisons = []
    for (model, against), (gap, p) in zip(pairs, errors.compare(pairs), strict=True):
        difference = float(rmse[model] - rmse[against])
        clear = p < LEVEL and gap * difference > 0
        finding = "cannot tell" if not clear else "better" if difference < 0 else "worse"
        comparisons.append(Comparison(model, against, difference, p, finding))
    return comparisons


def reach_verdict(outcome: Outcome, table: pd.DataFrame) -> Verdict:
    errors, rmse, default = fold_errors(outcome), table["cv_rmse"], outcome.default
    learners = [name for name in table.index if outcome.kinds[name] == "learner"]
    sentences, comparisons = [], []
    if outcome.kinds[default] == "ensemble":
        # The best learner is picked after looking, so the adjustment counts all of them.
        comparisons += compare(errors, rmse, [(default, name) for name in learners])
        sentences.append(_on_the_ensemble(comparisons[0]))
    yardsticks = [
        name
        for role in ("baseline", "reference")
        for name, entrant in outcome.entrants.items()
        if entrant.learner.role == role
    ] + [formula.name for formula in outcome.formulas]
    for yardstick in yardsticks:
        # The smaller ensembles are near-copies of the default, and would only blunt the test.
        rivals = [name for name in dict.fromkeys([default, *learners]) if name != yardstick]
        if rivals:
            found = compare(errors, rmse, [(name, yardstick) for name in rivals])
            comparisons += found
            sentences.append(_on_a_yardstick(found))
    if outcome.protocol.name == "paper" and sentences:
        sentences.insert(0, "By the paper protocol's optimistic scores, which favour ensembles:")
    return Verdict(" ".join(sentences) or "There is nothing to compare.", comparisons)


def _on_the_ensemble(found: Comparison) -> str:
    subject = f"the ensemble {found.model}"
    best = f"the best single learner, {found.against} ({p_text(found.p)})."
    return {
        "better": f"{subject.capitalize()} beats {best}",
        "worse": f"{subject.capitalize()} is worse than {best}",
        "cannot tell": f"Cannot tell from this data whether {subject} beats {best}",
    }[found.finding]


def _on_a_yardstick(found: list[Comparison]) -> str:
    yardstick, winners = found[0].against, [c for c in found if c.finding == "better"]
    if not winners:
        if all(c.finding == "worse" for c in found):
            return f"Everything tried is worse than {yardstick}."
        return f"Cannot tell from this data whether anything beats {yardstick}."
    weakest = p_text(max(c.p for c in winners), bound=len(winners) > 1)
    if len(winners) == len(found) > 2:
        return f"Every learner beats {yardstick} ({weakest})."
    return f"{yardstick} is beaten by {listed(c.model for c in winners)} ({weakest})."


def p_text(p: float, bound: bool = False) -> str:
    return (
        "p < 0.001" if p < 0.001 else f"p {'up to' if bound else '='} {p:.{3 if p < 0.1 else 2}f}"
    )
