"""Loss, gradient and limited-memory BFGS for a network with one logistic layer.

Weights are one vector: per hidden unit its input weights, its bias and its output weight; last,
the output bias. Inner loops run over rows, so that they compile to vector instructions.
"""

import numpy as np

from ensemblr import Floats
from ensemblr_learners.compiling import kernel

MEMORY = 12  # past steps that shape the search direction
REORDER_SUMS = {"reassoc", "contract"}


@kernel(fastmath={"contract"})
def _logistic(z: float) -> float:
    """Within 1e-10 of 1 / (1 + exp(−z)). A call to the C library's exp would not vectorise."""
    t = -(z if z < 30.0 else 30.0) / 64 if z > -30.0 else 30.0 / 64
    tail = 1 / 120 + t * (1 / 720 + t * (1 / 5040 + t * (1 / 40320)))
    power = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * tail))))
    for _ in range(6):
        power *= power
    return 1 / (1 + power)


@kernel(fastmath=REORDER_SUMS)
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel(fastmath={"contract"})
def _add(factor: float, source: Floats, target: Floats) -> None:
    for i in range(len(source)):
        target[i] += factor * source[i]


@kernel(fastmath=REORDER_SUMS)
def loss_and_gradient(
    weights: Floats, columns: Floats, y: Floats, decay: float, hidden: Floats, gradient: Floats
) -> float:
    """Σ error² + decay · Σ weight². `hidden` is scratch of (units + 1) × rows."""
    features, rows = columns.shape
    units, stride, errors = len(hidden) - 1, features + 2, hidden[-1]
    for row in range(rows):
        errors[row] = weights[-1] - y[row]
    for unit in range(units):
        first, active = unit * stride, hidden[unit]
        active[:] = weights[first + features]
        for feature in range(features):
            _add(weights[first + feature], columns[feature], active)
        for row in range(rows):
            active[row] = _logistic(active[row])
        _add(weights[first + features + 1], active, errors)
    for unit in range(units):
        first, active = unit * stride, hidden[unit]
        gradient[first + features + 1] = 2 * _dot(errors, active)
        outward, total = 2 * weights[first + features + 1], 0.0
        for row in range(rows):
            active[row] *= (1 - active[row]) * outward * errors[row]
            total += active[row]
        gradient[first + features] = total
        for feature in range(features):
            gradient[first + feature] = _dot(active, columns[feature])
    total = 0.0
    for row in range(rows):
        total += errors[row]
    gradient[-1] = 2 * total
    _add(2 * decay, weights, gradient)
    return _dot(errors, errors) + decay * _dot(weights, weights)


@kernel()
def train(
    weights: Floats, columns: Floats, y: Floats, units: int, decay: float, max_iter: int
) -> int:
    """Improve the weights in place, and count the steps taken."""
    size = len(weights)
    hidden = np.empty((units + 1, len(y)))
    moves, changes = np.empty((MEMORY, size)), np.empty((MEMORY, size))
    curvatures, shares = np.empty(MEMORY), np.empty(MEMORY)
    gradient, direction = np.empty(size), np.empty(size)
    trial, trial_gradient = np.empty(size), np.empty(size)
    loss = loss_and_gradient(weights, columns, y, decay, hidden, gradient)
    stored, step_scale = 0, 1 / (np.sqrt(_dot(gradient, gradient)) + 1e-300)
    for iteration in range(max_iter):
        oldest = max(0, stored - MEMORY)
        for i in range(size):
            direction[i] = -gradient[i]
        for past in range(stored - 1, oldest - 1, -1):
            slot = past % MEMORY
            shares[slot] = _dot(moves[slot], direction) / curvatures[slot]
            _add(-shares[slot], changes[slot], direction)
        for i in range(size):
            direction[i] *= step_scale
        for past in range(oldest, stored):
            slot = past % MEMORY
            share = shares[slot] - _dot(changes[slot], direction) / curvatures[slot]
            _add(share, moves[slot], direction)

        slope, step, trial_loss = _dot(gradient, direction), 1.0, np.inf
        for _ in range(30):  # back off until the loss falls enough (Armijo's rule)
            for i in range(size):
                trial[i] = weights[i] + step * direction[i]
            trial_loss = loss_and_gradient(trial, columns, y, decay, hidden, trial_gradient)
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
