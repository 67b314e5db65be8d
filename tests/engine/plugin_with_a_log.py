"""A slow single-file plugin that logs each fit, and can be told to crash its process."""

import os
import time
from pathlib import Path

from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge

import ensemblr

SHIFT = 0.0


class Logged(RegressorMixin, BaseEstimator):
    def __init__(self, crash=False):
        self.crash = crash

    def fit(self, X, y):
        if self.crash:
            os._exit(1)
        with Path(os.environ["FIT_LOG"]).open("a") as log:
            print(os.getpid(), file=log)
        time.sleep(float(os.environ.get("FIT_SECONDS", "0")))
        self.ridge_ = Ridge().fit(X, y)
        return self

    def predict(self, X):
        file = os.environ.get("SHIFT_FILE")
        return self.ridge_.predict(X) + SHIFT + (float(Path(file).read_text()) if file else 0)


@ensemblr.hookimpl
def ensemblr_learners():
    return [ensemblr.Learner("logged", Logged())]
