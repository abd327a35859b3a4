"""Simple MIL: give every instance its bag's label, and combine the instances' verdicts."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, softmax

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.pooling import bag_max, bag_mean, best_threshold
from milviz.bags.repeats import project
from milviz.classifiers.base import InstanceClassifier
from milviz.classifiers.solvers.discriminant import fit_discriminant
from milviz.runtime.checks import check_choice


def _votes(log_odds: Floats) -> Floats:
    called = log_odds > 0 if log_odds.ndim == 1 else log_odds == log_odds.max(axis=1)[:, None]
    return np.asarray(called, dtype=np.float64)


def _posteriors(log_odds: Floats) -> Floats:
    return np.asarray(expit(log_odds) if log_odds.ndim == 1 else softmax(log_odds, axis=1))


_RULES: dict[str, Callable[[Floats, Ints], Floats]] = {
    "max": bag_max,
    "vote": lambda log_odds, offsets: bag_mean(_votes(log_odds), offsets),
    "mean": lambda log_odds, offsets: bag_mean(_posteriors(log_odds), offsets),
}


class SimpleMIL(InstanceClassifier):
    """LDA on all instances, combined over a bag.

    The classes have equal priors, or a rare class would get no votes. More than two share one LDA,
    an instance votes for its likeliest class, and its log-odds for each are against the geometric
    mean of all the classes' densities.

    Parameters
    ----------
    combine : {"max", "vote", "mean"}, default "max"
        The highest log-odds, the share of instances called positive, or the mean posterior.
    shrinkage : float, default 0.1
        Below 0.5. The covariance gives this share to its diagonal, and as much to a sphere.

    Attributes
    ----------
    coef_, intercept_
        An instance's log-odds are linear in its features.
    threshold_ : float or array
        The cut on the combined score, for each class: the best one on the training bags.

    Examples
    --------
    >>> from milviz.datasets import make_concept
    >>> bags, new = make_concept(random_state=0), make_concept(random_state=1)
    >>> SimpleMIL().fit(bags).score(new, new.labels) > 0.8
    True
    """

    multiclass = True

    def __init__(self, combine: str = "max", *, shrinkage: float = 0.1) -> None:
        self.combine = combine
        self.shrinkage = shrinkage

    @property
    def one_sided(self) -> bool:
        return self.combine == "max"

    def _fit_targets(self, bags: Bags, y: AnyArray) -> None:
        check_choice("combine", self.combine, _RULES)
        inherited = self.target_.masks[:, bags.bag_of_instance]
        self.coef_, self.intercept_ = fit_discriminant(bags.instances, inherited, self.shrinkage)
        combined = self._combined(bags).reshape(len(bags), -1)
        cuts = map(best_threshold, combined.T, self.target_.members.T)
        self.threshold_ = np.reshape(list(cuts), self.target_.score_shape)[()]

    def _score_instances(self, bags: Bags) -> Floats:
        linear = np.asarray(project(bags.instances, self.coef_) + self.intercept_)
        return linear if linear.ndim == 1 else linear - linear.mean(axis=1, keepdims=True)

    def _combined(self, bags: Bags) -> Floats:
        return _RULES[self.combine](self._score_instances(bags), bags.offsets)

    def _score(self, bags: Bags) -> Floats:
        return self._combined(bags) - self.threshold_
