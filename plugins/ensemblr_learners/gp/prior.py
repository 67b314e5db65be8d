"""What is believed of the hyperparameters beforehand, as a function of standard normal numbers.

The rows also decide how much freedom they get: each family of departures from a plain process is
multiplied by a factor that is itself a hyperparameter.
"""

import math

import numpy as np

from ensemblr import Floats
from ensemblr_learners.gp.covariance import PARTS
from ensemblr_learners.gp.likelihood import Hyperparameters

MOST_MIXED = 30  # features; mixing takes a hyperparameter for each pair
# Of the Matérn, bell, rough, additive, linear and noise variances, for a standardised target.
USUAL_LOG_VARIANCES = np.array([-1, 0, -1.5, -2, -2, -2.5])
LOG_VARIANCE_LIMITS = -16, 9
POWER_LIMITS = 0.01, 1.5


class Prior:
    """`usual` is features × segments, the rises of a warp that leaves a standard deviation of 1.
    `crowding`, of that shape, is the change in log rise that turns raw values into ranks.
    """

    def __init__(
        self, usual: Floats, crowding: Floats, rows: int, even_noise: bool = False
    ) -> None:
        (features, segments), parts = usual.shape, len(PARTS)
        mixed, root = features * (features <= MOST_MIXED), math.sqrt(features)
        # Each family's shape, its spread, and a first guess at its posterior precision.
        families = {
            "size": ((parts, 1), [[1], [1], [1], [0]], rows / 4),
            "relevance": ((features,), 0.7, 8),
            "own_relevance": ((parts, features), 0.7, 8),
            "all_ranked": ((1,), 0.3, 10),
            "ranked": ((features, 1), 0.3, 2),
            "curve": ((features, 1), 0.4, 2),
            "kinks": ((features, segments), 0.25, 2),
            "own_kinks": ((parts, features, segments), 0.15, 2),
            "mixing": ((mixed, mixed), 0.3 / root, 2),
            "noise_slopes": ((features,), 0.5 / root * (not even_noise), 2),
            "variances": ((6,), [2, 2, 2, 2, 2, 2.5], [rows / 4] * 5 + [2 * rows]),
            "power": ((1,), 0.5, rows / 4),
            "freedom": ((4,), [0.4, 0.7, 0.7, 0.5], 10),  # of relevance, warps, mixing and noise
        }
        self.layout = np.dtype([(name, float, each[0]) for name, each in families.items()])
        self.spreads, self.precisions = (
            self._flat({name: each[at] for name, each in families.items()}) for at in (1, 2)
        )
        # Maximising the density would inflate the freedoms, so only sampling moves them.
        self.optimised = 1 - self._flat({"freedom": 1})
        # Euclidean distances grow as √features, and sums of distances as their number.
        self._usual = np.array([0.5 / root, 0.5 / features, 0.5, 1 / root])[:, None, None] * usual
        self._crowding, self._ramp = crowding, np.linspace(-1, 1, segments)

    def __call__(self, normals: Floats) -> Hyperparameters:
        at = self._named(normals * self.spreads)
        free, relevance, shape = self._departures(at)
        logs = (at["size"] + free[0] * relevance)[:, :, None] + free[1] * shape
        logs += (at["all_ranked"] + at["ranked"]) * self._crowding
        return Hyperparameters(
            self._usual * np.exp(np.minimum(logs, 6)),
            free[2] * at["mixing"],
            np.exp((USUAL_LOG_VARIANCES + at["variances"]).clip(*LOG_VARIANCE_LIMITS)),
            free[3] * at["noise_slopes"],
            min(max(1 + at["power"][0], POWER_LIMITS[0]), POWER_LIMITS[1]),
        )

    def pull_back(self, normals: Floats, by: Hyperparameters) -> Floats:
        """The gradient in the normal numbers, from the likelihood's in the hyperparameters."""
        at = self._named(normals * self.spreads)
        free, relevance, shape = self._departures(at)
        by_feature, by_segment = by.rises.sum(axis=2), by.rises.sum(axis=0)
        by_rank = (by_segment * self._crowding).sum(axis=1, keepdims=True)
        freed = by_feature, by.rises, by.mixing, by.noise_slopes
        departures = relevance, shape, at["mixing"], at["noise_slopes"]
        gradient = {
            "size": by_feature.sum(axis=1, keepdims=True),
            "relevance": free[0] * by_feature.sum(axis=0),
            "own_relevance": free[0] * by_feature,
            "all_ranked": by_rank.sum(),
            "ranked": by_rank,
            "curve": free[1] * by_segment @ self._ramp[:, None],
            "kinks": free[1] * by_segment,
            "own_kinks": free[1] * by.rises,
            "mixing": free[2] * by.mixing,
            "noise_slopes": free[3] * by.noise_slopes,
            "variances": by.variances,
            "power": by.power * (POWER_LIMITS[0] < 1 + at["power"][0] < POWER_LIMITS[1]),
            "freedom": free * list(map(np.vdot, freed, departures)),
        }
        return self._flat(gradient) * self.spreads

    def _departures(self, at: np.void) -> tuple[Floats, Floats, Floats]:
        shape = at["curve"] * self._ramp + at["kinks"] + at["own_kinks"]
        return np.exp(np.minimum(at["freedom"], 2)), at["relevance"] + at["own_relevance"], shape

    def _named(self, vector: Floats) -> np.void:
        named: np.void = vector.view(self.layout)[0]
        return named

    def _flat(self, families: dict[str, object]) -> Floats:
        named = np.zeros(1, self.layout)
        for name, values in families.items():
            named[name] = values
        return named.view(np.float64)
