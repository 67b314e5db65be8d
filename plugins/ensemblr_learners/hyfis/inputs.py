"""Chooses the features that rules are made of.

A rule is as strong as its weakest premise, so one irrelevant feature can silence the right rule.
"""

import numpy as np

from ensemblr import Floats, Ints


def most_telling(X: Floats, y: Floats, count: int | None) -> Ints:
    """Forward selection by least squares: each next feature adds most to those before it."""
    if count is None or count >= X.shape[1]:
        return np.arange(X.shape[1])
    rest, y = X - X.mean(axis=0), y - y.mean()
    floor = 1e-9 * np.einsum("ij,ij->j", rest, rest)
    chosen: list[int] = []
    for _ in range(count):
        sizes = np.einsum("ij,ij->j", rest, rest)
        gains = np.divide((y @ rest) ** 2, sizes, out=np.zeros(len(sizes)), where=sizes > floor)
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        if gains[best] > 0:
            rest -= np.outer(rest[:, best], rest[:, best] @ rest / sizes[best])
    return np.sort(chosen)
