"""Orders of the bags in which a matrix shows its structure, and a first pair worth looking at."""

import numpy as np

from milviz.arrays import Bools, Floats, Ints
from milviz.bags import Bags
from milviz.bags.metadata import LABEL, column_keys
from milviz.bags.targets import Survival
from milviz.errors import DataError

ORDERS = {"class": "By label", "cluster": "By clustering", "file": "As in the file"}
BY_COLUMN = "column:"

# Choosing the best way round for every branch takes cubic time.
_MOST_BAGS_TO_REFINE = 300


def order_bags(matrix: Floats, bags: Bags, by: str) -> Ints:
    """An order for a heatmap's rows and columns.

    Parameters
    ----------
    matrix : array of shape (bags, bags)
    bags : Bags
    by : str
        ``"class"``, ``"cluster"`` (average linkage), ``"file"``, or ``"column:site"`` for the
        metadata column ``site``. Bags with the same value there are ordered by their label.

    Returns
    -------
    array of int
        The bags' positions.

    Examples
    --------
    >>> bags = Bags(np.zeros((3, 1, 1)), [1, 1, 0], metadata={"site": ["b", "a", "b"]})
    >>> order_bags(np.zeros((3, 3)), bags, "column:site").tolist()
    [1, 2, 0]
    """
    offered = [*ORDERS, *(BY_COLUMN + name for name in bags.metadata)]
    if by not in offered:
        raise DataError(f"Bags cannot be ordered by {by!r}. Choose from {', '.join(offered)}.")
    keys = {place: key for key, place in column_keys(vars(bags)).items()}

    def ranks(kind: str, name: str) -> Floats:
        return bags.types[keys[kind, name]].numbers(bags.columns[keys[kind, name]])

    labels = np.zeros(len(bags)) if bags.labels is None else ranks("labels", LABEL)
    if bags.events is not None:
        labels = Survival(labels, bags.events).y
    if by == "class":
        return labels.argsort(kind="stable")
    if by.startswith(BY_COLUMN):
        return np.lexsort((labels, ranks("metadata", by.removeprefix(BY_COLUMN))))
    if by == "cluster" and len(bags) > 2:
        from scipy.cluster.hierarchy import leaves_list, linkage

        pairs = np.concatenate([matrix[i, i + 1 :] + matrix[i + 1 :, i] for i in range(len(bags))])
        tree = linkage(pairs, "average", optimal_ordering=len(bags) <= _MOST_BAGS_TO_REFINE)
        return np.asarray(leaves_list(tree), dtype=np.int64)
    return np.arange(len(bags))


def readable_pair(bags: Bags) -> tuple[int, int]:
    """Two small bags whose instances lie apart, from different classes if there are any."""
    others = np.ones(len(bags), dtype=bool)
    first = _most_readable(bags, others, size=4)
    others[first] = len(bags) == 1
    if bags.labels is not None and len(bags.classes) > 1:
        others &= bags.labels != bags.labels[first]
    second = _most_readable(bags, others, size=5)
    return min(first, second), max(first, second)


def _most_readable(bags: Bags, allowed: Bools, size: int) -> int:
    def closest_instances(position: int) -> float:
        bag = bags[position][:size]
        gaps = np.square(bag[:, None] - bag).sum(axis=2)
        return float(gaps[np.triu_indices(len(bag), 1)].min(initial=np.inf))

    misfit = np.where(allowed, np.abs(bags.sizes - size), np.inf)
    candidates: list[int] = np.flatnonzero(misfit == misfit.min())[:20].tolist()
    return max(candidates, key=closest_instances)
