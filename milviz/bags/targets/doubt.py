"""How far luck can move a share of pairs in the right order, or the gap between two."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from milviz.arrays import Floats, Ints
from milviz.bags.targets.base import Z_95, effective_count, student, variance

# In SDs. Cross-validated AUCs are skewed, so the usual 1.96 can hold in fewer than 95 of 100.
_REACH = 2.1
_RATES = np.linspace(0, 1, 201)
_TRUE_AUCS = np.linspace(0, 1, 2001)


@dataclass(frozen=True)
class Doubt:
    """What follows from who is paired with whom, whatever the scores."""

    units: Ints
    sides: Floats
    """For each column of the scores, how many independent bags should be ahead, and behind."""
    random: float
    """The variance of the share, for random scores."""
    shared: float
    """What is added to that because the tested bags are also each other's teachers."""

    @classmethod
    def of(cls, pulls: Floats, of_pairs: Floats, units: Ints, *, is_shared: bool) -> Self:
        """``pulls`` are what each bag's rank adds to each column's share.

        ``of_pairs`` is each column's sum of its pairs' squared weights.
        """
        # A group's bags on one side may all be ranked alike.
        by_side = np.array([[np.bincount(units, (s * e).clip(0)) for s in (1, -1)] for e in pulls])
        squares = np.square(by_side).sum(axis=2)
        # A random rank has a variance of 1/12, and K classes' scores have K − 1 ways to vary.
        scale = 12 * max(len(pulls) - 1, 1)
        of_bags = float(squares.sum(axis=1).mean()) / scale
        of_single_pairs = (
            float(of_pairs.mean()) * (len(units) / effective_count(units)) ** 2 / scale
        )
        sides = np.square(by_side.sum(axis=2)) / squares
        return cls(units, sides, of_bags + of_single_pairs, of_bags * is_shared)

    def chance_band(self) -> tuple[float, float]:
        margin = min(_REACH * float(np.sqrt(self.random + self.shared)), 0.5)
        return 0.5 - margin, 0.5 + margin

    def chance_curves(self, negatives: Ints, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """False positive rates, and the band of a mean of ROC curves with so many negatives."""
        rates, rests = _RATES, negatives[:, None]
        # In a random order, a positive is as likely to fall in any gap between the negatives.
        heights = (np.minimum(rates * rests // 1, rests - 1) + 1) / (rests + 1)
        middle = np.average(heights, axis=0, weights=weights)
        # A random order strays like a Brownian bridge. Shared teachers bend the curve as a whole.
        bridge = middle * (1 - middle)
        straying = 12 * self.random * np.mean(rests / (rests + 2))
        spread = np.sqrt(straying * bridge + self.shared * np.square(6 * bridge))
        # The band also holds the diagonal, which is the curve of one score for all.
        low = np.minimum(middle - Z_95 * spread, rates)
        high = np.maximum(middle + Z_95 * spread, rates)
        return rates, low.clip(0, 1), high.clip(0, 1)

    def interval(self, auc: float, influences: Floats) -> tuple[float, float]:
        """Every true AUC from which luck could lead to this one, as in Wilson's interval.

        Unlike a bootstrap, it has doubt even when a few bags are all in the right order.
        """
        true, others = _TRUE_AUCS, max(float(self.sides.mean()) - 1, 0)
        # Hanley and McNeil's variance in Newcombe's even-handed form, as a share of that at 0.5.
        shape = true * (1 - true) * (1 + others * ((1 - true) / (2 - true) + true / (1 + true)))
        shape /= shape.max()
        # One side's scores can vary more than the other's, as those of small bags do.
        tested = np.maximum(self.random * shape, variance(influences, self.units))
        total = tested + self.shared * shape * _unsteadiness(true)
        possible = np.r_[auc, true[np.square(true - auc) <= _REACH**2 * total]]
        return float(possible.min()), float(possible.max())

    def gap_from_luck(self, lower_auc: float, influences: Floats, risk: float) -> float:
        # A few bags may all agree by chance, so each side gets one more that is in doubt.
        added = float((0.25 / np.square(self.sides)).sum()) / len(self.sides) ** 2
        factor = 1 + bool(self.shared) * _unsteadiness(np.array(lower_auc))
        spread = np.sqrt(factor * variance(influences, self.units) + added)
        # The variance is only as well known as the smaller side allows.
        freedom = max(float(self.sides.min(axis=1).sum()) - 1, 1)
        return float(student(freedom, risk) * _REACH / Z_95 * spread)


def _unsteadiness(auc: Floats) -> Floats:
    """From 1 at chance to 0: the more a method has learned, the less one training bag sways it."""
    return np.asarray(1 - np.maximum(2 * auc - 1, 0))
