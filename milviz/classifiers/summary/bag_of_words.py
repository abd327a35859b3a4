"""Bag of words: a histogram over k-means clusters, and a linear SVM."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import pairwise_distances_argmin
from sklearn.svm import LinearSVC

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.repeats import distinct_rows, project
from milviz.bags.targets import Classes
from milviz.classifiers.base import InstanceClassifier
from milviz.classifiers.composed import Chosen, Composed, Head, Representation
from milviz.classifiers.matrices import Matrices
from milviz.runtime.checks import check_count, check_positive, check_seed
from milviz.runtime.kmeans import fit_kmeans


@dataclass
class _Counts(Representation):
    n_words: int
    random_state: int | None

    def fit(self, bags: Bags, matrices: Matrices) -> None:
        check_count("n_words", self.n_words)
        check_seed(self.random_state)
        points, which = distinct_rows(bags.instances)
        count = min(self.n_words, len(points))
        clusters = fit_kmeans(points, count, np.bincount(which), random_state=self.random_state)
        self.words_: Floats = clusters.cluster_centers_

    def __call__(self, bags: Bags, matrices: Matrices) -> Floats:
        counts = np.zeros((len(bags), len(self.words_)))
        np.add.at(counts, (bags.bag_of_instance, self.words_of(bags)), 1)
        return counts

    def words_of(self, bags: Bags) -> Ints:
        origin = self.words_.mean(axis=0)
        return np.asarray(pairwise_distances_argmin(bags.instances - origin, self.words_ - origin))


@dataclass
class _LinearSVM(Head):
    C: float

    def fit(self, table: Floats, target: Classes, groups: AnyArray | None) -> Chosen:
        check_positive("C", self.C)
        settings = {"C": self.C, "class_weight": "balanced", "dual": False, "max_iter": 100_000}
        svms = [LinearSVC(**settings).fit(table, members) for members in target.members.T]
        shape = target.score_shape
        self.coef_: Floats = np.array([svm.coef_[0] for svm in svms]).T.reshape(-1, *shape)
        self.intercept_ = np.reshape([svm.intercept_[0] for svm in svms], shape)[()]
        return {}

    def __call__(self, table: Floats) -> Floats:
        return np.asarray(project(table, self.coef_) + self.intercept_)


class BagOfWords(Composed, InstanceClassifier):
    """Count a bag's instances in each of some k-means clusters, the words, and classify that.

    An instance's score is the weight of its word, and a bag's is the sum of those plus an
    intercept. More than two classes share the words, and each has its own weights.

    Parameters
    ----------
    n_words : int, default 100
        There are fewer words if there are fewer distinct training instances.
    C : float, default 1
        The linear SVM's cost of an error.
    random_state : int or None, default 0
        The seed of k-means.

    Attributes
    ----------
    words_, coef_ : arrays of shape (words, features) and (words,)
        The clusters' centres, and their weights.

    Examples
    --------
    >>> from milviz.datasets import make_concept
    >>> bags, new = make_concept(random_state=0), make_concept(random_state=1)
    >>> BagOfWords(n_words=12).fit(bags).score(new, new.labels) > 0.8
    True
    """

    keeps_float32 = False

    def __init__(self, n_words: int = 100, *, C: float = 1.0, random_state: int | None = 0) -> None:
        self.n_words = n_words
        self.C = C
        self.random_state = random_state

    def _representation(self) -> _Counts:
        return _Counts(self.n_words, self.random_state)

    def _head(self) -> _LinearSVM:
        return _LinearSVM(self.C)

    def _score_instances(self, bags: Bags) -> Floats:
        return np.asarray(self.coef_[self.representation_.words_of(bags)])
