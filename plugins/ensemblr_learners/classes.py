"""Between classes and a model's outputs: one output for two classes, else one for each class."""

import numpy as np

from ensemblr import Floats


def as_outputs(y: Floats) -> Floats:
    """Outputs × rows, from a numeric target or from rows × classes indicators."""
    if y.ndim == 1:
        return y[None]
    return np.ascontiguousarray(y.T[1:] if y.shape[1] == 2 else y.T)


def prior_log_odds(indicators: Floats) -> Floats:
    """The outputs that predict each class's share."""
    logs: Floats = np.log(indicators.mean(axis=0))
    return logs[1:] - logs[0] if len(logs) == 2 else logs


def from_log_odds(outputs: Floats) -> Floats:
    """Rows × classes probabilities, from outputs × rows on the logistic or softmax scale."""
    scores = np.vstack([np.zeros_like(outputs), outputs]) if len(outputs) == 1 else outputs
    return from_shares(np.exp(scores - scores.max(axis=0)))


def from_shares(outputs: Floats) -> Floats:
    """Rows × classes probabilities, from outputs × rows that each estimate a class's share."""
    shares = np.vstack([1 - outputs, outputs]) if len(outputs) == 1 else outputs
    shares = np.maximum(shares, 1e-15)  # every class's estimate may be 0
    result: Floats = (shares / shares.sum(axis=0)).T
    return result
