"""What a second thread gains, beside what it gains for a plain matrix product."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import milviz
from benchmarks.measuring import in_turns, print_table, seconds
from benchmarks.speed import data

_WORK = (("mean_min", "corel20"), ("mean_min", "musk2"), ("emd", "corel20"), ("emd", "musk2"))


def main() -> None:
    print_table(("work", "one thread", "two threads", "gain"), _rows())


def _rows() -> Iterator[tuple[str, ...]]:
    square = np.random.default_rng(0).normal(size=(2, 2000, 2000))

    def product(threads: int) -> None:
        with threadpool_limits(threads):
            square[0] @ square[1]

    yield _row("a 2000 × 2000 matrix product", product)
    for measure, name in _WORK:
        yield _row(f"{measure}, {name}", partial(milviz.pairwise, data(name), None, measure))


def _row(title: str, work: Callable[[int], object]) -> tuple[str, ...]:
    (one, _), (two, _) = in_turns(partial(work, 1), partial(work, 2))
    return title, seconds(one), seconds(two), f"{one / two:.2f}×"
