"""A cache of matrices, which is how a fold computes each one once for all its methods."""

import time
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from milviz.arrays import Floats
from milviz.bags import Bags
from milviz.dissimilarity import Distance, pairwise
from milviz.runtime.parallel import Progress

Value = TypeVar("Value")


class Matrices:
    """It knows bags by identity. What it returns is shared: do not write to it."""

    def __init__(self, progress: Progress | None = None) -> None:
        self._progress = progress
        self._kept: dict[Hashable, tuple[Any, float]] = {}
        self._saved: dict[Hashable, float] = {}

    def fitted(self, distance: Distance, training: Bags) -> Distance:
        return self.once((distance, training), lambda: distance.fit(training))

    def between(self, rows: Bags, columns: Bags, distance: Distance, n_jobs: int | None) -> Floats:
        return self.once(
            (distance, rows, columns),
            lambda: pairwise(rows, columns, distance, n_jobs, progress=self._progress),
        )

    def has(self, rows: Bags, columns: Bags, distance: Distance) -> bool:
        return (distance, rows, columns) in self._kept

    def put(self, rows: Bags, columns: Bags, distance: Distance, matrix: Floats) -> None:
        self._kept[distance, rows, columns] = matrix, 0.0

    def once(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if key not in self._kept:
            start = time.thread_time()
            self._kept[key] = compute(), time.thread_time() - start
            self._saved[key] = 0.0
        value: Value
        value, seconds = self._kept[key]
        self._saved.setdefault(key, seconds)
        return value

    def take_saved_seconds(self) -> float:
        """The CPU time that having things at hand has saved since this was last asked."""
        saved, self._saved = self._saved, {}
        return sum(saved.values())
