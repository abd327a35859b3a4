"""The axis-parallel rectangle of Dietterich, Lathrop and Lozano-Pérez 1997."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from milviz.arrays import Bools, Floats, Ints
from milviz.bags import Bags
from milviz.bags.pooling import bag_max, bag_min
from milviz.classifiers.base import InstanceClassifier
from milviz.classifiers.concept.contrast import Contrast
from milviz.runtime.checks import check_positive
from milviz.runtime.jit import kernel, summing_kernel

_BISECTIONS = 50
_EXTRA_SEEDS = 3


class APR(InstanceClassifier):
    """A box that holds an instance of every positive bag, by iterated discrimination.

    It grows the tightest box that it can find, keeps the features that shut out the negative
    instances, and grows again in those. Of four starts, the box that admits the fewest negative
    bags wins, and its sides are then widened. An instance's score is its signed distance to the
    box, positive inside.

    After Dietterich, Lathrop and Lozano-Pérez 1997, with two departures. The graded score gives a
    whole ROC curve. And growing ignores negatives, so it can settle in a background that all bags
    share: three of the starts are therefore the instances most distinctive of positive bags.

    Parameters
    ----------
    tau : float, default 0.995
        Sets the width of a kernel density of the covered instances. Nearer 1 is narrower.
    epsilon : float, default 0.02
        The mass of that density which the widened box leaves outside.
    margin : float, default 1
        How far outside, in the features' units, is clearly outside.

    Attributes
    ----------
    features_ : array of int
        The features that the box constrains.
    lower_, upper_ : arrays
        Its sides in those features.

    Examples
    --------
    >>> from milviz.datasets import make_concept
    >>> bags, new = make_concept(random_state=0), make_concept(random_state=1)
    >>> APR().fit(bags).score(new, new.labels) > 0.8
    True
    """

    one_sided = True

    def __init__(self, tau: float = 0.995, *, epsilon: float = 0.02, margin: float = 1.0) -> None:
        self.tau = tau
        self.epsilon = epsilon
        self.margin = margin

    def _fit(self, bags: Bags, positive: Bools) -> None:
        check_positive("tau", self.tau, below=1)
        check_positive("epsilon", self.epsilon, below=1)
        check_positive("margin", self.margin)
        positives, negatives = bags[positive], bags[~positive]
        # Growing ignores the negatives, so from the minimax seed (None) it settles in any dense
        # background that all bags share.
        contrast = Contrast(bags, positive).among(np.arange(len(bags)))
        seeds = [None, *np.argsort(-contrast, kind="stable")[:_EXTRA_SEEDS].tolist()]
        boxes = [_discriminate(positives, negatives, seed, self.margin) for seed in seeds]
        box = min(boxes, key=lambda box: (box.n_admitted, len(box.features)))
        self.features_ = box.features
        self.lower_ = -widened_bound(-box.covered, self.tau, self.epsilon)
        self.upper_ = widened_bound(box.covered, self.tau, self.epsilon)

    def _score_instances(self, bags: Bags) -> Floats:
        outside = _outside(bags.instances[:, self.features_], self.lower_, self.upper_)
        distance = np.linalg.norm(np.maximum(outside, 0), axis=1)
        # The box is closed: its surface, which is all that a flat box has, counts as inside.
        depth = np.maximum(-outside.max(axis=1), np.finfo(np.float64).tiny)
        return np.asarray(np.where(distance > 0, -distance, depth))

    def _score(self, bags: Bags) -> Floats:
        return bag_max(self._score_instances(bags), bags.offsets)


class _Box(NamedTuple):
    features: Ints
    covered: Floats
    """The instance that each positive bag has in the box, in those features."""
    n_admitted: int
    """How many negative bags reach into it."""


def _discriminate(positives: Bags, negatives: Bags, seed: int | None, margin: float) -> _Box:
    """Grow a box and select features, in turn, until every feature left is needed."""
    features, offsets = np.arange(positives.n_features), positives.offsets.copy()
    while True:
        points = np.ascontiguousarray(positives.instances[:, features])
        start = _minimax_seed(points, offsets) if seed is None else seed
        covered = points[grow_box(points, offsets, start)]
        outside = _outside(negatives.instances[:, features], covered.min(0), covered.max(0))
        kept = discriminating_features(outside, margin)
        if len(kept) in (0, len(features)):
            admitted = bag_min(outside.max(axis=1), negatives.offsets) <= 0
            return _Box(features, covered, int(admitted.sum()))
        features = features[kept]


def _outside(points: Floats, lower: Floats, upper: Floats) -> Floats:
    """How far each value is beyond its nearer bound; negative between the bounds."""
    return np.maximum(lower - points, points - upper)


def _minimax_seed(points: Floats, offsets: Ints) -> int:
    """The instance nearest to the minimax box, which any box that meets every bag must reach."""
    ends = bag_min(points, offsets).max(axis=0), bag_max(points, offsets).min(axis=0)
    outside = _outside(points, np.minimum(*ends), np.maximum(*ends))
    return int(np.maximum(outside, 0).sum(axis=1).argmin())


def discriminating_features(outside: Floats, margin: float) -> Ints:
    """A greedy cover of the negative instances outside the box, by features that exclude them.

    A feature excludes an instance that is ``margin`` beyond it, or further than beyond any other.
    """
    furthest = outside.max(axis=1, keepdims=True)
    excludes = (outside > 0) & (outside >= np.minimum(furthest, margin))
    counts = excludes.sum(axis=0)
    chosen = []
    while counts.any():
        chosen.append(counts.argmax())
        done = excludes[:, chosen[-1]].copy()
        counts -= excludes[done].sum(axis=0)
        excludes[done] = False
    return np.sort(np.array(chosen, dtype=np.int64))


def widened_bound(covered: Floats, tau: float, epsilon: float) -> Floats:
    """Each upper bound, moved out until the kernel density has ε/2 of its mass beyond it."""
    low = covered.max(axis=0)
    width = np.ptp(covered, axis=0) / 2 / ndtri((1 + tau) / 2)
    high = low - width * ndtri(epsilon / 2)
    divisor = np.where(width > 0, width, 1.0)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        heavy = ndtr((covered - middle) / divisor).mean(axis=0) > epsilon / 2
        low, high = np.where(heavy, middle, low), np.where(heavy, high, middle)
    return np.asarray(low)


@kernel
def grow_box(points: Floats, offsets: Ints, seed: int) -> Ints:
    """One row of each bag, so that the box around them has a small sum of sides.

    From the seed, add the instance that enlarges the box least, then revisit the earlier choices.
    """
    n_bags = len(offsets) - 1
    chosen, order = np.empty(n_bags, np.int64), np.empty(n_bags, np.int64)
    chosen[0], order[0] = seed, np.searchsorted(offsets, seed, side="right") - 1
    waiting = np.ones(n_bags, np.bool_)
    waiting[order[0]] = False
    lower, upper = points[seed].copy(), points[seed].copy()
    for step in range(1, n_bags):
        least = np.inf
        for bag in range(n_bags):
            if waiting[bag]:
                row, growth = _cheapest(points, offsets[bag], offsets[bag + 1], lower, upper)
                if growth < least:
                    least, chosen[step], order[step] = growth, row, bag
        waiting[order[step]] = False
        if least > 0:
            _backfit(points, offsets, chosen[: step + 1], order, lower, upper)
    return chosen


@kernel
def _backfit(
    points: Floats, offsets: Ints, chosen: Ints, order: Ints, lower: Floats, upper: Floats
) -> None:
    """Swap choices within their bags while that shrinks the box; leave the box in the bounds."""
    count, n_features = len(chosen), points.shape[1]
    lows, highs = np.empty((count + 1, n_features)), np.empty((count + 1, n_features))
    changed = True
    while changed:
        changed = False
        # Row k starts as the box of the choices from k on; lower and upper hold those before.
        for feature in range(n_features):
            lows[count, feature] = lower[feature] = np.inf
            highs[count, feature] = upper[feature] = -np.inf
        for k in range(count - 1, 0, -1):
            _join(
                lows[k + 1], highs[k + 1], points[chosen[k]], points[chosen[k]], lows[k], highs[k]
            )
        for k in range(count):
            low, high = lows[k + 1], highs[k + 1]
            _join(low, high, lower, upper, low, high)
            row, growth = _cheapest(points, offsets[order[k]], offsets[order[k] + 1], low, high)
            # Demand a gain beyond rounding, so that the loop ends.
            if growth < _cheapest(points, chosen[k], chosen[k] + 1, low, high)[1] * (1 - 1e-12):
                chosen[k], changed = row, True
            _join(lower, upper, points[chosen[k]], points[chosen[k]], lower, upper)


@kernel
def _join(
    low: Floats, high: Floats, other_low: Floats, other_high: Floats, lower: Floats, upper: Floats
) -> None:
    """Write the box around two boxes to ``lower`` and ``upper``."""
    for feature in range(len(low)):
        lower[feature] = min(low[feature], other_low[feature])
        upper[feature] = max(high[feature], other_high[feature])


@summing_kernel
def _cheapest(
    points: Floats, start: int, stop: int, lower: Floats, upper: Floats
) -> tuple[int, float]:
    """The row from ``start`` to ``stop`` that adds least to the box's sides, and how much."""
    best, least = start, np.inf
    for row in range(start, stop):
        point, growth = points[row], 0.0
        for feature in range(len(point)):
            growth += max(lower[feature] - point[feature], point[feature] - upper[feature], 0.0)
        if growth < least:
            best, least = row, growth
    return best, least
