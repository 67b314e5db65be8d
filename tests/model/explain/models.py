"""Models of classes, for the tests of explaining."""

from functools import cache

import pandas as pd

import ensemblr
from tests.model.models import CHEAP, soils


def graded(classes):
    table = soils()
    grade = pd.qcut(table.pop("y"), classes, labels=["low", "high", "top"][:classes])
    return table.assign(grade=grade.astype(str))


@cache
def grade_model(classes):
    return ensemblr.fit(graded(classes), "grade", learners="linear,knn", stacker="mean", **CHEAP)
