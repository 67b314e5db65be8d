"""The sentences of the methods that say what happened to the data."""

import math

import numpy as np

from ensemblr.data.selecting.replicates import row_labels
from ensemblr.data.selecting.select import candidate_rows
from ensemblr.data.selecting.target import target_column
from ensemblr.display.phrases import counted
from ensemblr.engine.preprocessing.limits import REACH, STRAY
from ensemblr.engine.preprocessing.preprocessor import MOST_INDICATORS
from ensemblr.evaluation.describing.wording import joined
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.options.declaring import as_strings
from ensemblr.options.groups import Options
from ensemblr.report.descriptive import with_unit
from ensemblr.task.regression import REACH_ON_LOGS, TARGET_REACH

MOST_NAMED = 100  # features; tables/data.csv names them all
_FENCES = "with a value more than 1.5 interquartile ranges outside its column's quartiles"
_SCALINGS = {"standard": "standardised", "minmax": "scaled to the range 0 to 1"}
_ODD_CELLS = {
    "missing": "Cells that held no plain number, such as <0.01, were treated as empty.",
    "estimate": "A value given as below a limit was set to half of it, one above a limit to the "
    "limit, and a range to its middle.",
}


def selection(evaluation: Evaluation, options: Options) -> list[str]:
    return [*_reading(evaluation, options), *_rows(evaluation), *_columns(evaluation)]


def _reading(evaluation: Evaluation, options: Options) -> list[str]:
    table = evaluation.selected.source.table

    def named(keyword: str) -> str:
        return joined(table.names.several(getattr(options, keyword), keyword), MOST_NAMED)

    rows = counted(int((~table.empty_rows).sum()), "row")
    sheet = f", sheet {options.sheet}" * (options.sheet is not None)
    sentences = [f"The table ({evaluation.label}{sheet}) had {rows}."]
    if marks := as_strings(options.na):
        sentences.append(f"Cells holding {' or '.join(marks)} were treated as empty.")
    if options.odd_cells in _ODD_CELLS:
        sentences.append(_ODD_CELLS[options.odd_cells])
    if options.fill_down:
        sentences.append(f"Empty cells of {named('fill_down')} took the value above them.")
    if options.text:
        sentences.append(f"The values of {named('text')} were treated as categories.")
    return sentences


def _rows(evaluation: Evaluation) -> list[str]:
    """Accounts for every row, from the table to the cross-validation."""
    source, samples, test = evaluation.selected.source, evaluation.samples, evaluation.test
    table, rows, _ = candidate_rows(source.table, chosen := source.selection)
    sentences = []
    if conditions := as_strings(chosen.where):
        sentences.append(
            f"Only the {counted(len(rows), 'row')} with {joined(conditions, MOST_NAMED)} were kept."
        )
    elif summaries := int((~table.empty_rows).sum()) - len(rows):
        sentences.append(_left_out(summaries, "that only summarised the others"))
    known = ~np.isnan(target_column(table, samples.target, rows, chosen).values[rows])
    if not known.all():
        sentences.append(_left_out(int((~known).sum()), "without a value for the target"))
    count = int(known.sum())
    if chosen.missing == "drop":
        gaps = np.isnan([table.columns[name].values[rows[known]] for name in samples.schema.names])
        count -= (holed := int(gaps.any(axis=0).sum()))
        sentences.append(_left_out(holed, "with an empty feature"))
    if test and test.table is source.table:
        how = (
            "at random, stratified on the target"
            if samples.groups is None
            else "at random, in whole groups"
        )
        how = how if samples.time is None else f"as the latest by {samples.time_column}"
        sentences.append(
            f"Of the {count:,} samples, {len(test.y):,} were set aside for testing, chosen {how}."
        )
        count -= len(test.y)
    protocol = evaluation.protocol
    if protocol.whole_table and protocol.outliers == "iqr":
        sentences.append(_left_out(count - len(samples), _FENCES))
    elif count > len(samples):
        sentences.append(_left_out(count - len(samples), "that shared a group with a test row"))
    return [*sentences, f"Cross-validation used {counted(len(samples), 'sample')}."]


def _left_out(count: int, why: str) -> str:
    return f"Rows {why} were left out ({count:,})."


def _columns(evaluation: Evaluation) -> list[str]:
    samples, source = evaluation.samples, evaluation.selected.source
    names = [with_unit(each.name, each.unit) for each in samples.schema.features]
    sentences = [f"The target was {with_unit(samples.target, samples.unit)}."]
    if samples.classes:
        classes = joined(samples.classes, MOST_NAMED)
        sentences = [f"The target {samples.target} was treated as the classes {classes}."]
    features = f"{len(names):,} features were" if names[1:] else "only feature was"
    rest = " (see the table of descriptive statistics)" * (len(names) > MOST_NAMED)
    sentences.append(f"The {features} {joined(names, MOST_NAMED)}{rest}.")
    sentences += [
        f"The feature {name} was computed as {each.text}."
        for name, each in samples.inputs.derived.items()
    ]
    if dropped := source.table.names.several(source.selection.drop, "drop"):
        sentences.append(f"Excluded from the features: {joined(dropped, MOST_NAMED)}.")
    return sentences


