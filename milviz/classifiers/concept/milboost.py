"""MiBoost: the noisy-OR boosting of Viola, Platt and Zhang 2005, on decision stumps."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags import Bags
from milviz.bags.pooling import bag_sum
from milviz.classifiers.base import InstanceClassifier
from milviz.runtime.checks import check_count, check_positive
from milviz.runtime.jit import kernel

_TINY = 1e-300


class MILBoost(InstanceClassifier):
    """Boosted stumps that score instances, trained on the likelihood of the bags' labels.

    An instance is positive with probability p = expit(its score), and a bag with 1 − Π(1 − p).
    Each round refits the intercept and adds the stump that agrees best with the likelihood's
    gradient. Scores are log-odds.

    After Viola, Platt and Zhang 2005. Stumps are centred. The first intercept gives a bag of mean
    size the prior's probability, so that large bags do not start at 1.

    Parameters
    ----------
    n_rounds : int, default 100
        The number of stumps.
    max_step : float, default 1
        The largest weight that the line search may give a stump.

    Attributes
    ----------
    features_, thresholds_, weights_ : arrays of shape (n_rounds,)
        Each stump adds its weight where its feature is above its threshold, and else subtracts it.

    Examples
    --------
    >>> from milviz.datasets import make_concept
    >>> bags, new = make_concept(random_state=0), make_concept(random_state=1)
    >>> MILBoost(n_rounds=20).fit(bags).score(new, new.labels) > 0.8
    True
    """

    one_sided = True

    def __init__(self, n_rounds: int = 100, *, max_step: float = 1.0) -> None:
        self.n_rounds = n_rounds
        self.max_step = max_step

    def _fit(self, bags: Bags, positive: Bools) -> None:
        check_count("n_rounds", self.n_rounds)
        check_positive("max_step", self.max_step)
        stumps = StumpSearch(bags.instances)
        # Start where a bag of mean size has the prior's probability; from 0, large bags saturate.
        self.intercept_ = float(_log_odds(-np.log1p(-positive.mean()) / bags.sizes.mean()))
        scores = np.full(bags.n_instances, self.intercept_)

        def line_search(direction: Floats | float, least: float) -> float:
            found = minimize_scalar(
                lambda step: noisy_or_loss(scores + step * direction, bags.offsets, positive),
                bounds=(least, self.max_step),
                options={"xatol": 1e-2 * self.max_step},
            )
            return float(found.x)

        rounds = []
        for _ in range(self.n_rounds):
            shift = line_search(1.0, -self.max_step)
            scores += shift
            weights = instance_weights(scores, bags.offsets, positive)
            feature, threshold, sign = stumps.best(weights)
            votes = np.where(bags.instances[:, feature] > threshold, sign, -sign)
            # A stump that singles out a few instances is nearly a constant. Unless it is centred,
            # the search stops at once, and the next round goes to undoing the shift.
            centre = float(np.abs(weights) @ votes / max(np.abs(weights).sum(), _TINY))
            step = line_search(votes - centre, 0.0)
            scores += step * (votes - centre)
            self.intercept_ += shift - step * centre
            rounds.append((feature, threshold, sign * step))
        self.features_, self.thresholds_, self.weights_ = map(np.array, zip(*rounds, strict=True))

    def _score_instances(self, bags: Bags) -> Floats:
        votes = np.where(bags.instances[:, self.features_] > self.thresholds_, 1.0, -1.0)
        return np.asarray((votes * self.weights_).sum(axis=1) + self.intercept_)

    def _score(self, bags: Bags) -> Floats:
        return _log_odds(_evidence(self._score_instances(bags), bags.offsets))


def _evidence(scores: Floats, offsets: Ints) -> Floats:
    """−log P(the bag is negative), which is a sum over its instances."""
    softplus = np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores)))
    return np.maximum(bag_sum(softplus, offsets), _TINY)


def _log_odds(evidence: Floats) -> Floats:
    return evidence + np.log(-np.expm1(-evidence))


def noisy_or_loss(scores: Floats, offsets: Ints, positive: Bools) -> float:
    """The negative log-likelihood of the bags' labels."""
    evidence = _evidence(scores, offsets)
    return float(evidence[~positive].sum() - np.log(-np.expm1(-evidence[positive])).sum())


def instance_weights(scores: Floats, offsets: Ints, positive: Bools) -> Floats:
    """Minus the loss's gradient: (label − P) / P · p, for a bag's P and its instance's p."""
    evidence = _evidence(scores, offsets)
    pull = np.where(positive, np.exp(-evidence) / -np.expm1(-evidence), -1.0)
    return np.asarray(np.repeat(pull, np.diff(offsets)) * expit(scores))


class StumpSearch:
    """Finds the best stump exactly, for any weights, from one sort of each feature."""

    def __init__(self, points: Floats) -> None:
        columns = np.ascontiguousarray(points.T)
        self._order = np.argsort(columns, axis=1).astype(np.uint32)
        self._sorted = np.take_along_axis(columns, self._order, axis=1)
        self._can_cut = self._sorted[:, 1:] > self._sorted[:, :-1]

    def best(self, weights: Floats) -> tuple[int, float, float]:
        """The feature, threshold and sign that maximise Σ weight · sign · (±1 if above or not)."""
        feature, last_below, agreement = _best_cut(self._order, self._can_cut, weights)
        sign = 1.0 if agreement >= 0 else -1.0
        if last_below < 0:
            return feature, -np.inf, sign
        below, above = self._sorted[feature, last_below : last_below + 2]
        middle = (below + above) / 2
        return feature, float(middle if middle < above else below), sign


@kernel
def _best_cut(order: AnyArray, can_cut: Bools, weights: Floats) -> tuple[int, int, float]:
    total = weights.sum()
    # The stump that calls every instance the same is a candidate too.
    best_feature, best_cut, best = 0, -1, total
    for feature in range(len(order)):
        rows, allowed, below = order[feature], can_cut[feature], 0.0
        for cut in range(len(allowed)):
            below += weights[rows[cut]]
            if abs(total - 2 * below) > abs(best) and allowed[cut]:
                best_feature, best_cut, best = feature, cut, total - 2 * below
    return best_feature, best_cut, best
