"""How approximate matrices rank random cells of the exact ones. The part ``large`` times both."""

from collections.abc import Iterator

import numpy as np

import milviz
from benchmarks.large_data import FOLDER, PRODUCTS, boot_bags
from benchmarks.measuring import print_table
from milviz import Bags
from milviz.metrics import rank_correlation

_MEASURES = ("mean_min", "emd")
# Thirty whole exact matrices would take an hour.
_SEEDS, _CELLS = 5, 400


def main() -> None:
    if not FOLDER.is_dir():
        print(f"This needs Fashion-MNIST in {FOLDER}, or in $FASHION_MNIST.\n")
        return
    print_table(("witnesses", *(f"`{measure}`, by seed" for measure in _MEASURES)), _rows())


def _rows() -> Iterator[tuple[str, ...]]:
    for product in PRODUCTS:
        found = []
        for seed in range(_SEEDS):
            bags = milviz.standardize(boot_bags(seed=seed, product=product))
            found.append([_agreement(bags, measure, seed) for measure in _MEASURES])
        yield product, *(", ".join(f"{r:.3f}" for r in each) for each in np.transpose(found))


def _agreement(bags: Bags, measure: str, seed: int) -> float:
    cells = np.random.default_rng(seed).permutation(np.c_[np.triu_indices(len(bags), 1)])[:_CELLS]
    exact = [milviz.pairwise(bags[[i]], bags[[j]], measure).item() for i, j in cells]
    rough = milviz.pairwise(bags, measure=measure, approximate=True)
    return rank_correlation(rough[*cells.T], np.array(exact))
