"""The cells: their rows and columns, what the paper printed, and what milviz measured."""

import csv
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from milviz.papers.store import Measured, user_results_folder
from milviz.runtime.paths import DATA

Place = tuple[str, str]
"""A cell's data set and method."""

SIVAL = "sival_ajaxorange"


@dataclass(frozen=True)
class Problem:
    """``source`` is a name for ``milviz.load``; SIVAL has none, as it needs the user's copy."""

    title: str
    table: int
    n_bags: int
    source: str | None
    positive: str | None = None


COLUMNS = {
    "musk1": Problem("MUSK1", 2, 92, "musk1"),
    "musk2": Problem("MUSK2", 2, 102, "musk2"),
    "corel_african": Problem("African", 2, 2000, "corel20", "African"),
    "corel_historical": Problem("Historical", 2, 2000, "corel20", "Historical"),
    SIVAL: Problem("SIVAL", 3, 1500, None, "AjaxOrange"),
    "news_atheism": Problem("Atheism", 3, 100, "news_atheism"),
    "news_motorcycles": Problem("Motorcycles", 3, 100, "news_motorcycles"),
    "news_mideast": Problem("Mideast", 3, 100, "news_mideast"),
    "fox": Problem("Fox", 4, 200, "fox"),
    "tiger": Problem("Tiger", 4, 200, "tiger"),
    "elephant": Problem("Elephant", 4, 200, "elephant"),
}
TABLES = {
    number: tuple(name for name, column in COLUMNS.items() if column.table == number)
    for number in (2, 3, 4)
}

# The paper's "mindist" rows match the sum of minima, though its text describes the mean.
_MEASURES = ("min_min", "sum_min", "hausdorff", "mahalanobis", "emd", "assignment")
BLOCKS = {
    "Standard MIL classifiers": (
        "apr_0.999",
        "apr_0.995",
        "diverse_density",
        "milboost",
        "mi_svm_linear",
        "mi_svm_rbf",
        "miles",
        "simple_mil",
        "lda_mean",
        "lda_extremes",
        "bag_of_words_10",
        "bag_of_words_100",
    ),
    "Nearest bags": tuple(f"{measure}+knnd" for measure in _MEASURES),
    "Dissimilarity space": tuple(
        f"{measure}+{classifier}" for classifier in ("parzen", "knn") for measure in _MEASURES
    ),
    "Beyond the paper": (
        "simple_mil_vote",
        "simple_mil_mean",
        "citation_knn",
        "mean_min+knnd",
        "mean_min+svm",
        "mean_min+kernel_svm",
        "emd+kernel_svm",
        "auto",
    ),
}
ROWS = tuple(method for block in BLOCKS.values() for method in block)


@dataclass(frozen=True)
class Printed:
    """AUC × 100 and its bracket, None where the paper got no figure, and any reason for doubt."""

    auc: float | None
    sd: float | None
    doubt: str

    @property
    def trusted(self) -> float | None:
        return None if self.doubt else self.auc


@cache
def printed_cells() -> Mapping[Place, Printed]:
    """The paper's cells. A row that one of its tables leaves out has no cells there."""
    with (DATA / "tax2011-paper.csv").open(encoding="utf-8", newline="") as file:
        return {
            (row["dataset"], row["method"]): Printed(
                float(row["auc"]) if row["auc"] else None,
                float(row["sd"]) if row["sd"] else None,
                row["doubt"],
            )
            for row in csv.DictReader(file)
        }


STORED = DATA / "tax2011-results.jsonl"
"""The results that come with milviz."""


class Protocol(NamedTuple):
    """The defaults are the paper's five times ten folds."""

    repeats: int = 5
    folds: int = 10
    seed: int = 0

    @classmethod
    def asked(cls, repeats: int | None, seed: int) -> "Protocol":
        return cls(seed=seed) if repeats is None else cls(repeats, seed=seed)


@dataclass(frozen=True)
class Measurement(Measured):
    """One cell. ``repeat_aucs`` has each repeat's mean AUC × 100, and ``seconds`` is CPU time."""

    FILE, KEY, TABLE = STORED.name, ("dataset", "method"), "2011 tables"

    dataset: str
    method: str
    repeat_aucs: tuple[float, ...]
    repeats: int
    folds: int
    seed: int
    version: str
    n_bags: int
    seconds: float

    @property
    def auc(self) -> float:
        return fmean(self.repeat_aucs)

    @property
    def sd(self) -> float | None:
        """The SD of the repeats, like the paper's brackets. A single repeat has none."""
        return stdev(self.repeat_aucs) if len(self.repeat_aucs) > 1 else None

    @property
    def protocol(self) -> Protocol:
        return Protocol(self.repeats, self.folds, self.seed)

    @property
    def follows_paper(self) -> bool:
        """Whether it is from five times ten folds, on as many bags as the paper had."""
        usual = Protocol(seed=self.seed)
        return self.protocol == usual and self.n_bags == COLUMNS[self.dataset].n_bags

    def has(self, repeats: int | None) -> bool:
        return self.protocol == Protocol.asked(repeats, self.seed)

    def _is_whole(self) -> bool:
        return 0 < len(self.repeat_aucs) == self.repeats and self.dataset in COLUMNS


def user_results() -> Path:
    """Where the user's own runs go unless they name a file."""
    return user_results_folder() / STORED.name


def read_results(path: str | os.PathLike[str] = STORED) -> dict[Place, Measurement]:
    """Each cell's latest measurement in a results file; by default, milviz's own.

    Parameters
    ----------
    path : path, optional

    Returns
    -------
    dict of (data set, method) to Measurement

    Examples
    --------
    >>> read_results()["musk1", "miles"].protocol
    Protocol(repeats=5, folds=10, seed=0)
    """
    return Measurement.read(path)
