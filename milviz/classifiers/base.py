"""What every estimator over bags shares: checked input, any label values, any number of classes."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted

from milviz.arrays import AnyArray, Bools, Floats
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.filling import filled, medians_of
from milviz.bags.labels import classes_of, labels_of, positive_class
from milviz.bags.scaling import check_feature_names
from milviz.bags.splits import Split
from milviz.bags.targets import Numeric
from milviz.runtime.blas import single_threaded_blas


def plain_labels(y: AnyArray) -> AnyArray:
    """From what ``_fit_targets`` takes to what ``fit`` does."""
    return y if y.ndim == 1 else y.argmax(axis=1)


class BagEstimator(BaseEstimator):
    """A scikit-learn estimator whose samples are bags. It scales nothing."""

    keeps_float32: ClassVar[bool] = False
    """Whether the hooks can take float32 bags. Otherwise they are given a float64 copy."""

    def _fit_targets(self, bags: Bags, y: AnyArray) -> None:
        """The hook of a mechanism that serves several tasks.

        ``y`` is booleans for two classes, a column of booleans for each of more, or numbers.
        """
        raise NotImplementedError

    def _score(self, bags: Bags) -> Floats:
        """One score a bag, above zero for the positive class; or as ``_fit_targets``'s ``y`` is."""
        raise NotImplementedError

    def fit_and_try(self, bags: Bags, y: AnyArray, splits: list[Split]) -> Floats:
        """Fit, and return each bag's ``_score`` from the split in which it is tested.

        ``y`` is as in ``_fit_targets``. A method overrides this if it can save work.
        """
        self.fit(bags, plain_labels(y))
        scores = np.zeros(y.shape)
        for train, test in splits:
            inner = clone(self).fit(bags.view(train), plain_labels(y[train]))
            scores[test] = inner._score(bags.view(test))
        return scores

    def _start_fit(self, bags: Bags) -> Bags:
        """Forget an earlier fit. Returns the bags to fit on."""
        if fitted := {name for name in vars(self) if name.endswith("_")}:
            for name in fitted - self.get_params(deep=False).keys():
                delattr(self, name)
        self.n_features_in_, self.feature_names_in_ = bags.n_features, bags.feature_names
        self.medians_ = medians_of(bags)
        return self._precise_enough(filled(bags, self.medians_))

    def _checked(self, bags: BagsLike) -> Bags:
        check_is_fitted(self, "n_features_in_")
        bags = as_bags(bags)
        check_feature_names(bags.feature_names, self.feature_names_in_)
        return self._precise_enough(filled(bags, self.medians_))

    def _precise_enough(self, bags: Bags) -> Bags:
        enough = self.keeps_float32 or bags.dtype == np.float64
        return bags if enough else bags.replace(dtype=np.float64)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


