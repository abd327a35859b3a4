"""Two or three telling instances in 500: who finds them, and how the cost of `rare` grows."""

import time
from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

import milviz
from benchmarks.abmil import HAS_TORCHMIL, abmil
from benchmarks.estimates import planted
from benchmarks.large_data import FOLDER, PRODUCTS, boot_bags
from benchmarks.measuring import print_table, seconds
from milviz.classifiers import RareClassifier

_METHODS = ("attention", "rare", "auto")
_SHARE, _SEEDS, _FOLDS = 0.005, range(3), 5


def main() -> None:
    with threadpool_limits(1):
        print_table(("instances", "CPU time of a fit", "÷ N log N"), growth_rows())
        if not FOLDER.is_dir():
            print(f"The other table needs Fashion-MNIST in {FOLDER}, or in $FASHION_MNIST.\n")
            return
        headings = ("AUC on each seed", *_METHODS, *["ABMIL"] * HAS_TORCHMIL)
        print_table(headings, map(_product_row, PRODUCTS))


def _product_row(product: str) -> tuple[str, ...]:
    aucs = []
    for seed in _SEEDS:
        bags = boot_bags(_SHARE, seed, product)
        results = milviz.compare(bags, _METHODS, None, 1, _FOLDS, n_jobs=1)
        theirs = [abmil(bags, results["auto"].folds[0])[0]] if HAS_TORCHMIL else []
        aucs.append([*(result.auc for result in results.values()), *theirs])
    return product, *(", ".join(f"{auc:.2f}" for auc in column) for column in np.transpose(aucs))


def growth_rows() -> Iterator[tuple[str, ...]]:
    """The last column is 1 in the first row, and stays there if the cost grows as N log N."""
    RareClassifier().fit(planted(10, 10, 64, 2))  # Imports and compiled kernels are loaded.
    rates = []
    for size in (400, 1600, 6400):
        bags, start = planted(100, size, 64, 2), time.process_time()
        RareClassifier().fit(bags)
        taken, count = time.process_time() - start, bags.n_instances
        rates.append(taken / (count * np.log(count)))
        yield f"{count:,}", seconds(taken), f"{rates[-1] / rates[0]:.2f}"
