"""Does the default model beat the baseline, the reference model and the best single learner?

Each question is asked of the default model alone, so its answer does not turn on what else ran.
"""

from dataclasses import dataclass

from ensemblr.display.document import number
from ensemblr.evaluation.describing.wording import joined
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.evaluation.held_out import Comparison

BEST = "best single learner"
CLAIMS = {
    "better": "beats",
    "cannot tell": "is not clearly better or worse than",
    "worse": "is worse than",
}


@dataclass(frozen=True)
class Verdict:
    text: str
    comparisons: list[Comparison]

    @property
    def shows_skill(self) -> bool:
        return all(c.finding == "better" for c in self.comparisons if c.question == "baseline")


def reach_verdict(evaluation: Evaluation) -> Verdict:
    held_out, default, setups = evaluation.held_out, evaluation.default, evaluation.run.setups
    questions = {
        name: role
        for role in ("baseline", "reference")
        for name in evaluation.fitted
        if setups[name].learner.role == role and name != default
    } | {formula.name: "formula" for formula in evaluation.formulas}
    found = {name: held_out.compare(default, name, role) for name, role in questions.items()}
    if evaluation.stack.ensembles:
        # That learner is picked for its low error. Beating it is the harder for that, and needs no
        # adjustment; losing to it is the easier, unless it was to be asked about anyway.
        best = min(evaluation.members, key=held_out.error)
        behind = held_out.error(best) < held_out.error(default)
        looks = len(evaluation.members) if behind and best not in found else 1
        found = {best: held_out.compare(default, best, BEST, looks)} | {
            name: each for name, each in found.items() if name != best
        }
    return Verdict(_in_words(evaluation, list(found.values())), list(found.values()))


def _in_words(evaluation: Evaluation, comparisons: list[Comparison]) -> str:
    def other(each: Comparison) -> str:
        role = {BEST: f"the {BEST}, ", "baseline": "the baseline, "}.get(each.question, "")
        facts = f"{evaluation.task.error_title} {number(evaluation.held_out.error(each.against))}"
        if each.finding != "cannot tell":
            facts += f", {p_text(each.p)}"
        if (each.finding, each.question) == ("worse", BEST) and not _is_reference(evaluation, each):
            facts += ", adjusted upwards because that learner was picked for its score"
        return f"{role}{each.against} ({facts})"

    sentences: list[str] = []
    in_order = sorted(comparisons, key=lambda each: each.question == BEST)
    for finding, claim in CLAIMS.items():
        if others := [other(each) for each in in_order if each.finding == finding]:
            subject = "It" if sentences else evaluation.default
            sentences.append(f"{subject} {claim} {joined(others)}.")
    if not Verdict("", comparisons).shows_skill:
        sentences.append("So these rows do not show that the features predict the target.")
    if sentences and not evaluation.protocol.nested:
        sentences.insert(0, "By these optimistic scores, which favour ensembles:")
    return " ".join(sentences) or "There is nothing to compare."


def _is_reference(evaluation: Evaluation, comparison: Comparison) -> bool:
    return evaluation.run.setups[comparison.against].learner.role == "reference"


def p_text(p: float) -> str:
    if p < 0.001 or p > 0.99:
        return "p < 0.001" if p < 0.001 else "p > 0.99"
    return f"p = {p:.{3 if p < 0.1 else 2}f}"
