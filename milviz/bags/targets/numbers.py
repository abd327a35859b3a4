"""A number as the target, scored by R²."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.targets.base import RISK, Z_95, Target, effective_count, sharing, t_margin
from milviz.errors import DataError
from milviz.metrics import rank_correlation
from milviz.runtime.wording import listed, short

# R² is shown to two places, and a gap that cannot be seen is not called real.
_LEAST_GAP = 0.01


class Numeric(Target):
    """R² is taken over all tested bags: every fold predicts in the label's own units."""

    task = "regression"
    title = "A number"
    score_name = "R²"
    chance = 0.0
    figures = ("r2", "spearman", "rmse", "mae")
    caption = "Numeric label"

    @classmethod
    def of(cls, labels: AnyArray, positive: Any = None) -> Target:
        if labels.dtype.kind not in "biuf" or not np.isfinite(labels).all():
            shown = listed(np.unique(labels), 3)
            raise DataError(f"Regression needs finite numbers, but the labels are {shown}.")
        return cls(labels)

    @classmethod
    def of_bags(cls, bags: Bags, positive: Any = None) -> Target:
        if bags.events is not None and not bags.events.all():
            raise DataError(
                "Some of these times are censored, and a regression would take them for exact. "
                "Leave the task as survival."
            )
        return super().of_bags(bags, positive)

    def r2(self, scores: Floats, folds: Ints) -> float:
        """1 − the squared error as a share of the labels' variance, averaged over the repeats."""
        return float(1 - self._errors(scores).mean() / np.square(self._centred(self.y)).mean())

    score = r2

    def spearman(self, scores: Floats, folds: Ints) -> float:
        """The rank correlation of predictions with labels, averaged over the repeats."""
        return float(
            np.mean(
                [rank_correlation(each, self._centred(self.y)) for each in self._centred(scores)]
            )
        )

    def rmse(self, scores: Floats, folds: Ints) -> float:
        """The root of the mean squared error, in the label's unit. A site's offset counts in it."""
        return float(np.sqrt(np.square(scores - self.y).mean()))

    def mae(self, scores: Floats, folds: Ints) -> float:
        """The mean size of the same errors."""
        return float(np.abs(scores - self.y).mean())

    def influence(self, scores: Floats, folds: Ints) -> Floats:
        shares = _shares(np.square(self._centred(self.y))) - _shares(self._errors(scores))
        return (1 - self.score(scores, folds)) * shares

    def chance_band(self, folds: Ints, units: Ints) -> tuple[float, float]:
        # No R² is above the square of the correlation that luck reaches. It can be any way below.
        return -math.inf, min(Z_95**2 / max(effective_count(units) - 1, 1), 1.0)

    def interval(self, scores: Floats, folds: Ints, units: Ints) -> tuple[float, float]:
        # Squared errors are skewed, so the interval is made for the logarithm of 1 − R².
        left = 1 - self.score(scores, folds)
        margin = t_margin(self.influence(scores, folds) / (left or 1), units, RISK)
        # Other training bags would move the error too, by about the share that luck explains.
        margin += 2 * self.chance_band(folds, units)[1] * (sharing(folds) - 1)
        # An R² below zero says only that nothing was learned, so its interval reaches up to zero.
        return 1 - left * math.exp(margin), max(1 - left / math.exp(margin), self.chance)

    def gap_from_luck(
        self, best: Floats, other: Floats, folds: Ints, units: Ints, risk: float
    ) -> float:
        # On the logarithm of the two errors' ratio, where one wild prediction cannot hide a gap.
        shares = _shares(self._errors(best)) - _shares(self._errors(other))
        margin = t_margin(shares, units, risk) * math.sqrt(sharing(folds))
        margin += self.chance_band(folds, units)[1] * (sharing(folds) - 1)
        return max((1 - self.score(best, folds)) * math.expm1(min(margin, 700)), _LEAST_GAP)

    def second_score(self, scores: Floats, folds: Ints) -> dict[str, str]:
        return {
            "Spearman": self.text(self.spearman(scores, folds)),
            "RMSE": short(self.rmse(scores, folds)),
            "MAE": short(self.mae(scores, folds)),
        }

    def _errors(self, scores: Floats) -> Floats:
        errors = scores - self.y
        return np.asarray(
            np.square(errors if self.sites is None else self._centred(errors)).mean(0)
        )

    def _centred(self, values: Floats) -> Floats:
        """Less their mean over the bags, or over those of each site."""
        centred = values.copy()
        for bags in self.by_site(np.arange(len(self.labels))):
            centred[..., bags] -= values[..., bags].mean(axis=-1, keepdims=True)
        return centred


def _shares(squares: Floats) -> Floats:
    """Each bag's share of a sum of squares, which is its influence on the sum's logarithm."""
    return squares / squares.sum() if squares.any() else np.full(len(squares), 1 / len(squares))
