"""The answer in plain words: what was predicted, how far off it will be, and what to do next."""

from pathlib import Path

import numpy as np
import pandas as pd

from ensemblr.display.document import Block, Paragraph, number
from ensemblr.display.phrases import counted
from ensemblr.evaluation.describing import wording
from ensemblr.evaluation.describing.verdict import Verdict
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.options.as_typed import command_line
from ensemblr.options.commands import FitOptions
from ensemblr.options.groups import Options

LONGEST_LIST = 500  # characters of features' names
LONGEST_COMMAND = 80  # a longer one would be wrapped, and could not be pasted


def summary(evaluation: Evaluation, table: pd.DataFrame, verdict: Verdict) -> list[Block]:
    scores = table.loc[evaluation.default]
    answer = _on_classes if evaluation.samples.classes else _on_a_number
    return [
        Paragraph(answer(evaluation, scores)),
        *warning_blocks(wording.warnings(evaluation)),
        Paragraph(f"{_the_model(evaluation)} {verdict.text}"),
    ]


def warning_blocks(warnings: list[str]) -> list[Block]:
    return [Paragraph(f"Warning: {text}", important=True) for text in warnings]


def features_text(evaluation: Evaluation) -> str:
    names = evaluation.samples.schema.names
    fitting = int(np.sum(np.cumsum([len(name) + 2 for name in names]) <= LONGEST_LIST))
    return wording.joined(names, most=max(3, fitting))


def _on_a_number(evaluation: Evaluation, scores: pd.Series) -> str:
    samples = evaluation.samples
    unit = f" {samples.unit}" if samples.unit else ""
    text = (
        f"{samples.target} was predicted from {features_text(evaluation)}. For "
        f"{wording.applies_to(evaluation.run)}, expect an error (RMSE) of about "
        f"{number(scores['cv_rmse'])}{unit} (95% interval {number(scores['cv_rmse_low'])} to "
        f"{number(scores['cv_rmse_high'])}), and an R² of {number(scores['cv_r2'], '.3f')}."
    )
    if test := evaluation.test:
        text += (
            f" On {test.name} ({counted(len(test.y), 'row')}), the RMSE is "
            f"{number(scores['test_rmse'])}{unit} and R² is {number(scores['test_r2'], '.3f')}."
        )
    return text


def _on_classes(evaluation: Evaluation, scores: pd.Series) -> str:
    samples = evaluation.samples
    shares = np.bincount(evaluation.held_out.observed.astype(np.int64))
    text = (
        f"The class of {samples.target} ({wording.joined(samples.classes)}) was predicted from "
        f"{features_text(evaluation)}; this is classification. For "
        f"{wording.applies_to(evaluation.run)}, expect the model to be right "
        f"{scores['cv_accuracy']:.1%} of the time. Always guessing the commonest class, "
        f"{samples.classes[shares.argmax()]}, is right {shares.max() / shares.sum():.1%} of the "
        f"time. The Brier score, the squared error of the probabilities, is "
        f"{number(scores['cv_brier'])} (95% interval {number(scores['cv_brier_low'])} to "
        f"{number(scores['cv_brier_high'])}); lower is better."
    )
    if test := evaluation.test:
        rows = counted(len(test.y), "row")
        text += f" On {test.name} ({rows}), it is right {scores['test_accuracy']:.1%} of the time."
    return text


def _the_model(evaluation: Evaluation) -> str:
    if not (ensemble := evaluation.stack.ensembles.get(evaluation.default)):
        return f"The model is the single learner {evaluation.default}."
    members = sorted(ensemble.used.items(), key=lambda member: -abs(member[1]))
    weights = wording.joined([f"{name} {weight:.2f}" for name, weight in members], most=30)
    return f"The model is the ensemble {evaluation.default}, with the weights {weights}."


def next_step(options: Options) -> list[Block]:
    """The command that saves the model, with the options of this run."""
    accepted = {each.name for each in FitOptions.accepted()} - {"out", "overwrite", "by", "jobs"}
    given = {keyword: value for keyword, value in options.given().items() if keyword in accepted}
    data = getattr(options, "data", None)
    line, python_only = command_line("fit", [data], given)
    more = "--full shows every table, and --out DIR writes a report."
    if python_only and not isinstance(data, str | Path):
        step = "ensemblr.fit(result) makes the model, and full=True shows every table."
        return [Paragraph(f"Next: {step}")]
    if python_only or len(line := f"{line} --out model.ensemblr") > LONGEST_COMMAND:
        step = "run `ensemblr fit` with the same options and --out model.ensemblr"
        return [Paragraph(f"{more} Next, to save the model, {step}.")]
    return [Paragraph(f"{more} Next, save the model:"), Paragraph(line)]
