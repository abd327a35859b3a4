"""Choosing the width σ of an RBF kernel on the training bags alone."""

import math
from collections.abc import Callable, Sequence

from milviz.arrays import Bools, Floats
from milviz.bags import Bags
from milviz.bags.splits import Split, inner_splits
from milviz.dissimilarity.points import mean_squared_distance
from milviz.metrics import area_under_roc
from milviz.runtime.checks import check_positive

# Candidates for σ², in mean squared distances between instances. Of equals, the first wins.
FACTORS = (0.5, 1.0, 0.25, 2.0, 0.125)


def choose_sigma(
    sigma: float | None,
    bags: Bags,
    positive: Bools,
    held_out_scores: Callable[[float, Sequence[Split]], Sequence[Floats]],
    random_state: int | None,
) -> float:
    """``sigma`` if it is given, or else the candidate with the best AUC in three inner folds.

    σ² is tried at ⅛, ¼, ½, 1 and 2 times the mean squared distance between training instances.
    """
    if sigma is not None:
        check_positive("sigma", sigma)
        return float(sigma)
    unit = mean_squared_distance(bags.instances)
    candidates = [math.sqrt(factor * unit) for factor in FACTORS]
    splits = inner_splits(positive, bags.groups, random_state=random_state)
    if not splits:
        return candidates[0]

    def quality(candidate: float) -> float:
        folds = zip(held_out_scores(candidate, splits), splits, strict=True)
        return sum(area_under_roc(scores, positive[test]) for scores, (_, test) in folds)

    return max(candidates, key=quality)
