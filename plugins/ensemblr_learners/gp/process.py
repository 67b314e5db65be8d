"""One Gaussian process, on one view of the data."""

import numpy as np

from ensemblr import Floats, Ints
from ensemblr_learners.base import State
from ensemblr_learners.distances import in_blocks
from ensemblr_learners.gp.covariance import covariance
from ensemblr_learners.gp.likelihood import Posterior, solve
from ensemblr_learners.gp.warping import bend, box_cox, choose_bends, positive_logs, undo_box_cox
from ensemblr_learners.scaling import measure, scaled, unscaled

USUAL_SURPRISE = 2.0  # in standard deviations; a row that surprises more is trusted less


def fit_process(
    X: Floats, y: Floats, tuning: Ints, warp: bool, rotation: Floats | None = None
) -> tuple[State, float]:
    """The process, and its leave-one-out MSE. Hyperparameters come from the `tuning` rows."""
    bends = choose_bends(X) if warp else np.zeros((2, X.shape[1]))
    process = {"bends": bends, "x_scale": measure(bend(X, bends))}
    if rotation is not None:
        process["rotation"] = rotation
    X = _view(process, X)
    target, shift, unit = positive_logs(y) if warp else (y, 0.0, 1.0)
    centre = target[tuning].mean() if warp else 0.0
    parameters = Posterior(X[tuning], target[tuning] - centre, warp).best()
    lengths, variances, power = np.exp(parameters[:-5]), np.exp(parameters[-5:-1]), parameters[-1]
    if warp:
        target = box_cox(target, power)
        process["box_cox"] = np.array([power, target.max(), shift, unit])
    y_scale = measure(target.reshape(-1, 1))[:, 0]
    z, covariances = scaled(target, y_scale), covariance(X, X, lengths, variances)

    coefficients, inverse, _ = solve(covariances.copy(), variances[3], z)
    # Give each outlier just the extra noise that makes its leave-one-out error a usual one.
    left_out_variance = 1 / inverse.diagonal()
    extra = (coefficients * left_out_variance / USUAL_SURPRISE) ** 2 - left_out_variance
    coefficients, inverse, _ = solve(covariances, variances[3] + np.maximum(extra, 0), z)

    process |= {"y_scale": y_scale, "lengths": lengths, "variances": variances}
    left_out = _in_units(process, z - coefficients / inverse.diagonal())
    return process | {"coefficients": coefficients}, float(np.mean((left_out - y) ** 2))


def predict_process(process: State, training_rows: Floats, X: Floats) -> Floats:
    known = _view(process, training_rows)

    def predict(rows: Floats) -> Floats:
        similar = covariance(_view(process, rows), known, process["lengths"], process["variances"])
        return _in_units(process, similar @ process["coefficients"])

    return in_blocks(predict, X, rows=128)


def _view(process: State, X: Floats) -> Floats:
    X = scaled(bend(X, process["bends"]), process["x_scale"])
    return X @ process["rotation"] if "rotation" in process else X


def _in_units(process: State, z: Floats) -> Floats:
    values = unscaled(z, process["y_scale"])
    if "box_cox" not in process:
        return values
    power, top, shift, unit = process["box_cox"]
    noise = np.sqrt(process["variances"][3]) / process["y_scale"][1]
    result: Floats = unit * undo_box_cox(values, noise, power, top) - shift
    return result
