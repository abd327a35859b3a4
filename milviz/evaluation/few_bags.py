"""Judging a method on a handful of bags: leave each one out, and score the whole plane."""

from typing import Any

import numpy as np

from milviz.arrays import Bools, Floats
from milviz.bags import Bags
from milviz.bags.labels import labels_of
from milviz.bags.targets import Binary
from milviz.classifiers.methods import MethodLike, build_method
from milviz.classifiers.model import BagModel
from milviz.dissimilarity.block import MetricLike
from milviz.dissimilarity.instances import keeps_units
from milviz.errors import DataError
from milviz.evaluation.fold import seeded
from milviz.runtime.parallel import Progress


def wrong_when_left_out(
    bags: Bags,
    method: MethodLike,
    *,
    positive: Any = None,
    metric: MetricLike = "sqeuclidean",
    standardize: bool = True,
    random_state: int = 0,
    progress: Progress | None = None,
) -> Bools:
    """Which bags a method calls wrongly when it has learned from all the others.

    Parameters
    ----------
    bags : Bags
        With at least two bags of each class. Of several classes, one stands against the rest.
    method : str or estimator
    positive, metric, standardize, random_state, progress
        As for ``milviz.evaluate``.

    Returns
    -------
    array of bool, of shape (bags,)

    Examples
    --------
    >>> from milviz.classifiers import NearestBags
    >>> bags = Bags([[[0.0]], [[1.0]], [[2.5]], [[8.0]], [[9.0]]], [0, 0, 1, 1, 1])
    >>> wrong_when_left_out(bags, NearestBags(k=1)).tolist()
    [False, False, True, False, False]
    """
    if not can_leave_out(bags):
        raise DataError("Leaving each bag out needs two classes, with at least two bags of each.")
    target, wrong = Binary.of(labels_of(bags), positive), []
    estimator = seeded(build_method(method, target, metric=metric), random_state)
    for left_out in np.eye(len(bags), dtype=bool):
        model = BagModel(estimator, standardize=standardize and not keeps_units(metric))
        model.fit_target(bags[~left_out], target[~left_out])
        wrong.append((model.scores(bags[left_out]) > 0) != target.y[left_out])
        if progress is not None:
            progress(len(wrong) / len(bags))
    return np.concatenate(wrong)


def can_leave_out(bags: Bags) -> bool:
    counts = np.unique(np.asarray(bags.labels), return_counts=True)[1]
    return bool(len(counts) > 1 and counts.min() > 1)


def score_surface(
    bags: Bags,
    method: MethodLike,
    xs: Floats,
    ys: Floats,
    *,
    metric: MetricLike = "sqeuclidean",
    random_state: int = 0,
) -> Floats | None:
    """What a method, fitted on all the bags as they are, would score an instance at each place.

    Parameters
    ----------
    bags : Bags
        With two features and two classes.
    method : str or estimator
    xs, ys : array
        The grid's places along the first and the second feature.
    metric, random_state
        As for ``milviz.evaluate``.

    Returns
    -------
    array of shape (len(ys), len(xs)), or None
        None for a method that scores no instances.

    Examples
    --------
    >>> bags = Bags([[[0, 0], [1, 1]], [[0, 1], [9, 0]]], [0, 1])
    >>> int(score_surface(bags, "simple_mil", np.arange(10.0), np.zeros(1)).argmax())
    9
    """
    target = Binary.of(labels_of(bags))
    estimator = seeded(build_method(method, target, metric=metric), random_state)
    if not hasattr(estimator, "instance_scores"):
        return None
    model = BagModel(estimator, standardize=False).fit_target(bags, target)
    places = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    grid = Bags.from_instances(places, np.ones(len(places), dtype=np.int64))
    return np.reshape(model.estimator_.instance_scores(grid), (len(ys), len(xs)))
