"""How far luck can move an AUC that is averaged over folds, or the gap between two."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from milviz.arrays import Bools, Floats, Ints
from milviz.bags.targets.base import Z_95, effective_count, sharing, student, variance

Contests = list[tuple[int, Ints, Bools]]
"""Of one class: each fold's repeat, the positions of its bags, and which are of the class."""

# In SDs. Cross-validated AUCs are skewed, so the usual 1.96 can hold in fewer than 95 of 100.
_REACH = 2.1
_RATES = np.linspace(0, 1, 201)
_TRUE_AUCS = np.linspace(0, 1, 2001)


def influence(scores: Floats, contests: Contests) -> Floats:
    """DeLong's: how much more of its pairs than usual each bag wins. Scores are (bags, repeats)."""
    won, weights = np.zeros((2, len(scores)))
    for repeat, bags, own in contests:
        for side, sign in ((own, 1), (~own, -1)):
            ones, others = sign * scores[bags[side], repeat], sign * scores[bags[~side], repeat]
            others.sort()
            beaten = (others.searchsorted(ones, "left") + others.searchsorted(ones, "right")) / 2
            won[bags[side]] += beaten / (len(ones) * len(others))
            weights[bags[side]] += 1 / len(ones)
    return np.asarray((won - weights * won.sum() / weights.sum()) / len(contests))


@dataclass(frozen=True)
class Doubt:
    """What follows from how many independent bags each side has in each fold."""

    contests: list[Contests]
    folds: Ints
    units: Ints

    def chance_band(self) -> tuple[float, float]:
        margin = min(_REACH * float(np.sqrt(self._random + self._shared)), 0.5)
        return 0.5 - margin, 0.5 + margin

    def chance_curves(self) -> tuple[Floats, Floats, Floats]:
        """False positive rates, and at each the band of the first class's mean ROC curve."""
        rates, rests = _RATES, np.array([(~own).sum() for *_, own in self.contests[0]])[:, None]
        # In a random order, a positive is as likely to fall in any gap between the negatives.
        heights = (np.minimum(rates * rests // 1, rests - 1) + 1) / (rests + 1)
        middle = heights.mean(axis=0)
        # A random order strays like a Brownian bridge. Shared teachers bend the curve as a whole.
        bridge = middle * (1 - middle)
        straying = 12 * self._random * np.mean(rests / (rests + 2))
        spread = np.sqrt(straying * bridge + self._shared * np.square(6 * bridge))
        # The band also holds the diagonal, which is the curve of one score for all.
        low = np.minimum(middle - Z_95 * spread, rates)
        high = np.maximum(middle + Z_95 * spread, rates)
        return rates, low.clip(0, 1), high.clip(0, 1)

    def interval(self, auc: float, influences: Floats) -> tuple[float, float]:
        """Every true AUC from which luck could lead to this one, as in Wilson's interval.

        Unlike a bootstrap, it has doubt even when a few bags are all in the right order.
        """
        true, others = _TRUE_AUCS, max(float(self._sides.mean()) - 1, 0)
        # Hanley and McNeil's variance in Newcombe's even-handed form, as a share of that at 0.5.
        shape = true * (1 - true) * (1 + others * ((1 - true) / (2 - true) + true / (1 + true)))
        shape /= shape.max()
        # One side's scores can vary more than the other's, as those of small bags do.
        tested = np.maximum(self._random * shape, variance(influences, self.units))
        total = tested + self._shared * shape * _unsteadiness(true)
        possible = np.r_[auc, true[np.square(true - auc) <= _REACH**2 * total]]
        return float(possible.min()), float(possible.max())

    def gap_from_luck(self, lower_auc: float, influences: Floats, risk: float) -> float:
        # A few bags may all agree by chance, so each side gets one more that is in doubt.
        added = float((0.25 / np.square(self._sides)).sum()) / len(self._sides) ** 2
        factor = 1 + (sharing(self.folds) - 1) * _unsteadiness(np.array(lower_auc))
        spread = np.sqrt(factor * variance(influences, self.units) + added)
        # The variance is only as well known as the smaller side allows.
        freedom = max(float(self._sides.min(axis=1).sum()) - 1, 1)
        return float(student(freedom, risk) * _REACH / Z_95 * spread)

    def sides(self, bags: Ints, own: Bools) -> tuple[float, float]:
        """The independent bags of the class among these, and those of the rest."""
        return effective_count(self.units[bags[own]]), effective_count(self.units[bags[~own]])

    @cached_property
    def _sides(self) -> Floats:
        """``sides`` of each class, over all folds that score it."""
        firsts = ([each[1:] for each in c if each[0] == c[0][0]] for c in self.contests)
        return np.array([self.sides(*map(np.concatenate, zip(*f, strict=True))) for f in firsts])

    @cached_property
    def _random(self) -> float:
        """The variance of the AUC of random scores."""
        repeats, variances = len(self.folds), []
        for contests in self.contests:
            own, rest = np.array([self.sides(*each[1:]) for each in contests]).T
            # Repeats pair the bags anew, which averages away the part that is due to single pairs.
            in_folds = (own + rest + 1 / repeats) / (12 * own * rest)
            variances.append(in_folds.sum() * repeats / len(contests) ** 2)
        return self._of_mean(np.array(variances))

    @cached_property
    def _shared(self) -> float:
        """What is added to ``_random`` because the tested bags are also each other's teachers."""
        own, rest = self._sides.T
        return (sharing(self.folds) - 1) * self._of_mean((own + rest + 1) / (12 * own * rest))

    def _of_mean(self, variances: Floats) -> float:
        # K classes' scores have K − 1 ways to vary.
        return float(variances.mean()) / max(len(variances) - 1, 1)


def _unsteadiness(auc: Floats) -> Floats:
    """From 1 at chance to 0: the more a method has learned, the less one training bag sways it."""
    return np.asarray(1 - np.maximum(2 * auc - 1, 0))
