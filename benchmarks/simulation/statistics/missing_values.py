"""Missing cells are filled from the training bags: they make no signal, and hide little of one."""

from functools import partial

import numpy as np

import milviz
from benchmarks.simulation.claims import Claim, among
from benchmarks.simulation.cohorts import Cohort

_MISSING_SHARE = 0.3
_COHORTS = among("40 bags", "bags of 3 to 400", "three classes")


def _with_gaps(bags: milviz.Bags, seed: int) -> milviz.Bags:
    """As ``load`` gives them with ``missing="impute"``."""
    gaps = np.random.default_rng(seed).random(bags.instances.shape) < _MISSING_SHARE
    medians = np.nanmedian(np.where(gaps, np.nan, bags.instances), axis=0)
    return bags.replace(instances=np.where(gaps, medians, bags.instances), imputed=gaps)


def _score(signal: float, cohort: Cohort, seed: int) -> float:
    bags = _with_gaps(cohort.draw(seed, signal), seed)
    return milviz.evaluate(bags, "lda_mean", None, 1, 5, seed, n_jobs=1).score


def _sway_of_other_new_bags(cohort: Cohort, seed: int) -> float:
    """How far a new bag's score moves when it is read beside other new bags, and not alone."""
    model = milviz.fit(_with_gaps(cohort.draw(seed, 1), seed), "lda_mean")
    new = cohort.draw(seed + 10_000, 1)
    new = new[np.argsort(-new.sizes)]
    alone, together = (model.scores(_with_gaps(each, seed))[0] for each in (new[:1], new))
    return float(np.abs(alone - together).max())


_claim = partial(Claim, cohorts=_COHORTS, draws=40, quick_draws=3)
CLAIMS = [
    _claim("missing cells: AUC with no signal", partial(_score, 0), 0.45, 0.55),
    _claim("missing cells: AUC with a signal", partial(_score, 2), 0.8),
    _claim("missing cells: sway of other new bags", _sway_of_other_new_bags, most=1e-9),
]
