"""A Parzen density classifier in dissimilarity space."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags.splits import left_out_together
from milviz.bags.targets import Classes
from milviz.classifiers.base import BagClassifier
from milviz.classifiers.composed import Chosen, Head
from milviz.classifiers.on_measure.representations import InSpace
from milviz.dissimilarity import DistanceLike
from milviz.dissimilarity.block import MetricLike
from milviz.metrics import log_odds
from milviz.runtime.checks import check_positive

# Candidates for 2h², as powers of two times the typical squared distance to a nearest neighbour.
_COARSE = np.arange(-7.0, 10.0, 2.0)
_REFINEMENTS = (1.0, 0.5)
_BLOCK_ROWS = 64
_NEGLIGIBLE_EXPONENT = -60.0
_EQUALLY_GOOD = 1e-6


class SpaceParzen(InSpace, BagClassifier):
    """A Gaussian on each training bag. A class's score is the log odds of its sum.

    Parameters
    ----------
    measure, metric, n_jobs
        As for ``milviz.pairwise``.
    width : float, optional
        In units of the median distance from a training bag to its nearest distinct neighbour.
        By default, the one with the best mean leave-one-out posterior of the true class.
    n_representatives : int, optional
        How many training bags, drawn with ``random_state``, span the space. By default, all.

    Examples
    --------
    >>> bags = np.array([0.0, 0.2, 0.4, 5.0, 5.2, 5.4]).reshape(6, 1, 1)
    >>> SpaceParzen().fit(bags, [0, 0, 0, 1, 1, 1]).predict([[[4.0]]]).tolist()
    [1]
    """

    def __init__(
        self,
        measure: DistanceLike = "mean_min",
        *,
        metric: MetricLike = "sqeuclidean",
        width: float | None = None,
        n_representatives: int | None = None,
        random_state: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(measure, metric=metric, n_jobs=n_jobs)
        self.n_representatives = n_representatives
        self.random_state = random_state
        self.width = width

    def _head(self) -> "Parzen":
        return Parzen(self.width)


@dataclass
class Parzen(Head):
    """The log odds of each class's sum of Gaussians against the others', from squared distances."""

    width: float | None

    def fit(self, distances: Floats, target: Classes, groups: AnyArray | None) -> Chosen:
        if self.width is not None:
            check_positive("width", self.width)
        nearest = distances.min(axis=1, where=distances > 0, initial=np.inf)
        unit = float(np.median(nearest)) if np.isfinite(nearest).all() else 1.0
        units = left_out_together(len(distances), groups)
        self.masks, self.shape = target.masks, target.score_shape
        width = self.width or _best_width(distances / unit, self.masks, units)
        self.sharpness = np.array([1 / (2 * width**2 * unit)])
        return {"width": width}

    def __call__(self, distances: Floats) -> Floats:
        sums = [_LogSums(distances[:, at], np.float64)(self.sharpness)[0] for at in self.masks]
        odds = log_odds(np.array(sums))
        return np.asarray(odds.T if self.shape else odds[0])


class _LogSums:
    """log Σ exp(−s·d) over each row's d, for any s. Nothing underflows, however far a bag is."""

    def __init__(self, squared: Floats, dtype: type[np.floating]) -> None:
        self._nearest = squared.min(axis=1)
        squared -= np.where(np.isfinite(self._nearest), self._nearest, 0)[:, None]
        self._excess: AnyArray = squared.clip(max=1e30, out=squared).astype(dtype, copy=False)

    def __call__(self, sharpnesses: Floats) -> Floats:
        dtype = self._excess.dtype
        sums = np.empty((len(sharpnesses), len(self._excess)))
        for start in range(0, len(self._excess), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            for place, sharpness in enumerate(sharpnesses.astype(dtype)):
                terms = self._excess[rows] * -sharpness
                # Subnormal results would be slow, and the nearest term is 1.
                np.maximum(terms, _NEGLIGIBLE_EXPONENT, out=terms)
                sums[place, rows] = np.exp(terms, out=terms).sum(axis=1)
        return np.asarray(np.log(sums) - sharpnesses[:, None] * self._nearest)


def _best_width(squared: Floats, masks: Bools, units: Ints) -> float:
    """Search a coarse grid, then between its points. ``squared`` is overwritten."""
    squared[units[:, None] == units] = np.inf
    # Single precision is enough to rank widths, and several times as fast.
    sums = [_LogSums(squared.compress(members, axis=1), np.float32) for members in masks]
    own = masks.argmax(axis=0)

    def posteriors(powers: Floats) -> dict[float, float]:
        with np.errstate(invalid="ignore"):  # A bag whose group is all the data has no neighbours.
            odds = np.nan_to_num(log_odds(np.array([each(2.0**-powers) for each in sums])))
        return dict(zip(powers, expit(odds[own, :, np.arange(len(own))]).mean(axis=0), strict=True))

    tried = posteriors(_COARSE)
    for step in _REFINEMENTS:
        tried |= posteriors(_widest_of_best(tried) + np.array([-step, step]))
    return float(np.sqrt(2.0 ** _widest_of_best(tried) / 2))


def _widest_of_best(tried: dict[float, float]) -> float:
    best = max(tried.values())
    return max(power for power, value in tried.items() if value >= best - _EQUALLY_GOOD)
