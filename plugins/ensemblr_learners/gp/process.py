"""Gaussian processes on one view of the data, one for each draw of the hyperparameters."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ensemblr import Floats, Ints
from ensemblr_learners.base import State
from ensemblr_learners.distances import in_blocks
from ensemblr_learners.gp.covariance import covariance
from ensemblr_learners.gp.likelihood import Likelihood, coordinates, errors_without, solve
from ensemblr_learners.gp.prior import Prior
from ensemblr_learners.gp.sampling import draw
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

USUAL_SURPRISE = 2.5  # in standard deviations; a row that surprises more is down-weighted

Splits = Sequence[tuple[Ints, Ints]]


class Fitted(NamedTuple):
    """A process, and what it predicts, as outputs × rows, for training rows that it leaves out."""

    process: State
    left_out: Floats  # one at a time
    held_out: Floats  # the splits' test rows, end to end


def fit_processes(
    X: Floats,
    outputs: Floats,
    view: View,
    tuning: Ints,
    steps: int,
    seed: Sequence[int],
    splits: Splits,
) -> Iterator[Fitted]:
    """`outputs` is outputs × rows. Hyperparameters come from the `tuning` rows."""
    bends = choose_bends(X) if view.bent else np.zeros((2, X.shape[1]))
    shared = {"bends": bends, "x_scale": measure(bend(X, bends))}
    if view.rotation is not None:
        shared["rotation"] = view.rotation
    X = _viewed(shared, X)
    shared["knots"] = knots = choose_knots(X)
    shared["centres"] = ramps(X, knots).mean(axis=2, keepdims=True)
    known, (usual, crowding) = _ramps(shared, X), usual_warp(X, knots)

    targets = scaled(outputs.T, measure(np.ascontiguousarray(outputs.T))).T[:, tuning]
    if view.powered:
        logs, shift, unit = positive_logs(outputs)
        targets = logs[:, tuning] - logs[:, tuning].mean()
    trend = warp(known, usual[None])[0]
    likelihood = Likelihood(known.take(tuning, axis=2), trend[:, tuning], targets, view.powered)
    prior, extra = Prior(usual, crowding, len(tuning)), None

    for drawn in draw(likelihood, prior, steps, np.random.default_rng(seed)):
        process = shared | {"rises": drawn.rises, "mixing": drawn.mixing}
        process["variances"], process["noise_rises"] = (
            drawn.variances,
            drawn.noise_slopes[:, None] * usual,
        )
        process["noisiest"] = (drawn.noise_slopes @ trend).max()
        targets = box_cox(logs, drawn.power) if view.powered else outputs
        if view.powered:
            process["box_cox"] = np.array([drawn.power, targets.max(), shift, unit])
        process["y_scale"] = measure(np.ascontiguousarray(targets.T))
        z = scaled(targets.T, process["y_scale"]).T
        A, noise = coordinates(known, drawn.rises, drawn.mixing), _noise(process, known)
        if extra is None:
            extra = _outliers_noise(covariance(A, A, drawn.variances), noise, z)
        coefficients, lower, _ = solve(covariance(A, A, drawn.variances), noise + extra, z)
        left_out = _in_units(process, z - coefficients / lower.diagonal(), noise)
        tests = np.concatenate([tuning[:0], *(test for _, test in splits)])
        errors = np.hstack(
            [z[:, :0], *(errors_without(coefficients, lower, *split) for split in splits)]
        )
        held_out = _in_units(process, z[:, tests] - errors, noise[tests])
        yield Fitted(process | {"coefficients": coefficients}, left_out, held_out)


def predict_process(process: State, training_rows: Floats, X: Floats) -> Floats:
    """Rows × outputs."""
    warps = process["rises"], process["mixing"]
    known = coordinates(_ramps(process, _viewed(process, training_rows)), *warps)

    def predict(rows: Floats) -> Floats:
        new = _ramps(process, _viewed(process, rows))
        similar = covariance(coordinates(new, *warps), known, process["variances"])
        return _in_units(process, process["coefficients"] @ similar.T, _noise(process, new)).T

    return in_blocks(predict, X)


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


def _outliers_noise(covariances: Floats, noise: Floats, z: Floats) -> Floats:
    """For each row, just the extra noise that makes its leave-one-out error a usual one."""
    coefficients, lower, _ = solve(covariances, noise, z)
    variances = 1 / lower.diagonal()
    squares = ((coefficients * variances) ** 2).mean(axis=0)
    extra: Floats = np.maximum(squares / USUAL_SURPRISE**2 - variances, 0)
    return extra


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
