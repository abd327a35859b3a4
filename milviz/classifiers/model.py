"""A method with its scaling: what a fold evaluates, and what ``milviz.fit`` returns."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from milviz.arrays import AnyArray, Floats
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.filling import filled, medians_of
from milviz.bags.labels import classes_of, labelled, labels_of
from milviz.bags.scaling import Scaling, are_named, check_feature_count
from milviz.bags.splits import inner_splits
from milviz.bags.targets import Binary, Classes, Numeric, Target, target_of
from milviz.classifiers.calibration import Calibration
from milviz.classifiers.instance_scale import InstanceScale
from milviz.errors import DataError
from milviz.runtime.blas import single_threaded_blas
from milviz.runtime.parallel import Progress
from milviz.runtime.wording import listed

_CALIBRATION_FOLDS = 5


@dataclass(frozen=True)
class Preprocessing:
    """From bags as they were loaded to bags as a method sees them."""

    feature_names: AnyArray
    scaling: Scaling | None
    medians: Floats | None = None
    """What missing cells become, where there is no scaling to fill them."""

    @classmethod
    def fit(cls, bags: Bags, standardize: bool) -> Self:
        if standardize:
            return cls(bags.feature_names, Scaling.fit(bags))
        return cls(bags.feature_names, None, medians_of(bags))

    def __call__(self, bags: Bags) -> Bags:
        bags = self._matched(bags)
        bags = bags if self.medians is None else filled(bags, self.medians)
        return bags if self.scaling is None else self.scaling.apply(bags)

    def _matched(self, bags: Bags) -> Bags:
        """Named features in the training order, without any others. Unnamed ones by position."""
        given, wanted = bags.feature_names, self.feature_names
        if np.array_equal(given, wanted):
            return bags
        if not (set(wanted) <= set(given) and are_named(given)):
            if are_named(given) and are_named(wanted):
                absent = listed(name for name in wanted if name not in set(given))
                raise DataError(f"These bags lack features that the training bags had: {absent}.")
            check_feature_count(len(given), len(wanted))
            return bags.replace(feature_names=wanted)
        places = {name: place for place, name in enumerate(given)}
        if len(places) < len(given) or len(set(wanted)) < len(wanted):
            raise DataError("The features cannot be matched by name, as some share a name.")
        columns = [places[name] for name in wanted]
        return bags.replace(instances=bags.instances.take(columns, axis=1), feature_names=wanted)


class BagModel(BaseEstimator):
    """Any estimator over bags, behind the scaling and the feature names of its training bags."""

    def __init__(self, estimator: BaseEstimator, *, standardize: bool = True) -> None:
        self.estimator = estimator
        self.standardize = standardize

    def fit(self, bags: BagsLike, y: ArrayLike | None = None) -> Self:
        raise NotImplementedError

    def fit_target(self, bags: Bags, target: Target) -> Self:
        bags = without_answers(bags, [self.estimator])
        preprocessing = Preprocessing.fit(bags, self.standardize)
        return self.fit_prepared(preprocessing, preprocessing(bags), target)

    @single_threaded_blas()
    def fit_prepared(self, preprocessing: Preprocessing, bags: Bags, target: Target) -> Self:
        """Fit on bags that are preprocessed already, as a fold does once for all its methods."""
        self.estimator_ = clone(self.estimator).fit(bags, target.y)
        self.preprocessing_, self.target_ = preprocessing, target
        self.n_features_in_, self.feature_names_in_ = bags.n_features, bags.feature_names
        score: Any = partial(instance_scores_of, self.estimator_)
        is_telling = score(bags.view([0])) is not None
        self.instance_scale_ = InstanceScale.fit(score, bags) if is_telling else None
        return self

    def scores(self, bags: BagsLike) -> Floats:
        """Scores as in ``Evaluation.scores``: above zero for the positive class, for example."""
        return self.score_prepared(self.prepare(bags))

    def predict(self, bags: BagsLike) -> AnyArray:
        scores = self.scores(bags)
        return self.target_.predict(scores)

    def instance_scores(self, bags: BagsLike) -> Floats:
        """A score for each row of ``bags.instances``, with a column for each of several classes.

        It is in SDs above the median training instance's, whatever the method and the bag's size.
        """
        if (scores := self.score_prepared_instances(self.prepare(bags))) is None:
            raise DataError(f"{type(self.estimator).__name__} does not score instances.")
        return scores

    def prepare(self, bags: BagsLike) -> Bags:
        """The bags as the method sees them: its features, scaled, and no labels."""
        check_is_fitted(self, "estimator_")
        return self.preprocessing_(without_answers(as_bags(bags), [self.estimator]))

    def score_prepared_instances(self, bags: Bags) -> Floats | None:
        """None unless the method scores instances."""
        scores = instance_scores_of(self.estimator_, bags)
        scale = self.instance_scale_
        return None if scores is None or scale is None else scale(scores)

    @single_threaded_blas()
    def score_prepared(self, bags: Bags) -> Floats:
        scores = np.asarray(_scores(self.estimator_, bags, self.target_), dtype=np.float64)
        columns = self.target_.members.shape[1:] if self.target_.task == "multiclass" else ()  # type: ignore[attr-defined]
        if scores.shape != (len(bags), *columns):
            raise DataError(f"It gave scores of shape {scores.shape} for {len(bags)} bags.")
        if np.isnan(scores).any():
            raise DataError(f"It gave NaN for bag {bags.ids[np.argwhere(np.isnan(scores))[0, 0]]}.")
        return scores


class RegressionModel(RegressorMixin, BagModel):
    """What ``milviz.fit`` returns for a numeric target."""

    def fit(self, bags: BagsLike, y: ArrayLike | None = None) -> Self:
        bags = as_bags(bags)
        return self.fit_target(bags, Numeric.of(labels_of(bags, y)))


class ClassificationModel(ClassifierMixin, BagModel):
    """What ``milviz.fit`` returns for classes.

    ``predict`` follows the scores, as in the evaluation, and so treats all classes alike.
    ``predict_proba`` also counts how common a class is: a rare one can be predicted below 50%.
    """

    def __init__(
        self,
        estimator: BaseEstimator,
        *,
        standardize: bool = True,
        task: str = "multiclass",
        positive: Any = None,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(estimator, standardize=standardize)
        self.task = task
        self.positive = positive
        self.random_state = random_state

    def fit(
        self, bags: BagsLike, y: ArrayLike | None = None, *, progress: Progress | None = None
    ) -> Self:
        bags = as_bags(bags)
        target = target_of(labelled(bags, classes_of(bags, y)), self.task, self.positive)
        if not isinstance(target, Classes):
            raise DataError(f"task is {self.task!r}, but a classifier needs classes.")
        self.classes_ = target.classes
        self.fit_target(bags, target)
        splits = inner_splits(target.y, bags.groups, _CALIBRATION_FOLDS, self.random_state)
        scores = np.zeros((len(bags), len(self.classes_)))
        for done, (train, test) in enumerate(splits, start=1):
            if progress is not None:
                progress(done / (len(splits) + 1))
            inner = BagModel(self.estimator, standardize=self.standardize)
            fitted = inner.fit_target(bags.view(train), target[train])
            scores[test] = self._by_class(fitted.scores(bags.view(test)))
        codes = self.classes_.searchsorted(target.strata)
        self.calibration_ = Calibration.fit(scores, codes) if splits else None
        return self

    def decision_function(self, bags: BagsLike) -> Floats:
        """Scores above zero for ``classes_[1]``; with more classes, a column for each."""
        scores = self._by_class(self.scores(bags))
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict_proba(self, bags: BagsLike) -> Floats:
        """A row for each bag, and a column for each of ``classes_``."""
        return self.probabilities(self.scores(bags))

    def probabilities(self, scores: Floats) -> Floats:
        """``predict_proba``, from ``scores`` that are at hand."""
        if self.calibration_ is None:
            raise DataError("Probabilities need two training bags, or groups, of every class.")
        return self.calibration_(self._by_class(scores))

    def _by_class(self, scores: Floats) -> Floats:
        if isinstance(self.target_, Binary):
            return np.outer(scores, self.classes_ == self.target_.predict(np.ones(1)))
        return scores


def without_answers(bags: Bags, estimators: list[BaseEstimator]) -> Bags:
    """The bags with no labels, and only the metadata that a baseline names, so that none leaks."""
    named = {getattr(each, "metadata_column", None) for each in estimators}
    return bags.bare(
        ids=bags.ids,
        groups=bags.groups,
        metadata={name: column for name, column in bags.metadata.items() if name in named},
    )


def instance_scores_of(estimator: Any, bags: Bags) -> Floats | None:
    """None unless the estimator scores instances. It may be in a Pipeline or a grid search."""
    estimator = getattr(estimator, "best_estimator_", estimator)
    if isinstance(estimator, Pipeline):
        if not hasattr(estimator[-1], "instance_scores"):
            return None
        seen = estimator[:-1].transform(bags) if len(estimator) > 1 else bags
        whole = isinstance(seen, Bags) and seen.n_instances == bags.n_instances
        return instance_scores_of(estimator[-1], seen) if whole else None
    return estimator.instance_scores(bags) if hasattr(estimator, "instance_scores") else None


def _scores(estimator: Any, bags: Bags, target: Target) -> Any:
    if isinstance(target, Numeric):
        return estimator.predict(bags)
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(bags)
    if hasattr(estimator, "predict_proba"):
        shares = np.asarray(estimator.predict_proba(bags))
    else:
        shares = np.asarray(estimator.predict(bags))[:, None] == np.unique(target.y)
    return (shares[:, 1] if isinstance(target, Binary) else shares) - 0.5
