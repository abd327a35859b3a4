"""A method with its scaling: what a fold evaluates, and what ``milviz.fit`` returns."""

from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted

from milviz.arrays import AnyArray, Floats
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.grouping import grouping
from milviz.bags.labels import classes_of, labelled
from milviz.bags.scaling import with_names
from milviz.bags.splits import Split, left_out_together
from milviz.bags.targets import TARGETS, Binary, Classes, Numeric, Survival, Target, target_of
from milviz.classifiers.calibration import FEWEST_FOR_INTERVAL, Calibration, conformal_margin
from milviz.classifiers.concept_class import with_concept_class
from milviz.classifiers.foreign import Foreign, adapted
from milviz.classifiers.instance_scale import InstanceScale
from milviz.classifiers.matrices import Matrices
from milviz.classifiers.preprocessing import Preprocessing, Scale, without_answers
from milviz.dissimilarity import Distance
from milviz.errors import DataError
from milviz.runtime.checks import check_choice
from milviz.runtime.parallel import Progress

_CALIBRATION_FOLDS = 5


class BagModel(BaseEstimator):
    """Any estimator over bags, behind the scaling and the feature names of its training bags.

    Attributes
    ----------
    estimator_
        The fitted estimator.
    target_ : Target
        What it predicts. Its positive class may be one that a concept method chose.
    distance_ : Distance or None
        The measure and instance metric that it compares bags by, if it has one.
    notes_ : tuple of str
        Where ``fit`` found patients or copies among the bags, which its inner folds kept together.
    margin_ : float or None
        For a number, how far a 95% interval reaches to either side of a prediction. It needs 19
        training bags, or groups.
    """

    def __init__(
        self, estimator: BaseEstimator, *, standardize: Scale = True, within: str | None = None
    ) -> None:
        self.estimator = estimator
        self.standardize = standardize
        self.within = within

    def fit(self, bags: BagsLike, y: ArrayLike | None = None) -> Self:
        raise NotImplementedError

    def train(self, bags: Bags, target: Target, progress: Progress | None = None) -> Self:
        """``fit``, for a target of any kind."""
        found = grouping(bags, target.labels)
        self.groups_, self.notes_ = found.groups, found.notes
        self.margin_: float | None = None
        return self.fit_target(bags.replace(groups=found.groups), target)

    def fit_target(self, bags: Bags, target: Target) -> Self:
        """Fit the scaling and the method alone, with the bags' groups as they are."""
        bags = without_answers(bags, [self.estimator], self.within)
        preprocessing = Preprocessing.fit(bags, self.standardize, self.within)
        return self.fit_prepared(preprocessing, preprocessing(bags), target, Matrices())

    def fit_prepared(
        self, preprocessing: Preprocessing, bags: Bags, target: Target, matrices: Matrices
    ) -> Self:
        """Fit on bags that are preprocessed already, as a fold does once for all its methods."""
        method = adapted(clone(self.estimator))
        self.preprocessing_, self.target_ = preprocessing, with_concept_class(method, bags, target)
        self.method_ = method.fit_target(bags, self.target_, matrices)
        self.estimator_ = method.estimator_ if isinstance(method, Foreign) else method
        self.distance_: Distance | None = method.distance
        self.n_features_in_, self.feature_names_in_ = bags.n_features, bags.feature_names
        score: Any = partial(_instance_scores, method)
        is_telling = hasattr(method, "instance_scores") and score(bags.view([0])) is not None
        self.instance_scale_ = InstanceScale.fit(score, bags) if is_telling else None
        return self

    def scores(self, bags: BagsLike) -> Floats:
        """Scores as in ``Evaluation.scores``: above zero for the positive class, for example."""
        return self.score_prepared(self.prepare(bags))

    def predict(self, bags: BagsLike) -> AnyArray:
        scores, _ = self.decide(self.prepare(bags))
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
        bags = with_names(bags, self.feature_names_in_)
        return self.preprocessing_(without_answers(bags, [self.estimator], self.within))

    def score_prepared(self, bags: Bags, matrices: Matrices | None = None) -> Floats:
        scores = np.asarray(self.method_.scores(bags, matrices), dtype=np.float64)
        if scores.shape != (len(bags), *self.target_.score_shape):
            raise DataError(f"It gave scores of shape {scores.shape} for {len(bags)} bags.")
        if np.isnan(scores).any():
            raise DataError(f"It gave NaN for bag {bags.ids[np.argwhere(np.isnan(scores))[0, 0]]}.")
        return scores

    def score_prepared_instances(self, bags: Bags) -> Floats | None:
        """None unless the method scores instances."""
        scores, scale = _instance_scores(self.method_, bags), self.instance_scale_
        return None if scores is None or scale is None else scale(scores)

    def decide(self, prepared: Bags) -> tuple[Floats, Floats | None]:
        """The scores that ``predict`` follows, and the classes' probabilities if there are any."""
        return self.score_prepared(prepared), None

    def _out_of_fold(self, bags: Bags, splits: list[Split], progress: Progress | None) -> Floats:
        bags, target = bags.replace(groups=self.groups_), self.target_
        scores = np.zeros(target.answers.shape)
        for done, (train, test) in enumerate(splits, start=1):
            if progress is not None:
                progress(done / (len(splits) + 1))
            inner = BagModel(self.estimator, standardize=self.standardize, within=self.within)
            scores[test] = inner.fit_target(bags.view(train), target[train]).scores(bags.view(test))
        return scores


