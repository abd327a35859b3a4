"""MILES, by Chen, Bi and Wang 2006."""

from collections.abc import Sequence

import numpy as np
from sklearn.utils import check_random_state

from milviz.arrays import AnyArray, Bools, Floats
from milviz.bags import Bags
from milviz.bags.repeats import distinct_rows, project
from milviz.bags.splits import Split
from milviz.classifiers.base import InstanceClassifier
from milviz.classifiers.concept.widths import choose_sigma
from milviz.classifiers.solvers.sparse_svm import fit_sparse_svm
from milviz.dissimilarity.points import mean_squared_distance, nearest_distances, rbf_expansion
from milviz.runtime.checks import check_positive, check_seed

# Bags times candidate prototypes. Beyond this, the candidates are a random sample.
_MOST_VALUES = 1 << 26


class MILES(InstanceClassifier):
    """Describe a bag by its similarity to every training instance, and keep the few that matter.

    A bag's similarity to z is the largest exp(−‖x − z‖²/σ²) among its instances x. A sparse linear
    SVM with balanced classes selects among those similarities. An instance's score is the score
    that it would have as a bag on its own.

    After Chen, Bi and Wang 2006, but with the squared hinge, which is solved in milliseconds.

    Parameters
    ----------
    penalty : float, default 0.01
        The weight of the L1 norm. A larger one keeps fewer instances.
    sigma : float, optional
        σ; by default the best of five in inner cross-validation.
    random_state : int or None, default 0
        Chooses the inner folds, and a sample of the instances where they are too many.

    Attributes
    ----------
    prototypes_, coef_ : arrays of shape (kept, features) and (kept,)
        The instances that were kept, and their weights.
    sigma_ : float
        The σ that was used.

    Examples
    --------
    >>> from milviz.datasets import make_concept
    >>> bags, new = make_concept(random_state=0), make_concept(random_state=1)
    >>> MILES().fit(bags).score(new, new.labels) > 0.8
    True
    """

    def __init__(
        self, *, penalty: float = 0.01, sigma: float | None = None, random_state: int | None = 0
    ) -> None:
        self.penalty = penalty
        self.sigma = sigma
        self.random_state = random_state

    def _fit(self, bags: Bags, positive: Bools) -> None:
        check_positive("penalty", self.penalty)
        check_seed(self.random_state)
        candidates, which = distinct_rows(bags.instances)
        kept = np.arange(len(candidates))
        if len(kept) > (most := max(_MOST_VALUES // len(bags), 1)):
            kept = np.sort(check_random_state(self.random_state).permutation(kept)[:most])
        unit = mean_squared_distance(bags.instances)
        distances = nearest_distances(candidates[kept], bags, unit)

        def held_out_scores(sigma: float, splits: Sequence[Split]) -> list[Floats]:
            similarities, scores = _similarities(distances, sigma**2 / unit), []
            for train, test in splits:
                # A held-out bag's own instances must not be among the prototypes.
                seen = np.flatnonzero(np.isin(kept, which[np.isin(bags.bag_of_instance, train)]))
                features = similarities[seen].take(train, axis=1)
                used, weights, _ = fit_sparse_svm(features, positive[train], self.penalty)
                scores.append(weights @ similarities[np.ix_(seen[used], test)])
            return scores

        self.sigma_ = choose_sigma(self.sigma, bags, positive, held_out_scores, self.random_state)
        used, self.coef_, self.intercept_ = fit_sparse_svm(
            _similarities(distances, self.sigma_**2 / unit), positive, self.penalty
        )
        self.prototypes_: Floats = candidates[kept[used]]

    def _score_instances(self, bags: Bags) -> Floats:
        return self.intercept_ + rbf_expansion(
            bags.instances, self.prototypes_, self.coef_, self.sigma_
        )

    def _score(self, bags: Bags) -> Floats:
        distances = nearest_distances(self.prototypes_, bags, self.sigma_**2)
        return project(np.exp(-distances.T, dtype=np.float64), self.coef_) + self.intercept_


def _similarities(distances: AnyArray, width: float) -> AnyArray:
    exponents = distances * np.float32(-1 / width)
    # The floor keeps single precision clear of subnormal numbers, which are slow.
    return np.asarray(np.exp(np.maximum(exponents, -40, out=exponents), out=exponents))
