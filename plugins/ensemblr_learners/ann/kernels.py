"""Loss, gradient and limited-memory BFGS for a network with one logistic layer.

Weights are one vector: per hidden unit its input weights, its bias and its output weights; last,
the output biases. With no hidden units the features take their place, which gives a linear model.
Inner loops run over rows, so that they compile to vector instructions.
"""

from typing import NamedTuple

import numpy as np

from ensemblr import Floats
from ensemblr_learners.compiling import kernel

MEMORY = 12  # past steps that shape the search direction
REORDER_SUMS = {"reassoc", "contract"}


class Problem(NamedTuple):
    """Minimise the loss + Σ penalty · weight². The loss is Σ error², or the deviance."""

    columns: Floats  # features × rows
    targets: Floats  # outputs × rows
    units: int
    penalties: Floats  # one for each weight
    classifies: bool


@kernel(fastmath={"contract"})
def _logistic(z: float) -> float:
    """Within 1e-10 of 1 / (1 + exp(−z)). A call to the C library's exp would not vectorise."""
    t = -(z if z < 30.0 else 30.0) / 64 if z > -30.0 else 30.0 / 64
    tail = 1 / 120 + t * (1 / 720 + t * (1 / 5040 + t * (1 / 40320)))
    power = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * tail))))
    for _ in range(6):
        power *= power
    return 1 / (1 + power)


@kernel(allocates=False, fastmath=REORDER_SUMS)
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel(allocates=False, fastmath={"contract"})
def _add(factor: float, source: Floats, target: Floats) -> None:
    for i in range(len(source)):
        target[i] += factor * source[i]


