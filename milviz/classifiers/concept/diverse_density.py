"""Diverse Density, by Maron and Lozano-Pérez 1998."""

import math

import numpy as np
from sklearn.utils import check_random_state

from milviz.arrays import Bools, Floats
from milviz.bags import Bags
from milviz.bags.pooling import bag_min, bag_sum, best_threshold
from milviz.bags.repeats import distinct_rows, project
from milviz.classifiers.base import InstanceClassifier
from milviz.classifiers.solvers.lbfgs import Searches
from milviz.runtime.checks import check_count, check_positive, check_seed

# Added to every distance, so that no instance is positive for certain.
_NEAREST = 1e-8
# Beyond this distance, exp(−d) is so small that noisy-OR is a plain sum, to full precision.
_FAR = 40.0
# A race has heats: this share of the steps, for this share of the restarts.
_HEATS = ((0.15, 1.0), (0.25, 0.2), (0.6, 0.04))


class DiverseDensity(InstanceClassifier):
    """The point that is near an instance of every positive bag and far from all negative ones.

    An instance is positive with probability p = exp(−Σ s²(x − t)²), and a bag with 1 − Π(1 − p).
    L-BFGS maximises the likelihood of the labels over the point t and the scales s. An instance's
    score is log p.

    After Maron and Lozano-Pérez 1998. In a race all searches take 15% of the steps, the best fifth
    take 25% more, and the best 4% finish. That is about four times as quick.

    Parameters
    ----------
    n_restarts : int, default 100
        The number of searches, each from an instance of a positive bag.
    max_iter : int, default 100
        The most steps of a search.
    initial_scale : float, default 0.1
        Where every scale starts. The default suits standardised features.
    race : bool, default True
        Whether searches that fall behind are dropped early.
    random_state : int or None, default 0
        Chooses the starts.

    Attributes
    ----------
    concept_, scales_ : arrays of shape (features,)
        t and s.

    Examples
    --------
    >>> from milviz.datasets import make_concept
    >>> bags, new = make_concept(random_state=0), make_concept(random_state=1)
    >>> DiverseDensity().fit(bags).score(new, new.labels) > 0.8
    True
    """

    one_sided = True

    def __init__(
        self,
        n_restarts: int = 100,
        *,
        max_iter: int = 100,
        initial_scale: float = 0.1,
        race: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.n_restarts = n_restarts
        self.max_iter = max_iter
        self.initial_scale = initial_scale
        self.race = race
        self.random_state = random_state

    def _fit(self, bags: Bags, positive: Bools) -> None:
        check_count("n_restarts", self.n_restarts)
        check_count("max_iter", self.max_iter)
        check_positive("initial_scale", self.initial_scale)
        check_seed(self.random_state)
        # A constant feature's scale could not be learned, and would only add noise to new bags.
        varies = np.ptp(bags.instances, axis=0) > 0
        origin = bags.instances.mean(axis=0)
        likelihood = NoisyOrLikelihood(bags.replace(instances=bags.instances - origin), positive)
        candidates = distinct_rows(bags.instances[positive[bags.bag_of_instance]] - origin)[0]
        points = check_random_state(self.random_state).permutation(candidates)[: self.n_restarts]
        starts = np.hstack([points, np.tile(self.initial_scale * varies, (len(points), 1))])
        searches = Searches(likelihood, starts, first_step=self.initial_scale)
        for steps, restarts in _HEATS if self.race else ((1.0, 1.0),):
            searches.advance(math.ceil(steps * self.max_iter), math.ceil(restarts * len(starts)))
        winner = searches.losses.argmin()
        point, scales = np.split(searches.points[winner], 2)
        self.concept_: Floats = point + origin
        self.scales_: Floats = np.abs(scales)
        self.log_likelihood_ = -float(searches.losses[winner])
        self.threshold_ = best_threshold(self._log_odds(bags), positive)

    def _score_instances(self, bags: Bags) -> Floats:
        return -project(np.square(bags.instances - self.concept_), np.square(self.scales_))

    def _log_odds(self, bags: Bags) -> Floats:
        distances = _NEAREST - self._score_instances(bags)
        shift = np.maximum(bag_min(distances, bags.offsets) - _FAR, 0)
        near = np.exp(shift[bags.bag_of_instance] - distances)
        log_negative = bag_sum(np.log1p(-near), bags.offsets)
        return np.asarray(np.log(-np.expm1(log_negative)) - shift - log_negative)

    def _score(self, bags: Bags) -> Floats:
        return self._log_odds(bags) - self.threshold_


class NoisyOrLikelihood:
    """Minus the log diverse density, and its gradient, for rows of parameters [t, s].

    Σ s²(x − t)² is linear in (x², x, 1), so one product gives the distances for every row, and
    one more the gradients.
    """

    def __init__(self, bags: Bags, positive: Bools) -> None:
        positives = bags[positive]
        # A negative bag's terms simply add up, so equal instances need computing only once.
        negatives, which = distinct_rows(bags.instances[~positive[bags.bag_of_instance]])
        self._counts = np.bincount(which).astype(np.float64)
        self._starts, self._sizes = positives.offsets[:-1], positives.sizes
        self._positives, self._negatives = _powers(positives.instances), _powers(negatives)

    def __call__(self, parameters: Floats) -> tuple[Floats, Floats]:
        point, scales = np.hsplit(parameters, 2)
        weights = np.square(scales)
        constant = (weights * np.square(point)).sum(axis=1) + _NEAREST
        log_p_terms = np.column_stack([-weights, 2 * weights * point, -constant])
        # A trial step may be wild; its loss then fails the search's test, whatever it is.
        with np.errstate(all="ignore"):
            losses, moments = self._positive_part(log_p_terms @ self._positives.T)
            for start in range(0, len(self._negatives), 1024):
                loss, moment = self._negative_part(log_p_terms, slice(start, start + 1024))
                losses += loss
                moments += moment
            # Σ w·x², Σ w·x and Σ w, where w is the loss's slope in an instance's distance.
            (second, first), total = np.hsplit(moments[:, :-1], 2), moments[:, -1:]
            by_point = 2 * weights * (point * total - first)
            by_scale = 2 * scales * (second - 2 * point * first + np.square(point) * total)
        return losses, np.hstack([by_point, by_scale])

    def _positive_part(self, log_p: Floats) -> tuple[Floats, Floats]:
        shift = np.maximum(-_FAR - np.maximum.reduceat(log_p, self._starts, axis=1), 0)
        log_p += np.repeat(shift, self._sizes, axis=1)
        p = _probabilities(log_p)
        log_negative = np.add.reduceat(np.log1p(-p), self._starts, axis=1)
        bag_p = -np.expm1(log_negative)
        p /= 1 - p
        p *= np.repeat(np.exp(log_negative) / bag_p, self._sizes, axis=1)
        return (shift - np.log(bag_p)).sum(axis=1), p @ self._positives

    def _negative_part(self, log_p_terms: Floats, rows: slice) -> tuple[Floats, Floats]:
        p = _probabilities(log_p_terms @ self._negatives[rows].T)
        q = 1 - p
        p /= q
        p *= self._counts[rows]
        return -np.log(q, out=q) @ self._counts[rows], -(p @ self._negatives[rows])


def _powers(points: Floats) -> Floats:
    return np.column_stack([np.square(points), points, np.ones(len(points))])


def _probabilities(log_p: Floats) -> Floats:
    """exp in place. The floor avoids subnormal numbers, which are many times slower."""
    return np.exp(np.clip(log_p, -200, -_NEAREST / 2, out=log_p), out=log_p)
