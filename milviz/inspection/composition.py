"""Whether the bags' shares of some kinds of instance go with the label.

A share of 20 instances is far less certain than one of 400, so the labels cannot simply be
shuffled. Each patient is weighted by the precision of the share, and each difference is divided by
its standard error. That error is the larger of two: what the weights expect, and what the
residuals show. The first is too small when a few small bags happen to hold a rare kind, and the
second when none of them does.
"""

from dataclasses import replace

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.grouping import grouping
from milviz.inspection.columns import find_column, less_site_means
from milviz.inspection.separation import explained_by
from milviz.inspection.shuffles import ROUNDING, Units, p_values


def compare_shares(
    bags: Bags, shares: Floats, sites: Ints, permutations: int, random: np.random.Generator
) -> tuple[Floats, Floats, str]:
    """For each kind, the R² and a p that allows for all kinds; and why there is no test, if so."""
    nothing = np.zeros(shares.shape[1]), np.ones(shares.shape[1])
    if (label := find_column(bags)) is None:
        return *nothing, "the bags have no labels"
    label = label.within(sites)
    units = Units(label.codes, grouping(bags).groups, sites)
    if reason := units.obstacle(label.numeric):
        return *nothing, f"the label has {reason}"
    if len(set(zip(sites, label.codes, strict=True))) == sites.max() + 1:
        return *nothing, "the label has no variation within sites"
    weights = _precisions(units.means(shares), units.bag_counts / units.means(1 / bags.sizes))
    shares = less_site_means(shares, sites, bags.sizes) if sites.any() else shares
    centred = units.means(shares) - np.average(units.means(shares), axis=0, weights=weights)
    if label.numeric:
        label = replace(label, values=less_site_means(label.numbers, sites))
    values = label.numbers[units.first_bags] if label.numeric else units.codes
    statistics = _trends if label.numeric else _differences
    best = (
        statistics(centred, weights, values[orders]).max(axis=1)
        for orders in units.shuffles(permutations, random)
    )
    [observed] = statistics(centred, weights, values[None])
    return explained_by(label, shares), p_values(observed, best), ""


def _precisions(shares: Floats, sizes: Floats) -> Floats:
    """1 / variance: that of counting so many instances, plus that between patients.

    The second is DerSimonian and Laird's estimate, and uses no label.
    """
    mean = np.average(shares, axis=0, weights=sizes)
    of_counting = mean * (1 - mean)
    surplus = sizes @ np.square(shares - mean) - (len(sizes) - 1) * of_counting
    between = surplus.clip(min=0) / (sizes.sum() - sizes @ sizes / sizes.sum())
    return np.asarray(1 / (between + of_counting / sizes[:, None] + ROUNDING**2))


def _differences(centred: Floats, weights: Floats, rows: AnyArray) -> Floats:
    """For each row of classes and each kind, the classes' squared standard scores, summed."""
    from scipy.sparse import csr_array

    cells = rows * len(rows) + np.arange(len(rows))[:, None]
    members = csr_array((np.ones(cells.size), (cells.ravel(), np.indices(cells.shape)[1].ravel())))

    def sums(values: Floats) -> Floats:
        return np.asarray(members @ values).reshape(-1, len(rows), values.shape[1])

    scores = weights * centred
    total, squares = sums(weights), sums(weights**2)
    means = sums(scores) / total
    residual = sums(scores**2) - 2 * means * sums(weights * scores) + means**2 * squares
    freedom = np.where(total**2 > (1 + ROUNDING) * squares, total**2 - squares, np.inf)
    precisions = 1 / np.maximum(1 / total, residual / freedom)
    middle = np.average(means, axis=0, weights=precisions)
    return np.asarray((precisions * np.square(means - middle)).sum(axis=0))


def _trends(centred: Floats, weights: Floats, rows: AnyArray) -> Floats:
    """For each row of numbers and each kind, the squared standard score of the slope."""
    found = []
    for row in rows.astype(np.float64):
        values = row[:, None] - row @ weights / weights.sum(axis=0)
        pulls = weights * values
        spread, score = (pulls * values).sum(axis=0), (pulls * centred).sum(axis=0)
        residual = np.square(pulls * (centred - score / spread * values)).sum(axis=0)
        found.append(score**2 / np.maximum(spread, residual))
    return np.array(found)
