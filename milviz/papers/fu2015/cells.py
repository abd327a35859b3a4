"""The cells: their rows and columns, what the paper printed, and what milviz measured."""

import csv
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from milviz.papers.store import Measured, user_results_folder
from milviz.retrieval import methods as retrieval_methods
from milviz.runtime.paths import DATA

DATASETS = {"musk1": "MUSK1", "musk2": "MUSK2", "corel10": "COREL-10", "corel20": "COREL-20"}
REPEATS = 10
_AS_PRINTED = "optimized_paper"
_TITLES = {**retrieval_methods.METHODS, _AS_PRINTED: "Optimised as printed"}
METHODS = tuple(_TITLES)
"""The paper's five, and ``optimized`` once more with the paper's own settings."""

ROWS: tuple[tuple[str, int | None], ...] = (
    *((method, None) for method in METHODS[:2]),
    *((method, count) for count in (32, 64, 128) for method in METHODS[2:]),
)


class Cell(NamedTuple):
    """One place in the paper's Table 1."""

    dataset: str
    method: str
    n_prototypes: int | None

    @property
    def row_title(self) -> str:
        name = _TITLES[self.method]
        return name if self.n_prototypes is None else f"m = {self.n_prototypes}, {name}"

    @property
    def arguments(self) -> dict[str, Any]:
        """What ``evaluate_retrieval`` needs to measure this cell."""
        size = {} if self.n_prototypes is None else {"n_prototypes": self.n_prototypes}
        if self.method == _AS_PRINTED:
            return {"method": "optimized", **size, "recipe": "paper"}
        return {"method": self.method, **size}


def printed_scores(cell: Cell) -> tuple[float, float]:
    """The paper's Prec@10 and MAP.

    Parameters
    ----------
    cell : Cell

    Returns
    -------
    (float, float)

    Examples
    --------
    >>> printed_scores(Cell("musk1", "min_dist", None))
    (0.681, 0.628)
    """
    return _printed()[cell._replace(method=cell.arguments["method"])]


@cache
def _printed() -> dict[Cell, tuple[float, float]]:
    with (DATA / "fu2015-paper.csv").open(encoding="utf-8", newline="") as file:
        _, *lines = csv.reader(file)
    return {
        Cell(dataset, method, int(count) if count else None): (float(precision), float(average))
        for dataset, method, count, precision, average in lines
    }


STORED = DATA / "fu2015-results.jsonl"
"""The results that come with milviz."""


@dataclass(frozen=True)
class Measurement(Measured):
    """One cell, with each repeat's Prec@10 and MAP. ``seconds`` is CPU time.

    ``repeats`` is how many were asked for: a cell that is ``cut_short`` has the first alone.
    """

    FILE, KEY, TABLE = STORED.name, Cell._fields, "2015 table"

    dataset: str
    method: str
    n_prototypes: int | None
    precisions: tuple[float, ...]
    average_precisions: tuple[float, ...]
    protocol: str
    repeats: int
    seed: int
    version: str
    seconds: float

    @property
    def cell(self) -> Cell:
        return Cell(self.dataset, self.method, self.n_prototypes)

    @property
    def precision_at_10(self) -> float:
        return fmean(self.precisions)

    @property
    def mean_average_precision(self) -> float:
        return fmean(self.average_precisions)

    @property
    def cut_short(self) -> bool:
        return len(self.precisions) < self.repeats

    @property
    def follows_paper(self) -> bool:
        return len(self.precisions) == REPEATS

    def has(self, repeats: int | None) -> bool:
        if repeats is None:
            return self.repeats == REPEATS
        return self.repeats == repeats and not self.cut_short

    def _is_whole(self) -> bool:
        return 0 < len(self.precisions) == len(self.average_precisions) <= self.repeats


def user_results() -> Path:
    """Where the user's own runs go unless they name a file."""
    return user_results_folder() / STORED.name


def read_results(path: str | os.PathLike[str] = STORED) -> dict[Cell, Measurement]:
    """Each cell's latest measurement in a results file; by default, milviz's own.

    Parameters
    ----------
    path : path, optional

    Returns
    -------
    dict of Cell to Measurement

    Examples
    --------
    >>> read_results()[Cell("musk1", "kmeans", 32)].repeats
    10
    """
    return {found.cell: found for found in Measurement.read(path).values()}