class RegressionModel(RegressorMixin, BagModel):
    """What ``milviz.fit`` returns for a number. For a time to an event, it predicts risks."""

    def fit(self, bags: BagsLike, y: ArrayLike | None = None) -> Self:
        bags = labelled(as_bags(bags), y)
        kind = Survival if Survival.suits(bags) else Numeric
        return self.train(bags, target_of(bags, kind.task, within=self.within))

    def train(self, bags: Bags, target: Target, progress: Progress | None = None) -> Self:
        super().train(bags, target)
        units = left_out_together(len(bags), self.groups_)
        if isinstance(target, Numeric) and units.max() + 1 >= FEWEST_FOR_INTERVAL:
            splits = target.inner_splits(self.groups_, _CALIBRATION_FOLDS, 0)
            errors = self._out_of_fold(bags, splits, progress) - target.y
            self.margin_ = conformal_margin(errors, units)
        return self


class ClassificationModel(ClassifierMixin, BagModel):
    """What ``milviz.fit`` returns for classes. It predicts the most probable one.

    An estimator that is not milviz's keeps its own predictions, and its own probabilities if it
    has any. ``classes`` are the labels that 0, 1, ... stand for if ``fit`` is given such codes, as
    it is by scikit-learn's ``cross_val_predict``. That insists on a probability for every label, so
    for one class against several others, fit on bags whose labels are ``labels == positive``.
    """

    target_: Classes

    def __init__(
        self,
        estimator: BaseEstimator,
        *,
        standardize: Scale = True,
        within: str | None = None,
        task: str = "multiclass",
        positive: Any = None,
        classes: tuple[Any, ...] = (),
        random_state: int | None = 0,
    ) -> None:
        super().__init__(estimator, standardize=standardize, within=within)
        self.task = task
        self.positive = positive
        self.classes = classes
        self.random_state = random_state

    def fit(
        self, bags: BagsLike, y: ArrayLike | None = None, *, progress: Progress | None = None
    ) -> Self:
        bags = as_bags(bags)
        return self.train(bags, self._target(classes_of(bags, y)), progress)

    def _target(self, labels: AnyArray) -> Target:
        check_choice("task", self.task, [n for n, k in TARGETS.items() if issubclass(k, Classes)])
        kind, given = TARGETS[self.task], set(labels.tolist())
        are_codes = labels.dtype.kind != "b" and given == set(range(len(self.classes)))
        if not are_codes or given <= set(self.classes):
            return kind.of(labels, self.positive)
        named = kind.of(np.array(self.classes)[labels.astype(np.int64)], self.positive)
        if not isinstance(named, Binary):
            return kind.of(labels)
        coded: Any = Binary.of(labels, self.classes.index(named.positive))
        return replace(coded, is_open=named.is_open)  # type: ignore[no-any-return]

    def train(self, bags: Bags, target: Target, progress: Progress | None = None) -> Self:
        super().train(bags, target)
        self.classes_, self.calibration_ = self.target_.classes, None
        if not hasattr(self.estimator_, "predict_proba"):
            self.calibration_ = self._calibrated(bags, progress)
        return self

    def _calibrated(self, bags: Bags, progress: Progress | None) -> Calibration | None:
        target = self.target_
        if not (splits := target.inner_splits(self.groups_, _CALIBRATION_FOLDS, self.random_state)):
            return None
        scores = self._out_of_fold(bags, splits, progress)
        codes, is_own = self.classes_.searchsorted(target.strata), self.estimator_ is self.method_
        return Calibration.fit(target.by_class(scores), codes, may_shift=is_own)

    def decide(self, prepared: Bags) -> tuple[Floats, Floats | None]:
        scores, calibration = self.score_prepared(prepared), self.calibration_
        if calibration is None:
            method = self.method_
            return scores, method.probabilities(prepared) if isinstance(method, Foreign) else None
        # The offsets count how common each class is, and move the threshold.
        shift = calibration.offsets[self.classes_.searchsorted(self.target_.sides)]
        shift = shift[0] - shift[1] if len(shift) == 2 else shift
        return scores + shift / calibration.slope, calibration(self.target_.by_class(scores))

    def decision_function(self, bags: BagsLike) -> Floats:
        """Scores above zero for ``classes_[1]``; with more classes, a column for each."""
        scores, _ = self.decide(self.prepare(bags))
        scores = self.target_.by_class(scores)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict_proba(self, bags: BagsLike) -> Floats:
        """A row for each bag, and a column for each of ``classes_``."""
        if (probabilities := self.decide(self.prepare(bags))[1]) is None:
            raise DataError("Probabilities need two training bags, or groups, of every class.")
        return probabilities


def _instance_scores(method: Any, bags: Bags) -> Floats | None:
    score = getattr(method, "instance_scores", None)
    return None if score is None else score(bags)
