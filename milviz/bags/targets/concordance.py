"""Scores that count the pairs of bags that are in the right order: the AUC and the C-index.

Only bags of one fold are paired, as different folds' models do not score on one scale.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from milviz.arrays import Bools, Floats, Ints
from milviz.bags.targets.base import Target, sharing
from milviz.bags.targets.doubt import Doubt


class Contest(NamedTuple):
    """The bags of one fold, or of one site in it, as rivals for one column of the scores."""

    repeat: int
    fold: int
    bags: Ints
    ahead: Floats
    """For each bag, how many of the others it should outscore."""
    behind: Floats
    weight: float
    """Its share of the fold's pairs. Every fold weighs the same."""


class Concordance(Target):
    """A subclass says which pairs have a right order, with ``rivals`` and ``wins``."""

    chance = 0.5

    def rivals(self, column: int, bags: Ints) -> tuple[Floats, Floats]:
        """For each of these bags, how many of them it should outscore, and how many outscore it."""
        raise NotImplementedError

    def wins(self, column: int, bags: Ints, scores: Floats) -> Floats:
        """For each of these bags, how many of its pairs the scores put right. A tie counts half."""
        raise NotImplementedError

    def contests(self, folds: Ints) -> list[list[Contest]]:
        """For each column of the scores, those that have a pair."""
        cells = [
            (repeat, fold, self.by_site(np.flatnonzero(of_bag == fold)))
            for repeat, of_bag in enumerate(folds)
            for fold in np.unique(of_bag).tolist()
        ]
        columns = range(int(np.prod(self.score_shape)))
        return [[each for cell in cells for each in self._contests(c, *cell)] for c in columns]

    def _contests(
        self, column: int, repeat: int, fold: int, sites: list[Ints]
    ) -> Iterator[Contest]:
        rivals = [self.rivals(column, bags) for bags in sites]
        pairs = sum(ahead.sum() for ahead, _ in rivals)
        for bags, (ahead, behind) in zip(sites, rivals, strict=True):
            if ahead.any():
                yield Contest(repeat, fold, bags, ahead, behind, float(ahead.sum() / pairs))

    def scored(self, folds: Ints) -> Bools:
        scored = np.zeros(len(folds), dtype=bool)
        for contests in self.contests(folds[None]):
            scored |= np.isin(folds, [each.fold for each in contests])
        return scored

    def can_score(self, folds: Ints) -> bool:
        return all(self.contests(folds))

    def score(self, scores: Floats, folds: Ints) -> float:
        return float(self.column_scores(scores, folds).mean())

    def column_scores(self, scores: Floats, folds: Ints) -> Floats:
        return np.array([_mean(played) for played in self._played(scores, folds)])

    def fold_scores(self, scores: Floats, folds: Ints) -> Floats:
        sums, weights = np.zeros((2, len(folds), folds.max() + 1))
        for played in self._played(scores, folds):
            for each, wins in played:
                sums[each.repeat, each.fold] += each.weight * _share(each, wins)
                weights[each.repeat, each.fold] += each.weight
        return np.where(weights, sums / np.where(weights, weights, 1), np.nan)

    def influence(self, scores: Floats, folds: Ints) -> Floats:
        """DeLong's: how many more of its pairs than usual each bag wins."""
        found, columns = np.zeros(len(self.labels)), self._played(scores, folds)
        for played in columns:
            usual, total = _mean(played), len(columns) * sum(each.weight for each, _ in played)
            for each, wins in played:
                excess = wins - usual * (each.ahead + each.behind)
                found[each.bags] += excess * each.weight / (total * each.ahead.sum())
        return found

    def _played(self, scores: Floats, folds: Ints) -> list[list[tuple[Contest, Floats]]]:
        scores = np.atleast_3d(scores)
        return [
            [(e, self.wins(column, e.bags, scores[e.repeat, e.bags, column])) for e in contests]
            for column, contests in enumerate(self.contests(folds))
        ]

    def chance_band(self, folds: Ints, units: Ints) -> tuple[float, float]:
        return doubt_of(self.contests(folds), folds, units).chance_band()

    def interval(self, scores: Floats, folds: Ints, units: Ints) -> tuple[float, float]:
        doubt = doubt_of(self.contests(folds), folds, units)
        return doubt.interval(self.score(scores, folds), self.influence(scores, folds))

    def gap_from_luck(
        self, best: Floats, other: Floats, folds: Ints, units: Ints, risk: float
    ) -> float:
        gaps = self.influence(best, folds) - self.influence(other, folds)
        doubt = doubt_of(self.contests(folds), folds, units)
        return doubt.gap_from_luck(self.score(other, folds), gaps, risk)


def doubt_of(columns: list[list[Contest]], folds: Ints, units: Ints) -> Doubt:
    pulls, of_pairs = np.zeros((len(columns), len(units))), np.zeros(len(columns))
    for column, contests in enumerate(columns):
        total = sum(each.weight for each in contests)
        for each in contests:
            of_a_pair = each.weight / total / each.ahead.sum()
            pulls[column, each.bags] += of_a_pair * (each.ahead - each.behind)
            of_pairs[column] += of_a_pair * each.weight / total
    return Doubt.of(pulls, of_pairs, units, is_shared=sharing(folds) > 1)


def _share(contest: Contest, wins: Floats) -> float:
    # Each pair is counted for both of its bags.
    return float(wins.sum() / (2 * contest.ahead.sum()))


def _mean(played: list[tuple[Contest, Floats]]) -> float:
    weights = [each.weight for each, _ in played]
    return float(np.average([_share(*each) for each in played], weights=weights))
