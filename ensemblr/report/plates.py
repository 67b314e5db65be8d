"""Which figures each kind of result has, and their captions. None means that one does not apply."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ensemblr.evaluation.describing import details
from ensemblr.evaluation.describing.result import Result
from ensemblr.evaluation.evaluate import Evaluation
from ensemblr.report.figures import choices, curves, errors
from ensemblr.studies.samples import SamplesStudy
from ensemblr.studies.sizes import SizesStudy
from ensemblr.studies.tuners import UNTUNED, TunersStudy

MOST_FEATURES = 20
MOST_HISTOGRAMS = 6
_COLOUR_KEY = "Ensembles are orange, learners blue and baselines grey."


class Plate(NamedTuple):
    figure: Figure
    caption: str


def _evaluations(result: Result | SizesStudy) -> Mapping[str, Evaluation]:
    return (
        {result.evaluation.label: result.evaluation}
        if isinstance(result, Result)
        else result.by_label
    )


def _about(*evaluations: Evaluation) -> tuple[str, str]:
    """The target and the footer."""
    targets = dict.fromkeys(evaluation.samples.target for evaluation in evaluations)
    footer = "; ".join(f"{each.label}, {len(each.samples):,} rows" for each in evaluations)
    if not evaluations[0].protocol.nested:
        pass
    return ", ".join(targets), any(each.simulated for each in evaluations)


def _leading(result: Result, count: int) -> list[str]:
    """The default model, then the best learners."""
    learners = result.table.index[result.table["kind"] == "learner"]
    return list(dict.fromkeys([result.default, *learners]))[:count]


def _first_repeat(evaluation: Evaluation, name: str) -> errors.Pairs:
    """A mean over the repeats would be an ensemble of its own, and look better than the model."""
    first = evaluation.cv.plan.held_out_repeats == 0
    return errors.Pairs(
        evaluation.held_out.observed[first], evaluation.held_out.predicted[name][first]
    )


def _scores(result: Result) -> Plate:
    return Plate(
        errors.score_intervals(result.table, *_about(result.evaluation)),
        "RMSE under cross-validation, beside that of the final fit on its own training rows. "
        f"The intervals reflect the number of samples, not of repeats. {_COLOUR_KEY}",
    )


def _folds(result: Result | SizesStudy) -> Plate:
    evaluations = _evaluations(result)
    tables = (
        {result.evaluation.label: result.table} if isinstance(result, Result) else result.scores
    )
    folds = {k: details.fold_errors(o, list(tables[k].index)) for k, o in evaluations.items()}
    kinds = {name: kind for o in evaluations.values() for name, kind in o.kinds.items()}
    return Plate(
        errors.fold_boxes(folds, kinds, *_about(*evaluations.values())),
        "RMSE in each held-out fold; all models share the folds. Boxes show the median and "
        f"quartiles, and whiskers the range. {_COLOUR_KEY}",
    )


def _predicted(result: Result) -> Plate:
    evaluation, models = result.evaluation, {}
    for name in _leading(result, 2):
        models[name] = {
            "CV, first repeat": _first_repeat(evaluation, name),
            "final fit": errors.Pairs(evaluation.samples.y, evaluation.final_fit[name]),
        }
        if evaluation.test:
            models[name]["test"] = errors.Pairs(evaluation.test.y, evaluation.on_test[name])
    return Plate(
        errors.predicted_against_observed(models, *_about(evaluation)),
        f"Predicted against observed values for {' and '.join(models)}. The final fit has seen "
        "the rows that it predicts; CV shows what to expect on new ones.",
    )


def _residuals(result: Result) -> Plate:
    pairs = {n: _first_repeat(result.evaluation, n) for n in _leading(result, MOST_HISTOGRAMS)}
    residuals = {name: each.observed - each.predicted for name, each in pairs.items()}
    return Plate(
        errors.residual_histograms(residuals, *_about(result.evaluation)),
        "Held-out residuals (observed less predicted) in the first repeat, for the default model "
        "and the best learners.",
    )


def _weights(result: Result | SizesStudy) -> Plate | None:
    evaluations = _evaluations(result)
    if not all(evaluation.stack.ensembles for evaluation in evaluations.values()):
        return None
    weights = {
        label: (details.membership(evaluation)["final_weight"], details.fold_weights(evaluation))
        for label, evaluation in evaluations.items()
    }
    return Plate(
        choices.weight_bars(weights, _about(*evaluations.values())[1]),
        "Weights in the ensemble of all the learners, best-ranked first. Learners with like errors "
        "can trade weight freely, so a weight is no measure of merit.",
    )


def _error_correlation(result: Result | SizesStudy) -> Plate | None:
    evaluations = _evaluations(result)
    if not all(evaluation.stack.ensembles for evaluation in evaluations.values()):
        return None
    squares = {label: details.error_correlation(o) for label, o in evaluations.items()}
    return Plate(
        choices.heat_maps(squares, "Correlation of errors", _about(*evaluations.values())[1]),
        "Pearson correlation of the learners' held-out errors. Near 1, they miss the same samples "
        "and an ensemble has little to gain.",
    )


def _feature_correlation(result: Result) -> Plate | None:
    samples, footer = result.evaluation.samples, _about(result.evaluation)[1]
    numeric = [feature.kind != "category" for feature in samples.schema.features]
    frame = pd.DataFrame(samples.X, columns=samples.schema.names).loc[:, numeric]
    if frame.empty:
        return None
    if frame.shape[1] > MOST_FEATURES:
        pass
        with np.errstate(all="ignore"):
            strength = frame.corrwith(pd.Series(samples.y)).abs()
        frame = frame[strength.nlargest(MOST_FEATURES).index]
    square = frame.join(pd.Series(samples.y, name=samples.target)).corr()
    return Plate(
        choices.heat_maps({"": square}, "Pearson correlation", footer),
        "Correlation of the numeric features with each other and with the target.",
    )


def _tuning(result: Result) -> Plate | None:
    candidates = details.candidates(result.evaluation)
    if candidates.empty:
        return None
    return Plate(
        choices.candidate_strips(candidates, *_about(result.evaluation)),
        "The candidates that the final fit chose from. The winner's score here is optimistic, and "
        "an adaptive search scores on folds of its own, so compare within a row only.",
    )


def _sizes(study: SizesStudy) -> Plate:
    return Plate(
        curves.size_curves(study.table, *_about(*study.evaluations)),
        "RMSE against ensemble size for each stacker, with 95% intervals. Size 1 is the learner "
        "that ranks first. The intervals overlap more than the paired test's would.",
    )


def _learning_curves(study: SamplesStudy) -> Plate:
    return Plate(
        curves.learning_curves(study.table, study.default, *_about(*study.evaluations)),
        "Held-out RMSE against the number of training rows, with 95% intervals. The dashed line "
        f"is {study.default}.",
    )


def _tuners(study: TunersStudy) -> Plate:
    return Plate(
        curves.tuner_intervals(study.table, study.repeats, *_about(*study.evaluations)),
        "RMSE on rows that the search never saw. Each repeat has its own folds and search seeds.",
    )


def _convergence(study: TunersStudy) -> Plate:
    untuned = study.table[study.table["tuner"] == UNTUNED].set_index("learner")["cv_rmse"]
    return Plate(
        curves.convergence_curves(study.convergence, untuned, *_about(*study.evaluations)),
        "The leading candidate as the searches go on, averaged over them. The left curve can only "
        "fall; the right one shows whether that is a real gain.",
    )


_SHARED = {"weights": _weights, "error-correlation": _error_correlation}
PLATES: dict[str, dict[str, Callable[[Any], Plate | None]]] = {
    "evaluate": {
        "scores": _scores,
        "folds": _folds,
        "predicted": _predicted,
        "residuals": _residuals,
        **_SHARED,
        "feature-correlation": _feature_correlation,
        "tuning": _tuning,
    },
    "sizes": {"sizes": _sizes, "folds": _folds, **_SHARED},
    "samples": {"learning-curves": _learning_curves},
    "tuners": {"tuners": _tuners, "convergence": _convergence},
}


def draw_plates(kind: str, result: Any) -> dict[str, Plate]:
    return {name: plate for name, draw in PLATES[kind].items() if (plate := draw(result))}
