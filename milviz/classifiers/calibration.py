"""Probabilities and intervals, learned from a method's scores of bags that it had not seen."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from milviz.arrays import Floats, Ints
from milviz.bags.targets.base import RISK

_FLATTEST = 1e-3
FEWEST_FOR_INTERVAL = 19
"""A new patient's error is the largest of n + 1 once in n + 1 times, and that may be once in 20."""


def conformal_margin(errors: Floats, units: Ints) -> float:
    """What 19 in 20 new bags' errors stay within. A patient counts once, and so does a new one."""
    order, counts = np.argsort(np.abs(errors)), np.bincount(units)
    below = np.cumsum(1 / counts[units[order]]) / (len(counts) + 1)
    return float(np.abs(errors[order])[below.round(9).searchsorted(1 - RISK)])


@dataclass(frozen=True)
class Calibration:
    """softmax(slope · scores + offsets), over a column of scores for each class."""

    slope: float
    offsets: Floats

    @classmethod
    def fit(cls, scores: Floats, classes: Ints, *, may_shift: bool = True) -> Self:
        """Platt scaling. The offsets are kept only if BIC asks for them, as for a rare class.

        Without them, the most probable class is always the one with the highest score.
        """
        n_bags, n_classes = scores.shape
        scores = scores - scores.mean(axis=1, keepdims=True)
        unit = float(np.median(np.abs(scores))) or float(np.abs(scores).max()) or 1.0
        # Platt's softened labels keep separable scores from claiming certainty.
        doubt = 1 / (np.bincount(classes)[classes, None] + 2)
        wanted = np.where(np.eye(n_classes)[classes], 1 - doubt, doubt / (n_classes - 1))

        def loss(point: Floats) -> tuple[float, Floats]:
            logs = log_softmax(point[0] * scores / unit + point[1:], axis=1)
            excess = np.exp(logs) - wanted
            return -(wanted * logs).sum(), np.r_[(excess * scores).sum() / unit, excess.sum(axis=0)]

        start = np.r_[_FLATTEST, np.zeros(n_classes)]
        plain, shifted = (
            minimize(loss, start, jac=True, bounds=[(_FLATTEST, None), *[room] * n_classes])
            for room in ((0, 0), (None, None))
        )
        needed = 2 * (plain.fun - shifted.fun) > (n_classes - 1) * np.log(n_bags)
        best = shifted.x if needed and may_shift else plain.x
        return cls(float(best[0]) / unit, best[1:])

    def __call__(self, scores: Floats) -> Floats:
        return np.asarray(softmax(self.slope * scores + self.offsets, axis=1))
