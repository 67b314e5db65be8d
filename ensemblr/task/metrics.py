"""Error metrics. An undefined one is NaN, and raises no warning."""

import numpy as np

from ensemblr.arrays import Floats, Ints


def scores_by(parts: Ints, observed: Floats, predicted: Floats) -> dict[str, Floats]:
    """Every metric within each part, where `parts` labels the values 0, 1, 2, …"""
    counts = np.bincount(parts)
    first = np.zeros(len(counts), np.int64)
    first[parts] = np.arange(len(parts))

    def mean(values: Floats) -> Floats:
        return np.bincount(parts, values) / counts

    def centred(values: Floats) -> Floats:
        shifted = values - values[first][parts]  # exactly 0 where a part is constant
        return shifted - mean(shifted)[parts]

    errors, truth, guess = predicted - observed, centred(observed), centred(predicted)
    mse, variance = mean(errors**2), mean(truth**2)
    changes_sign = observed.min() < 0 < observed.max()
    return {
        "rmse": np.sqrt(mse),
        "nrmse": _ratio(np.sqrt(mse), np.abs(mean(observed)) * (not changes_sign)),
        "mae": mean(np.abs(errors)),
        "r2": 1 - _ratio(mse, variance),
        "squared_correlation": (
            _ratio(mean(truth * guess), np.sqrt(variance) * np.sqrt(mean(guess**2))) ** 2
        ),
    }


def scores(observed: Floats, predicted: Floats, parts: Ints | None = None) -> dict[str, float]:
    """Each metric pooled within a part (a repeat, or for caret a fold), then averaged."""
    parts = np.zeros(len(observed), np.int64) if parts is None else parts
    return {name: _mean(values) for name, values in scores_by(parts, observed, predicted).items()}


def rmse_of_rows(table: Floats, observed: Floats, repeats: Ints) -> Floats:
    """The RMSE of `scores` alone, for each row of a table of predictions."""
    counts = np.bincount(repeats)
    mse = [np.bincount(repeats, squares) / counts for squares in (table - observed) ** 2]
    result: Floats = np.sqrt(mse).mean(axis=1)
    return result


def _ratio(top: Floats, bottom: Floats) -> Floats:
    result: Floats = np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 0)
    return result


def _mean(values: Floats) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan
