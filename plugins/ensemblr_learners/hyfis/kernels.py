"""Fuzzy inference and its gradient, on variables mapped to 0…1.

`centres` and `widths` are variables × terms, the target last. `rules` is variables × rules: each
rule's term for every variable.
"""

from importlib import import_module
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemblr import Floats, Ints
from ensemblr_learners.compiling import Kernel, kernel

gaussmf = Kernel(lambda: import_module("skfuzzy").gaussmf)
WEAKEST_LEARNER = 1e-4  # weaker rules take no part in a learning step
NARROWEST = 1e-3


class System(NamedTuple):
    centres: Floats
    widths: Floats
    rules: NDArray[np.uint32]
    weights: Floats


class Firing(NamedTuple):
    """What inference on one row leaves behind."""

    memberships: Floats  # inputs × terms
    strengths: Floats  # per rule
    heights: Floats  # per output term, its strongest rule's strength
    winners: Ints  # and that rule


def firing_for(system: System) -> Firing:
    variables, terms = system.centres.shape
    return Firing(
        np.empty((variables - 1, terms)),
        np.empty(len(system.weights)),
        np.empty(terms),
        np.zeros(terms, np.int64),
    )


@kernel(allocates=False)
def _infer(system: System, x: Floats, stretch: float, firing: Firing) -> tuple[float, float]:
    """The centre of gravity and the total mass, with the input terms `stretch` times as wide."""
    centres, widths, rules, weights = system
    memberships, strengths, heights, winners = firing
    inputs, terms = memberships.shape
    strengths[:] = 1.0
    for variable in range(inputs):
        for term in range(terms):
            width = stretch * widths[variable, term]
            memberships[variable, term] = gaussmf(x[variable], centres[variable, term], width)
        for rule in range(len(weights)):
            membership = memberships[variable, rules[variable, rule]]
            strengths[rule] = membership if membership < strengths[rule] else strengths[rule]
    heights[:] = 0.0
    for rule in range(len(weights)):
        strength, term = weights[rule] * strengths[rule], rules[inputs, rule]
        winners[term] = rule if strength > heights[term] else winners[term]
        heights[term] = strength if strength > heights[term] else heights[term]
    moment = mass = 0.0
    for term in range(terms):
        mass += heights[term] * widths[inputs, term]
        moment += heights[term] * widths[inputs, term] * centres[inputs, term]
    return moment / mass, mass


@kernel()
def predict(system: System, X: Floats, firing: Firing) -> Floats:
    predictions = np.empty(len(X))
    for row in range(len(X)):
        # Where every strength underflows, wider terms let the nearest rules answer.
        for attempt in range(12):
            predictions[row], mass = _infer(system, X[row], 4.0**attempt, firing)
            if mass > 1e-200:
                break
    return predictions


@kernel(allocates=False)
def differentiate(
    system: System, x: Floats, firing: Firing, by_centre: Floats, by_width: Floats
) -> float:
    """One row's prediction; its derivatives go to `by_centre` and `by_width`."""
    centres, widths, rules, weights = system
    memberships, _, heights, winners = firing
    output = len(x)
    prediction, mass = _infer(system, x, 1.0, firing)
    by_centre[:] = 0.0
    by_width[:] = 0.0
    for term in range(len(heights)):
        if heights[term] <= WEAKEST_LEARNER:
            continue
        rule, pull = winners[term], (centres[output, term] - prediction) / mass
        by_centre[output, term] = heights[term] * widths[output, term] / mass
        by_width[output, term] = heights[term] * pull
        # Under the minimum, only the rule's weakest antecedent moves its strength.
        weakest, least = 0, np.inf
        for variable in range(output):
            if memberships[variable, rules[variable, rule]] < least:
                weakest, least = variable, memberships[variable, rules[variable, rule]]
        label = rules[weakest, rule]
        offset, width = x[weakest] - centres[weakest, label], widths[weakest, label]
        slope = widths[output, term] * pull * weights[rule] * least * offset / width**2
        by_centre[weakest, label] += slope
        by_width[weakest, label] += slope * offset / width
    return prediction


@kernel()
def learn(system: System, X: Floats, y: Floats, epochs: int, step: float, firing: Firing) -> None:
    """Gradient descent on centres and widths in place, row by row."""
    centres, widths = system.centres, system.widths
    by_centre, by_width = np.empty(centres.shape), np.empty(centres.shape)
    for _ in range(epochs):
        for row in range(len(y)):
            error = y[row] - differentiate(system, X[row], firing, by_centre, by_width)
            if np.isnan(error):  # no rule fired
                continue
            for variable in range(centres.shape[0]):
                for term in range(centres.shape[1]):
                    centre = centres[variable, term] + step * error * by_centre[variable, term]
                    width = widths[variable, term] + step * error * by_width[variable, term]
                    centres[variable, term] = min(max(centre, 0.0), 1.0)
                    widths[variable, term] = min(max(width, NARROWEST), 1.0)
