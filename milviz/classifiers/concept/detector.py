"""From a first guess at the witnesses to a function that scores any instance."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags.pooling import bag_max
from milviz.dissimilarity.points import DistancesTo, rbf_expansion

# The share of the positive bags that lend a witness, in each round. The surest go first.
_SHARES = (0.5, 0.75, 1.0, 1.0)
_SHORTLIST, _RIVALS = 64, 200
_RIDGE, _NARROWEST = 0.1, 1e-3


@dataclass(frozen=True)
class Detector:
    """Kernel ridge regression between witnesses and their rivals in the negative bags."""

    centres: Floats
    weights: Floats
    width: float
    threshold: float
    gap: float
    """How far the positive training bags' best scores are above the negative ones'."""

    def __call__(self, bag: Floats) -> Floats:
        return rbf_expansion(bag, self.centres, self.weights, self.width) - self.threshold

    @classmethod
    def fit(cls, bags: AnyArray, positive: Bools, owners: Ints, evidence: AnyArray) -> Self:
        """Start from each positive bag's instance with the most ``evidence``."""
        best = np.array([bag[each.argmax()] for bag, each in zip(bags, evidence, strict=True)])
        surest = _surest(np.array([*map(np.max, evidence)]), positive, _SHARES[0])
        to_seeds = DistancesTo(best[surest])
        gaps = [to_seeds(bag).min(axis=0) for bag in bags[~positive]]
        width = float(np.sqrt(max(np.median(gaps), _NARROWEST**2)))
        lists, starts = [], []
        for bag, guess, is_positive in zip(bags, evidence, positive, strict=True):
            likeness = np.exp(-to_seeds(bag) / width**2).sum(axis=1)
            rows = np.argsort(-likeness, kind="stable")[:_SHORTLIST]
            lists.append(bag[rows].astype(float))
            starts.append((guess if is_positive else likeness)[rows])
        return cls._refined(lists, np.concatenate(starts), positive, owners, width)

    @classmethod
    def _refined(
        cls, bags: list[Floats], scores: Floats, positive: Bools, owners: Ints, width: float
    ) -> Self:
        """Choose witnesses and rivals by their scores, fit, and score again."""
        points, sizes = np.concatenate(bags), list(map(len, bags))
        offsets, y, rivals = np.cumsum([0, *sizes]), positive.repeat(sizes), np.zeros(0, int)
        for share in _SHARES:
            best = offsets[:-1] + [each.argmax() for each in np.split(scores, offsets[1:-1])]
            rivals = np.union1d(rivals, _ranked(scores, ~y)[:_RIVALS])
            chosen = np.r_[best[_surest(scores[best], positive, share)], rivals]
            kernel = np.exp(-DistancesTo(points[chosen] / width)(points / width))
            weights, scores = ridge_without_own(kernel, chosen, y, owners.repeat(sizes))
        tops = bag_max(scores, offsets)
        high, low = tops[positive].mean(), tops[~positive].mean()
        # With no gap, nothing was found, and a midpoint would only favour the smaller class.
        threshold = (high + low) / 2 if high > low else tops.max()
        return cls(points[chosen], weights, width, threshold, high - low)


def _ranked(scores: Floats, among: Bools) -> Ints:
    return np.flatnonzero(among)[np.argsort(-scores[among], kind="stable")]


def _surest(scores: Floats, positive: Bools, share: float) -> Ints:
    return _ranked(scores, positive)[: int(np.ceil(share * positive.sum()))]


def ridge_without_own(
    kernel: Floats, chosen: Ints, y: Bools, owners: Ints
) -> tuple[Floats, Floats]:
    """The weights of the ``chosen`` rows, and each row's score by a fit without its owner's rows.

    A wrong witness would otherwise give itself the best score, and be chosen for ever.
    """
    inverse = np.linalg.inv(kernel[chosen] + _RIDGE * np.eye(len(chosen)))
    weights, scores = inverse @ y[chosen], np.empty(len(kernel))
    for owner in np.unique(owners):
        own = owners[chosen] == owner
        theirs = inverse[:, own] @ np.linalg.solve(inverse[own][:, own], weights[own])
        scores[owners == owner] = kernel[owners == owner] @ (weights - theirs)
    return weights, scores
