"""Retrieval's scores and their spreads, and what a mark does to a search."""

from functools import cache, partial
from typing import Any

import numpy as np

import milviz
from benchmarks.marks import effects
from benchmarks.simulation.claims import Claim, among
from benchmarks.simulation.cohorts import Cohort
from milviz.evaluation.prototypes import Study, study_prototypes
from milviz.retrieval.scores import RetrievalResult

_WITH_CLASSES = among(
    "40 bags", "several bags a patient", "copies", "a rare class", "three classes"
)
# A bag's size shows in its nearest instances, so it is a signal where it goes with the class.
_NO_SIGNAL = _WITH_CLASSES | among("a site of one bag", "bags of 3 to 400")
_FOR_MARKS = among("a site of one bag", "several bags a patient", "three classes")
_ENCODER: dict[str, Any] = {"n_prototypes": 4, "recipe": "paper", "max_iter": 15}


@cache
def _result(method: str, signal: float, cohort: Cohort, seed: int) -> RetrievalResult:
    bags = cohort.draw(seed, signal)
    return milviz.evaluate_retrieval(
        bags, method, repeats=2, random_state=seed, protocol="halves", n_jobs=1, **_ENCODER
    )


def _above_chance(score: str, method: str, signal: float, cohort: Cohort, seed: int) -> float:
    result = _result(method, signal, cohort, seed)
    if score == "MAP":
        return result.mean_average_precision - result.chance_average_precision
    return result.precision_at_10 - result.chance_precision


def _spread_foretells(cohort: Cohort, seed: int) -> bool:
    """Whether one more split of the same bags falls in the 95% range that five repeats give."""
    run = partial(milviz.evaluate_retrieval, cohort.draw(seed, 0.5), "mean_min", protocol="halves")
    five, other = run(repeats=5, random_state=seed), run(repeats=1, random_state=seed + 10_000)
    # Student's t for four degrees of freedom, times √(1 + 1/5).
    reach = 3.04 * five.mean_average_precision_sd
    return abs(other.mean_average_precision - five.mean_average_precision) <= reach


@cache
def _study(cohort: Cohort, seed: int) -> Study:
    encoder = milviz.PrototypeEncoder(random_state=seed, **_ENCODER)
    return study_prototypes(cohort.draw(seed, 0.6), encoder)


@cache
def _effects(by: str, kind: str, cohort: Cohort, seed: int) -> np.ndarray:
    marks = f"{kind} Not", f"{kind} Similar"
    found = [each for mark in marks for each in effects(_study(cohort, seed), by, mark)]
    return np.array(found or [(0, 0)])


def _gain(by: str, cohort: Cohort, seed: int) -> float:
    return float(_effects(by, "right", cohort, seed)[:, 0].mean())


def _harmed(by: str, cohort: Cohort, seed: int) -> float:
    return float((_effects(by, "right", cohort, seed)[:, 0] < 0).mean())


def _loss(by: str, cohort: Cohort, seed: int) -> float:
    return float(-_effects(by, "wrong", cohort, seed)[:, 0].mean())


_SCORES = [
    Claim(
        f"retrieval by {method}: {score} above chance, with {name}",
        partial(_above_chance, score, method, signal),
        least,
        most,
        cohorts,
        draws=20,
        quick_draws=6,
    )
    for method in ("mean_min", "linked")
    for score in ("MAP", "Prec@10")
    for name, signal, least, most, cohorts in (
        ("no signal", 0, -0.04, 0.04, _NO_SIGNAL),
        ("a signal", 1.5, 0.03, 1, among("several bags a patient", "copies", "three classes")),
    )
]
_MARKS = [
    Claim(
        f"retrieval by {by}: {name}",
        partial(trial, by),
        least,
        most,
        _FOR_MARKS,
        draws=8,
        quick_draws=2,
    )
    for by in ("linked", "after", "mean_min")
    for name, trial, least, most in (
        ("hits of ten that a right mark gains", _gain, 0.01, np.inf),
        ("share of queries that a right mark harms", _harmed, 0, 0.05),
        ("hits of ten that a wrong mark loses", _loss, -np.inf, 1.5),
    )
]
CLAIMS = [
    *_SCORES,
    *_MARKS,
    Claim(
        "retrieval: the SD of the repeats foretells another split",
        _spread_foretells,
        0.9,
        cohorts=among("40 bags", "several bags a patient"),
        draws=60,
        quick_draws=4,
    ),
]
