"""Classes as the target: one against the rest, or all at once. Both are scored by the AUC."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags import Bags, splits
from milviz.bags.labels import is_continuous, positive_class, positive_is_arbitrary
from milviz.bags.targets.base import Target, mean_scores
from milviz.bags.targets.concordance import Concordance
from milviz.metrics import average_precision
from milviz.runtime.wording import counted, listed, shortened, without_middle

Figure = TypeVar("Figure")

_ONLY_ORDER = "The AUC judges only the scores' order."


class Classes(Concordance):
    """The AUC of each class against the rest is taken within each fold, and averaged."""

    figures = (
        *("auc", "average_precision", "balanced_accuracy", "class_aucs", "fold_aucs", "confusion"),
    )
    scale = 100
    drawn_vote = 0.5
    baselines = ("bag_size",)
    # The paper's two ways to use a measure, and a strong method of each family.
    methods = ("knnd", "knn", "kernel_svm", "miles", "attention", "kinds", "trees", "lda_mean")

    @classmethod
    def suits(cls, bags: Bags) -> bool:
        return bags.events is None and not is_continuous(bags)

    @property
    def members(self) -> Bools:
        """A row for each bag, and a column for each class that has an AUC."""
        raise NotImplementedError

    @property
    def classes(self) -> AnyArray:
        return np.unique(self.strata)

    @property
    def masks(self) -> Bools:
        """A row for each of ``sides``, and a column for each bag."""
        return np.asarray(self.sides[:, None] == self.strata)

    @property
    def answers(self) -> AnyArray:
        return self.members.reshape(-1, *self.score_shape)

    @property
    def usual_score(self) -> float:
        # A score is the excess over a class's share, so that zero is fair to a rare class.
        return 0.0

    def by_class(self, scores: Floats) -> Floats:
        """The scores with a column for each of ``classes``, of which the highest wins."""
        return scores

    def most_folds(self, groups: AnyArray | None) -> int:
        return splits.most_folds(self.strata, groups)

    def draw_folds(self, groups: AnyArray | None, folds: int, random: splits.Random) -> Ints:
        return splits.stratified_folds(self.strata, groups, folds, random)

    def lacks(self, whole: Self) -> str | None:
        absent = np.setdiff1d(whole.classes, self.classes)
        return f"a bag of class {listed(absent)}" if len(absent) else None

    def rivals(self, column: int, bags: Ints) -> tuple[Floats, Floats]:
        own = self.members[bags, column]
        return own * float((~own).sum()), ~own * float(own.sum())

    def wins(self, column: int, bags: Ints, scores: Floats) -> Floats:
        own, wins = self.members[bags, column], np.empty(len(bags))
        for side, signed in ((own, scores), (~own, -scores)):
            others, ones = np.sort(signed[~side]), signed[side]
            wins[side] = (
                others.searchsorted(ones, "left") + others.searchsorted(ones, "right")
            ) / 2
        return wins

    def auc(self, scores: Floats, folds: Ints) -> float:
        """The mean of the folds' areas under the ROC curve, from 0 to 1, and over all classes."""
        return self.score(scores, folds)

    def class_aucs(self, scores: Floats, folds: Ints) -> Floats:
        """Each class against the rest: one for each column of the scores."""
        return self.column_scores(scores, folds)

    def fold_aucs(self, scores: Floats, folds: Ints) -> Floats:
        """(repeats, folds), over the classes that a fold holds. NaN for a fold of one class."""
        return self.fold_scores(scores, folds)

    def average_precision(self, scores: Floats, folds: Ints) -> float:
        """The area under the curve of precision and recall, averaged as the AUC is."""
        by_class = self.in_contests(average_precision, scores, folds)
        return float(np.mean([np.average(each, weights=weights) for each, weights in by_class]))

    def in_contests(
        self, figure: Callable[[Floats, Bools], Figure], scores: Floats, folds: Ints
    ) -> list[tuple[list[Figure], list[float]]]:
        """For each class, ``figure(scores, is_member)`` in each contest, and their weights."""
        return [
            (
                [figure(column[each.bags, each.repeat], each.ahead > 0) for each in contests],
                [each.weight for each in contests],
            )
            for column, contests in zip(np.atleast_3d(scores).T, self.contests(folds), strict=True)
        ]

    def confusion(self, scores: Floats, folds: Ints) -> Ints:
        """Counts of bags by true class (rows) and by the class of their mean score (columns)."""
        classes, counts = self.classes, np.zeros((len(self.classes),) * 2, np.int64)
        sides = self.strata, self.predict(mean_scores(scores))
        np.add.at(counts, tuple(map(classes.searchsorted, sides)), 1)
        return counts

    def balanced_accuracy(self, scores: Floats, folds: Ints) -> float:
        """The mean over the classes of the share of their bags that are called rightly."""
        counts = self.confusion(scores, folds)
        return float((counts.diagonal() / counts.sum(axis=1)).mean())

    def label_texts(self) -> list[str]:
        return list(map(str, self.labels.tolist()))

    def text(self, value: float, *, rough: bool = False) -> str:
        """AUCs are in points, as the 2011 paper gives them."""
        return "–" if np.isnan(value) else f"{100 * value:.{0 if rough else 1}f}"

    def on(self, bags: Bags) -> Self | None:
        if bags.labels is None:
            return None
        known = np.unique(self.labels).tolist()
        # One file may have "Tumour" or 1.0 where the other has "tumour" or 1.
        exact, loose = ({form(each): each for each in known} for form in (str, _loosely))
        found = [exact.get(str(each), loose.get(_loosely(each))) for each in bags.labels.tolist()]
        return None if None in found else replace(self, labels=np.array(found), sites=None)

    def prediction_columns(self, scores: Floats, shares: Floats | None) -> dict[str, AnyArray]:
        table = {"predicted": (calls := self.predict(scores))}
        if shares is not None:
            table["probability"] = shares[np.arange(len(calls)), self.classes.searchsorted(calls)]
            table |= {f"probability {c}": shares[:, at] for at, c in enumerate(self.classes)}
        return table

    def tally(self, scores: Floats) -> str:
        calls = zip(*np.unique(self.predict(scores), return_counts=True), strict=True)
        return listed(f"{count:,} called {name}" for name, count in calls)


