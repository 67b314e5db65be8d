"""Sentences on what really ran."""

from ensemblr.display.document import number
from ensemblr.display.phrases import counted
from ensemblr.evaluation.ensembles import Blend
from ensemblr.evaluation.entrants import Entrant
from ensemblr.evaluation.outcome import Outcome


def title(outcome: Outcome) -> str:
    samples = outcome.samples
    features = counted(len(samples.schema.features), "feature")
    return f"{outcome.label}: {len(samples):,} rows, {features}, target {samples.target}"


def design_text(outcome: Outcome) -> str:
    protocol, samples = outcome.protocol, outcome.samples
    groups = ", ".join(samples.group_columns)
    repeated = f"{protocol.folds}-fold CV × {counted(protocol.repeats, 'repeat')}"
    text = {
        "stratified": f"{repeated}, stratified on the target",
        "grouped": repeated,
        "given": f"{repeated} on the given folds",
        "leave-one-out": f"leave-one-out CV ({protocol.folds} folds)",
        "time": f"{protocol.folds} folds in order of {samples.time_column}, trained on the past",
    }[protocol.design]
    return f"{text}, grouped by {groups}" if groups else text


def applies_to(outcome: Outcome) -> str:
    """What the CV error is an estimate for."""
    if outcome.samples.group_columns:
        return f"new groups of {', '.join(outcome.samples.group_columns)}"
    return "later samples" if outcome.protocol.design == "time" else "new samples like these"


def protocol_text(outcome: Outcome) -> str:
    protocol = outcome.protocol
    parts = [f"Protocol: {protocol.name}, {design_text(outcome)}, seed {protocol.seed}."]
    if protocol.name == "nested":
        parts.append(
            "Preprocessing, tuning, ranking and weights never saw a held-out row, so CV estimates "
            f"the error on {applies_to(outcome)}."
        )
    if protocol.scaling != "none":
        where = "on the whole table" if protocol.name == "paper" else "in each training set"
        parts.append(f"Features were scaled ({protocol.scaling}) {where}.")
    if protocol.name == "nested" and protocol.outliers == "iqr":
        parts.append("IQR outliers were trimmed from training rows only; every row is scored.")
    if protocol.log_target:
        parts.append("Learners were fitted on the target's logarithm; scores are in its own units.")
    return " ".join(parts)


def search_text(entrant: Entrant, outcome: Outcome) -> str:
    if entrant.candidates is None:
        tried = len(outcome.cv.trials[entrant.learner.name])
        return f"{entrant.search.name}, {tried} on {outcome.protocol.search_folds} folds"
    count = len(entrant.candidates)
    return f"{entrant.search.name}, {count}" if count > 1 else "none"


def blend_text(blend: Blend) -> str:
    text = ", ".join(f"{name}={weight:.2f}" for name, weight in blend.weights.items())
    return f"{text}, intercept {number(blend.intercept)}" if blend.intercept else text


def warnings(outcome: Outcome) -> list[str]:
    """What could make a reader misjudge the table, shown right beside it."""
    found = [f"{name} failed and is not ranked: {why}" for name, why in outcome.failed.items()]
    if outcome.protocol.name == "paper":
        found.append(
            "These scores are optimistic: preprocessing, tuning and weights saw the held-out rows. "
            "Use them to compare with published caret results; report --protocol nested."
        )
    found += [finding.message for finding in outcome.audit.findings if finding.important]
    if check := outcome.grouped_check:
        found.append(
            f"Grouped check: with the {check.groups} groups kept apart, {outcome.default} has "
            f"CV R² {number(check.r2, '.3f')} and RMSE {number(check.rmse)} (one repeat, not "
            f"retuned). For the full result, run again with {check.option}"
        )
    return found


def notes(outcome: Outcome) -> list[str]:
    return [
        *outcome.samples.notes,
        *(
            f"{name} was left out: {why}. Naming it in --learners runs it anyway."
            for name, why in outcome.skipped.items()
        ),
        *(f"{name} warned: {text}" for name, text in outcome.warnings.items()),
    ]
