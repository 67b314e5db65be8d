"""The methods of a paper, written from what really ran: the models and their validation."""

from collections.abc import Callable, Sequence
from typing import Any

from ensemblr import __version__
from ensemblr.display.document import number, settings_text
from ensemblr.display.phrases import counted
from ensemblr.evaluation.cross_validation import uses_inner_cv
from ensemblr.evaluation.describing.wording import joined
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.evaluation.learners import LearnerSetup
from ensemblr.evaluation.statistics import INTERVAL_METHOD, TEST_METHOD
from ensemblr.report import methods_of_data
from ensemblr.report.report import Report


def methods_paragraphs(report: Report[Any]) -> list[str]:
    analysis = report.analysis

    def of_each(sentences: Callable[[Evaluation], list[str]]) -> list[str]:
        """What holds for every target or dataset, and then what holds for each."""
        found = {label: sentences(each) for label, each in report.by_label.items()}
        shared = [s for s in next(iter(found.values())) if all(s in own for own in found.values())]
        rest = {label: [s for s in own if s not in shared] for label, own in found.items()}
        return shared + [f"For {label}: {' '.join(own)}" for label, own in rest.items() if own]

    several = len(report.by_label) > len(report.datasets)
    paragraphs = [
        [
            f"The analysis was run with ensemblr {__version__}.",
            "Each target was modelled separately, and none was a feature of another." * several,
            *of_each(lambda each: methods_of_data.selection(each, analysis.options)),
        ],
        of_each(methods_of_data.preprocessing),
        [] if analysis.has_own_models else of_each(_models),
        of_each(lambda each: _validation(report, each)),
    ]
    return [" ".join(filter(None, sentences)) for sentences in paragraphs if sentences]


def _validation(report: Report[Any], evaluation: Evaluation) -> list[str]:
    analysis = report.analysis
    return [
        *_folds(evaluation),
        *([] if analysis.has_own_models else _tuning(evaluation)),
        analysis.procedure(),
        *_scoring(evaluation),
        f"The error that was minimised and compared is the {report.error_name}.",
        INTERVAL_METHOD,
        TEST_METHOD * bool(analysis.verdict.comparisons),
        *_checks(evaluation, report.error_name),
        *_importance(report, evaluation),
    ]


def _models(evaluation: Evaluation) -> list[str]:
    run, sentences = evaluation.run, []
    if learners := [_learner(run.setups[name], evaluation) for name in evaluation.members]:
        sentences.append(f"The learner{'s were' if learners[1:] else ' was'} {_all(learners)}.")
    if any(len(evaluation.cv.trials[name]) > 1 for name in evaluation.members):
        sentences.append("Each search chose the setting with the lowest cross-validated error.")
    if run.failed:
        sentences.append(f"{_all(list(run.failed))} failed, and took no further part.")
    if evaluation.stack.ensembles:
        weighting = run.stacker.description or f"by the method {run.stacker.name}"
        sentences.append(
            f"The ensemble ensK takes the K learners with the lowest cross-validated error "
            f"and weights them {weighting}. The ensemble of all "
            f"of them, {evaluation.default}, was chosen in advance as the model to report."
        )
    baselines = [
        _learner(run.setups[n], evaluation) for n in evaluation.fitted if run.is_baseline(n)
    ]
    baselines += [f"the formula {each.name} = {each.expression}" for each in evaluation.formulas]
    if baselines:
        sentences.append(f"The baseline{'s were' if baselines[1:] else ' was'} {_all(baselines)}.")
    return sentences


def _learner(setup: LearnerSetup, evaluation: Evaluation) -> str:
    learner = setup.learner
    facts = [learner.description or type(learner.estimator).__name__]
    if len(tried := [candidate for candidate, _ in evaluation.cv.trials[learner.name]]) > 1:
        varied = [n for n in setup.space.names if len({repr(each.get(n)) for each in tried}) > 1]
        search = f"{setup.search.name} search of {len(tried)} settings of {_all(varied)}"
        own_folds = f", scored on {evaluation.protocol.search_folds} folds"
        facts.append(search + own_folds * (setup.candidates is None))
    if setup.fixed:
        facts.append(f"fixed: {settings_text(setup.fixed)}")
    return f"{learner.name} ({'; '.join(facts)})"


