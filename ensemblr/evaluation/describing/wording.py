"""Sentences on what really ran."""

from collections.abc import Sequence

from ensemblr.display.document import number
from ensemblr.display.phrases import counted
from ensemblr.evaluation.caveats import other_warnings
from ensemblr.evaluation.describing.scores import skill_within_categories
from ensemblr.evaluation.ensembles import Ensemble
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.evaluation.learners import LearnerSetup
from ensemblr.evaluation.run import Run

LITTLE_SKILL = 0.1  # within categories, as a share of the loss; and less than half the overall


def joined(items: Sequence[str], most: int = 12) -> str:
    """'a, b and c', cutting a long list short."""
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def title(evaluation: Evaluation) -> str:
    samples = evaluation.samples
    features = counted(len(samples.schema.features), "feature")
    return f"{evaluation.label}: {len(samples):,} rows, {features}, target {samples.target}"


def design_text(run: Run) -> str:
    protocol, samples = run.protocol, run.samples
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


def applies_to(run: Run) -> str:
    """What the CV error is an estimate for."""
    if run.samples.group_columns:
        return f"new groups of {', '.join(run.samples.group_columns)}"
    return "later samples" if run.protocol.design == "time" else "new samples like these"


def protocol_line(evaluation: Evaluation) -> str:
    protocol = evaluation.protocol
    return f"Protocol: {protocol.name}, {design_text(evaluation.run)}, seed {protocol.seed}."


def protocol_text(evaluation: Evaluation) -> str:
    protocol, parts = evaluation.protocol, [protocol_line(evaluation)]
    if protocol.nested:
        parts.append(
            "The rows that were scored took no part in preprocessing, tuning, ranking or "
            f"weighting, so CV estimates the error on {applies_to(evaluation.run)}."
        )
    if protocol.scaling != "none":
        where = "on the whole table" if protocol.whole_table else "in each training set"
        parts.append(f"Features were scaled ({protocol.scaling}) {where}.")
    if protocol.outliers == "iqr" and not protocol.whole_table:
        parts.append("IQR outliers were trimmed from training rows only; every row is scored.")
    if protocol.log_target:
        parts.append("Learners were fitted on the target's logarithm; scores are in its own units.")
    return " ".join(parts)


def search_text(setup: LearnerSetup, evaluation: Evaluation) -> str:
    if setup.candidates is None:
        tried = len(evaluation.cv.trials[setup.learner.name])
        return f"{setup.search.name}, {tried} on {evaluation.protocol.search_folds} folds"
    count = len(setup.candidates)
    return f"{setup.search.name}, {count}" if count > 1 else "none"


def weights_text(ensemble: Ensemble) -> str:
    text = ", ".join(f"{name}={weight:.2f}" for name, weight in ensemble.weights.items())
    return f"{text}, intercept {number(ensemble.intercept)}" if ensemble.intercept else text


def caveats(evaluation: Evaluation) -> list[str]:
    """What changes the error to expect. A saved model keeps these."""
    found = [caveat.text for caveat in evaluation.caveats]
    overall, within = skill_within_categories(evaluation) or (0.0, 1.0)
    if within < min(LITTLE_SKILL, overall / 2) and overall > LITTLE_SKILL:
        by = evaluation.samples.by_column
        found.append(
            f"The score comes from the differences between the categories of {by}. Within one of "
            f"them the model has little or no skill: R² is {number(within, '.2f')} against that "
            "category's own mean."
        )
    return found


def warnings(evaluation: Evaluation) -> list[str]:
    """What could make a reader misjudge the table, shown right beside it."""
    failed = evaluation.run.failed
    return [
        *filter(None, [evaluation.protocol.caution]),
        *caveats(evaluation),
        *other_warnings(evaluation.audit, evaluation.caveats),
        *(f"{name} failed and is not ranked: {why}" for name, why in failed.items()),
    ]


def notes(evaluation: Evaluation) -> list[str]:
    run = evaluation.run
    by_reason: dict[str, list[str]] = {}
    for name, why in run.skipped.items():
        by_reason.setdefault(why, []).append(name)
    return [
        *evaluation.samples.notes,
        *(
            f"{joined(names)} {'was' if len(names) == 1 else 'were each'} left out: {why}"
            for why, names in by_reason.items()
        ),
        *(f"{n} warned: {text}" for n, text in run.engine.warnings.items() if n not in run.failed),
    ]
