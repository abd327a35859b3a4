"""The interval of a predicted number holds 19 in 20 new bags' labels, and is not idly wide."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import milviz
from benchmarks.simulation.claims import Claim
from benchmarks.simulation.cohorts import Cohort
from milviz.prediction.result import Prediction

_NUMBER = Cohort(shares=())
_SITES = replace(_NUMBER, patients=90, sites=(0.34, 0.33, 0.33, 0), site_shift=1, site_link=0.6)
_COHORTS = {
    "20 bags": replace(_NUMBER, patients=20),
    "120 bags": replace(_NUMBER, patients=120),
    "bags of 3 to 400": replace(_NUMBER, sizes=(3, 400)),
    "several bags a patient": replace(_NUMBER, patients=40, bags_a_patient=(1, 6), individuality=1),
    "copies": replace(_NUMBER, copies=0.7),
    "within sites that differ in their labels": _SITES,
    "within sites, with several bags a patient": replace(_SITES, bags_a_patient=(1, 4)),
}


def _predicted(signal: float, method: str, cohort: Cohort, seed: int) -> Prediction:
    """One draw is halved by patient, so that new bags come from the same sites."""
    bags = replace(cohort, patients=2 * cohort.patients).draw(seed, signal)
    patients = np.unique(np.asarray(bags.labels), return_inverse=True)[1]
    is_new = np.random.default_rng(seed).permutation(patients.max() + 1)[patients] % 2 == 0
    known, within = bags[~is_new], "site" if cohort.sites else None
    model = milviz.fit(known, method, within=within, n_jobs=1)
    return milviz.predict(model, known, bags[is_new], n_jobs=1)


def _coverage(signal: float, method: str, cohort: Cohort, seed: int) -> float:
    table = _predicted(signal, method, cohort, seed).columns()
    return float(np.mean((table["low"] <= table["label"]) & (table["label"] <= table["high"])))


def _width(cohort: Cohort, seed: int) -> float:
    """As a share of the width that knowing only the labels' distribution gives."""
    table = _predicted(2, _RIDGE, cohort, seed).columns()
    return float(np.mean(table["high"] - table["low"]) / (2 * 1.96 * table["label"].std()))


_HELD: dict[str, Any] = {"least": 0.94, "most": 0.98, "draws": 40, "quick_draws": 3}
_OF_PATIENTS = {name: each for name, each in _COHORTS.items() if "a patient" in name}
# Nearest neighbours would make far too much of a patient's other bags. Ridge learns the signal.
_NEAREST, _RIDGE = "mean_min+knn", "summary_ridge"
CLAIMS = [
    Claim(
        f"labels in a predicted interval, {case}",
        partial(_coverage, signal, method),
        cohorts=cohorts,
        **_HELD,
    )
    for case, signal, method, cohorts in (
        ("by nearest bags", 2, _NEAREST, _COHORTS),
        ("on noise", 0, _NEAREST, _OF_PATIENTS),
        ("by ridge", 2, _RIDGE, _OF_PATIENTS),
    )
]
CLAIMS.append(Claim("width of an interval by ridge", _width, 0, 0.75, {"60 bags": _NUMBER}, 10, 2))
