"""`rare` picks the best of thousands of instances, and must still find nothing in noise."""

from dataclasses import replace
from functools import lru_cache

import milviz
from benchmarks.simulation.claims import Claim, among
from benchmarks.simulation.cohorts import Cohort
from milviz.evaluation.result import Evaluation

_FEW = among("a rare class")
_MANY = {
    **among("three classes", "several bags a patient", "a site of one bag"),
    "bags of 100 to 200": Cohort(40, sizes=(100, 200)),
}


@lru_cache(maxsize=1_000)
def _result(cohort: Cohort, seed: int, signal: float = 0.0) -> Evaluation:
    return milviz.evaluate(cohort.draw(seed, signal), "rare", None, 1, 3, seed, n_jobs=1)


def _is_above_chance(cohort: Cohort, seed: int) -> bool:
    result = _result(cohort, seed)
    return bool(result.score > result.chance_band[1])


def _with_witnesses(cohort: Cohort, seed: int) -> float:
    return _result(replace(cohort, witness_share=0.005), seed, signal=2).score


CLAIMS = [
    Claim(
        "rare: AUC on noise",
        lambda cohort, seed: _result(cohort, seed).score,
        *(0.46, 0.54, _MANY | _FEW),
        quick_draws=3,
    ),
    Claim(
        "rare: noise is above the chance band",
        _is_above_chance,
        most=0.06,
        cohorts=_MANY | _FEW,
        quick_draws=3,
    ),
    Claim("rare: AUC with one witness a bag", _with_witnesses, 0.9, 1, _MANY, 20, 2),
    # Its training bags hold only four witnesses.
    Claim("rare: AUC with one witness a bag", _with_witnesses, 0.6, 1, _FEW, 20, 2),
]
