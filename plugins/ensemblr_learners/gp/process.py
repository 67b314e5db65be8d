"""Gaussian processes on one view of the data, one for each draw of the hyperparameters."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ensemblr import Floats, Ints
from ensemblr_learners.base import State
from ensemblr_learners.classes import as_outputs
from ensemblr_learners.distances import in_blocks
from ensemblr_learners.gp.covariance import covariance
from ensemblr_learners.gp.likelihood import Likelihood, coordinates, errors_without, solve
from ensemblr_learners.gp.prior import Prior
from ensemblr_learners.gp.sampling import Posterior
from ensemblr_learners.gp.views import View
from ensemblr_learners.gp.warping import (
    bend,
    box_cox,
    choose_bends,
    choose_knots,
    positive_logs,
    ramps,
    undo_box_cox,
    usual_warp,
    warp,
)
from ensemblr_learners.scaling import measure, scaled, unscaled

DISTRUST = 0.3  # the share of its excess squared error that an outlier gets as extra noise
HARMLESS_ERROR = 0.5  # of the target's spread; a smaller surprise is more often fine structure
USUAL_SURPRISE = 2.5  # in standard deviations; a row that surprises more is down-weighted

# Class indicators have no usual noise: with none allowed, a process would chase every label.
CLASS_NOISE = 0.4  # as a share of their variance
Splits = Sequence[tuple[Ints, Ints]]


class Fitted(NamedTuple):
    """A process, and what it predicts, as outputs × rows, for training rows that it leaves out."""

    process: State
    left_out: Floats  # one at a time
    held_out: Floats  # the splits' test rows, end to end


def fit_processes(
    X: Floats,
    y: Floats,
    view: View,
    tuning: Ints,
    steps: int,
    rng: np.random.Generator,
    splits: Splits,
) -> Iterator[Fitted]:
    """`y` is a target or rows × classes indicators. Hyperparameters come from the `tuning` rows."""
    outputs, classes = as_outputs(y), y.ndim == 2
    bends = choose_bends(X) if view.bent else np.zeros((2, X.shape[1]))
    shared = {"bends": bends, "x_scale": measure(bend(X, bends))}
    if view.rotation is not None:
        shared["rotation"] = view.rotation
    X = _viewed(shared, X)
    shared["knots"] = knots = choose_knots(X)
    shared["centres"] = ramps(X, knots).mean(axis=2, keepdims=True)
    known, (usual, crowding) = _ramps(shared, X), usual_warp(X, knots)
    prior, trend = Prior(usual, crowding, len(tuning), classes), warp(known, usual[None])[0]
    logs, shift, unit = positive_logs(outputs) if view.powered else (outputs, 0.0, 1.0)
    targets = logs - logs[:, tuning].mean() if view.powered else _standardised(outputs)[0]

    def posterior(extra_noise: Floats) -> Posterior:
        own = (each.take(tuning, axis=-1) for each in (known, trend, targets, extra_noise))
        return Posterior(Likelihood(view.powered, *own), prior, rng)

    def condition(point: Floats, extra_noise: Floats) -> tuple[State, Floats, Floats]:
        """The process at a point, its standardised targets, and the lower triangle of K⁻¹."""
        at = prior(point)
        powered = box_cox(logs, at.power) if view.powered else outputs
        z, y_scale = _standardised(powered)
        process = shared | {
            "rises": at.rises,
            "mixing": at.mixing,
            "variances": at.variances,
            "noise_rises": at.noise_slopes[:, None] * usual,
            "noisiest": (at.noise_slopes @ trend).max(),
            "y_scale": y_scale,
        }
        if view.powered:
            process["box_cox"] = np.array([at.power, powered.max(), shift, unit])
        A, noise = coordinates(known, at.rises, at.mixing), _noise(process, known) + extra_noise
        process["coefficients"], lower, _ = solve(covariance(A, A, at.variances), noise, z)
        return process, z, lower

    extra_noise = np.full(len(X), CLASS_NOISE * classes)
    mode = posterior(extra_noise).climb(1 + steps // 3)
    if not classes:
        process, _, lower = condition(mode, extra_noise)
        extra_noise = _outliers_noise(process["coefficients"][0], lower)
    tests = np.concatenate([tuning[:0], *(test for _, test in splits)])
    for point in posterior(extra_noise).wander(mode, steps):
        process, z, lower = condition(point, extra_noise)
        coefficients, noise = process["coefficients"], _noise(process, known)
        left_out = _in_units(process, z - coefficients / lower.diagonal(), noise)
        errors = [errors_without(coefficients, lower, *split) for split in splits]
        held_out = _in_units(process, z[:, tests] - np.hstack([z[:, :0], *errors]), noise[tests])
        yield Fitted(process, left_out, held_out)


def predict_process(process: State, training_rows: Floats, X: Floats) -> Floats:
    """Rows × outputs."""
    warps = process["rises"], process["mixing"]
    known = coordinates(_ramps(process, _viewed(process, training_rows)), *warps)

    def predict(rows: Floats) -> Floats:
        new = _ramps(process, _viewed(process, rows))
        similar = covariance(coordinates(new, *warps), known, process["variances"])
        return _in_units(process, process["coefficients"] @ similar.T, _noise(process, new)).T

    return in_blocks(predict, X, max(128, 100_000 // max(training_rows.shape)))


def upgraded(process: State) -> State:
    """A process of model format 1, which had a length for each feature in place of warps."""
    lengths, (matern, linear, additive, noise) = process["lengths"], process["variances"]
    ones = np.ones((len(lengths), 1))
    return process | {
        "knots": ones * [0, 1],
        "centres": 0.0,
        "rises": np.array([1 / lengths[:, None], 0 * ones, ones / 2, ones]),
        "mixing": np.empty((0, 0)),
        "variances": np.array([matern, 0, 0, additive, linear / len(lengths), noise]),
        "noise_rises": 0 * ones,
        "noisiest": 0.0,
        "y_scale": process["y_scale"][:, None],
        "coefficients": process["coefficients"][None],
    }


def _outliers_noise(coefficients: Floats, lower: Floats) -> Floats:
    """Extra noise for the rows whose leave-one-out error is both surprising and large."""
    variances = 1 / lower.diagonal()
    excess = (coefficients * variances) ** 2 - USUAL_SURPRISE**2 * variances - HARMLESS_ERROR**2
    extra: Floats = DISTRUST * np.maximum(excess, 0)
    return extra


def _standardised(outputs: Floats) -> tuple[Floats, Floats]:
    scale = measure(np.ascontiguousarray(outputs.T))
    return scaled(outputs.T, scale).T, scale


def _viewed(process: State, X: Floats) -> Floats:
    X = scaled(bend(X, process["bends"]), process["x_scale"])
    return X @ process["rotation"] if "rotation" in process else X


def _ramps(process: State, viewed: Floats) -> Floats:
    centred: Floats = ramps(viewed, process["knots"]) - process["centres"]
    return centred


def _noise(process: State, ramps: Floats) -> Floats:
    logs = np.tensordot(process["noise_rises"], ramps)
    noise: Floats = process["variances"][-1] * np.exp(np.minimum(logs, process["noisiest"]))
    return noise


def _in_units(process: State, z: Floats, noise: Floats) -> Floats:
    values = np.array([unscaled(*each) for each in zip(z, process["y_scale"].T, strict=True)])
    if "box_cox" not in process:
        return values
    power, top, shift, unit = process["box_cox"]
    spreads = np.sqrt(noise) / process["y_scale"][1]
    result: Floats = unit * undo_box_cox(values, spreads, power, top) - shift
    return result
