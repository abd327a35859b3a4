"""One fold of each method on unlike data: its CPU time, beside the estimate that users see."""

import time
from collections.abc import Iterator

import numpy as np

import milviz
from benchmarks.measuring import print_table
from milviz import Bags
from milviz.bags.targets import target_of
from milviz.classifiers import METHODS
from milviz.evaluation.cost import estimate_evaluation

NAMES = [name for name in METHODS if "+" not in name or name.startswith("mean_min+")]
_LONGEST_SECONDS = 15
# Below this, a fold's time is mostly that of setting it up, and nobody waits for it.
_SHORTEST_SECONDS = 0.02


def planted(count: int, size: int, features: int, classes: int | None) -> Bags:
    """Instances of 20 kinds. A fifth of each bag is moved by its class, or else by its number."""
    random = np.random.default_rng(0)
    kinds = random.normal(size=(20, features))
    instances = kinds[random.integers(20, size=(count, size))]
    instances += random.normal(size=instances.shape)
    labels = np.arange(count) % classes if classes else random.normal(size=count)
    directions = random.normal(scale=2 / features**0.5, size=(classes or 1, features))
    shifts = directions[labels.astype(int)] if classes else labels[:, None] * directions
    instances[:, : -(-size // 5)] += shifts[:, None]
    return Bags(instances, labels, dtype=np.float32 if size >= 1000 else np.float64)


def data_sets() -> Iterator[tuple[str, Bags]]:
    for name in ("musk1", "musk2", "elephant", "digits", "corel10"):
        yield name, milviz.load(name)
    yield "500 classes", planted(1500, 3, 8, 500)
    yield "large bags", planted(40, 1000, 128, 2)
    yield "many bags", planted(2000, 2, 5, 2)
    yield "wide", planted(60, 8, 2000, 2)
    yield "a number", planted(300, 20, 30, None)


def task_of(bags: Bags) -> str:
    return target_of(bags).task


def one_fold(bags: Bags) -> Bags:
    """With a column "side" that tests a tenth of the bags, or more where classes are too small."""
    target = target_of(bags)
    folds = target.draw_folds(None, min(10, target.most_folds(None)), np.random.RandomState(0))
    return bags.replace(metadata={"side": np.where(folds == 0, "test", "train")}, groups=None)


def timed(bags: Bags, method: str) -> float:
    start = time.process_time()
    milviz.evaluate(bags, method, task=task_of(bags), hold_out="side", n_jobs=1)
    return time.process_time() - start


def estimated(bags: Bags, method: str) -> float:
    return estimate_evaluation(bags, [method], 1, 1, n_jobs=1, task=task_of(bags)).seconds


def row(method: str, sets: dict[str, Bags]) -> tuple[object, ...]:
    timed(one_fold(planted(30, 5, 3, 2)), method)  # Imports and compiled kernels are loaded.
    ratios = {
        name: max(timed(bags, method), _SHORTEST_SECONDS) / max(expected, _SHORTEST_SECONDS)
        for name, bags in sets.items()
        if METHODS[method].serves(task_of(bags))
        and (expected := estimated(bags, method)) <= _LONGEST_SECONDS
    }
    ends = (end(ratios, key=ratios.__getitem__) for end in (min, max))
    return method, len(ratios), *(f"{ratios[name]:.2f} ({name})" for name in ends)


def main() -> None:
    sets = {name: one_fold(bags) for name, bags in data_sets()}
    headings = ("method", "data sets", "CPU time ÷ estimate, lowest", "highest")
    print_table(headings, (row(method, sets) for method in NAMES))


if __name__ == "__main__":
    main()
