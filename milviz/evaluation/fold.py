"""One fold of a cross-validation: the unit of work that a thread or a Dask worker takes."""

import time
from dataclasses import dataclass, field
from typing import NamedTuple

from sklearn.base import BaseEstimator, clone

from milviz.arrays import Bools, Floats, Ints
from milviz.bags import Bags
from milviz.bags.hold_out import sides
from milviz.bags.targets import Target
from milviz.classifiers.model import BagModel, Preprocessing
from milviz.classifiers.on_measure.measured import Distance, MeasuredBags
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


@dataclass(frozen=True)
class Experiment:
    """All that folds have in common. ``bags`` carry no labels, so that no test bag's can leak."""

    bags: Bags
    target: Target
    folds: Ints
    seeds: Ints
    estimators: dict[str, BaseEstimator]
    scale_in_fold: bool
    matrices: dict[Distance, Floats] = field(default_factory=dict)
    """Between all bags, where folds do not scale for themselves."""
    within_fold: Progress | None = None

    def run(self, fold: Fold) -> list[Outcome]:
        start = time.thread_time()
        trained, tested = sides(self.folds[fold.repeat], fold.number, self.bags.groups)
        training = self.bags.view(trained)
        preprocessing = Preprocessing.fit(training, self.scale_in_fold)
        training = preprocessing(training)
        train = self._measured(training, trained, training, trained)
        test = self._measured(preprocessing(self.bags.view(tested)), tested, training, trained)
        seed = int(self.seeds[fold.repeat, fold.number])
        preparing, outcomes = time.thread_time() - start, []
        for method in fold.methods:
            start = time.thread_time()
            model = BagModel(seeded(self.estimators[method], seed), standardize=self.scale_in_fold)
            try:
                scores = model.fit_prepared(
                    preprocessing, train, self.target[trained]
                ).score_prepared(test)
            except DataError as error:
                raise DataError(f"{method}, on {len(train)} training bags: {error}") from error
            of_instances = model.score_prepared_instances(test)
            # A method is charged for the matrices that others made for it.
            seconds = time.thread_time() - start + preparing
            for side in (train, test):
                seconds += sum(side.seconds_reused.values())
                side.seconds_reused.clear()
            chosen = getattr(model.estimator_, "chosen_", {})
            outcomes.append(Outcome(scores, of_instances, chosen, seconds))
        return outcomes

    def _measured(self, bags: Bags, rows: Bools, training: Bags, columns: Bools) -> MeasuredBags:
        known = {key: whole[rows].compress(columns, axis=1) for key, whole in self.matrices.items()}
        return MeasuredBags(bags, training, known, self.within_fold)


def matrices_needed(estimator: BaseEstimator, bags: Bags | None = None) -> tuple[Distance, ...]:
    if hasattr(estimator, "matrices_for"):
        return tuple(estimator.matrices_for(bags))
    return tuple(estimator.matrices_needed()) if hasattr(estimator, "matrices_needed") else ()


def seeded(estimator: BaseEstimator, seed: int) -> BaseEstimator:
    """The estimator, with ``seed`` for every ``random_state`` that was left open."""
    open_seeds = {
        name: seed
        for name, value in estimator.get_params().items()
        if value is None and name.rpartition("__")[2] == "random_state"
    }
    return clone(estimator).set_params(**open_seeds) if open_seeds else estimator
