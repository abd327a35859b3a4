"""Run independent tasks on threads or on a Dask cluster, with progress and a way to stop."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice
from typing import TYPE_CHECKING

from milviz.errors import DataError
from milviz.runtime.blas import single_threaded_blas
from milviz.runtime.cluster import Result, Shared, Task, run_on_cluster

if TYPE_CHECKING:
    from distributed import Client

Progress = Callable[[float], None]
"""Told the finished share of the work, from 0 to 1. It stops the work by raising."""


def run_tasks(
    function: Callable[[Shared, Task], Result],
    shared: Shared,
    tasks: Sequence[Task],
    *,
    n_jobs: int | None = None,
    client: Client | None = None,
    progress: Progress | None = None,
) -> Iterator[tuple[Task, Result]]:
    """Yield ``(task, function(shared, task))`` for every task, in the order that they finish.

    ``n_jobs`` threads do the work (None: one a core), or the workers of a Dask ``client``, which
    get ``shared`` once. ``progress`` is called in the caller's thread.
    """
    threads = min(thread_count(n_jobs), len(tasks))
    limited = single_threaded_blas()(function)
    if client is not None:
        finished = run_on_cluster(function, shared, tasks, client)
    elif threads > 1:
        finished = _on_threads(limited, shared, tasks, threads)
    else:
        finished = ((task, limited(shared, task)) for task in tasks)
    with closing(finished):
        for done, pair in enumerate(finished, start=1):
            yield pair
            if progress is not None:
                progress(done / len(tasks))


def thread_count(n_jobs: int | None) -> int:
    """None and -1 mean every core, -2 all but one, and so on, as in joblib."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    if n_jobs is None:
        return cores
    if n_jobs == 0:
        raise DataError("n_jobs is 0: give a number of threads, or None for one a core.")
    return n_jobs if n_jobs > 0 else max(1, cores + 1 + n_jobs)


def part_of(progress: Progress | None, start: float, stop: float) -> Progress | None:
    """The callback for a step that takes ``progress`` from ``start`` to ``stop``."""
    if progress is None:
        return None
    return lambda share: progress(start + share * (stop - start))


def reporting(tasks: Sequence[Task], progress: Progress | None) -> Iterator[Task]:
    """The tasks of a plain loop, with a report of progress after each."""
    for done, task in enumerate(tasks, 1):
        yield task
        if progress is not None:
            progress(done / len(tasks))


def _on_threads(
    function: Callable[[Shared, Task], Result], shared: Shared, tasks: Sequence[Task], threads: int
) -> Generator[tuple[Task, Result]]:
    waiting = iter(tasks)
    running: dict[Future[Result], Task] = {}
    pool = ThreadPoolExecutor(threads, thread_name_prefix="milviz")
    try:
        while True:
            # A short queue bounds the results that wait in memory.
            for task in islice(waiting, 2 * threads - len(running)):
                running[pool.submit(function, shared, task)] = task
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        pool.shutdown(cancel_futures=True)
