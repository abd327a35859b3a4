"""Distances between the instances of two blocks: eq. 1 of the 2011 paper, for many bags at once."""

import threading

import numpy as np

from milviz.arrays import Floats, Ints
from milviz.bags import Bags
from milviz.bags.checks import read_only
from milviz.dissimilarity.block import Block, Metric, MetricLike, checked_values
from milviz.errors import DataError
from milviz.runtime.checks import check_choice
from milviz.runtime.jit import kernel, summing_kernel

METRICS = {
    "sqeuclidean": "Squared Euclidean",
    "euclidean": "Euclidean",
    "manhattan": "Manhattan",
    "cosine": "Cosine",
    "tanimoto": "Tanimoto (fingerprints)",
}

TILE_CELLS = 1 << 21
"""The most instance distances that a thread holds at once (16 MB)."""

# |x|² + |y|² − 2x·y loses as many digits as it is smaller than |x|² + |y|². Below this share it
# is recomputed from x − y, which keeps every distance good to about ten digits, or five.
_CANCELLATION = {"float64": 1e-5, "float32": 1e-2}
_MOST_SHOWN = 25_000_000

_scratch = threading.local()


def check_metric(metric: MetricLike) -> None:
    if not callable(metric):
        check_choice("metric", metric, METRICS)


def keeps_units(metric: MetricLike) -> bool:
    """Whether features must not be standardised, since the distance counts on their zeros."""
    return metric == "tanimoto"


