"""Timing, memory and tables, the same for every benchmark."""

import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Value = TypeVar("Value")


def best_time(work: Callable[[], Value], budget: float = 3.0) -> tuple[float, Value]:
    """The shortest wall time of as many runs as fit in ``budget`` seconds, and the result."""
    times: list[float] = []
    while True:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if sum(times) >= budget or len(times) >= 15:
            return min(times), result


def peak_megabytes(work: Callable[[], object]) -> float:
    """The most that Python and NumPy held during a run. Tracing is slow, so it is not timed."""
    work()  # So that imports and compiling do not count.
    tracemalloc.start()
    # On a new thread, which has no scratch memory from earlier runs.
    with ThreadPoolExecutor(1) as fresh:
        fresh.submit(work).result()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def seconds(value: float) -> str:
    return f"{value * 1000:.0f} ms" if value < 1 else f"{value:.3g} s"


def verdict(target: str, holds: bool) -> str:
    return f"{target}: {'holds' if holds else '**short**'}"


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, a row at a time, as the rows are measured."""
    print("| " + " | ".join(headings) + " |\n|" + "---|" * len(headings), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
