"""Find repeated instances and bags, whose dissimilarities and scores must tie exactly.

Files are often sorted by class, so a tie broken by rounding noise would depend on the label.
"""

import hashlib
from collections.abc import Callable

import numpy as np

from milviz.arrays import AnyArray, Ints
from milviz.bags.pooling import bag_min

_VALUES_AT_ONCE = 1 << 20


def first_equal_rows(rows: AnyArray) -> Ints:
    """For each row, the position of the first row with the same values."""
    # Equal rows have equal weighted sums, so only the rows that share a sum need comparing.
    weights = np.sqrt(np.arange(2.0, rows.shape[1] + 2)) % 1 + np.pi
    blocks = np.array_split(rows, 1 + rows.size // _VALUES_AT_ONCE)
    sums = np.concatenate([project(block.astype(float, copy=False), weights) for block in blocks])
    _, level, counts = np.unique(sums, return_inverse=True, return_counts=True)
    first = np.arange(len(rows))
    suspects, seen = np.flatnonzero(counts[level] > 1), dict[bytes, int]()
    # Adding zero turns −0 into 0, whose bytes differ.
    first[suspects] = [seen.setdefault((rows[at] + 0.0).tobytes(), at) for at in suspects.tolist()]
    return first


def first_equal_bags(keys: AnyArray, bag_at: Callable[[int], AnyArray]) -> Ints:
    """For each bag, the position of the first that has the same instances, in any order.

    ``keys`` has a row for each, which equal bags share. A bag with a key of its own is not read.
    """
    alike, first, seen = first_equal_rows(keys), np.arange(len(keys)), dict[bytes, int]()
    for bag in np.flatnonzero(np.bincount(alike)[alike] > 1).tolist():
        rows = sorted(row.tobytes() for row in bag_at(bag) + 0.0)
        first[bag] = seen.setdefault(hashlib.sha256(b"".join(rows)).digest(), bag)
    return first


def distinct_rows(rows: AnyArray) -> tuple[AnyArray, Ints]:
    """Each distinct row once, in order of first appearance, and which of them each row is."""
    kept, which = np.unique(first_equal_rows(rows), return_inverse=True)
    return rows[kept], which


def repeat_codes(rows: AnyArray) -> Ints:
    """The same number for equal rows, and -1 for a row that occurs once."""
    first = first_equal_rows(rows)
    return np.where(np.bincount(first)[first] > 1, first, -1)


def repeated_bags(codes: Ints, offsets: Ints) -> list[tuple[int, int]]:
    """``(copy, original)`` for each bag that has an earlier bag's instances, in any order."""
    originals: dict[bytes, int] = {}
    pairs = []
    for bag in np.flatnonzero(bag_min(codes, offsets) >= 0).tolist():
        contents = np.sort(codes[offsets[bag] : offsets[bag + 1]]).tobytes()
        if (original := originals.setdefault(contents, bag)) != bag:
            pairs.append((bag, original))
    return pairs


def project(points: AnyArray, weights: AnyArray) -> AnyArray:
    """``points @ weights``, but equal rows tie exactly: BLAS rounds a row by its position."""
    return np.asarray(np.einsum("ij,j...->i...", points, weights))
