"""Measures that match instances under constraints: earth mover's (eq. 5) and assignment (eq. 9)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from milviz.arrays import Floats
from milviz.dissimilarity.block import Block, Measure, Metric
from milviz.dissimilarity.instances import instance_distances
from milviz.dissimilarity.matching_kernels import LEFT_TO_LIBRARY, match_tile

_POT_OPTIMAL = 1


@dataclass(frozen=True)
class Matching(Measure):
    """The least Σ plan × distance: compiled for small pairs, by ``plan`` for large ones."""

    equal_mass: ClassVar[bool]
    most_compiled_work: ClassVar[int]
    """The (n + m)·n·m from which the library is faster."""

    def plan(self, distances: Floats) -> Floats:
        """How much moves from each row's instance to each column's."""
        raise NotImplementedError

    def pair_seconds(self, n: Floats, m: Floats, n_features: int) -> Floats:
        solving = (5e-8 if self.equal_mass else 1e-8) * n * m * np.log10(10 + np.minimum(n, m))
        return np.asarray(super().pair_seconds(n, m, n_features) + solving)

    def pair_bytes(self, n: int, m: int) -> int:
        # The solvers need the pair's whole matrix, and the network simplex several arrays like it.
        return n * m * (64 if self.equal_mass else 24)

    def tile(self, left: Block, right: Block, metric: Metric, upper: bool) -> Floats:
        distances = instance_distances(left, right, metric)
        out = match_tile(
            distances, left.offsets, right.offsets, self.equal_mass, upper, self.most_compiled_work
        )
        for i, j in np.argwhere(out == LEFT_TO_LIBRARY):
            pair = distances[slice(*left.offsets[i : i + 2]), slice(*right.offsets[j : j + 2])]
            out[i, j] = np.einsum("ij,ij->", self.plan(pair), pair)
        return out


@dataclass(frozen=True)
class EarthMovers(Matching):
    equal_mass = True
    most_compiled_work = 30_000

    def plan(self, distances: Floats) -> Floats:
        import ot

        n, m = distances.shape
        # The solver's tolerance is absolute, and at its default cap it stops short with a warning.
        plan, log = ot.emd(
            np.full(n, 1 / n),
            np.full(m, 1 / m),
            distances / (distances.max() or 1.0),
            numItermax=2**31 - 1,
            log=True,
            center_dual=False,
            check_marginals=False,
        )
        if log["result_code"] != _POT_OPTIMAL:
            raise RuntimeError(f"POT found no optimal plan for {n} × {m}: {log['warning']}")
        return np.asarray(plan)


@dataclass(frozen=True)
class Assignment(Matching):
    equal_mass = False
    most_compiled_work = 250_000

    def plan(self, distances: Floats) -> Floats:
        from scipy.optimize import linear_sum_assignment

        plan = np.zeros(distances.shape)
        plan[linear_sum_assignment(distances)] = 1
        return plan
