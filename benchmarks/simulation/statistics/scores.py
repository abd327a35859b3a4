"""Cross-validated scores, their intervals and chance bands, and the gaps between methods."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

import milviz
from benchmarks.simulation.claims import Claim, among
from benchmarks.simulation.cohorts import COHORTS, Cohort
from milviz import Bags
from milviz.evaluation.result import Evaluation
from milviz.evaluation.uncertainty import could_be_luck

_WEAK, _STRONG = 0.75, 2.0
_DRAWS_FOR_THE_TRUTH = 200
_CLASSES = {name: each for name, each in COHORTS.items() if each.shares}
# Bags' sizes are a real signal there, which a method may use.
_NO_SIGNAL = {name: each for name, each in COHORTS.items() if not each.last_class_sizes}
_SITES = {
    **among("a site of one bag", "numbered sites"),
    "sites that go with the label": replace(COHORTS["a site of one bag"], site_link=0.5),
}


def _evaluate(bags: Bags, method: str = "", **options: str) -> Evaluation:
    """A linear method varies the most from one training set to another."""
    method = method or ("summary_ridge" if bags.labels.dtype.kind == "f" else "lda_mean")  # type: ignore[union-attr]
    return milviz.evaluate(bags, method, repeats=2, folds=5, n_jobs=1, **options)  # type: ignore[arg-type]


@lru_cache(maxsize=10_000)
def _result(cohort: Cohort, seed: int, signal: float = 0.0, method: str = "") -> Evaluation:
    return _evaluate(cohort.draw(seed, signal), method)


@lru_cache(maxsize=2_000)
def _held_out(cohort: Cohort, seed: int, signal: float = 0.0) -> Evaluation:
    return _evaluate(cohort.draw(seed, signal), hold_out="site")


def _covers(ends: tuple[float, float], value: float) -> bool:
    return bool(ends[0] <= value <= ends[1])


def _covers_chance(result: Evaluation) -> bool:
    return _covers(result.interval, result.target.chance)


def _stays_in_band(result: Evaluation) -> bool:
    return _covers(result.chance_band, result.score)


@lru_cache
def _true_score(cohort: Cohort) -> float:
    return float(np.mean([_result(cohort, s, _WEAK).score for s in range(_DRAWS_FOR_THE_TRUTH)]))


def _calls_a_gap_real(cohort: Cohort, seed: int, signals: tuple[float, float]) -> bool:
    """Two methods that see three features each, the first of them with this much signal."""
    results = []
    for at, signal in enumerate(signals):
        bags = cohort.draw(seed)
        witnessed = cohort.draw(seed, signal).instances[:, 0] - bags.instances[:, 0]
        seen = bags.instances[:, 3 * at : 3 * at + 3] + np.outer(witnessed, [1, 0, 0])
        results.append(replace(_evaluate(bags.replace(instances=seen)), method=str(at)))
    return not all(could_be_luck(results).values())


CLAIMS = [
    Claim("AUC on noise", lambda c, s: _result(c, s).score, 0.47, 0.53, _CLASSES, 400),
    Claim(
        "AUC on noise, by nearest bags",
        lambda c, s: _result(c, s, method="mean_min+knnd").score,
        *(0.46, 0.54, among("several bags a patient", "copies", "three classes"), 400),
    ),
    Claim("R² on noise", lambda c, s: _result(c, s).score, -1, 0, among("a number"), 400),
    Claim("score with a signal", lambda c, s: _result(c, s, _STRONG).score, 0.6, quick_draws=3),
    Claim("interval covers chance", lambda c, s: _covers_chance(_result(c, s)), 0.93, draws=400),
    Claim(
        "interval covers chance, by nearest bags",
        lambda c, s: _covers_chance(_result(c, s, method="mean_min+knnd")),
        *(0.93, 1, among("several bags a patient", "copies", "three classes", "a number"), 400),
    ),
    Claim(
        "noise in chance band", lambda c, s: _stays_in_band(_result(c, s)), 0.93, 1, _NO_SIGNAL, 400
    ),
    Claim(
        "interval covers a weak signal's score",
        lambda c, s: _covers(_result(c, s, _WEAK).interval, _true_score(c)),
        *(0.93, 1, COHORTS, _DRAWS_FOR_THE_TRUTH, 0),
    ),
    Claim(
        "interval shows a strong signal",
        lambda c, s: not _covers_chance(_result(c, s, _STRONG)),
        least=0.8,
        quick_draws=3,
    ),
    Claim("held-out AUC on noise", lambda c, s: _held_out(c, s).score, 0.47, 0.53, _SITES, 400),
    Claim(
        "held-out interval covers chance",
        lambda c, s: _covers_chance(_held_out(c, s)),
        0.93,
        1,
        _SITES,
        400,
    ),
    Claim(
        "held-out noise in chance band",
        lambda c, s: _stays_in_band(_held_out(c, s)),
        0.93,
        1,
        _SITES,
        400,
    ),
    Claim(
        "held-out AUC with a signal",
        lambda c, s: _held_out(c, s, _STRONG).score,
        0.8,
        1,
        _SITES,
        quick_draws=3,
    ),
    Claim(
        "gap called real on noise",
        lambda c, s: _calls_a_gap_real(c, s, (0, 0)),
        most=0.07,
        draws=200,
        quick_draws=4,
    ),
    Claim(
        "gap called real between equal methods",
        lambda c, s: _calls_a_gap_real(c, s, (_WEAK, _WEAK)),
        most=0.07,
        draws=200,
        quick_draws=0,
    ),
    Claim(
        "large gap called real",
        lambda c, s: _calls_a_gap_real(c, s, (2 * _STRONG, 0)),
        least=0.8,
        cohorts={
            name: each
            for name, each in COHORTS.items()
            if name not in ("a rare class", "three classes")
        },
        quick_draws=3,
    ),
]
