"""A methods paragraph, written from what really ran."""

from collections.abc import Iterable

import numpy as np

from ensemblr import __version__
from ensemblr.display.document import settings_text
from ensemblr.display.phrases import counted
from ensemblr.errors import listed
from ensemblr.evaluation.describing import wording
from ensemblr.evaluation.describing.analysis import Analysis
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.evaluation.learners import LearnerSetup
from ensemblr.evaluation.statistics import INTERVAL_METHOD, TEST_METHOD
from ensemblr.studies.study import Study
from ensemblr.studies.tuners import TunersStudy


def methods_text(result: Analysis) -> str:
    evaluations = result.evaluations
    first = evaluations[0]
    sentences = [f"The analysis was run with ensemblr {__version__}.", *map(_data, evaluations)]
    if isinstance(result, TunersStudy):
        sentences.append(_learners(result.setups.values(), None))
    else:
        # Datasets of different sizes may get different learners or candidates.
        models = dict.fromkeys(_models(evaluation) for evaluation in evaluations)
        each = [f"On {evaluation.label}: {_models(evaluation)}" for evaluation in evaluations]
        sentences += models if len(models) == 1 else each
    sentences.append(result.method() if isinstance(result, Study) else wording.protocol_text(first))
    if first.test:
        rows = counted(len(first.test.y), "row")
        sentences.append(f"The final fits were also scored on {first.test.name} ({rows}).")
    sentences.append(
        "Held-out rows were pooled within each repeat and the scores averaged over repeats."
    )
    sentences += [first.task.definitions, INTERVAL_METHOD]
    sentences += [TEST_METHOD] if result.verdict.comparisons else []
    return " ".join(sentences)


def _data(evaluation: Evaluation) -> str:
    samples = evaluation.samples
    names = samples.schema.names
    text = (
        f"The target {samples.target} was predicted from {counted(len(names), 'feature')} "
        f"({listed(names)}) in {len(samples):,} samples of {evaluation.label}."
    )
    if empty := int(np.isnan(samples.X).sum()):
        text += f" Empty feature cells ({empty:,}) were imputed."
    if evaluation.protocol.whole_table and evaluation.protocol.outliers == "iqr":
        text += " Rows outside 1.5 interquartile ranges had been removed from the whole table."
    return text


def _models(evaluation: Evaluation) -> str:
    sentences = [
        _learners([evaluation.run.setups[name] for name in evaluation.members], evaluation)
    ]
    if evaluation.protocol.recipes:
        sentences.append("Candidates were chosen by one separate cross-validation on all rows.")
    if evaluation.run.failed:
        sentences.append(f"Left out after failing: {listed(evaluation.run.failed)}.")
    if evaluation.stack.ensembles:
        sentences.append(
            "The ensemble ensK takes the K learners with the lowest cross-validated RMSE and "
            f"weights them {evaluation.run.stacker.description}; {evaluation.default} was named as "
            "the default in advance."
        )
    baselines = [name for name in evaluation.fitted if evaluation.kinds[name] == "baseline"]
    baselines += [f"{formula.name} = {formula.expression}" for formula in evaluation.formulas]
    if baselines:
        sentences.append(f"Baselines: {'; '.join(baselines)}.")
    return " ".join(filter(None, sentences))


def _learners(setups: Iterable[LearnerSetup], evaluation: Evaluation | None) -> str:
    described = []
    for setup in setups:
        learner = setup.learner
        facts = [learner.description or type(learner.estimator).__name__]
        if evaluation is None:  # a description may speak of a search that this run replaces
            facts = [type(learner.estimator).__name__, f"tuning {listed(setup.space.names)}"]
        elif (tried := len(evaluation.cv.trials[learner.name])) > 1:
            facts.append(
                f"{setup.search.name} search of {tried} candidates for {listed(setup.space.names)}"
            )
            if setup.candidates is None:
                facts[-1] += f", on {evaluation.protocol.search_folds} folds"
        if setup.fixed:
            facts.append(f"fixed: {settings_text(setup.fixed)}")
        described.append(f"{learner.name} ({'; '.join(facts)})")
    return f"Learners: {', '.join(described)}." if described else ""
