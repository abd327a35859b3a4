"""What scores and true classes give: AUC, and ROC and precision-recall curves.

These are taken for every class, fold and repeat, and inside the methods' own tuning. On a fold's 20
bags scikit-learn's take 20 to 300 times as long, nearly all of it to check their input. The tests
hold these to its values.
"""

from collections.abc import Sequence

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats

Curve = tuple[Floats, Floats]
"""The corners of a line from x = 0 to 1. A vertical step has two corners at one x."""


def area_under_roc(scores: Floats, positive: Bools) -> float:
    """The chance that a positive outscores a negative. Ties count half."""
    return chance_of_higher(scores[positive], scores[~positive])


def chance_of_higher(ones: AnyArray, others: AnyArray) -> float:
    """The AUC of two samples: how often one of ``ones`` is above one of ``others``."""
    ordered = np.sort(others)
    beaten = ordered.searchsorted(ones, "left") + ordered.searchsorted(ones, "right")
    return float(beaten.sum() / (2 * len(ones) * len(others)))


def roc_curve(scores: Floats, positive: Bools) -> Curve:
    """False positive rates and true positive rates. Ties make a slope."""
    found, false = _counts_above_each_score(scores, positive)
    return np.r_[0, false] / false[-1], np.r_[0, found] / found[-1]


def precision_curve(scores: Floats, positive: Bools) -> Curve:
    """Recalls, and the precision at the highest threshold that reaches each, as steps."""
    found, false = _counts_above_each_score(scores, positive)
    gains = np.diff(found, prepend=0) > 0
    recalls = np.r_[0, found[gains]] / found[-1]
    return recalls.repeat(2)[1:-1], (found / (found + false))[gains].repeat(2)


def mean_curve(curves: Sequence[Curve], weights: Sequence[float] | None = None) -> Curve:
    """The mean height of curves at every x. So its area is the mean of theirs."""
    rounded = [(x.round(12), y) for x, y in curves]
    xs = np.unique(np.concatenate([x for x, _ in rounded]))
    # At a vertical step np.interp gives the later corner, so the earlier is read from the right.
    before = np.average([np.interp(-xs, -x[::-1], y[::-1]) for x, y in rounded], 0, weights)
    after = np.average([np.interp(xs, x, y) for x, y in rounded], 0, weights)
    return xs.repeat(2), np.c_[before, after].ravel()


def precision_by_luck(positive: Bools) -> float:
    """The mean average precision of random orders. On few bags it is above the positives' share."""
    count, others = len(positive), (~positive).sum()
    harmonic = (1 / np.arange(1, count + 1)).sum()
    return float(1 - others / (count - 1) * (1 - harmonic / count))


def average_precision(scores: Floats, positive: Bools) -> float:
    found, false = _counts_above_each_score(scores, positive)
    return float(np.diff(found, prepend=0) @ (found / (found + false)) / found[-1])


def _counts_above_each_score(scores: Floats, positive: Bools) -> tuple[Floats, Floats]:
    _, level = np.unique(-scores, return_inverse=True)
    return np.bincount(level, positive).cumsum(), np.bincount(level, ~positive).cumsum()


def rank_correlation(one: Floats, other: Floats) -> float:
    """Spearman's correlation. NaN if either side is constant."""
    from scipy.stats import spearmanr

    varies = len(one) and np.ptp(one) and np.ptp(other)
    return float(spearmanr(one, other).statistic) if varies else float("nan")


def log_odds(log_densities: Floats) -> Floats:
    """Each class against all the others, along the first axis."""
    others = (np.delete(log_densities, own, axis=0) for own in range(len(log_densities)))
    return np.asarray(log_densities - [np.logaddexp.reduce(each) for each in others])
