"""Running tasks on a Dask cluster. Dask is optional, and is imported only here."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from typing import TYPE_CHECKING, Any, TypeVar

from milviz.errors import DataError
from milviz.runtime.blas import single_threaded_blas

if TYPE_CHECKING:
    from distributed import Client

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")

SCHEDULER_VARIABLE = "MILVIZ_SCHEDULER"

# A tile can be done sooner than it is scheduled, so tasks travel in batches.
_BATCHES_A_THREAD = 32
_QUEUED_A_THREAD = 3
_SECONDS_FOR_A_WORKER = 30
_MOST_SENDINGS = 3


def connect(address: str, timeout: float = 5) -> Client:
    """A client of the scheduler at ``address``, or an error that says what to check."""
    try:
        from distributed import Client
    except ImportError:
        raise DataError(
            'A scheduler needs Dask. In the milviz folder, run: pip install ".[dask]"'
        ) from None
    try:
        return Client(address, timeout=timeout, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DataError(
            f"No Dask scheduler answers at {address} ({error}). Check the address and that "
            "`dask scheduler` is running, or leave the scheduler out to work on this machine."
        ) from None


def run_on_cluster(
    function: Callable[[Shared, Task], Result],
    shared: Shared,
    tasks: Sequence[Task],
    client: Client,
) -> Generator[tuple[Task, Result]]:
    """Yield each task with its result. ``shared`` goes to each worker once.

    A lost worker's tasks go to the others. If none is left, ``shared`` is sent again to the
    workers that there are then.
    """
    size = 1 + len(tasks) // (_BATCHES_A_THREAD * sum(_threads(client).values()))
    waiting = deque(tasks[start : start + size] for start in range(0, len(tasks), size))
    for _ in range(_MOST_SENDINGS):
        yield from _one_sending(function, shared, waiting, client)
        if not waiting:
            return
    raise DataError(
        "The Dask cluster keeps losing its workers. They may be out of memory, or lack milviz."
    )


def _one_sending(
    function: Callable[[Shared, Task], Result],
    shared: Shared,
    waiting: deque[Sequence[Task]],
    client: Client,
) -> Generator[tuple[Task, Result]]:
    """Work through ``waiting``. What a lost worker has not finished is put back in it."""
    from distributed import KilledWorker, as_completed

    # Each worker's copy has a key of its own, since Dask's memory manager drops a key's replicas.
    threads = _threads(client)
    copies = {
        worker: client.scatter([_Parcel(shared)], workers=[worker], hash=False)[0]
        for worker in threads
    }
    # A short queue for each worker bounds the results that wait in its memory.
    places = deque(worker for worker in threads for _ in range(threads[worker]))
    places *= _QUEUED_A_THREAD
    running: dict[Any, tuple[str, Sequence[Task]]] = {}
    finished = as_completed(loop=client.loop)
    try:
        while running or (waiting and places):
            while waiting and places:
                worker, batch = places.popleft(), waiting.popleft()
                # Pinned, since a worker that stole the task would fetch a second copy.
                call = _run_batch, function, copies[worker], _Parcel(batch)
                future = client.submit(*call, workers=[worker], pure=False)
                running[future] = worker, batch
                finished.add(future)
            worker, batch = running.pop(future := next(finished))
            try:
                results = future.result()
            except (CancelledError, KilledWorker):
                waiting.append(batch)
            else:
                places.append(worker)
                yield from zip(batch, results, strict=True)
    finally:
        if client.status == "running":
            client.cancel([*running, *copies.values()])


class _Parcel:
    """Dask looks inside lists, tuples and dataclasses for its own objects, but not inside this."""

    def __init__(self, contents: Any) -> None:
        self.contents = contents


def _run_batch(function: Callable[..., Result], shared: _Parcel, batch: _Parcel) -> list[Result]:
    with single_threaded_blas():
        return [function(shared.contents, task) for task in batch.contents]


def _threads(client: Client) -> dict[str, int]:
    """By each worker's address."""
    if client.status != "running":
        raise DataError("The connection to the Dask scheduler is lost. Check that it is running.")
    try:
        client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
    except TimeoutError:
        raise DataError(
            "The Dask scheduler has no workers. Start one with `dask worker`."
        ) from None
    return dict(client.nthreads())
