"""Large bags, on one thread: approximate beside exact matrices, and the methods beside ABMIL."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import milviz
from benchmarks.abmil import EPOCHS, HAS_TORCHMIL, abmil
from benchmarks.large_data import FOLDER, boot_bags
from benchmarks.load_folder import FEATURES, SLIDES, TILES
from benchmarks.measuring import print_table, seconds
from milviz import Bags
from milviz.arrays import Floats
from milviz.dissimilarity.geometry import rank_agreement
from milviz.metrics import area_under_roc

Row = tuple[str, ...]

_METHODS = ("lda_mean", "trees", "kinds", "attention", "rare", "auto")
_FOLDS = 5


def main() -> None:
    with threadpool_limits(1):
        print_table(("approximate mean_min of", "CPU time", "beside"), _scaling_rows())
        if not FOLDER.is_dir():
            print(f"The other tables need Fashion-MNIST in {FOLDER}, or in $FASHION_MNIST.\n")
            return
        bags = boot_bags()
        print_table(("method", "AUC", "instance AUC", "CPU time"), _method_rows(bags))
        headings = ("matrix", "exact", "this way", "ratio", "agreement")
        print_table(headings, _matrix_rows(milviz.standardize(bags)))


def _timed(work: Callable[[], Any], runs: int = 1) -> tuple[float, Any]:
    """The shortest CPU time, and the result."""
    times = []
    for _ in range(runs):
        start, result = time.process_time(), work()
        times.append(time.process_time() - start)
    return min(times), result


def _matrix_rows(bags: Bags) -> Iterator[Row]:
    matrix, double = partial(milviz.pairwise, n_jobs=1), bags.replace(dtype=float)
    for measure in ("mean_min", "emd", "mmd"):
        # So that no time goes to compiling.
        for each in (bags[:2], double[:2]):
            matrix(each, measure=measure)
        taken, exact = _timed(partial(matrix, bags, measure=measure))
        ours, rough = _timed(partial(matrix, bags, measure=measure, approximate=True), runs=3)
        agreement = f"rank correlation {rank_agreement(exact, rough):.3f}"
        times = seconds(taken), seconds(ours), f"{taken / ours:.0f}× faster"
        yield f"approximate {measure}", *times, agreement
        if measure == "mean_min":
            slow, precise = _timed(partial(matrix, double))
            error = np.abs(exact - precise)[precise > 0] / precise[precise > 0]
            times = seconds(slow), seconds(taken), f"{taken / slow:.2f} of its time"
            yield "exact mean_min, float32 beside float64", *times, f"within {error.max():.0e}"


def _method_rows(bags: Bags) -> Iterator[Row]:
    def row(name: str, auc: float, of_instances: Floats | None, taken: float) -> Row:
        witnesses = np.asarray(bags.instance_labels) == 1
        found = "" if of_instances is None else f"{area_under_roc(of_instances, witnesses):.2f}"
        return name, f"{auc:.3f}", found, seconds(taken)

    for name in _METHODS:
        taken, result = _timed(partial(milviz.evaluate, bags, name, None, 1, _FOLDS, n_jobs=1))
        yield row(f"`{name}`", result.auc, result.instance_scores, taken)
    if HAS_TORCHMIL:
        taken, (auc, attention) = _timed(partial(abmil, bags, result.folds[0]))
        yield row(f"torchmil's ABMIL, {EPOCHS} epochs", auc, attention, taken)


def _scaling_rows() -> Iterator[Row]:
    instances = np.random.default_rng(0).random((SLIDES * TILES, FEATURES), np.float32)
    bags = Bags.from_instances(instances, np.full(SLIDES, TILES), dtype=np.float32)
    vectors, out = instances[:256].T.copy(), np.zeros((len(instances), 256), np.float32)
    matrix = partial(milviz.pairwise, approximate=True, n_jobs=1)
    product, tenth, whole = (
        _timed(work, runs=3)[0]
        for work in (
            partial(np.matmul, instances, vectors, out=out),
            partial(matrix, bags[: SLIDES // 10]),
            partial(matrix, bags),
        )
    )
    yield f"{SLIDES // 10} bags × {TILES:,} × {FEATURES}", seconds(tenth), ""
    beside = f"{whole / tenth:.1f}× the tenth; {whole / product:.2f}× one product with 256 vectors"
    yield f"{SLIDES} bags × {TILES:,} × {FEATURES}", seconds(whole), beside
