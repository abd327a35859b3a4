"""A claim is something that milviz says, and how often or how closely it has to be true."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pkgutil import iter_modules

import numpy as np

from benchmarks.simulation import statistics
from benchmarks.simulation.cohorts import COHORTS, Cohort


@dataclass(frozen=True)
class Claim:
    """Over many draws of each cohort, the mean of ``trial`` lies from ``least`` to ``most``.

    A trial takes a cohort and a seed. It gives a number, or whether something happened.
    """

    name: str
    trial: Callable[[Cohort, int], float | bool]
    least: float = -np.inf
    most: float = np.inf
    cohorts: Mapping[str, Cohort] = field(default_factory=lambda: COHORTS)
    draws: int = 100
    quick_draws: int = 8
    """How many of them the tests make."""

    def holds(self, outcomes: Iterable[float], standard_errors: float = 0.0) -> bool:
        """Whether the mean is in bounds, or as near as ``standard_errors`` of it allow."""
        values = np.array(list(outcomes))
        mean = float(values.mean())
        nearest = min(max(mean, self.least), self.most)
        spread = np.sqrt(nearest * (1 - nearest)) if values.dtype == bool else values.std(ddof=1)
        return bool(abs(mean - nearest) <= standard_errors * spread / np.sqrt(len(values)))


def among(*names: str) -> dict[str, Cohort]:
    return {name: COHORTS[name] for name in names}


def all_claims() -> list[Claim]:
    """The ``CLAIMS`` of every module in ``statistics``."""
    names = [f"{statistics.__name__}.{each.name}" for each in iter_modules(statistics.__path__)]
    return [claim for name in names for claim in import_module(name).CLAIMS]
