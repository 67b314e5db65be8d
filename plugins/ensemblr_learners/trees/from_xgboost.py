"""Reads the trees out of xgboost's binary model file, without xgboost.

xgboost's own reader would tie a saved model to its version: 3.0 misreads the files of 3.2.
"""

import io
from typing import Any

import numpy as np

from ensemblr_learners.base import State, require
from ensemblr_learners.trees.kernels import NODE

_NUMBERS = {"i": ">i1", "U": ">u1", "I": ">i2", "l": ">i4", "L": ">i8", "d": ">f4", "D": ">f8"}


def read_booster(content: bytes) -> tuple[State, float]:
    """The trees in our layout, and the score that a regressor starts from."""
    model = _read(io.BytesIO(content))["learner"]
    trees = model["gradient_booster"]["model"]["trees"]
    left, feature, number = (
        np.concatenate([tree[key] for tree in trees])
        for key in ("left_children", "split_indices", "split_conditions")
    )
    counts = [len(tree["left_children"]) for tree in trees]
    leaf, number = left < 0, number.astype(np.float64)
    nodes = np.zeros(len(left), NODE)
    nodes["left"] = np.where(leaf, np.concatenate([np.arange(count) for count in counts]), left)
    nodes["feature"] = np.where(leaf, 0, feature)
    # xgboost sends a row left below the threshold, and our kernel at or below it.
    nodes["threshold"] = np.where(leaf, np.inf, np.nextafter(number, -np.inf))
    nodes["value"] = np.where(leaf, number, 0.0)
    start = model["learner_model_param"]["base_score"].strip("[]").split(",")[0]
    return {"nodes": nodes, "starts": np.cumsum([0, *counts], dtype=np.int64)}, float(start)


def _read(stream: io.BytesIO, marker: str = "") -> Any:
    """One value of Universal Binary JSON, as far as xgboost uses it."""
    marker = marker or stream.read(1).decode()
    if marker in _NUMBERS:
        return _numbers(stream, marker, 1)[0]
    if marker == "S":
        return _text(stream)
    if marker == "{":
        entries = {}
        while (marker := stream.read(1).decode()) != "}":
            key = _text(stream, marker)
            entries[key] = _read(stream)
        return entries
    require(marker == "[")
    if stream.read(1) == b"$":  # a type, "#" and a count; else "#" and a count
        return _numbers(stream, stream.read(2).decode()[0], int(_read(stream)))
    return [_read(stream) for _ in range(_read(stream))]


def _text(stream: io.BytesIO, marker: str = "") -> str:
    return stream.read(_read(stream, marker)).decode()


def _numbers(stream: io.BytesIO, marker: str, count: int) -> Any:
    kind = np.dtype(_NUMBERS[marker])
    return np.frombuffer(stream.read(count * kind.itemsize), kind, count)
