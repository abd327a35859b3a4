"""What a model calls each new bag, how sure it is, and which known bags it resembles."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags import Bags
from milviz.bags.grouping import grouping
from milviz.bags.sites import sites_of
from milviz.bags.targets import Numeric, Target
from milviz.classifiers.calibration import FEWEST_FOR_INTERVAL
from milviz.dissimilarity import Distance
from milviz.evaluation.result import Evaluation
from milviz.inspection.instances import instance_titles, most_telling
from milviz.runtime.tabular import Tabular
from milviz.runtime.wording import counted, listed, shortened

_TELLING = 3


@dataclass(frozen=True, eq=False)
class Prediction(Tabular):
    """What ``milviz.predict`` says of each new bag.

    Attributes
    ----------
    bags : Bags
        The new bags.
    scores : array
        As in ``Evaluation.scores`` for one repeat, but moved so that the most probable class wins.
    predictions : array
        Each bag's class or number.
    probabilities : array of shape (bags, classes), or None
        For each of ``target.classes``. None for numbers, and if a class had one known bag.
    intervals : array of shape (bags, 2), or None
        For a number: low and high, which hold the label of 19 in 20 bags like the known ones.
    distance : Distance
        The measure and instance metric that found the nearest known bags.
    nearest, dissimilarities : arrays of shape (bags, 3)
        The positions among ``known_ids`` of the nearest known bags, and how far they are.
    far : array of bool
        Whether a bag lies much further from all known bags than they do from each other.
    seen : array of bool
        Whether a bag is a copy of a known one, or has the patient or group of one.
    instance_scores : array or None
        For each row of ``bags.instances``, how much it speaks for the class that its bag was given.
        With two classes, how much it speaks for the positive one.
    notes : tuple of str
        Where the model found patients or copies among the known bags.
    """

    bags: Bags
    target: Target
    known_ids: AnyArray
    scores: Floats
    probabilities: Floats | None
    distance: Distance
    nearest: Ints
    dissimilarities: Floats
    far: Bools
    seen: Bools
    instance_scores: Floats | None
    notes: tuple[str, ...]
    within: str | None = None
    margin: float | None = None

    @property
    def predictions(self) -> AnyArray:
        return self.target.predict(self.scores)

    @property
    def intervals(self) -> Floats | None:
        return None if self.margin is None else self.scores[:, None] + [-self.margin, self.margin]

    @property
    def truth(self) -> AnyArray | None:
        """The new bags' own labels in the terms of ``predictions``, if they are of that kind."""
        return None if (own := self.target.on(self.bags)) is None else own.strata

    @cached_property
    def test(self) -> Evaluation | None:
        """The external test, if the new bags have labels and every class is among them."""
        if (own := self.target.on(self.bags)) is None or own.lacks(self.target):
            return None
        if self.within is not None:
            own = replace(own, sites=sites_of(self.bags, self.within))
        if not own.can_score(folds := np.zeros((1, len(self.bags)), np.int64)):
            return None
        return Evaluation(
            "model",
            "On the new bags",
            "mixed",
            own,
            self.bags.ids,
            folds,
            self.scores[None],
            standardize=False,
            seconds=0.0,
            groups=grouping(self.bags, own.labels).groups,
            within=self.within,
        )

    def columns(self) -> dict[str, AnyArray]:
        """A table with a row for each new bag."""
        table = {"bag": self.bags.ids}
        table |= self.target.prediction_columns(self.scores, self.probabilities)
        if (intervals := self.intervals) is not None:
            table |= {"low": intervals[:, 0], "high": intervals[:, 1]}
        if self.bags.labels is not None:
            table["label"] = self.bags.labels
        if self.bags.events is not None:
            table["event"] = self.bags.events
        table["far from known bags"] = self.far
        table["nearest known bags"] = np.array(list(map("; ".join, self.known_ids[self.nearest])))
        rough = "approximate " * self.distance.approximate
        table[f"{rough}dissimilarity to nearest"] = self.dissimilarities[:, 0]
        if self.instance_scores is not None:
            table["most telling instances"] = np.array(self._telling(self.instance_scores))
        # There is a probability for each class, and they may be many.
        return dict(sorted(table.items(), key=lambda each: each[0].startswith("probability ")))

    def _telling(self, scores: Floats) -> list[str]:
        cells = []
        for rows in map(self.bags.rows, range(len(self.bags))):
            top = most_telling(scores[rows], _TELLING)
            named = instance_titles(self.bags, rows.start + top.rows[: top.ranked])
            if top.tied:
                named.append(f"({'then ' * bool(named)}{top.tied:,} with the same score)")
            cells.append("; ".join(named))
        return cells

    def summary(self) -> str:
        """The outcome in a sentence or two: the external test, or else what was predicted."""
        bags, truth, test = counted(len(self.bags), "new bag"), self.truth, self.test
        parts = [] if test is None else [f"{test.target.score_name} {test.score_text}"]
        if truth is not None and len(self.target.classes):
            parts.append(f"{(truth == self.predictions).sum():,} called rightly")
        if truth is not None and self.margin is not None:
            inside = (np.abs(truth - self.scores) <= self.margin).sum()
            parts.append(f"{counted(inside, 'label')} between low and high")
        if not parts:
            return f"{bags}: {self.target.tally(self.scores)}."
        brackets = "" if test is None else " In brackets: a 95% interval."
        return f"External test on {bags}: {', and '.join(parts)}.{brackets}"

    def cautions(self) -> list[str]:
        """A sentence for each reason to doubt the predictions, or the test."""
        bags, found = self.bags, []
        if self.far.any():
            found.append(
                f"Far from all known bags, so that the prediction is a guess: "
                f"{listed(bags.ids[self.far])}."
            )
        if self.margin is None and isinstance(self.target, Numeric):
            found.append(f"Intervals need {FEWEST_FOR_INTERVAL} known bags, or groups.")
        elif self.margin is not None and self.within and self.target.sites is not None:
            sites = sites_of(bags, self.within)
            if len(unknown := np.setdiff1d(sites, self.target.sites)):
                found.append(
                    f"No known bag has the {shortened(self.within)} {listed(unknown)}. If its "
                    "labels are higher or lower as a whole, low and high do not allow for that."
                )
        if bags.labels is not None and self.truth is None:
            found.append(
                f"The new bags' labels ({listed(bags.classes)}) are not all of a kind that the "
                "known bags have, so there is no test."
            )
        if self.seen.any() and self.truth is not None:
            found.append(
                "The test is not wholly external, as these are copies of a known bag, or have the "
                f"patient or group of one: {listed(bags.ids[self.seen])}."
            )
        return found

    def _headline(self) -> str:
        return " ".join([self.summary(), *self.cautions(), *self.notes])

    def _table(self) -> dict[str, AnyArray]:
        return self.columns()
