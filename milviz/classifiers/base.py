"""What every estimator over bags shares: checked input, any label values, any number of classes."""

from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted

from milviz.arrays import AnyArray, Bools, Floats
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.filling import filled, medians_of
from milviz.bags.labels import classes_of, labels_of
from milviz.bags.scaling import check_feature_names, with_names
from milviz.bags.targets import Binary, Classes, Multiclass, Numeric, Target
from milviz.classifiers.concept_class import with_concept_class
from milviz.classifiers.matrices import Matrices
from milviz.dissimilarity import Distance
from milviz.runtime.blas import single_threaded_blas


class BagEstimator(BaseEstimator):
    """A scikit-learn estimator whose samples are bags. It scales nothing."""

    keeps_float32: ClassVar[bool] = False
    """Whether the hooks can take float32 bags. Otherwise they are given a float64 copy."""

    one_sided: Any = False
    """Whether it seeks instances that only the positive class has, so that the class matters."""

    def fit(self, bags: BagsLike, y: ArrayLike | None = None) -> Self:
        raise NotImplementedError

    def _fit_targets(self, bags: Bags, y: AnyArray) -> None:
        """Learn ``y``, which is ``target_.answers``: booleans for classes, or else numbers."""
        raise NotImplementedError

    def _score(self, bags: Bags) -> Floats:
        """A score for each bag: above zero for the positive class, one a class, or the number."""
        raise NotImplementedError

    def _learn(self, bags: Bags, target: Any, matrices: Matrices) -> None:
        """With ``_scores``, the hooks of a method that has a use for ``matrices``."""
        self._fit_targets(bags, target.answers)

    def _scores(self, bags: Bags, matrices: Matrices) -> Floats:
        return self._score(bags)

    @single_threaded_blas()
    def fit_target(self, bags: Bags, target: Target, matrices: Matrices | None = None) -> Self:
        """``fit``, for a target of any kind. Estimators can share their ``matrices``."""
        bags = self._start_fit(bags, matrices)
        self.target_: Any = target
        self._learn(bags, target, matrices or Matrices())
        return self

    @single_threaded_blas()
    def scores(self, bags: BagsLike, matrices: Matrices | None = None) -> Floats:
        """As in ``Evaluation.scores``."""
        return self._scores(self._checked(bags), matrices or Matrices())

    @property
    def distance(self) -> Distance | None:
        """What it compares bags by, if it sees them through one measure."""
        return None

    def distances(self, bags: Bags) -> tuple[Distance, ...]:
        """The matrices that a fit on these bags will ask for."""
        return () if self.distance is None else (self.distance,)

    def _start_fit(self, bags: Bags, matrices: Matrices | None = None) -> Bags:
        """Forget an earlier fit. Returns the bags to fit on."""
        if fitted := {name for name in vars(self) if name.endswith("_")}:
            for name in fitted - self.get_params(deep=False).keys():
                delattr(self, name)
        self.n_features_in_, self.feature_names_in_ = bags.n_features, bags.feature_names
        self.medians_ = (matrices or Matrices()).once(("medians", bags), lambda: medians_of(bags))
        return self._precise_enough(filled(bags, self.medians_))

    def _checked(self, bags: BagsLike) -> Bags:
        check_is_fitted(self, "n_features_in_")
        bags = with_names(bags, self.feature_names_in_)
        check_feature_names(bags.feature_names, self.feature_names_in_)
        return self._precise_enough(filled(bags, self.medians_))

    def _precise_enough(self, bags: Bags) -> Bags:
        enough = self.keeps_float32 or bags.dtype == np.float64
        return bags if enough else bags.replace(dtype=np.float64)

    @classmethod
    @cache
    def _get_param_names(cls) -> list[str]:
        # scikit-learn reads the signature anew for each clone, which is a tenth of a small fold.
        return list(super()._get_param_names())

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
        Of two classes, the one that ``_score`` is above zero for. Where their names do not say
        which that is, a ``one_sided`` method finds out on the training bags.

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

    def fit(self, bags: BagsLike, y: ArrayLike | None = None) -> Self:
        """Learn from ``y``, or else from the bags' own labels."""
        bags = as_bags(bags)
        target = Multiclass.of(classes_of(bags, y))
        return self.fit_target(bags, with_concept_class(self, bags, target))

    def fit_target(self, bags: Bags, target: Target, matrices: Matrices | None = None) -> Self:
        super().fit_target(bags, target, matrices)
        self.classes_ = target.classes
        if len(self.classes_) == 2:
            self.positive_: Any = target.sides[0]
        return self

    def _learn(self, bags: Bags, target: Classes, matrices: Matrices) -> None:
        if len(target.classes) == 2:
            self._fit(bags, target.answers)
        elif self.multiclass:
            self._fit_targets(bags, target.answers)
        else:
            sides = (Binary.of(members) for members in target.members.T)
            self.estimators_ = [clone(self).fit_target(bags, each) for each in sides]

    def _scores(self, bags: Bags, matrices: Matrices) -> Floats:
        if hasattr(self, "estimators_"):
            return np.column_stack([each.scores(bags) for each in self.estimators_])
        return self._score(bags)

    def decision_function(self, bags: BagsLike) -> Floats:
        """Scores above zero for ``classes_[1]``; with more classes, a column for each."""
        scores = self.scores(bags)
        return scores if len(self.classes_) > 2 or self.positive_ == self.classes_[1] else -scores

    def predict(self, bags: BagsLike) -> AnyArray:
        scores = self.scores(bags)
        return np.asarray(self.target_.predict(scores))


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

    def fit(self, bags: BagsLike, y: ArrayLike | None = None) -> Self:
        """Learn from ``y``, or else from the bags' own labels."""
        bags = as_bags(bags)
        return self.fit_target(bags, Numeric.of(labels_of(bags, y)))

    def predict(self, bags: BagsLike) -> Floats:
        return self.scores(bags)


class InstanceRegressor(BagRegressor):
    """A ``BagRegressor`` that also writes ``_score_instances``."""

    def _score_instances(self, bags: Bags) -> Floats:
        raise NotImplementedError

    @single_threaded_blas()
    def instance_scores(self, bags: BagsLike) -> Floats:
        """One score for each row of ``bags.instances``, above zero if it raises the prediction."""
        return self._score_instances(self._checked(bags))
