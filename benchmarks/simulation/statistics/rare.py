"""`rare` picks the best of thousands of instances, and must still find nothing in noise."""

from dataclasses import replace
from functools import lru_cache

import milviz
from benchmarks.simulation.claims import Claim, among
from benchmarks.simulation.cohorts import Cohort
from milviz.evaluation.result import Evaluation

_AWKWARD = among("three classes", "several bags a patient", "a rare class", "a site of one bag")
_LARGE = {"bags of 100 to 200": Cohort(40, sizes=(100, 200))}


@lru_cache(maxsize=1_000)
def _result(cohort: Cohort, seed: int, signal: float = 0.0) -> Evaluation:
    return milviz.evaluate(cohort.draw(seed, signal), "rare", None, 1, 3, seed, n_jobs=1)


def _is_above_chance(cohort: Cohort, seed: int) -> bool:
    result = _result(cohort, seed)
    return bool(result.score > result.chance_band[1])


CLAIMS = [
    Claim(
        "rare: AUC on noise",
        lambda cohort, seed: _result(cohort, seed).score,
        *(0.46, 0.54, _AWKWARD | _LARGE),
        quick_draws=4,
    ),
    Claim(
        "rare: noise is above the chance band",
        _is_above_chance,
        most=0.06,
        cohorts=_AWKWARD | _LARGE,
        quick_draws=4,
    ),
    Claim(
        "rare: AUC with one witness a bag",
        lambda cohort, seed: _result(cohort, seed, signal=2).score,
        least=0.9,
        cohorts={n: replace(c, witness_share=0.005) for n, c in (_AWKWARD | _LARGE).items()},
        draws=20,
        quick_draws=2,
    ),
]