def _folds(evaluation: Evaluation) -> list[str]:
    protocol, samples = evaluation.protocol, evaluation.samples
    column = evaluation.selected.source.selection.fold_column
    repeated = f", repeated {protocol.repeats} times" * (protocol.repeats > 1)
    k_fold = f"{protocol.folds}-fold cross-validation{repeated}"
    left_out = "one" if samples.groups is None else "one-group"
    giver = f"in the column {column}" if column else "by the user"
    design = {
        "stratified": f"{k_fold}, with folds stratified on the target",
        "grouped": k_fold,
        "given": f"{k_fold}, on the folds given {giver}",
        "leave-one-out": f"leave-{left_out}-out cross-validation ({protocol.folds} folds)",
        "time": f"{protocol.folds} successive folds in order of {samples.time_column}. Each was "
        "predicted from earlier rows only, and the earliest rows served only for training",
    }[protocol.design]
    return [
        f"Models were scored by {design}.",
        *methods_of_data.kept_together(evaluation),
        f"The random seed was {protocol.seed}.",
    ]


def _tuning(evaluation: Evaluation) -> list[str]:
    protocol, plan = evaluation.protocol, evaluation.cv.plan
    if not protocol.nested:
        return [
            "Settings were chosen by one separate cross-validation on all rows, and learners were "
            "ranked and weighted on the predictions that were then scored, as in caret. "
            "Preprocessing also saw all rows, so these scores are optimistic."
        ]
    sentences = [
        "The cross-validation was nested: tuning, ranking and weighting were redone within each "
        "training set, by an inner cross-validation, so that the scored rows took no part in them."
    ]
    if any(len(tuning.folds) > 1 for tuning in plan.tunings):
        blocks = len(plan.tunings) // protocol.repeats
        sentences.append(f"For this the folds formed {blocks} blocks, each left out as a whole.")
    setups = [evaluation.run.setups[name] for name in evaluation.members]
    sharing = [s.learner.name for s in setups if s.candidates and uses_inner_cv(s, plan, protocol)]
    if sharing:
        sentences.append(
            f"In the inner folds, {_all(sharing)} reused hyperparameters that were fitted on the "
            "whole training set."
        )
    return sentences


def _scoring(evaluation: Evaluation) -> list[str]:
    averaged = " within each repeat, and the scores averaged" * (evaluation.protocol.repeats > 1)
    sentences = [
        f"The held-out predictions of all folds were pooled{averaged}.",
        "The final fit was trained on all the rows of the cross-validation.",
    ]
    if test := evaluation.test:
        sentences.append(f"It was also scored on {test.name} ({counted(len(test.y), 'row')}).")
    if by := evaluation.samples.by_column:
        sentences.append(f"Held-out predictions were also scored within each category of {by}.")
    return [*sentences, evaluation.task.definitions]


def _checks(evaluation: Evaluation, error_name: str) -> list[str]:
    return [
        f"A further cross-validation, for {each.applies_to}, "
        + ("without tuning again" if each.held_out else "with a quick stand-in model")
        + f", put the {error_name} at {number(each.scores[evaluation.task.error])}."
        for each in evaluation.caveats
    ]


def _importance(report: Report[Any], evaluation: Evaluation) -> list[str]:
    samples = evaluation.samples
    if not (own := report.importances.measured.get(samples.target)):
        return []
    screened = f", for the {len(own.features)} features that moved the predictions most"
    return [
        f"Feature importance is the mean rise in the {report.error_name} on held-out rows of the "
        "first repeat when the feature is shuffled among them.",
        f"Importance was measured on {counted(own.rows, 'row')} with {own.shuffles} shuffles"
        f"{screened * (len(own.features) < samples.X.shape[1])}.",
    ]


def _all(items: Sequence[str]) -> str:
    return joined(items, most=len(items))
