"""Another model's scores as they stand: their intervals, and their gap to a fitted method."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

import milviz
from benchmarks.simulation.claims import Claim
from benchmarks.simulation.cohorts import COHORTS, Cohort
from benchmarks.simulation.statistics.scores import _covers, _covers_chance, _evaluate
from milviz import Bags
from milviz.arrays import Floats
from milviz.evaluation.result import Evaluation
from milviz.evaluation.uncertainty import could_be_luck

_WEAK, _STRONG = 0.75, 2.0
_DRAWS_FOR_THE_TRUTH = 400
_CLASSES = {name: each for name, each in COHORTS.items() if each.shares}
_TWO_CLASSES = {name: each for name, each in _CLASSES.items() if len(each.shares) == 2}
_LINKED = {
    f"{name}, going with the label": replace(COHORTS[name], site_link=0.6)
    for name in ("a site of one bag", "numbered sites")
}


def _model(bags: Bags) -> Floats:
    """A model that knows where witnesses lie. It has seen no bag."""
    first, second = np.array([bag[:, :2].mean(axis=0) for bag in bags]).T
    if bags.label_type == "number":
        return np.asarray(first / 2 - 1)
    return np.asarray(first if len(bags.classes) == 2 else np.c_[second, -first - second, first])


@lru_cache(maxsize=10_000)
def _given(cohort: Cohort, seed: int, signal: float = 0.0, within: str | None = None) -> Evaluation:
    bags = cohort.draw(seed, signal)
    return milviz.scored(bags, _model(bags), within=within)


@lru_cache
def _true_score(cohort: Cohort) -> float:
    return float(np.mean([_given(cohort, s, _WEAK).score for s in range(_DRAWS_FOR_THE_TRUTH)]))


def _flip_is_named(cohort: Cohort, seed: int, signal: float) -> bool:
    bags = cohort.draw(seed, signal)
    return "worse than luck" in milviz.scored(bags, -_model(bags)).notes[-1]


def _calls_a_gap_real(cohort: Cohort, seed: int, signal: float) -> bool:
    """Against a method that is fitted on other features, which are noise."""
    bags = cohort.draw(seed)
    fitted = _evaluate(bags.replace(instances=bags.instances[:, 3:]))
    return not all(could_be_luck([_given(cohort, seed, signal), fitted]).values())


CLAIMS = [
    Claim("given: AUC on noise", lambda c, s: _given(c, s).score, 0.47, 0.53, _CLASSES, 400),
    Claim(
        "given: interval covers chance",
        lambda c, s: _covers_chance(_given(c, s)),
        *(0.93, 1, _CLASSES, 400),
    ),
    Claim(
        "given: interval covers chance within sites",
        lambda c, s: _covers_chance(_given(c, s, within="site")),
        *(0.93, 1, _LINKED, 400),
    ),
    Claim(
        "given: interval covers a weak signal's score",
        lambda c, s: _covers(_given(c, s, _WEAK).interval, _true_score(c)),
        *(0.93, 1, COHORTS, 200, 0),
    ),
    Claim(
        "given: noise is called flipped",
        lambda c, s: _flip_is_named(c, s, 0),
        *(0, 0.04, _TWO_CLASSES, 400),
    ),
    Claim(
        "given: a flipped model is named",
        lambda c, s: _flip_is_named(c, s, _STRONG),
        *(0.8, 1, _TWO_CLASSES, 50, 2),
    ),
    Claim(
        "given: gap called real on noise",
        lambda c, s: _calls_a_gap_real(c, s, 0),
        *(0, 0.07, _CLASSES, 100, 2),
    ),
    Claim(
        "given: large gap called real",
        lambda c, s: _calls_a_gap_real(c, s, 2 * _STRONG),
        *(0.6, 1, _CLASSES, 20, 1),
    ),
]
