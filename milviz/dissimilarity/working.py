"""The working behind one dissimilarity, as each kind of measure reports it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from milviz.arrays import Floats, Ints
from milviz.runtime.tabular import Tabular

_MOST_DECIDING = 10


@dataclass(frozen=True)
class Explanation(Tabular):
    """Two bags and the ``value`` of their dissimilarity. Subclasses add the working."""

    first: Floats
    second: Floats
    value: float

    def _headline(self) -> str:
        return f"The working of a dissimilarity of {self.value:.5g}"

    def _table(self) -> dict[str, Any]:
        return {"value": [self.value]}


@dataclass(frozen=True)
class MatrixExplanation(Explanation):
    """``value`` is Σ weights × distances. Rows are the first bag's instances.

    For the earth mover's distance the weights are the flows, and for the assignment its matches.
    """

    distances: Floats
    weights: Floats

    def _table(self) -> dict[str, Any]:
        """The pairs of instances that count, the largest part first."""
        parts = self.weights * self.distances
        cells = np.argwhere(self.weights > 0)
        rows, columns = cells[np.argsort(-parts[*cells.T], kind="stable")].T
        named = {"distance": self.distances, "weight": self.weights, "part": parts}
        values = {name: matrix[rows, columns] for name, matrix in named.items()}
        return {"first": rows, "second": columns, **values}


@dataclass(frozen=True)
class GaussianExplanation(Explanation):
    """``value`` is Σ gaps² / variances, over the average covariance's principal directions."""

    gaps: Floats
    variances: Floats

    def _table(self) -> dict[str, Any]:
        return {"gap": self.gaps, "variance": self.variances, "part": self.gaps**2 / self.variances}


@dataclass(frozen=True)
class InstanceExplanation(Explanation):
    """The working an instance at a time. Each pair has the first bag's and the second's."""

    nearest: tuple[Floats, Floats]
    """Each instance's distance to the nearest one in the other bag."""
    parts: tuple[Floats, Floats]
    """Each instance's part of ``value``. All together add up to it."""

    def _table(self) -> dict[str, Any]:
        sizes = len(self.first), len(self.second)
        return {
            "bag": np.repeat(["first", "second"], sizes),
            "instance": np.concatenate([np.arange(size) for size in sizes]),
            "nearest": np.concatenate(self.nearest),
            "part": np.concatenate(self.parts),
        }

    def deciding(self) -> tuple[Ints, Ints]:
        """Each bag's instances among those with the largest parts: ten, or a quarter of all."""
        parts, cut = np.concatenate(self.parts), len(self.first)
        largest = np.argsort(-parts, kind="stable")[: np.clip(len(parts) // 4, 1, _MOST_DECIDING)]
        largest = largest[parts[largest] > 0]
        return largest[largest < cut], largest[largest >= cut] - cut

    def deciding_share(self) -> float:
        """How much of ``value`` those instances give. Zero if the value is."""
        parts = (part[rows].sum() for part, rows in zip(self.parts, self.deciding(), strict=True))
        return float(sum(parts) / self.value) if self.value else 0.0
