"""Metadata columns as a method, alone or together with another method's score of the bags."""

import numpy as np
from sklearn.base import BaseEstimator

from milviz.arrays import Floats
from milviz.bags import Bags
from milviz.bags.targets import Target
from milviz.classifiers.base import BagEstimator
from milviz.classifiers.baselines import MetadataColumn
from milviz.classifiers.matrices import Matrices
from milviz.classifiers.model import BagModel
from milviz.classifiers.summary.ridge import LinearRidge
from milviz.errors import DataError

_INNER_FOLDS = 4


class WithColumns(BagEstimator):
    """Ridge on the columns that it ``reads``, and on the scores of ``method`` if there is one.

    It learns from out-of-fold scores of the training bags, or it would trust the method too much.
    A new bag gets the mean of those folds' models, whose scores are on the scale that it learned.
    """

    keeps_float32 = True

    def __init__(
        self,
        reads: tuple[str, ...],
        method: BaseEstimator | None = None,
        random_state: int | None = None,
    ) -> None:
        self.reads = reads
        self.method = method
        self.random_state = random_state

    def _learn(self, bags: Bags, target: Target, matrices: Matrices) -> None:
        self.columns_ = [MetadataColumn(name) for name in self.reads]
        for column in self.columns_:
            column.fit(bags, matrices)
        table = [column(bags, matrices) for column in self.columns_]
        self.models_: list[BagModel] = []
        if self.method is not None:
            table.append(self._out_of_fold(bags, target))
        self.head_ = LinearRidge()
        self.head_.fit(np.column_stack(table), target, bags.groups)

    def _out_of_fold(self, bags: Bags, target: Target) -> Floats:
        if not (splits := target.inner_splits(bags.groups, _INNER_FOLDS, self.random_state)):
            raise DataError(f"Inner folds need at least {target.needs('bags or groups')}.")
        scores = np.zeros(target.answers.shape)
        for train, test in splits:
            model = BagModel(self.method, standardize=False)
            self.models_.append(model.fit_target(bags.view(train), target[train]))
            scores[test] = self._scores_by(model, bags.view(test))
        return scores

    def _scores_by(self, model: BagModel, bags: Bags) -> Floats:
        # A concept method may have chosen the other class as its positive one.
        is_turned = not np.array_equal(model.target_.sides, self.target_.sides)
        return -model.scores(bags) if is_turned else model.scores(bags)

    def _scores(self, bags: Bags, matrices: Matrices) -> Floats:
        table = [column(bags, matrices) for column in self.columns_]
        if self.models_:
            table.append(np.mean([self._scores_by(each, bags) for each in self.models_], axis=0))
        return self.head_(np.column_stack(table))
