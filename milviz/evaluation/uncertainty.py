"""What luck explains: a ROC curve, or the gap between two methods."""

import math
from dataclasses import replace

import numpy as np

from milviz.arrays import Floats
from milviz.bags.hold_out import UNUSED
from milviz.bags.targets import Classes
from milviz.bags.targets.base import RISK
from milviz.bags.targets.concordance import doubt_of
from milviz.errors import DataError
from milviz.evaluation.result import Evaluation


def chance_curves(result: Evaluation) -> tuple[Floats, Floats, Floats]:
    """False positive rates, and the true positive rates between which luck stays at each.

    Of several classes, it is that of the rarest.
    """
    target, folds = result.tested_target, result.outcomes[1]
    assert isinstance(target, Classes)
    rarest = target.contests(folds)[target.members.sum(axis=0).argmin()]
    negatives, weights = np.array([(np.count_nonzero(e.behind), e.weight) for e in rarest]).T
    return doubt_of([rarest], folds, result.units).chance_curves(negatives, weights)


def gap_from_luck(one: Evaluation, other: Evaluation, comparisons: int = 1) -> float:
    """The largest gap between two methods' main scores that luck explains, at a risk of 5%.

    The risk is divided among the ``comparisons`` that could have been made in this one's place.
    Given scores are paired with any result on the same bags, on its folds and where both have one.
    """
    asked = [(each.task, each.positive, each.within) for each in (one, other)]
    if asked[0] != asked[1] or not np.array_equal(one.labels, other.labels):
        raise DataError(
            "These results differ in their bags, task, positive class or sites. Get them from one "
            "compare call."
        )
    if not np.array_equal(one.folds, other.folds):
        if not (one.is_given or other.is_given) or not np.array_equal(one.ids, other.ids):
            raise DataError(
                "These results come from different folds. Get them from one compare call."
            )
        return _gap_on_shared_folds(one, other, comparisons)
    if not one.units.any():
        # One tested group says nothing of how groups vary, so no gap is shown to be real.
        return math.inf
    worse, better = (each.outcomes for each in sorted((one, other), key=lambda each: each.score))
    return one.tested_target.gap_from_luck(better[0], *worse, one.units, RISK / comparisons)


def _gap_on_shared_folds(one: Evaluation, other: Evaluation, comparisons: int) -> float:
    folds = (other if one.is_given else one).folds
    folds = np.where(one.tested & other.tested, folds, UNUSED)
    worse, better = sorted((one, other), key=lambda each: each.score)
    low, high = (
        replace(
            each, folds=folds, scores=np.resize(each.scores, (len(folds), *each.scores[0].shape))
        )
        for each in (worse, better)
    )
    if not low.tested.any() or not low.tested_target.can_score(low.outcomes[1]):
        return math.inf
    # What the gap owes to other bags, or to other pairs of them, is no evidence.
    unpaired = (better.score - worse.score) - (high.score - low.score)
    return gap_from_luck(high, low, comparisons) + max(unpaired, 0.0)


def could_be_luck(results: list[Evaluation]) -> dict[str, bool]:
    """For every method but the best, whether luck explains its gap to the best."""
    best, pairs = max(results, key=lambda result: result.score), math.comb(len(results), 2)
    return {
        each.method: not best.score - each.score > gap_from_luck(best, each, pairs)
        for each in results
        if each is not best
    }
