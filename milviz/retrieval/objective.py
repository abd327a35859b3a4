"""The cost of a set of prototypes (eqs. 7 and 8) and its gradient (eq. 11)."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from milviz.arrays import AnyArray, Floats
from milviz.dissimilarity.points import NearestInstances
from milviz.retrieval.encoding import bag_features
from milviz.retrieval.pairs import Pairs
from milviz.runtime.jit import summing_kernel

COSTS = {"correlation": "Correlation (eq. 7)", "distance": "Distance (eq. 8)"}
EXACT_TARGETS = (0.0, 1.0)
"""The correlations that the paper asks of a dissimilar and of a similar pair."""

# Smaller features change no cost, and their products would be denormal numbers, which are slow.
_LOWEST_EXPONENT = -25.0
_TETHERING_SHARE = 0.25


@dataclass(frozen=True)
class Objective:
    """The cost summed over ``pairs``, as a function of the prototypes.

    An evaluation is one matrix product, then loops that are linear in bags and in pairs. It runs
    in the precision of ``nearest``; the sum over pairs is always in double precision.

    With a ``tether``, each pair also costs that many times the mean squared distance from a
    prototype to the quarter of the bags that come nearest to it.

    With unit rows b and a pair's target s, the correlation cost is Σ (bᵢ·bⱼ − s)², and the distance
    cost is Σ (‖bᵢ − bⱼ‖ − √(2 − 2s))². With gᵢ = ∂cost/∂bᵢ, the gradient for prototype u at z is 2γ
    Σᵢ bᵢᵤ (gᵢᵤ − bᵢᵤ gᵢ·bᵢ) (x − z), where x is the instance of bag i nearest to z.
    """

    nearest: NearestInstances
    pairs: Pairs
    gamma: float
    cost: str = "correlation"
    normalize: bool = True
    targets: tuple[float, float] = EXACT_TARGETS
    tether: float = 0.0

    def __call__(self, prototypes: Floats) -> tuple[float, Floats]:
        """The cost and its gradient, which has the shape of ``prototypes``."""
        distances, rows = self.nearest(prototypes)
        features = self.features(distances)
        slopes = np.zeros_like(features)
        cost = self._pair_cost(features, slopes)
        if self.normalize:
            # A unit row cannot grow along itself.
            slopes -= features * np.einsum("ij,ij->i", features, slopes)[:, None]
        slopes *= features
        if self.tether:
            weights = self._tethers(distances)
            cost += float(np.vdot(weights, distances))
            slopes -= weights / self.gamma  # These are slopes by −γ·d².
        pull = np.zeros(prototypes.shape, features.dtype)
        _add_weighted_instances(self.nearest.instances, rows, slopes, pull)
        return cost, 2 * self.gamma * (pull - slopes.sum(axis=0)[:, None] * prototypes)

    def features(self, squared_distances: AnyArray) -> AnyArray:
        return bag_features(
            squared_distances, self.gamma, normalize=self.normalize, floor=_LOWEST_EXPONENT
        )

    def cost_at(self, squared_distances: AnyArray) -> float:
        """The cost alone, from each bag's squared distances to the prototypes."""
        features = self.features(squared_distances)
        cost = self._pair_cost(features, features[:0])
        if self.tether:
            cost += float(np.vdot(self._tethers(squared_distances), squared_distances))
        return cost

    def _tethers(self, squared_distances: AnyArray) -> Floats:
        """What each squared distance costs: nothing, but for each prototype's nearest bags."""
        count = math.ceil(_TETHERING_SHARE * len(squared_distances))
        nearest = np.argpartition(squared_distances, count - 1, axis=0)[:count]
        weights = np.zeros(squared_distances.shape)
        np.put_along_axis(weights, nearest, self.tether * len(self.pairs) / nearest.size, axis=0)
        return weights

    def _pair_cost(self, features: AnyArray, slopes: AnyArray) -> float:
        summed = _correlation_cost if self.cost == "correlation" else _distance_cost
        return summed(features, self.pairs.positions, self._pair_targets, slopes)

    @cached_property
    def _pair_targets(self) -> Floats:
        return np.array(self.targets, np.float64)[self.pairs.similar.astype(np.intp)]


@summing_kernel
def _correlation_cost(
    features: AnyArray, pairs: AnyArray, targets: Floats, slopes: AnyArray
) -> float:
    """Σ (bᵢ·bⱼ − s)². Its derivative by the features is added to ``slopes``, unless empty."""
    real = features.dtype.type
    total = 0.0
    for pair in range(len(pairs)):
        i, j = pairs[pair, 0], pairs[pair, 1]
        correlation = real(0)
        for u in range(features.shape[1]):
            correlation += features[i, u] * features[j, u]
        error = np.float64(correlation) - targets[pair]
        total += error * error
        if len(slopes):
            weight = real(2 * error)
            for u in range(features.shape[1]):
                slopes[i, u] += weight * features[j, u]
            for u in range(features.shape[1]):
                slopes[j, u] += weight * features[i, u]
    return total


@summing_kernel
def _distance_cost(features: AnyArray, pairs: AnyArray, targets: Floats, slopes: AnyArray) -> float:
    """Σ (‖bᵢ − bⱼ‖ − √(2 − 2s))², with ``slopes`` as in the correlation cost."""
    real = features.dtype.type
    total = 0.0
    for pair in range(len(pairs)):
        i, j = pairs[pair, 0], pairs[pair, 1]
        square = real(0)
        for u in range(features.shape[1]):
            gap = features[i, u] - features[j, u]
            square += gap * gap
        distance = np.sqrt(np.float64(square))
        error = distance - np.sqrt(2 - 2 * targets[pair])
        total += error * error
        # Two equal rows have no direction in which to part.
        if len(slopes) and distance > 0:
            weight = real(2 * error / distance)
            for u in range(features.shape[1]):
                slopes[i, u] += weight * (features[i, u] - features[j, u])
            for u in range(features.shape[1]):
                slopes[j, u] += weight * (features[j, u] - features[i, u])
    return total


@summing_kernel
def _add_weighted_instances(
    instances: AnyArray, rows: AnyArray, weights: AnyArray, sums: AnyArray
) -> None:
    """sums[u] += Σ over bags of weights[bag, u] · instances[rows[bag, u]]."""
    for bag in range(rows.shape[0]):
        for u in range(rows.shape[1]):
            row, weight = rows[bag, u], weights[bag, u]
            for feature in range(instances.shape[1]):
                sums[u, feature] += weight * instances[row, feature]
