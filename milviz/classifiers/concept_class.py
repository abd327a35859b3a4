"""Which of two classes has the concept, where their names do not say."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from milviz.bags import Bags
from milviz.bags.splits import Split
from milviz.bags.targets import Binary, Target
from milviz.metrics import area_under_roc

_INNER_FOLDS = 3


def with_concept_class(estimator: Any, bags: Bags, target: Target) -> Target:
    """The target whose positive class serves a one-sided method best on inner folds."""
    if not (estimator.one_sided and isinstance(target, Binary) and target.is_open):
        return target
    everything = np.arange(len(bags))
    splits = target.inner_splits(bags.groups, _INNER_FOLDS, 0) or [(everything, everything)]
    one = replace(target, is_open=False)
    other = replace(one, positive=one.negative, negative=one.positive)
    return max(one, other, key=lambda each: _quality(estimator, bags, each, splits))


def _quality(
    estimator: Any, bags: Bags, target: Binary, splits: list[Split]
) -> tuple[float, float]:
    """The AUC and, to break a tie, how many SDs the classes' mean scores are apart."""
    auc = gap = 0.0
    for train, test in splits:
        fitted = clone(estimator).fit_target(bags.view(train), target[train])
        scores, positive = fitted.scores(bags.view(test)), target.answers[test]
        auc += area_under_roc(scores, positive)
        gap += (scores[positive].mean() - scores[~positive].mean()) / (scores.std() or 1.0)
    return round(auc, 9), gap
