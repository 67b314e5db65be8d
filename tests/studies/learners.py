"""Tiny learners whose answers can be worked out without the engine."""

from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.dummy import DummyRegressor

from ensemblr import Learner, Range


class Line(RegressorMixin, BaseEstimator):
    """Least squares on some columns, with `shift` added to every prediction."""

    def __init__(self, columns=None, shift=0.0):
        self.columns, self.shift = columns, shift

    def _design(self, X):
        X = np.asarray(X)
        return np.c_[np.ones(len(X)), X if self.columns is None else X[:, list(self.columns)]]

    def fit(self, X, y):
        self.coef_ = np.linalg.lstsq(self._design(X), y)[0]
        return self

    def predict(self, X):
        return self._design(X) @ self.coef_ + self.shift


class Spy(Line):
    """Notes the first column of what it trains on and of what it then predicts."""

    seen: ClassVar[list] = []

    def fit(self, X, y):
        self.trained_on_ = np.asarray(X)[:, 0]
        return super().fit(X, y)

    def predict(self, X):
        Spy.seen.append((self.trained_on_, np.asarray(X)[:, 0]))
        return super().predict(X)


class NeedsRows(Line):
    def fit(self, X, y):
        if len(y) < 20:
            raise ValueError("too few rows")
        return super().fit(X, y)


def line(name="line", *columns):
    return Learner(name, Line(columns or None))


def spy():
    Spy.seen.clear()
    return Learner("spy", Spy(), {"shift": Range(-1.0, 1.0)}, search="sma", budget=2)


USELESS = Learner("useless", DummyRegressor(strategy="constant", constant=0.0))


def rmse(frame):
    """Pooled within a repeat, then averaged."""
    squares = (frame["predicted"] - frame["observed"]) ** 2
    return np.sqrt(squares.groupby(frame["repeat"]).mean()).mean()
