"""How well one number a bag, such as its size or a feature's mean, tells the classes apart."""

from dataclasses import dataclass

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.pooling import bag_max, bag_mean, bag_min, bag_sum
from milviz.inspection.columns import Variable, find_column
from milviz.inspection.shuffles import Units

_CELLS_AT_ONCE = 2**19


@dataclass(frozen=True)
class Link:
    """The column of some values that best predicts the label, and the class that it predicts."""

    column: int
    level: int | None
    """None for a numeric label."""
    strength: float
    """The AUC of that class against the rest, or the rank correlation without its sign."""
    is_reversed: bool
    is_strong: bool
    p_value: float
    """Over patients, and as if nothing else had been tried."""
    tries: int
    """How many tests each column had."""
    strong_columns: Ints

    def outranks(self, other: "Link") -> bool:
        """Of strong links the surer counts, or a class of two bags would hide a real leak."""
        if self.is_strong and other.is_strong:
            return self.p_value < other.p_value
        return self.strength > other.strength


def strongest_link(values: AnyArray, label: Variable, units: Units, strong: float) -> Link:
    """Try each column of ``values``, which has a row a bag, on each class against the rest."""
    from scipy.stats import rankdata

    middle = (len(values) + 1) / 2
    ranks = rankdata(values, axis=0) - middle
    if label.numeric:
        target = rankdata(label.codes)[:, None] - middle
        lengths = np.linalg.norm(ranks, axis=0) * np.linalg.norm(target)
        signed = target.T @ ranks / np.where(lengths, lengths, 1)
        strength = sureness = np.abs(signed)
    else:
        sizes = np.bincount(label.codes)[:, None]
        pairs = sizes * (len(values) - sizes)
        signed = _sums_by_level(ranks, label.codes) / pairs
        strength, sureness = 0.5 + np.abs(signed), np.abs(signed) * np.sqrt(pairs)
    is_strong = strength >= strong
    best = np.argmax(sureness * is_strong if is_strong.any() else strength)
    level, column = map(int, np.unravel_index(best, strength.shape))
    of_units = units.means(ranks[:, column])
    return Link(
        column=column,
        level=None if label.numeric else level,
        strength=float(strength[level, column]),
        is_reversed=bool(signed[level, column] < 0),
        is_strong=bool(is_strong.any()),
        p_value=_rank_test(of_units, units.codes if label.numeric else units.codes == level),
        tries=1 if len(strength) <= 2 else len(strength),
        strong_columns=np.flatnonzero(is_strong[level]),
    )


def _rank_test(values: Floats, outcomes: AnyArray) -> float:
    """The p of Mann and Whitney's test for two sides, and of Kendall's for numbers."""
    from scipy.stats import kendalltau, mannwhitneyu

    if not np.ptp(values):
        return 1.0
    if outcomes.dtype != bool:
        return float(kendalltau(values, outcomes).pvalue)
    return float(mannwhitneyu(values[outcomes], values[~outcomes]).pvalue)


def _sums_by_level(values: Floats, codes: Ints) -> Floats:
    counts = np.bincount(codes)
    return bag_sum(values[np.argsort(codes, kind="stable")], np.r_[0, counts.cumsum()])


def bag_summaries(bags: Bags, features: slice) -> dict[str, Floats]:
    """Each bag's mean, maximum and minimum of some features."""
    if bags.is_large:
        mean, highest, lowest = (bags.statistic(key)[:, features] for key in ("mean", "max", "min"))
    else:
        values = bags.instances[:, features].astype(np.float64, copy=False)
        mean, highest, lowest = (
            pool(values, bags.offsets) for pool in (bag_mean, bag_max, bag_min)
        )
    # Rounding would otherwise make the mean of a constant depend on the bag's size.
    mean = np.clip(mean, lowest, highest)
    return {"mean": mean, "maximum": highest, "minimum": lowest}


def feature_blocks(bags: Bags) -> list[slice]:
    """The features, so few at a time that a summary of them for every bag stays small."""
    step = max(1, _CELLS_AT_ONCE // len(bags))
    return [slice(start, start + step) for start in range(0, bags.n_features, step)]


def variance_explained(bags: Bags, by: str | None = None) -> Floats:
    """For each feature, the share of its bag means' variance that a column explains."""
    column = find_column(bags, by)
    if column is None or len(column.levels) < 2:
        return np.zeros(bags.n_features)
    means = (bag_summaries(bags, block)["mean"] for block in feature_blocks(bags))
    return np.concatenate([explained_by(column, each) for each in means])


def explained_by(column: Variable, table: Floats) -> Floats:
    """The R² of each column of a table, which has a row a bag."""
    table = table[column.known].astype(np.float64)
    varies = np.ptp(table, axis=0) > 0
    table -= table.mean(axis=0)
    if column.numeric:
        values = column.numbers[column.known] - np.nanmean(column.numbers)
        explained = (values @ table) ** 2 / (values @ values)
    else:
        codes = column.codes[column.known]
        explained = (_sums_by_level(table, codes) ** 2).T @ (1 / np.bincount(codes))
    total = (table**2).sum(axis=0)
    return np.asarray(explained / np.where(varies & (total > 0), total, np.inf))