@dataclass(frozen=True, eq=False)
class Binary(Classes):
    """One class against all others, which are called ``negative``. High scores say positive."""

    positive: Any
    negative: Any
    is_open: bool = False
    """Whether only the alphabet chose between two classes, so a concept method need not obey."""

    task = "binary"
    title = "One class against the rest"
    score_name = "AUC"

    @classmethod
    def of(cls, labels: AnyArray, positive: Any = None) -> Target:
        is_open = positive is None and len(np.unique(labels)) == 2 and positive_is_arbitrary(labels)
        positive, others = positive_class(labels, positive), np.unique(labels).tolist()
        others.remove(positive)
        negative = others[0] if len(others) == 1 else f"other than {positive}"
        return cls(labels, positive, negative, is_open)

    @cached_property
    def members(self) -> Bools:
        return np.asarray(self.labels == self.positive)[:, None]

    @property
    def y(self) -> AnyArray:
        return self.members[:, 0].astype(np.int64)

    @property
    def strata(self) -> AnyArray:
        return self.predict(self.y)

    @property
    def sides(self) -> AnyArray:
        return self.predict(np.array([1, 0]))

    def predict(self, scores: Floats) -> AnyArray:
        return np.array([self.negative, self.positive]).take(scores > self.threshold)

    def by_class(self, scores: Floats) -> Floats:
        return np.outer(scores, self.classes == self.sides[0])

    def hits(self, votes: Floats, answers: AnyArray) -> Floats:
        # A drawn vote says negative, as a score of zero does.
        return np.asarray((votes > self.drawn_vote) == answers, dtype=np.float64)

    def margins(self, scores: Floats) -> Floats:
        return np.where(self.y, 1, -1) * (scores - self.threshold)

    @property
    def caption(self) -> str:
        rest = " against the rest" if len(np.unique(self.labels)) > 2 else ""
        return f"Positive class: {without_middle(str(self.positive), 24)}{rest}"

    def describe(self) -> str:
        bags = counted(len(self.labels), "bag")
        return f"Positive class: {shortened(self.positive)} ({self.y.sum():,} of {bags})."

    def needs(self, units: str) -> str:
        return f"2 {units} in class {shortened(self.positive)} and 2 outside it"

    def second_score(self, scores: Floats, folds: Ints) -> dict[str, str]:
        return {"Avg. precision": self.text(self.average_precision(scores, folds))}

    def failure(self, scores: Floats) -> str | None:
        called = scores > self.threshold
        if called.any() and not called.all():
            return None
        which = "every bag" if called[0] else "no bag"
        return f"called {which} positive at the usual threshold. {_ONLY_ORDER}"

    def columns(self, scores: Floats) -> dict[str, AnyArray]:
        return {"positive": self.members[:, 0], "score": scores}


class Multiclass(Classes):
    """A bag's scores have a column for each class, and the highest wins."""

    task = "multiclass"
    title = "All classes"
    score_name = "macro AUC"

    @classmethod
    def of(cls, labels: AnyArray, positive: Any = None) -> Target:
        return cls(labels) if len(np.unique(labels)) > 2 else Binary.of(labels, positive)

    @classmethod
    def suits(cls, bags: Bags) -> bool:
        return super().suits(bags) and len(bags.classes) > 2

    @cached_property
    def members(self) -> Bools:
        return np.asarray(self.labels[:, None] == self.classes)

    @property
    def y(self) -> AnyArray:
        return np.asarray(self.members.argmax(axis=1))

    @property
    def score_shape(self) -> tuple[int, ...]:
        return (len(self.classes),)

    def predict(self, scores: Floats) -> AnyArray:
        return np.asarray(self.classes[scores.argmax(axis=-1)])

    def hits(self, votes: Floats, answers: AnyArray) -> Floats:
        # The leaders share a drawn vote.
        leaders = votes == votes.max(axis=-1, keepdims=True)
        return np.asarray((leaders & answers).any(axis=-1) / leaders.sum(axis=-1))

    def margins(self, scores: Floats) -> Floats:
        others = np.where(self.members, -np.inf, scores).max(axis=1)
        return np.asarray(scores[self.members] - others)

    @property
    def caption(self) -> str:
        return f"Mean of {len(self.classes):,} classes"

    def describe(self) -> str:
        bags = counted(len(self.labels), "bag")
        return f"All {len(self.classes):,} classes: {listed(self.classes)} ({bags})."

    def needs(self, units: str) -> str:
        return f"2 {units} in every class"

    def second_score(self, scores: Floats, folds: Ints) -> dict[str, str]:
        return {"Balanced accuracy": f"{self.balanced_accuracy(scores, folds):.1%}"}

    def failure(self, scores: Floats) -> str | None:
        calls = np.unique(self.predict(scores))
        return None if len(calls) > 1 else f"called every bag {shortened(calls[0])}. {_ONLY_ORDER}"

    def columns(self, scores: Floats) -> dict[str, AnyArray]:
        by_class = {f"score {c}": each for c, each in zip(self.classes, scores.T, strict=True)}
        return {"predicted": self.predict(scores), **by_class}


def _loosely(label: object) -> str:
    return str(label).casefold().removesuffix(".0")
