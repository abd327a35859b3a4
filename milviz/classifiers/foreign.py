"""Any scikit-learn estimator, made to answer as milviz's own do, and never overruled."""

from copy import copy
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline

from milviz.arrays import AnyArray, Floats
from milviz.bags import Bags
from milviz.bags.targets import Target
from milviz.classifiers.base import BagClassifier, BagEstimator, BagRegressor
from milviz.classifiers.inner_folds import fit_with_groups
from milviz.classifiers.matrices import Matrices
from milviz.dissimilarity import Distance
from milviz.errors import DataError

_BARELY = 1e-9


def adapted(estimator: BaseEstimator) -> BagEstimator:
    """The estimator itself, if it fits and decides as milviz's base classes do."""
    hooks = "fit", "predict", "decision_function", "predict_proba"
    for base in (BagClassifier, BagRegressor, BagEstimator):
        if all(getattr(type(estimator), n, None) is getattr(base, n, None) for n in hooks):
            return estimator  # type: ignore[no-any-return]
    return Foreign(estimator)


class Foreign(BagEstimator):
    """Its scores are the estimator's, placed so that they give the class that it predicts."""

    keeps_float32 = True

    def __init__(self, estimator: BaseEstimator) -> None:
        self.estimator = estimator

    @property
    def one_sided(self) -> bool:
        parts = [self.estimator, *self.estimator.get_params().values()]
        return any(getattr(each, "one_sided", False) for each in parts)

    @property
    def distance(self) -> Distance | None:
        last, _ = _last_step(getattr(self, "estimator_", self.estimator))
        return last.distance if isinstance(last, BagEstimator) else None

    def distances(self, bags: Bags) -> tuple[Distance, ...]:
        return ()

    def _learn(self, bags: Bags, target: Target, matrices: Matrices) -> None:
        self.is_named_ = _names_classes(self.estimator, target)
        y = target.strata if self.is_named_ else target.y
        self.estimator_ = fit_with_groups(clone(self.estimator), bags, y)

    def _scores(self, bags: Bags, matrices: Matrices) -> Floats:
        last, seen = _last_step(self.estimator_, bags)
        if not len(classes := self._classes):
            return np.asarray(self.estimator_.predict(bags))
        called = np.asarray(last.predict(seen))
        scores = np.asarray(_responses(last, seen, np.sort(classes), called), dtype=np.float64)
        if scores.shape != (len(bags), *self.target_.score_shape):
            raise DataError(f"It gave scores of shape {scores.shape} for {len(bags)} bags.")
        if len(classes) > 2:
            return _with_winner(scores, classes.searchsorted(called))
        return _with_sign(scores if classes[0] > classes[1] else -scores, called == classes[0])

    def instance_scores(self, bags: Bags) -> Floats | None:
        """None unless its last step scores instances, and is given them all."""
        if not hasattr(_last_step(self.estimator_)[0], "instance_scores"):
            return None
        last, seen = _last_step(self.estimator_, bags)
        is_whole = isinstance(seen, Bags) and seen.n_instances == bags.n_instances
        if not is_whole:
            return None
        scores = np.asarray(last.instance_scores(seen))
        # One that is given the labels may take another class as its positive one.
        own = getattr(getattr(last, "target_", None), "positive", None)
        return -scores if self.is_named_ and own == self._classes[-1] else scores

    def probabilities(self, bags: Bags) -> Floats | None:
        """With a column for each of the target's ``classes``, if the estimator has any."""
        if not hasattr(self.estimator_, "predict_proba"):
            return None
        columns = np.sort(self._classes).searchsorted(self._classes)[self.target_.sides.argsort()]
        return np.asarray(self.estimator_.predict_proba(bags))[:, columns]

    @property
    def _classes(self) -> AnyArray:
        """What the estimator calls each of the target's ``sides``."""
        target = self.target_
        firsts = [np.argmax(target.strata == each) for each in target.sides]
        return np.asarray((target.strata if self.is_named_ else target.y)[firsts])


def _names_classes(estimator: BaseEstimator, target: Target) -> bool:
    """Whether its settings speak of the classes by their labels, so that codes would not do."""
    named = set()
    for path, value in estimator.get_params().items():
        name = path.rpartition("__")[2]
        if name in ("class_weight", "classes") and isinstance(value, dict | tuple):
            named |= set(value)
        elif name == "pos_label" and value is not None:
            named.add(value)
    return bool(named) and named <= set(target.classes.tolist())


def _last_step(estimator: Any, bags: Any = None) -> tuple[Any, Any]:
    """The estimator inside any searches and pipelines, and the bags as they reach it."""
    if hasattr(estimator, "best_estimator_"):
        return _last_step(estimator.best_estimator_, bags)
    if not isinstance(estimator, Pipeline):
        return estimator, bags
    has_steps = bags is not None and len(estimator) > 1
    return _last_step(estimator[-1], estimator[:-1].transform(bags) if has_steps else bags)


def _responses(estimator: Any, bags: Any, classes: AnyArray, called: AnyArray) -> Any:
    """A column for each class, or of two a score that is above zero for the second."""
    if isinstance(estimator, FixedThresholdClassifier | TunedThresholdClassifierCV):
        return _beyond_threshold(estimator, bags, classes)
    if getattr(estimator, "decision_function_shape", None) == "ovo":
        # That has a column for each pair of classes. The predictions are the same.
        estimator = copy(estimator).set_params(decision_function_shape="ovr")
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(bags)
    has_shares = hasattr(estimator, "predict_proba")
    shares = np.asarray(estimator.predict_proba(bags)) if has_shares else called[:, None] == classes
    return (shares[:, 1] if len(classes) == 2 else shares) - 0.5


def _beyond_threshold(estimator: Any, bags: Any, classes: AnyArray) -> Any:
    by_shares = hasattr(estimator, "predict_proba")
    by_shares &= estimator.response_method != "decision_function"
    is_tuned = isinstance(estimator, TunedThresholdClassifierCV)
    cut = estimator.best_threshold_ if is_tuned else estimator.threshold
    cut = 0.5 * by_shares if cut == "auto" else cut
    is_for_first = not is_tuned and estimator.pos_label == classes[0]
    if by_shares:
        return estimator.predict_proba(bags)[:, 1] - (1 - cut if is_for_first else cut)
    return estimator.decision_function(bags) - (-cut if is_for_first else cut)


def _with_sign(scores: Floats, is_positive: AnyArray) -> Floats:
    """A score on the wrong side of zero moves just across it. Such scores keep their order."""
    barely = _BARELY * (np.where(is_positive, 2, -2) + np.arctan(scores))
    return np.where((scores > 0) == is_positive, scores, barely)


def _with_winner(scores: Floats, winners: AnyArray) -> Floats:
    """The called class's score is raised just above the others, where it is not."""
    rows = np.flatnonzero(scores.argmax(axis=1) != winners)
    best = scores[rows].max(axis=1)
    scores[rows, winners[rows]] = best + _BARELY * (1 + np.abs(best))
    return scores
