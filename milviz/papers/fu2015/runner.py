"""Measuring a cell of the table by the paper's protocol."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from milviz.datasets import load
from milviz.papers.fu2015 import markdown
from milviz.papers.fu2015.cells import DATASETS, REPEATS, ROWS, Cell, Measurement
from milviz.papers.resume import Paper
from milviz.runtime.parallel import Progress
from milviz.version import __version__

if TYPE_CHECKING:
    from distributed import Client

SECONDS_A_CELL = 300.0


class _TooSlow(Exception):
    pass


def measure(
    cell: Cell,
    repeats: int = REPEATS,
    seed: int = 0,
    *,
    time_limit: float | None = SECONDS_A_CELL,
    n_jobs: int | None = None,
    client: Client | None = None,
    progress: Progress | None = None,
) -> Measurement:
    """Measure one cell by the paper's protocol.

    Parameters
    ----------
    cell : Cell
    repeats : int, default 10
    seed : int, default 0
    time_limit : float or None, default 300
        If all repeats would take more seconds than this, the cell gets only the first.
    n_jobs : int, optional
        The number of threads; by default one a core.
    client : distributed.Client, optional
        A Dask cluster to run on instead.
    progress : callable, optional
        Is told the finished share of the work, and can stop it by raising.

    Returns
    -------
    Measurement

    Examples
    --------
    >>> round(measure(Cell("musk1", "min_dist", None), repeats=1).mean_average_precision, 1)
    0.6
    """
    # Reading the table needs neither scikit-learn nor Numba, which take seconds to load.
    from milviz.retrieval.protocol import evaluate_retrieval

    evaluate = partial(
        evaluate_retrieval,
        load(cell.dataset),
        **cell.arguments,
        random_state=seed,
        n_jobs=n_jobs,
        client=client,
    )
    started, cpu_started = time.monotonic(), time.process_time()

    def watch(share: float) -> None:
        if progress is not None:
            progress(share)
        # Judged early or not at all, and on enough work that compiling does not decide it.
        judged = time_limit is not None and repeats > 1 and 0.2 <= share <= 0.5
        if judged and time.monotonic() - started > share * (time_limit or 0):
            raise _TooSlow

    try:
        result = evaluate(repeats=repeats, progress=watch)
    except _TooSlow:
        result = evaluate(repeats=1, progress=progress)
    return Measurement(
        *cell,
        precisions=tuple(result.precision_by_rank[:, 9].round(5).tolist()),
        average_precisions=tuple(np.nanmean(result.average_precisions, axis=1).round(5).tolist()),
        protocol=result.protocol,
        repeats=repeats,
        seed=seed,
        version=__version__,
        seconds=round(time.process_time() - cpu_started, 1),
    )


def _start(
    cells: Sequence[Cell], repeats: int | None, seed: int, progress: Any, **options: Any
) -> Iterator[Measurement]:
    # A number of repeats that the user asked for is run however long it takes.
    repeats, limit = (REPEATS, SECONDS_A_CELL) if repeats is None else (repeats, None)
    where = {name: options.get(name) for name in ("n_jobs", "client")}
    for cell in cells:
        told = progress(f"{cell.dataset}, {cell.row_title}")
        yield measure(cell, repeats, seed, time_limit=limit, progress=told, **where)


PAPER = Paper(
    Measurement,
    [Cell(dataset, *row) for dataset in DATASETS for row in ROWS],
    _start,
    lambda found: f"{found.cell.row_title}: {markdown.summary(found)}",
    markdown.all_tables,
)
