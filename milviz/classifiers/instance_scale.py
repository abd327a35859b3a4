"""One scale for the instance scores of any fitted model, so that two models' can be compared."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from milviz.arrays import Floats
from milviz.bags import Bags
from milviz.bags.rows import sampled_rows

_ENOUGH_INSTANCES, _FEWEST_BAGS = 20_000, 20


@dataclass(frozen=True)
class InstanceScale:
    """Scores in SDs above the median training instance's."""

    median: Floats
    sd: Floats

    @classmethod
    def fit(cls, score: Callable[[Bags], Floats], training: Bags) -> Self:
        count = max(_ENOUGH_INSTANCES * len(training) // training.n_instances, _FEWEST_BAGS)
        scores = score(training.view(sampled_rows(len(training), count)))
        varies = np.ptp(scores, axis=0) > 0
        return cls(np.median(scores, axis=0), np.where(varies, scores.std(axis=0), 1.0))

    def __call__(self, scores: Floats) -> Floats:
        return (scores - self.median) / self.sd