def choose_metric(name: MetricLike, reference: Bags) -> Metric:
    """The named distance, centred on the ``reference`` bags."""
    if callable(name):
        return Metric("function", np.zeros(reference.n_features), name)
    check_metric(name)
    rows = np.arange(0, reference.n_instances, 1 + reference.n_instances // 1000)
    sample = reference.take(rows).astype(np.float64)
    return Metric(name, (directions(sample) if name == "cosine" else sample).mean(axis=0))


def instance_distances(left: Block, right: Block, metric: Metric) -> Floats:
    """The matrix of distances, in memory that this thread's next call reuses."""
    if metric.function is not None:
        values = [[metric.function(one, other) for other in right.rows] for one in left.rows]
        return checked_values(metric.function, values)
    dtype = np.result_type(left.rows, right.rows)
    x, y = left.rows.astype(dtype, copy=False), right.rows.astype(dtype, copy=False)
    out = _reused_matrix("distances", len(x), len(y), dtype)
    if metric.name == "manhattan":
        _manhattan(x, np.ascontiguousarray(y.T), out)
        return out
    if metric.name == "cosine":
        x, y = directions(x), directions(y)
    # One array on both sides lets NumPy compute only half of the product.
    x_centred = _reused_matrix("left", len(x), x.shape[1], dtype)
    y_centred = x_centred if left is right else _reused_matrix("right", len(y), y.shape[1], dtype)
    centre = metric.centre.astype(dtype, copy=False)
    x_norms, y_norms = _centre(x, centre, x_centred), _centre(y, centre, y_centred)
    np.matmul(x_centred, y_centred.T, out=out)
    _products_to_distances(out, x, y, x_norms, y_norms, _CANCELLATION[dtype.name])
    if left.repeats.max() >= 0 or right.repeats.max() >= 0:
        _tie_repeated_rows(out, x, y, _first_in_block(left.repeats), _first_in_block(right.repeats))
    if metric.name == "euclidean":
        np.sqrt(out, out=out)
    elif metric.name == "cosine":
        out *= 0.5
    elif metric.name == "tanimoto":
        # 1 − x·y / (|x|² + |y|² − x·y), from |x − y|². Two zero vectors are at 0.
        lengths = np.add.outer(np.square(x).sum(axis=1), np.square(y).sum(axis=1))
        np.divide(2 * out, out + lengths, out=out, where=out > 0)
    return out


def distances_to_show(first: Block, second: Block, metric: Metric) -> Floats:
    """``instance_distances`` for the working of one pair, in memory of its own."""
    if (n := len(first.rows)) * (m := len(second.rows)) > _MOST_SHOWN:
        raise DataError(
            f"These bags have {n:,} × {m:,} distances, too many to show one by one. "
            "Shrink the data to see the working."
        )
    return instance_distances(first, second, metric).astype(np.float64)


def _reused_matrix(purpose: str, n_rows: int, n_columns: int, dtype: np.dtype) -> Floats:
    """Fresh memory costs a page fault every 4 kB, which is more than computing a distance does."""
    size, held = n_rows * n_columns, vars(_scratch)
    if size > TILE_CELLS:
        return np.empty((n_rows, n_columns), dtype)
    if len(held.get(purpose, ())) < size:
        held[purpose] = np.empty(min(2 * size, TILE_CELLS))
    cells: Floats = held[purpose].view(dtype)
    return cells[:size].reshape(n_rows, n_columns)


def directions(rows: Floats) -> Floats:
    """Unit vectors u, for which 1 − cos = |u − v|² / 2.

    A zero vector has no direction, so it gets an axis of its own: it is at 0 from other zero
    vectors and at 1 from everything else.
    """
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    units = np.hstack([rows / np.where(lengths == 0, 1, lengths), lengths == 0])
    # Like the rows of Bags, so that the kernels are not compiled a second time.
    return read_only(units)


def _first_in_block(repeats: Ints) -> Ints:
    """For each repeated row, the first row of this block that equals it; -1 for the others."""
    _, first, inverse = np.unique(repeats, return_index=True, return_inverse=True)
    return np.where(repeats < 0, -1, first[inverse])


@summing_kernel
def _centre(rows: Floats, centre: Floats, centred: Floats) -> Floats:
    """Fill ``centred``, and return its rows' squared lengths."""
    norms = np.empty(len(rows))
    for row in range(len(rows)):
        total = 0.0
        for feature in range(rows.shape[1]):
            value = rows[row, feature] - centre[feature]
            centred[row, feature] = value
            total += value * value
        norms[row] = total
    return norms


@summing_kernel
def _squared_distance(x: Floats, p: int, y: Floats, q: int) -> float:
    total = 0.0
    for feature in range(x.shape[1]):
        total += (x[p, feature] - y[q, feature]) ** 2
    return total


@kernel
def _products_to_distances(
    cells: Floats, x: Floats, y: Floats, x_norms: Floats, y_norms: Floats, share: float
) -> None:
    """|x − y|² = |x|² + |y|² − 2x·y, in place."""
    for p in range(len(x)):
        # Where the difference cancels, |y|² is about |x|², so one limit serves the whole row.
        norm, limit = x_norms[p], 2 * share * x_norms[p]
        doubtful = 0
        for q in range(len(y)):
            distance = norm + y_norms[q] - 2.0 * cells[p, q]
            cells[p, q] = distance
            doubtful += distance <= limit
        if doubtful:
            for q in range(len(y)):
                if cells[p, q] <= limit:
                    cells[p, q] = _squared_distance(x, p, y, q)


@kernel
def _tie_repeated_rows(cells: Floats, x: Floats, y: Floats, x_first: Ints, y_first: Ints) -> None:
    """BLAS rounds by position, so a repeated row's distances are computed directly, once a tile."""
    repeated_columns = np.empty(len(y), np.int64)
    n_repeated = 0
    for q in range(len(y)):
        if y_first[q] >= 0:
            repeated_columns[n_repeated] = q
            n_repeated += 1
    for p in range(len(x)):
        if 0 <= x_first[p] < p:
            for q in range(len(y)):
                cells[p, q] = cells[x_first[p], q]
            continue
        whole_row = x_first[p] == p
        for step in range(len(y) if whole_row else n_repeated):
            q = step if whole_row else repeated_columns[step]
            if 0 <= y_first[q] < q:
                cells[p, q] = cells[p, y_first[q]]
            else:
                cells[p, q] = _squared_distance(x, p, y, q)


@kernel
def _manhattan(x: Floats, y_by_feature: Floats, cells: Floats) -> None:
    """Σ |x − y|, with the columns innermost so that it vectorises at any number of features."""
    for p in range(len(x)):
        for q in range(cells.shape[1]):
            cells[p, q] = 0.0
        for feature in range(x.shape[1]):
            value = x[p, feature]
            for q in range(cells.shape[1]):
                cells[p, q] += abs(value - y_by_feature[feature, q])