@kernel(allocates=False, fastmath=REORDER_SUMS)
def _add_all(factors: Floats, sources: Floats, target: Floats) -> None:
    """target += factors @ sources. Four at a time, since memory is slower than arithmetic."""
    for first in range(0, len(sources) - 3, 4):
        a, b, c, d = factors[first], factors[first + 1], factors[first + 2], factors[first + 3]
        for i in range(len(target)):
            half = a * sources[first, i] + b * sources[first + 1, i]
            target[i] += half + c * sources[first + 2, i] + d * sources[first + 3, i]
    for last in range(len(sources) // 4 * 4, len(sources)):
        _add(factors[last], sources[last], target)


@kernel(allocates=False, fastmath=REORDER_SUMS)
def _dot_all(sources: Floats, other: Floats, out: Floats) -> None:
    """out = sources @ other."""
    for first in range(0, len(sources) - 3, 4):
        a = b = c = d = 0.0
        for i in range(len(other)):
            a, b = a + sources[first, i] * other[i], b + sources[first + 1, i] * other[i]
            c, d = c + sources[first + 2, i] * other[i], d + sources[first + 3, i] * other[i]
        out[first], out[first + 1], out[first + 2], out[first + 3] = a, b, c, d
    for last in range(len(sources) // 4 * 4, len(sources)):
        out[last] = _dot(sources[last], other)


@kernel(allocates=False, fastmath=REORDER_SUMS)
def _sum(values: Floats) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total


@kernel(allocates=False)
def _deviance(scores: Floats, targets: Floats) -> float:
    """−2 · the log-likelihood. The scores become the errors of their probabilities."""
    outputs, rows = targets.shape
    loss, product = 0.0, 1.0  # one logarithm serves many rows
    for row in range(rows):
        if outputs == 1:
            score = scores[0, row]
            odds = np.exp(-abs(score))
            total = 1 + odds
            loss += max(score, 0.0) - targets[0, row] * score
            scores[0, row] = (1.0 if score > 0 else odds) / total - targets[0, row]
        else:
            top, total = -np.inf, 0.0
            for output in range(outputs):
                top = max(top, scores[output, row])
            for output in range(outputs):
                loss += targets[output, row] * (top - scores[output, row])
                scores[output, row] = np.exp(scores[output, row] - top)
                total += scores[output, row]
            for output in range(outputs):
                scores[output, row] = scores[output, row] / total - targets[output, row]
        product *= total
        if product > 1e200:
            loss, product = loss + np.log(product), 1.0
    return 2 * (loss + float(np.log(product)))


@kernel(allocates=False, fastmath=REORDER_SUMS)
def loss_and_gradient(
    weights: Floats, problem: Problem, scratch: Floats, gradient: Floats
) -> float:
    """`scratch` is (units + outputs + 1) × rows."""
    columns, targets, units, penalties, classifies = problem
    (features, rows), outputs = columns.shape, len(targets)
    hidden, errors, back = scratch[:units] if units else columns, scratch[units:-1], scratch[-1]
    inputs = features + 1 if units else 0
    stride, biases = inputs + outputs, len(weights) - outputs
    for output in range(outputs):
        errors[output] = weights[biases + output]
    for unit in range(len(hidden)):
        first, active = unit * stride, hidden[unit]
        if units:
            active[:] = weights[first + features]
            _add_all(weights[first:], columns, active)
            for row in range(rows):
                active[row] = _logistic(active[row])
        for output in range(outputs):
            _add(weights[first + inputs + output], active, errors[output])
    if classifies:
        loss = _deviance(errors, targets)
    else:
        _add(-1.0, targets[0], errors[0])
        loss = _dot(errors[0], errors[0])
    for unit in range(len(hidden)):
        first, active = unit * stride, hidden[unit]
        for output in range(outputs):
            gradient[first + inputs + output] = 2 * _dot(errors[output], active)
        if units:
            back[:] = 0.0
            for output in range(outputs):
                _add(2 * weights[first + inputs + output], errors[output], back)
            for row in range(rows):
                back[row] *= active[row] * (1 - active[row])
            gradient[first + features] = _sum(back)
            _dot_all(columns, back, gradient[first:])
    for output in range(outputs):
        gradient[biases + output] = 2 * _sum(errors[output])
    for i in range(len(weights)):
        gradient[i] += 2 * penalties[i] * weights[i]
        loss += penalties[i] * weights[i] * weights[i]
    return loss


@kernel(allocates=False)
def _direction(
    gradient: Floats,
    moves: Floats,
    changes: Floats,
    curvatures: Floats,
    stored: int,
    step_scale: float,
    shares: Floats,
    direction: Floats,
) -> None:
    """Nocedal's two loops over the past steps."""
    oldest = max(0, stored - MEMORY)
    for i in range(len(gradient)):
        direction[i] = -gradient[i]
    for past in range(stored - 1, oldest - 1, -1):
        slot = past % MEMORY
        shares[slot] = _dot(moves[slot], direction) / curvatures[slot]
        _add(-shares[slot], changes[slot], direction)
    for i in range(len(gradient)):
        direction[i] *= step_scale
    for past in range(oldest, stored):
        slot = past % MEMORY
        share = shares[slot] - _dot(changes[slot], direction) / curvatures[slot]
        _add(share, moves[slot], direction)


@kernel()
def train(weights: Floats, problem: Problem, max_iter: int) -> int:
    """Improve the weights in place, and count the steps taken."""
    size, outputs, rows = len(weights), len(problem.targets), problem.columns.shape[1]
    scratch = np.empty((problem.units + outputs + 1, rows))
    moves, changes = np.empty((MEMORY, size)), np.empty((MEMORY, size))
    curvatures, shares = np.empty(MEMORY), np.empty(MEMORY)
    gradient, direction = np.empty(size), np.empty(size)
    trial, trial_gradient = np.empty(size), np.empty(size)
    loss = loss_and_gradient(weights, problem, scratch, gradient)
    stored, step_scale = 0, 1 / (np.sqrt(_dot(gradient, gradient)) + 1e-300)
    for iteration in range(max_iter):
        _direction(gradient, moves, changes, curvatures, stored, step_scale, shares, direction)
        slope, step, trial_loss = _dot(gradient, direction), 1.0, np.inf
        for _ in range(30):  # back off until the loss falls enough (Armijo's rule)
            for i in range(size):
                trial[i] = weights[i] + step * direction[i]
            trial_loss = loss_and_gradient(trial, problem, scratch, trial_gradient)
            if trial_loss <= loss + 1e-4 * step * slope:
                break
            step *= 0.3
        if not trial_loss < loss:
            return iteration + 1

        curvature = step * (_dot(trial_gradient, direction) - slope)
        if curvature > 0:
            slot, stored = stored % MEMORY, stored + 1
            for i in range(size):
                moves[slot, i] = trial[i] - weights[i]
                changes[slot, i] = trial_gradient[i] - gradient[i]
            curvatures[slot] = curvature
            step_scale = curvature / _dot(changes[slot], changes[slot])
        else:  # the loss bends downwards here: past steps mislead, and a longer one is due
            stored, step_scale = 0, 4 * step_scale
        for i in range(size):
            weights[i], gradient[i] = trial[i], trial_gradient[i]
        if trial_loss < 1e-4 or loss - trial_loss < 1e-8 * loss:
            return iteration + 1
        loss = trial_loss
    return max_iter
