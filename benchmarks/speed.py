"""milviz beside the best plain way to do the same work, on one thread, with equal results."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from threadpoolctl import threadpool_limits

import milviz
from benchmarks.baselines import ONE_PAIR, by_reduceat, upper_product
from benchmarks.measuring import best_time, peak_megabytes, print_table, seconds, verdict
from milviz.arrays import Floats
from milviz.datasets import is_at_hand
from milviz.evaluation.classification import compare

Row = tuple[str, ...]

_NEWS = ("news_atheism", "news_motorcycles", "news_mideast")
_MEASURES = ("min_min", "sum_min", "hausdorff", "mahalanobis", "emd", "assignment")
_GRID = [f"{measure}+{each}" for measure in _MEASURES for each in ("knnd", "knn", "parzen")]


def main() -> None:
    headings = ("work", "baseline", "baseline's time", "milviz", "ratio", "target", "peak memory")
    with threadpool_limits(1):
        print_table(headings, _rows())


def _rows() -> Iterator[Row]:
    for measure in ("mean_min", "hausdorff"):
        yield _against_pairs("corel20", measure, "`cdist` for each pair", 200, 100_000)
        taken, matrix = best_time(partial(by_reduceat, data("corel20"), measure))
        _check_equal(_ours("corel20", measure)[1], matrix)
        yield _faster("corel20", measure, "product and `reduceat`", taken, 3)
    for name in ("musk2", "wide"):
        yield _against_product(name)
    yield _against_pairs("corel20", "emd", "`ot.emd2` for each pair", 80, 20_000)
    for name in ("musk2", *_NEWS):
        if name in _NEWS and not is_at_hand(name):
            yield (f"emd, {name}", "not measured: the data is not at hand", *[""] * 5)
        else:
            yield _against_pairs(name, "emd", "`ot.emd2` for each pair", 1, 10_000)
    yield _against_pairs("corel20", "assignment", "SciPy for each pair", 15, 200_000)
    yield _against_pairs("elephant", "mahalanobis", "`pinv` for each pair", 30, 500)
    yield _grid()


@cache
def data(name: str) -> milviz.Bags:
    if name == "wide":
        return milviz.Bags(np.random.default_rng(0).normal(size=(60, 100, 512)))
    return milviz.standardize(milviz.load(name))


@cache
def _ours(name: str, measure: str) -> tuple[float, Floats, float]:
    work = partial(milviz.pairwise, data(name), measure=measure, n_jobs=1)
    memory = peak_megabytes(work)
    return *best_time(work), memory


def _against_pairs(name: str, measure: str, baseline: str, target: float, most: int) -> Row:
    """The baseline runs on at most ``most`` random pairs of the upper triangle, and is scaled."""
    bags, one_pair = list(data(name)), ONE_PAIR[measure]
    upper = np.column_stack(np.triu_indices(len(bags), 1))
    chosen = np.random.default_rng(0).permutation(upper)[:most]
    pairs = [(bags[i], bags[j]) for i, j in chosen]
    taken, values = best_time(lambda: [one_pair(a, b) for a, b in pairs])
    # A pseudo-inverse loses as many digits as its matrix's condition number has.
    tolerance = 1e-6 if measure == "mahalanobis" else 1e-9
    _check_equal(_ours(name, measure)[1][*chosen.T], np.array(values), tolerance)
    return _faster(name, measure, baseline, taken * len(upper) / len(chosen), target)


def _faster(name: str, measure: str, baseline: str, taken: float, target: float) -> Row:
    ours, _, memory = _ours(name, measure)
    return _row(f"{measure}, {name}", baseline, taken, ours, target, memory)


def _row(work: str, baseline: str, taken: float, ours: float, target: float, memory: float) -> Row:
    ratio = f"{taken / ours:.{0 if taken / ours > 20 else 1}f}× faster"
    held = verdict(f"≥ {target}×", taken / ours >= target)
    return work, baseline, seconds(taken), seconds(ours), ratio, held, f"{memory:.0f} MB"


def _against_product(name: str) -> Row:
    _, matrix, memory = _ours(name, "mean_min")
    # In turns, since the margin here is smaller than a shared machine's drift.
    works = upper_product(data(name)), partial(milviz.pairwise, data(name), n_jobs=1)
    taken, ours = np.min([[best_time(work, 0)[0] for work in works] for _ in range(15)], axis=0)
    _check_equal(matrix, by_reduceat(data(name), "mean_min"))
    title = "60 bags × 100 × 512 features" if name == "wide" else name
    times = seconds(taken), seconds(ours), f"{ours / taken:.2f}× its time"
    held = verdict("≤ 1.5×", ours <= 1.5 * taken)
    return f"mean_min, {title}", "the upper product alone", *times, held, f"{memory:.0f} MB"


def _grid() -> Row:
    bags = milviz.load("musk1")

    def together() -> list[float]:
        return [result.auc for result in compare(bags, _GRID, n_jobs=1).values()]

    memory = peak_megabytes(together)
    ours, aucs = best_time(together)
    taken, apart = best_time(lambda: [milviz.evaluate(bags, each, n_jobs=1).auc for each in _GRID])
    _check_equal(np.array(aucs), np.array(apart))
    return _row("18-cell grid, musk1", "18 `evaluate` calls", taken, ours, 2, memory)


def _check_equal(ours: Floats, theirs: Floats, tolerance: float = 1e-9) -> None:
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * np.abs(theirs).max())
