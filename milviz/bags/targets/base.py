"""A target owns its task: its folds, its score and the doubt in it, and the words for them.

Methods take ``scores`` and ``folds`` with a row for each repeat and a column for each tested bag,
and ``units`` with a number for each of those bags, which the bags of a group share.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags import Bags, splits
from milviz.bags.labels import labels_of
from milviz.runtime.wording import counted

TARGETS: dict[str, type[Target]] = {}
"""Every subclass that names a ``task``, by that name."""

RISK = 0.05
Z_95 = 1.96
_RANDOM_ORDERS = 200


@dataclass(frozen=True, eq=False)
class Target:
    """A subclass needs only the four names below and ``score``. Methods then learn a number."""

    labels: AnyArray
    sites: AnyArray | None = field(default=None, kw_only=True)
    """If given, a bag is only compared with those of its own site."""
    threshold: float = field(default=0.0, kw_only=True)
    """A higher score speaks for a class, or for a high risk. Of probabilities it is 0.5."""

    task: ClassVar[str]
    title: ClassVar[str]
    score_name: ClassVar[str]
    chance: ClassVar[float]
    """The main score of a method that has learned nothing. The best is 1."""

    figures: ClassVar[tuple[str, ...]] = ()
    """The methods that take scores and folds, and that an evaluation offers as attributes."""
    scale: ClassVar[int] = 1
    """What the main score is multiplied by when it is shown."""
    baselines: ClassVar[tuple[str, ...]] = ("mean", "bag_size")
    methods: ClassVar[tuple[str, ...]] = (
        *("knnd", "ridge", "attention", "summary_ridge", "kinds", "trees"),
    )
    """Which to try when nobody has chosen, the most wanted first."""

    drawn_vote: ClassVar[float] = 0.0
    """What is taken off a mean of ``answers`` to make it a score."""

    def __init_subclass__(cls) -> None:
        if "task" in vars(cls):
            TARGETS[cls.task] = cls

    @classmethod
    def of(cls, labels: AnyArray, positive: Any = None) -> Target:
        return cls(labels)

    @classmethod
    def of_bags(cls, bags: Bags, positive: Any = None) -> Target:
        return cls.of(labels_of(bags), positive)

    @classmethod
    def suits(cls, bags: Bags) -> bool:
        """Whether to offer this task for these bags."""
        return bags.events is None and bags.classes.dtype.kind in "iuf"

    def __getitem__(self, chosen: AnyArray) -> Self:
        sites = None if self.sites is None else self.sites[chosen]
        return replace(self, labels=self.labels[chosen], sites=sites)

    def by_site(self, bags: Ints) -> list[Ints]:
        """These positions, in sets that may be compared."""
        if self.sites is None:
            return [bags]
        return [bags[self.sites[bags] == site] for site in np.unique(self.sites[bags])]

    # Learning

    @property
    def y(self) -> AnyArray:
        """What an estimator is fitted on."""
        return self.labels.astype(np.float64)

    @property
    def answers(self) -> AnyArray:
        """What a head learns. It has the shape of the scores."""
        return self.y

    @property
    def usual_score(self) -> float:
        """Of a bag of which nothing is known."""
        return float(self.y.mean())

    def hits(self, votes: Floats, answers: AnyArray) -> Floats:
        """How right each mean of other bags' ``answers`` is."""
        return np.asarray(-np.square(votes - answers))

    @property
    def strata(self) -> AnyArray:
        """The labels in the terms of ``predict``."""
        return self.labels

    @property
    def classes(self) -> AnyArray:
        return self.labels[:0]

    @property
    def sides(self) -> AnyArray:
        """The classes in the order of a confusion figure's rows."""
        return self.classes

    @property
    def score_shape(self) -> tuple[int, ...]:
        """Of one bag's scores."""
        return ()

    def most_folds(self, groups: AnyArray | None) -> int:
        return len(set(splits.left_out_together(len(self.labels), groups))) // 2

    def draw_folds(self, groups: AnyArray | None, folds: int, random: splits.Random) -> Ints:
        """The fold in which each bag is tested."""
        return splits.spread_folds(self.y, groups, folds, random)

    def inner_splits(
        self, groups: AnyArray | None, folds: int, random: splits.Random
    ) -> list[splits.Split]:
        """Splits of training bags. Few bags give fewer ``folds``, and too few give none."""
        folds = min(folds, self.most_folds(groups))
        return splits.splits_of(self.draw_folds(groups, folds, random)) if folds > 1 else []

    def scored(self, folds: Ints) -> Bools:
        """Which bags of one repeat count towards the main score."""
        return np.ones(len(folds), dtype=bool)

    def lacks(self, whole: Self) -> str | None:
        """What this part of the bags has none of, and would need in order to learn or be scored."""
        return None if np.ptp(self.y) else "a second value of the label"

    def predict(self, scores: Floats) -> AnyArray:
        return scores

    def margins(self, scores: Floats) -> Floats:
        """How well each bag's own score serves it. The worst mistake has the lowest."""
        return np.asarray(-np.abs(scores - self.y))

    # Scoring

    def score(self, scores: Floats, folds: Ints) -> float:
        raise NotImplementedError

    def can_score(self, folds: Ints) -> bool:
        """Whether any bags that may be compared differ in their labels."""
        return any(np.ptp(self.y[bags]) for bags in self.by_site(np.arange(len(self.labels))))

    def fold_scores(self, scores: Floats, folds: Ints) -> Floats:
        """The main score of each fold alone, as (repeats, folds). NaN where there is none."""
        found = np.full((len(folds), folds.max() + 1), np.nan)
        for repeat, fold in np.ndindex(found.shape):
            if (part := self[own := folds[repeat] == fold]).can_score(folds[:1, own]):
                found[repeat, fold] = part.score(scores[repeat, own][None], 0 * folds[:1, own])
        return found

    def influence(self, scores: Floats, folds: Ints) -> Floats:
        """How much each bag raises the main score: here by the jackknife, which suits any score."""
        others = (np.arange(len(self.labels)) != bag for bag in range(len(self.labels)))
        without = np.array([self[at].score(scores[:, at], folds[:, at]) for at in others])
        return np.asarray(without.mean() - without)

    def chance_band(self, folds: Ints, units: Ints) -> tuple[float, float]:
        """Where luck alone leaves the main score, 19 times in 20."""
        random = np.random.RandomState(0).normal(size=(_RANDOM_ORDERS, 1, units.max() + 1))
        spread = np.std([self.score(each[:, units], folds[:1]) for each in random])
        margin = float(Z_95 * spread * np.sqrt(sharing(folds)))
        return self.chance - margin, self.chance + margin

    def interval(self, scores: Floats, folds: Ints, units: Ints) -> tuple[float, float]:
        """Where the main score would lie on many more such bags, 19 times in 20."""
        score = self.score(scores, folds)
        margin = t_margin(self.influence(scores, folds), units, RISK) * math.sqrt(sharing(folds))
        return score - margin, min(score + margin, 1.0)

    def gap_from_luck(
        self, best: Floats, other: Floats, folds: Ints, units: Ints, risk: float
    ) -> float:
        """How far luck can put one method's main score above another's, but for a ``risk``."""
        gaps = self.influence(best, folds) - self.influence(other, folds)
        return t_margin(gaps, units, risk) * math.sqrt(sharing(folds))

    # Words and tables

    @property
    def heading(self) -> str:
        """Of a column of main scores."""
        name = self.score_name[0].upper() + self.score_name[1:]
        return name if self.scale == 1 else f"{name} × {self.scale}"

    def text(self, value: float, *, rough: bool = False) -> str:
        """A value on the scale of the main score."""
        return "–" if math.isnan(value) else f"{value:z.2f}".replace("-", "−")

    @property
    def caption(self) -> str:
        """What is predicted, in a few words for a figure's title."""
        return self.title

    def describe(self) -> str:
        low, high, bags = self.labels.min(), self.labels.max(), counted(len(self.labels), "bag")
        return f"The label is a number, from {low:.4g} to {high:.4g} ({bags})."

    def label_texts(self) -> list[str]:
        """Each bag's label, as a reader would write it."""
        return [f"{each:.4g}" for each in self.labels]

    def needs(self, units: str) -> str:
        """The least that can be cross-validated, in "bags" or "groups"."""
        return f"2 pairs of {units}"

    def second_score(self, scores: Floats, folds: Ints) -> dict[str, str]:
        """What a ranking shows beside the main score, under its heading."""
        return {}

    def failure(self, scores: Floats) -> str | None:
        """What is wrong with a method's calls whatever its score, as the end of a sentence."""
        return None

    def columns(self, scores: Floats) -> dict[str, AnyArray]:
        """The columns of a file, with a row for each of these bags and their ``scores``."""
        return {"predicted": scores}

    # New bags

    def on(self, bags: Bags) -> Self | None:
        """The same target with these bags' own labels, if they are of its kind."""
        labels = bags.labels
        is_number = labels is not None and labels.dtype.kind in "biuf"
        return replace(self, labels=np.asarray(labels), sites=None) if is_number else None

    def prediction_columns(self, scores: Floats, shares: Floats | None) -> dict[str, AnyArray]:
        """What a table says of each new bag. ``shares`` are the probabilities of ``classes``."""
        return {"predicted": self.predict(scores)}

    def tally(self, scores: Floats) -> str:
        """What was predicted, as the end of a sentence."""
        predictions = self.predict(scores)
        return f"predicted from {predictions.min():.4g} to {predictions.max():.4g}"


