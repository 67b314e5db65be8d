"""Monotone transforms of features and targets. None depends on units."""

import numpy as np

from ensemblr import Floats
from ensemblr_learners.scaling import measure

SEGMENTS = 6
USUALLY_RANKED = 0.3  # where a warp starts, between raw values (0) and ranks (1)
_KNEES = (2.0, 1.0, 0.5, 0.2, 0.1, 0.03, 0.01)  # in standard deviations; smaller bends more
_EVIDENCE = 3.0  # the gain in log-likelihood that a feature's bend must show
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(9)


def choose_knots(X: Floats) -> Floats:
    """Features × quantiles, between which a warp is straight. Tied ones make empty segments."""
    knots: Floats = np.quantile(X, np.linspace(0, 1, SEGMENTS + 1), axis=0, method="nearest").T
    return knots


def ramps(X: Floats, knots: Floats) -> Floats:
    """Features × segments × rows: how far through each segment a value lies, from 0 to 1.

    The outer segments carry on without end, so a warp extrapolates in a straight line.
    """
    starts, ends = knots[:, :-1, None], knots[:, 1:, None]
    lowest = np.where(starts == starts[:, :1], -np.inf, 0)
    highest = np.where(ends == ends[:, -1:], np.inf, 1)
    found: Floats = np.subtract(X.T[:, None], starts, order="C")
    found /= np.where(ends > starts, ends - starts, np.inf)
    return found.clip(lowest, highest, out=found)


def warp(ramps: Floats, rises: Floats) -> Floats:
    """Parts × features × rows, from parts × features × segments."""
    return np.ascontiguousarray((rises.transpose(1, 0, 2) @ ramps).transpose(1, 0, 2))


def usual_warp(X: Floats, knots: Floats) -> tuple[Floats, Floats]:
    """Rises that give a standard deviation of 1, and the change in their logs from raw to ranks."""
    widths, values, at = np.diff(knots), X.T[:, None], knots[:, :, None]
    typical = np.sort(widths)[:, [-3]]  # a wild value at either end must not squash the rest
    widths = np.where(typical > 0, np.minimum(widths, 30 * typical), widths)
    shares = np.diff((values < at).mean(axis=2) + (values <= at).mean(axis=2))
    crowding = np.log(np.divide(shares, widths, out=np.ones_like(widths), where=widths > 0))
    rises = widths * np.exp(USUALLY_RANKED * crowding)
    rises *= measure(np.ascontiguousarray(warp(ramps(X, knots), rises[None])[0].T))[1, :, None]
    mean = (crowding * rises).sum(axis=1) / np.maximum(rises.sum(axis=1), 1e-9)
    return rises, (crowding - mean[:, None]).clip(-3, 3)


def choose_bends(X: Floats) -> Floats:
    """Two rows for `bend`: each column's minimum, and its knee (0 to leave it straight).

    A right-skewed column gets the logarithm that makes it most nearly normal without overshoot.
    """
    low, spread = X.min(axis=0), X.std(axis=0)
    bendable = np.flatnonzero(~((low == X) | (X.max(axis=0) == X)).all(axis=0))
    above = (X - low)[:, bendable] / spread[bendable]
    knees, best = np.zeros(X.shape[1]), np.full(len(bendable), _EVIDENCE)
    for knee in _KNEES:
        logs = np.log(above + knee)
        centred = logs - logs.mean(axis=0)
        squares = centred * centred
        gain = -len(X) / 2 * np.log(squares.mean(axis=0)) - logs.sum(axis=0)
        better = (gain > best) & ((squares * centred).sum(axis=0) >= 0)
        best[better], knees[bendable[better]] = gain[better], knee
    return np.array([low, knees * spread])


def bend(X: Floats, bends: Floats) -> Floats:
    """log(1 + distance above the minimum / knee), mirrored below the minimum."""
    bent, result = bends[1] > 0, X.copy()
    steps = (X[:, bent] - bends[0, bent]) / bends[1, bent]
    result[:, bent] = np.sign(steps) * np.log1p(np.abs(steps))
    return result


def positive_logs(y: Floats) -> tuple[Floats, float, float]:
    """Centred logarithms of a target that varies, with the shift and the scale taken out."""
    shift = 0.0 if y.min() > 0 else float(0.2 * y.std() - y.min())
    logs = np.log(y + shift)
    return logs - logs.mean(), shift, float(np.exp(logs.mean()))


def box_cox(logs: Floats, power: float) -> Floats:
    result: Floats = np.expm1(power * logs) / power
    return result


def undo_box_cox(values: Floats, noise: Floats, power: float, top: float) -> Floats:
    """The mean, not the median, of the inverse under normal noise, since we score squared error.

    Past `top`, the largest training value, it carries on in a straight line and cannot explode.
    """
    points = values[..., None] + noise[:, None] * _NODES
    inside = np.maximum(1 + power * np.minimum(points, top), 0) ** (1 / power)
    beyond = np.maximum(points - top, 0) * (1 + power * top) ** (1 / power - 1)
    result: Floats = ((inside + beyond) * _WEIGHTS).sum(axis=-1) / _WEIGHTS.sum()
    return result
