"""Look inside a cross-validation: the worst bags, a bag's neighbours, the telling instances."""

from dataclasses import dataclass

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags import Bags
from milviz.bags.hold_out import UNUSED, sides
from milviz.bags.indexes import position_of
from milviz.bags.labels import positive_class
from milviz.bags.pooling import bag_max
from milviz.classifiers.preprocessing import Preprocessing
from milviz.dissimilarity import DistanceLike, pairwise
from milviz.dissimilarity.block import MetricLike
from milviz.evaluation.result import Evaluation
from milviz.metrics import area_under_roc
from milviz.runtime.parallel import Progress


@dataclass(frozen=True)
class InstanceCheck:
    """Instance scores against instance labels, which no classifier has seen."""

    auc: float
    hits: int
    """Positive bags whose top instance is a positive one. Where several tie, all must be."""
    bags: int
    """Positive bags that hold a positive instance."""


def calls(result: Evaluation, threshold: float | None = None) -> AnyArray:
    """Each bag's class or number, by its mean score. ``threshold`` moves that between two sides."""
    if threshold is None or result.positive is None:
        return result.predictions
    positive, negative = result.target.sides
    return np.asarray(np.where(result.mean_scores > threshold, positive, negative))


def misclassified(result: Evaluation, threshold: float | None = None) -> Bools:
    """The tested bags that ``calls`` puts in another class than their own. None, for numbers."""
    wrong = calls(result, threshold) != result.target.strata
    return np.asarray(wrong & result.tested & bool(len(result.classes)))


def confusion_cells(result: Evaluation, threshold: float | None = None) -> Ints:
    """Each bag's row and column in the confusion figure, whose classes are ``target.sides``."""
    both = np.column_stack([result.target.strata, calls(result, threshold)])
    return np.argsort(result.target.sides)[result.classes.searchsorted(both)]


def worst_first(result: Evaluation, threshold: float | None = None) -> Ints:
    """Positions of the tested bags: the worst mistakes first, then the narrowest escapes."""
    moved = 0.0 if threshold is None else threshold - result.target.threshold
    margins = result.target.margins(result.mean_scores - moved)
    order = np.lexsort((margins, ~misclassified(result, threshold)))
    return order[result.tested[order]]


def nearest_bags(
    bags: Bags,
    result: Evaluation,
    position: int | str,
    measure: DistanceLike | None = None,
    *,
    metric: MetricLike = "sqeuclidean",
    count: int = 7,
    progress: Progress | None = None,
) -> tuple[Ints, Floats]:
    """The positions and dissimilarities of a bag's nearest training bags in the first repeat.

    Unless a ``measure`` is named, they are by the method's own, or else by ``mean_min``. For
    given scores, they are among the bags of all other patients.
    """
    position = position_of(bags.ids, position)
    folds = np.arange(len(bags)) if result.is_given else result.folds[0]
    training = np.flatnonzero(sides(folds, folds[position], result.groups)[0])
    query, reference = bags[[position]], bags.view(training)
    if result.standardize == "once":
        prepare = Preprocessing.fit(bags, True, result.within)
    else:
        prepare = Preprocessing.fit(reference, result.standardize, result.within)
    measure = measure or result.distance or "mean_min"
    [row] = pairwise(prepare(query), prepare(reference), measure, metric=metric, progress=progress)
    nearest = np.argsort(row, kind="stable")[:count]
    return training[nearest], row[nearest]


def positive_instances(bags: Bags, result: Evaluation) -> Bools | None:
    """The instances that the data marks as the positive class's own, if it marks any."""
    if bags.instance_labels is None or result.positive is None:
        return None
    if len(np.unique(bags.instance_labels)) > 2:
        marked = bags.instance_labels.astype(np.dtypes.StringDType()) == str(result.positive)
    else:
        # Two values say "telling" and "background", for whichever class the bag is in.
        marked = bags.instance_labels == positive_class(bags.instance_labels)
        marked &= result.is_positive[bags.bag_of_instance]
    return np.asarray(marked) if marked.any() and not marked.all() else None


def check_instance_scores(bags: Bags, result: Evaluation) -> InstanceCheck | None:
    """None unless the method scores instances and the data labels them."""
    truth, scores = positive_instances(bags, result), result.instance_scores
    if truth is None or scores is None:
        return None
    # Within folds, as different folds' models score on different scales.
    folds = np.where(np.isnan(scores), UNUSED, result.folds[0, bags.bag_of_instance])
    scores = np.nan_to_num(scores, nan=-np.inf)
    mixed = np.intersect1d(folds[truth & (folds >= 0)], folds[~truth])
    if not len(mixed):
        return None
    best_true = bag_max(np.where(truth, scores, -np.inf), bags.offsets)
    best_false = bag_max(np.where(truth, -np.inf, scores), bags.offsets)
    counted = result.is_positive & result.tested & bag_max(truth, bags.offsets)
    hits = counted & (best_true > best_false)
    auc = float(np.mean([area_under_roc(scores[folds == n], truth[folds == n]) for n in mixed]))
    return InstanceCheck(auc, int(hits.sum()), int(counted.sum()))