def mean_scores(scores: Floats) -> Floats:
    """Each bag's score, averaged over the repeats."""
    mean = scores.mean(axis=0)
    # Votes that cancel are a draw, on whichever side rounding leaves them.
    return np.where(np.abs(mean) < 1e-12 * np.abs(scores).max(axis=0), 0.0, mean)


def sharing(folds: Ints) -> int:
    """By how much a score's variance is above that of a test on new bags.

    In cross-validation each of two bags helps to predict the other. So a chance likeness between
    them counts twice, which at most doubles the variance.
    """
    return 2 if folds.any() else 1


def variance(influence: Floats, units: Ints) -> float:
    """Of a score, from its bags' influences. A group's bags may all pull the same way."""
    count = units.max() + 1
    return float(np.square(np.bincount(units, influence)).sum() * count / max(count - 1, 1))


def t_margin(influence: Floats, units: Ints, risk: float) -> float:
    """Half the width of Student's interval for a score."""
    return student(units.max(), risk) * math.sqrt(variance(influence, units))


def student(freedom: float, risk: float) -> float:
    """How many standard errors luck exceeds, on either side, with this ``risk``."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - risk / 2))


def effective_count(units: Ints) -> float:
    """Kish's number of independent bags, if the bags of each group were all alike."""
    return len(units) ** 2 / float(np.square(np.bincount(units)).sum())
