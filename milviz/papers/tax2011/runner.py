"""Measuring the tables' cells by the paper's protocol."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from milviz.bags import Bags
from milviz.bags.labels import labels_of, positive_class
from milviz.datasets import load
from milviz.errors import DataError
from milviz.papers.resume import Paper
from milviz.papers.tax2011 import markdown
from milviz.papers.tax2011.cells import COLUMNS, ROWS, Measurement, Place, Protocol
from milviz.runtime.parallel import Progress
from milviz.version import __version__

if TYPE_CHECKING:
    from distributed import Client

Location = str | os.PathLike[str] | None


def load_column(dataset: str, *, data_dir: Location = None, sival: Location = None) -> Bags:
    """A column's bags, labelled 1 for its positive class and 0 for the rest.

    Parameters
    ----------
    dataset : str
        A key of ``COLUMNS``.
    data_dir : path, optional
        A folder with the files that would otherwise be downloaded.
    sival : path, optional
        Your copy of SIVAL: with two classes, or with one called AjaxOrange.

    Returns
    -------
    Bags

    Examples
    --------
    >>> int(load_column("corel_african").labels.sum())
    100
    """
    if dataset not in COLUMNS:
        raise DataError(f"The 2011 tables have no {dataset!r}. Choose from {', '.join(COLUMNS)}.")
    column = COLUMNS[dataset]
    source = column.source or sival
    if not source:
        raise DataError("SIVAL does not come with milviz. Name your own copy, with --sival PATH.")
    bags = load(source, data_dir=data_dir)
    labels, classes = labels_of(bags), bags.classes.tolist()
    wanted = _letters(column.positive) if column.positive else None
    named = next((label for label in classes if _letters(label) == wanted), None)
    if named is None and len(classes) > 2:
        raise DataError(f"{source} has {len(classes)} classes, and none is {column.positive}.")
    return bags.replace(labels=(labels == positive_class(labels, named)).astype(int))


def _letters(label: object) -> str:
    return "".join(filter(str.isalnum, str(label))).lower()


def measure(
    dataset: str,
    bags: Bags,
    methods: Sequence[str],
    protocol: Protocol | None = None,
    *,
    n_jobs: int | None = None,
    client: Client | None = None,
    progress: Progress | None = None,
) -> Iterator[Measurement]:
    """Cross-validate methods on ``load_column``'s bags, and yield each cell once it is done.

    Methods on the same measure share its matrices. A cell does not depend on its company.

    Parameters
    ----------
    dataset : str
        A key of ``COLUMNS``.
    bags : Bags
    methods : sequence of str
    protocol : Protocol, optional
        By default the paper's.
    n_jobs : int, optional
        The number of threads; by default one a core.
    client : distributed.Client, optional
        A Dask cluster to run on instead.
    progress : callable, optional
        Is told the finished share of the work, and can stop it by raising.

    Yields
    ------
    Measurement

    Examples
    --------
    >>> [cell] = measure("musk1", load_column("musk1"), ["lda_mean"], Protocol(repeats=1))
    >>> cell.n_bags
    92
    """
    # Reading the tables needs neither scikit-learn nor Numba, which take seconds to load.
    from milviz.evaluation.classification import evaluate_each

    repeats, folds, seed = protocol or Protocol()
    for result in evaluate_each(
        bags,
        methods,
        1,
        repeats,
        folds,
        seed,
        standardize="unbounded",
        n_jobs=n_jobs,
        client=client,
        progress=progress,
    ):
        yield Measurement(
            dataset=dataset,
            method=result.method,
            repeat_aucs=tuple(
                round(100 * auc, 3) for auc in result.fold_aucs.mean(axis=1).tolist()
            ),
            repeats=repeats,
            folds=folds,
            seed=seed,
            version=__version__,
            n_bags=len(bags),
            seconds=round(result.seconds, 1),
        )


def _start(
    cells: Sequence[Place], repeats: int | None, seed: int, progress: Any, **options: Any
) -> Iterator[Measurement]:
    dataset, methods = cells[0][0], [method for _, method in cells]
    bags = load_column(dataset, **{name: options.pop(name, None) for name in ("data_dir", "sival")})
    protocol = Protocol.asked(repeats, seed)
    return measure(dataset, bags, methods, protocol, progress=progress(dataset), **options)


PAPER = Paper(
    Measurement,
    [(dataset, method) for dataset in COLUMNS for method in ROWS],
    _start,
    lambda found: f"{found.method}: {markdown.measured_text(found)}",
    markdown.all_tables,
)