class BagClassifier(ClassifierMixin, BagEstimator):
    """The base of classifiers over bags. A subclass solves the two-class problem.

    It writes ``_fit(bags, positive)`` and ``_score(bags)``. More classes are then each set against
    the rest, unless it sets ``multiclass`` and writes ``_fit_targets`` in place of ``_fit``.

    Attributes
    ----------
    classes_ : array
        The labels, sorted.
    positive_
        Of two classes, the one that ``_score`` is above zero for.

    Examples
    --------
    >>> class Longer(BagClassifier):
    ...     def _fit(self, bags, positive):
    ...         self.cut_ = bags.sizes.mean()
    ...     def _score(self, bags):
    ...         return bags.sizes - self.cut_
    >>> Longer().fit([[[0]], [[0], [1]]], ["no", "yes"]).predict([np.ones((5, 1))]).tolist()
    ['yes']
    """

    multiclass: ClassVar[bool] = False

    def _fit(self, bags: Bags, positive: Bools) -> None:
        self._fit_targets(bags, positive)

    @single_threaded_blas()
    def fit(self, bags: BagsLike, y: ArrayLike | None = None) -> Self:
        """Learn from ``y``, or else from the bags' own labels."""
        bags = as_bags(bags)
        labels = classes_of(bags, y)
        bags = self._start_fit(bags)
        self.classes_ = np.unique(labels)
        if len(self.classes_) == 2:
            # Concept methods treat the two classes differently, so which is which matters.
            self.positive_: Any = positive_class(labels)
            self._fit(bags, labels == self.positive_)
        elif self.multiclass:
            self._fit_targets(bags, labels[:, None] == self.classes_)
        else:
            self.estimators_ = [clone(self).fit(bags, labels == label) for label in self.classes_]
        return self

    @single_threaded_blas()
    def decision_function(self, bags: BagsLike) -> Floats:
        """Scores above zero for ``classes_[1]``; with more classes, a column for each."""
        bags = self._checked(bags)
        if hasattr(self, "estimators_"):
            return np.column_stack([each.decision_function(bags) for each in self.estimators_])
        scores = self._score(bags)
        return scores if scores.ndim == 2 or self.positive_ == self.classes_[1] else -scores

    def predict(self, bags: BagsLike) -> AnyArray:
        scores = self.decision_function(bags)
        if scores.ndim == 2:
            return np.asarray(self.classes_[scores.argmax(axis=1)])
        # A tie is negative, whichever way the two labels happen to sort.
        second = scores > 0 if self.positive_ == self.classes_[1] else scores >= 0
        return np.asarray(self.classes_[second.astype(int)])


class InstanceClassifier(BagClassifier):
    """A ``BagClassifier`` that also writes ``_score_instances``, to say which instances mattered.

    Examples
    --------
    >>> from milviz.classifiers import SimpleMIL
    >>> model = SimpleMIL().fit([[[0.0], [1.0]], [[0.5], [9.0]]], [0, 1])
    >>> int(model.instance_scores([[[0.0], [8.0], [1.0]]]).argmax())
    1
    """

    def _score_instances(self, bags: Bags) -> Floats:
        raise NotImplementedError

    @single_threaded_blas()
    def instance_scores(self, bags: BagsLike) -> Floats:
        """One score for each row of ``bags.instances``, higher for the class ``positive_``.

        With more than two classes there is a column for each.
        """
        bags = self._checked(bags)
        if hasattr(self, "estimators_"):
            return np.column_stack([each.instance_scores(bags) for each in self.estimators_])
        return self._score_instances(bags)


class BagRegressor(RegressorMixin, BagEstimator):
    """The base of regressors over bags. A subclass writes ``_fit_targets`` and ``_score``.

    Examples
    --------
    >>> class Typical(BagRegressor):
    ...     def _fit_targets(self, bags, y):
    ...         self.median_ = np.median(y)
    ...     def _score(self, bags):
    ...         return np.full(len(bags), self.median_)
    >>> Typical().fit(np.zeros((3, 1, 1)), [1.0, 2.0, 9.0]).predict([[[5.0]]]).tolist()
    [2.0]
    """

    @single_threaded_blas()
    def fit(self, bags: BagsLike, y: ArrayLike | None = None) -> Self:
        """Learn from ``y``, or else from the bags' own labels."""
        bags = as_bags(bags)
        values = Numeric.of(labels_of(bags, y)).y
        self._fit_targets(self._start_fit(bags), values)
        return self

    @single_threaded_blas()
    def predict(self, bags: BagsLike) -> Floats:
        return self._score(self._checked(bags))


class InstanceRegressor(BagRegressor):
    """A ``BagRegressor`` that also writes ``_score_instances``."""

    def _score_instances(self, bags: Bags) -> Floats:
        raise NotImplementedError

    @single_threaded_blas()
    def instance_scores(self, bags: BagsLike) -> Floats:
        """One score for each row of ``bags.instances``, above zero if it raises the prediction."""
        return self._score_instances(self._checked(bags))
