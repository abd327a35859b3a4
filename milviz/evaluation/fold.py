"""One fold of a cross-validation: the unit of work that a thread or a Dask worker takes."""

import time
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone

from milviz.arrays import Floats, Ints
from milviz.bags import Bags
from milviz.bags.hold_out import sides
from milviz.bags.targets import Target
from milviz.classifiers.matrices import Matrices
from milviz.classifiers.model import BagModel
from milviz.classifiers.preprocessing import Preprocessing, Scale
from milviz.dissimilarity import Distance
from milviz.errors import DataError
from milviz.runtime.parallel import Progress


class Fold(NamedTuple):
    """Which methods to run, on which fold of which repeat."""

    methods: tuple[str, ...]
    repeat: int
    number: int


class Outcome(NamedTuple):
    scores: Floats
    instance_scores: Floats | None
    chosen: dict[str, float]
    seconds: float
    is_turned: bool
    """Whether the method chose to look for the concept in the negative class."""


@dataclass(frozen=True)
class Experiment:
    """All that folds have in common. ``bags`` carry no labels, so that no test bag's can leak."""

    bags: Bags
    target: Target
    folds: Ints
    seeds: Ints
    estimators: dict[str, BaseEstimator]
    scale_in_fold: Scale
    within: str | None = None
    matrices: dict[Distance, Floats] = field(default_factory=dict)
    """Between all bags, where folds do not scale for themselves."""
    within_fold: Progress | None = None

    def run(self, fold: Fold) -> list[Outcome]:
        start = time.thread_time()
        trained, tested = sides(self.folds[fold.repeat], fold.number, self.bags.groups)
        training = self.bags.view(trained)
        preprocessing = Preprocessing.fit(training, self.scale_in_fold, self.within)
        train, test = preprocessing(training), preprocessing(self.bags.view(tested))
        matrices, target = Matrices(self.within_fold), self.target[trained]
        for distance, whole in self.matrices.items():
            for bags, rows in ((train, trained), (test, tested)):
                matrices.put(bags, train, distance, whole[rows].compress(trained, axis=1))
        seed = int(self.seeds[fold.repeat, fold.number])
        preparing, outcomes = time.thread_time() - start, []
        for method in fold.methods:
            start = time.thread_time()
            model = BagModel(seeded(self.estimators[method], seed), standardize=self.scale_in_fold)
            try:
                model.fit_prepared(preprocessing, train, target, matrices)
                scores = model.score_prepared(test, matrices)
            except DataError as error:
                raise DataError(f"{method}, on {len(train)} training bags: {error}") from error
            of_instances = model.score_prepared_instances(test)
            if is_turned := not np.array_equal(model.target_.y, target.y):
                scores, of_instances = -scores, None if of_instances is None else -of_instances
            # A method is charged for the matrices that others made for it.
            seconds = time.thread_time() - start + preparing + matrices.take_saved_seconds()
            chosen = getattr(model.estimator_, "chosen_", {})
            outcomes.append(Outcome(scores, of_instances, chosen, seconds, is_turned))
        return outcomes


def seeded(estimator: BaseEstimator, seed: int) -> BaseEstimator:
    """The estimator, with ``seed`` for every ``random_state`` that was left open."""
    open_seeds = {
        name: seed
        for name, value in estimator.get_params().items()
        if value is None and name.rpartition("__")[2] == "random_state"
    }
    return clone(estimator).set_params(**open_seeds) if open_seeds else estimator