def preprocessing(evaluation: Evaluation) -> list[str]:
    protocol, samples = evaluation.protocol, evaluation.samples
    where = "once, on all rows" if protocol.whole_table else "on each training set alone"
    sentences = [f"Preprocessing was fitted {where}.", *_encoding(evaluation)]
    if not protocol.whole_table and not all(samples.categorical):
        sentences.append(
            "Numeric features were clipped to their training range, widened on each side by "
            f"{REACH:.0%} of it; a value more than {STRAY} ranges beyond the others was set to "
            "the end of the range, unless it was in a training row whose target was extreme too."
        )
    if not protocol.whole_table and protocol.outliers == "iqr":
        sentences.append(f"Training rows {_FENCES} were not fitted; all held-out rows were scored.")
    return [
        *sentences,
        *_scaling(evaluation),
        *([] if samples.classes else _predictions(evaluation)),
    ]


def _encoding(evaluation: Evaluation) -> list[str]:
    samples, sentences = evaluation.samples, []
    features, categorical = samples.schema.features, np.array(samples.categorical)
    empty = np.isnan(samples.X).sum(axis=0)
    if count := int(empty[~categorical].sum()):
        sentences.append(f"Empty numeric cells ({count:,}) were imputed with the feature's median.")
    if count := int(empty[categorical].sum()):
        sentences.append(f"Empty cells of categories ({count:,}) formed a level of their own.")
    if dates := [each.name for each in features if each.kind == "date"]:
        sentences.append(f"Dates ({joined(dates, MOST_NAMED)}) were counted in days.")
    if categories := [each for each in features if each.kind == "category"]:
        names = joined([each.name for each in categories], MOST_NAMED)
        text = f"Categories ({names}) were one-hot encoded"
        levels = [len(np.unique(values)) for values in samples.X.T[categorical]]
        crowded = [f.name for f, n in zip(categories, levels, strict=True) if n > MOST_INDICATORS]
        if crowded and not evaluation.protocol.whole_table:
            text += (
                f", except that one with more than {MOST_INDICATORS} levels in a training set "
                f"({joined(crowded, MOST_NAMED)}) was replaced by each level's effect on the "
                "target, estimated as a shrunken random effect from the other training rows "
                "(those of other groups or periods, where there are any)"
            )
        sentences.append(f"{text}.")
    return sentences


def _scaling(evaluation: Evaluation) -> list[str]:
    """A learner's own scaling takes the place of the protocol's."""
    protocol, setups = evaluation.protocol, evaluation.run.setups
    own = {name: setups[name].learner.scaling for name in evaluation.members}
    sentences = []
    for scaling, done in _SCALINGS.items():
        if names := [name for name in own if own[name] == scaling]:
            within = " within each training set" * protocol.whole_table
            sentences.append(f"For {joined(names, MOST_NAMED)}, features were {done}{within}.")
    if protocol.scaling != "none" and "none" in own.values():
        subject = "For the other learners, they" if sentences else "Features"
        sentences.append(f"{subject} were {_SCALINGS[protocol.scaling]}.")
    return sentences


def _predictions(evaluation: Evaluation) -> list[str]:
    protocol, sentences = evaluation.protocol, []
    if protocol.log_target:
        sentences.append(
            "Learners were fitted to the logarithm of the target, and their predictions were "
            "transformed back before weighting and scoring."
        )
    if not protocol.whole_table:
        reach = REACH_ON_LOGS if protocol.log_target else TARGET_REACH
        scale = " on the logarithmic scale" * protocol.log_target
        sentences.append(
            "Each learner's predictions were clipped to the range of the training targets, "
            f"widened on each side by {reach:.0%} of it{scale}."
        )
    low, high = evaluation.cv.final.bounds
    ends = [f"at least {low:.10g}"] * (low > -math.inf) + [f"at most {high:.10g}"] * (
        high < math.inf
    )
    if ends:
        sentences.append(f"Every model's predictions were bounded to {' and '.join(ends)}.")
    return sentences


def kept_together(evaluation: Evaluation) -> list[str]:
    """Groups, and replicates."""
    samples, sentences = evaluation.samples, []
    identical = row_labels(samples.X)
    groups = np.arange(len(samples)) if samples.groups is None else samples.groups
    count, different = len(np.unique(groups)), identical.max() + 1
    if evaluation.protocol.design == "given" and not samples.group_columns:
        return []
    if columns := list(samples.group_columns):
        merged = count < len(samples.frame[columns].drop_duplicates())
        note = ", after merging labels that differed only in spelling or shared replicates" * merged
        sentences.append(
            f"Rows with the same {joined(columns)} were never split between training and scoring "
            f"({counted(count, 'group')}{note})."
        )
    elif count < len(samples):
        nearly = " or nearly identical" * bool(count < different)
        return [
            f"Replicates, which are rows with identical{nearly} features, were never split "
            f"between training and scoring ({count:,} distinct samples)."
        ]
    if different < len(samples):
        apart = row_labels(np.column_stack([identical, groups])).max() + 1 > different
        rule = "could fall in different folds" if apart else "always shared a fold"
        sentences.append(f"Replicates, which are rows with identical features, {rule}.")
    return sentences
