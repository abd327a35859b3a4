"""A time to an event as the target. A censored time says only that the event came later."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags import Bags, splits
from milviz.bags.labels import labels_of
from milviz.bags.targets.base import Target
from milviz.bags.targets.concordance import Concordance
from milviz.errors import DataError
from milviz.runtime.wording import counted

_PAIRS_AT_ONCE = 1 << 22


@dataclass(frozen=True, eq=False)
class Survival(Concordance):
    """The labels are times. A score is a risk: above zero, the event comes sooner than usual."""

    events: Bools
    time_name: str = ""
    """The column that the times came from, which often says their unit."""

    task = "survival"
    title = "Time to an event"
    score_name = "C-index"
    figures = ("c_index",)
    baselines = ("bag_size",)
    methods = ("ridge", "attention", "summary_ridge", "kinds", "trees", "knnd")

    @classmethod
    def of_bags(cls, bags: Bags, positive: Any = None) -> Target:
        if bags.events is None:
            raise DataError("These bags do not say which of their times end in an event.")
        if (target := cls(labels_of(bags), bags.events, bags.label_name)).lacks(target):
            raise DataError("No event comes before another bag's time, so nothing can be learned.")
        return target

    @classmethod
    def suits(cls, bags: Bags) -> bool:
        return bags.events is not None

    def __getitem__(self, chosen: AnyArray) -> Self:
        return replace(super().__getitem__(chosen), events=self.events[chosen])

    def on(self, bags: Bags) -> Self | None:
        if bags.labels is None or bags.events is None:
            return None
        return replace(self, labels=bags.labels, events=bags.events, sites=None)

    @cached_property
    def y(self) -> Floats:
        """Martingale residuals: each bag's event, less the events expected in so long a time.

        Their mean is zero however long the bags were followed, which is not so of the times.
        """
        residuals = self.events.astype(np.float64)
        for bags in self.by_site(np.arange(len(residuals))):
            _, place = np.unique(self.labels[bags], return_inverse=True)
            hazards = np.bincount(place, self.events[bags]) / still_at_risk(place)
            residuals[bags] -= hazards.cumsum()[place]
        return residuals

    def margins(self, scores: Floats) -> Floats:
        """The worst mistakes are a low risk before an early event, and a high one before none."""
        return np.asarray((scores - self.threshold) * self.y)

    def most_folds(self, groups: AnyArray | None) -> int:
        # Every fold needs an event, and a second bag to compare it with.
        units = splits.left_out_together(len(self.labels), groups)
        return min(len(np.unique(units[self.events])), super().most_folds(groups))

    def draw_folds(self, groups: AnyArray | None, folds: int, random: splits.Random) -> Ints:
        if folds > (most := self.most_folds(groups)):
            remedy = f"Use at most {most} folds." if most > 1 else "That is too few."
            raise DataError(
                f"Each of the {folds} folds needs an event and two bags or groups, and there are "
                f"{counted(int(self.events.sum()), 'event')} among {len(self.events)}. {remedy}"
            )
        # Events first and by time, so that every fold gets early ones, late ones and none.
        places = np.lexsort((self.labels, ~self.events)).argsort()
        return splits.spread_folds(places.astype(np.float64), groups, folds, random)

    def lacks(self, whole: Self) -> str | None:
        ahead, _ = self.rivals(0, np.arange(len(self.labels)))
        return None if ahead.any() else "an event before another bag's time"

    def rivals(self, column: int, bags: Ints) -> tuple[Floats, Floats]:
        order, events = self._order[bags], self.events[bags]
        later = len(bags) - np.sort(order).searchsorted(order, "right")
        earlier = np.sort(order[events]).searchsorted(order)
        return (later * events).astype(np.float64), earlier.astype(np.float64)

    def wins(self, column: int, bags: Ints, scores: Floats) -> Floats:
        order, wins = self._order[bags], np.zeros(len(bags))
        ended = np.flatnonzero(self.events[bags])
        for part in np.array_split(ended, 1 + len(ended) * len(bags) // _PAIRS_AT_ONCE):
            right = (order[part, None] < order) * (np.sign(scores[part, None] - scores) + 1) / 2
            wins += right.sum(axis=0)
            wins[part] += right.sum(axis=1)
        return wins

    @cached_property
    def _order(self) -> Ints:
        """By time. A bag that was censored on the day of another's event has outlived it."""
        return np.asarray(2 * np.unique(self.labels, return_inverse=True)[1] + ~self.events)

    def c_index(self, scores: Floats, folds: Ints) -> float:
        """Harrell's: how often, of two bags, the one with the earlier event has the higher risk."""
        return self.score(scores, folds)

    def describe(self) -> str:
        events, bags = int(self.events.sum()), counted(len(self.labels), "bag")
        return (
            f"The label is a time to an event: {counted(events, 'event')} among {bags}, and "
            f"{len(self.labels) - events:,} censored."
        )

    def needs(self, units: str) -> str:
        return f"4 {units}, of which 2 have an event"

    def label_texts(self) -> list[str]:
        ends = np.where(self.events, "event", "censored")
        return [f"{time:.4g} ({end})" for time, end in zip(self.labels, ends, strict=True)]

    def columns(self, scores: Floats) -> dict[str, AnyArray]:
        return {"event": self.events, "risk": scores}

    def prediction_columns(self, scores: Floats, shares: Floats | None) -> dict[str, AnyArray]:
        return {"risk": scores}

    def tally(self, scores: Floats) -> str:
        return f"{(scores > 0).sum():,} at a higher risk than the known bags' average"


def still_at_risk(place: Ints, members: Bools | None = None) -> AnyArray:
    """At each distinct time, how many bags, or ``members``, are followed at least that long.

    ``place`` has each bag's time as its position among the distinct ones.
    """
    return np.bincount(place, members)[::-1].cumsum()[::-1]
