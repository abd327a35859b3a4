"""Scores within sites, what bags add to a column, and survival."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

import milviz
from benchmarks.simulation.claims import Claim, among
from benchmarks.simulation.cohorts import COHORTS, Cohort
from milviz import Bags
from milviz.evaluation.added_value import AddedValue
from milviz.evaluation.result import Evaluation

_QUICK: dict[str, Any] = {"repeats": 1, "folds": 5, "n_jobs": 1}
_FOUR = Cohort(140, sites=(0.25,) * 4, site_shift=1, site_link=0.6)
_LINKED = {
    "four sites that differ in prevalence": _FOUR,
    "the same, with a site of one bag": replace(_FOUR, sites=(0.34, 0.33, 0.33, 0)),
    "the same, with several bags a patient": replace(_FOUR, patients=60, bags_a_patient=(1, 4)),
    "the same, with three classes": replace(_FOUR, shares=(0.5, 0.3, 0.2)),
}
_TIMED = {
    "60 bags": COHORTS["a number"],
    "bags of 3 to 400": Cohort(shares=(), sizes=(3, 400)),
    "several bags a patient": Cohort(40, (), bags_a_patient=(1, 6), individuality=1),
    "sites that differ in follow-up": Cohort(120, (), sites=(0.34, 0.33, 0.33, 0), site_shift=2),
}
_WITH_COLUMNS = among("40 bags", "200 bags", "several bags a patient", "three classes", "a number")


@lru_cache(maxsize=2_000)
def _within(cohort: Cohort, seed: int, signal: float = 0.0) -> Evaluation:
    return milviz.evaluate(cohort.draw(seed, signal), "lda_mean", within="site", **_QUICK)


def _with_times(bags: Bags, seed: int) -> Bags:
    """The numeric label is the log of the hazard. Each site follows its patients twice as long."""
    random = np.random.default_rng([seed, 1])
    risks, patient = np.unique(np.asarray(bags.labels), return_inverse=True)
    ends = random.exponential(np.exp(-risks))[patient]
    site = np.unique(bags.metadata.get("site", np.zeros(len(bags))), return_inverse=True)[1]
    followed = random.uniform(0.2, 2, len(risks))[patient] * 2.0 ** (site - site.mean())
    return bags.replace(labels=np.minimum(ends, followed), events=ends <= followed)


@lru_cache(maxsize=2_000)
def _survival(cohort: Cohort, seed: int, signal: float = 0.0) -> Evaluation:
    return milviz.evaluate(_with_times(cohort.draw(seed, signal), seed), "summary_ridge", **_QUICK)


def _added(cohort: Cohort, seed: int, *, repeats_column: bool) -> AddedValue:
    """A marker goes with the label. The bags hold a noisy copy of it, or a signal of their own."""
    bags = cohort.draw(seed, 0.0 if repeats_column else 2.0)
    codes = np.unique(np.asarray(bags.labels), return_inverse=True)[1]
    patient = np.unique(bags.metadata.get("MRN", bags.ids), return_inverse=True)[1]
    noise = np.random.default_rng([seed, 1]).normal(size=len(bags))[patient]
    marker = 0.5 * (codes / codes.std() if cohort.shares else np.asarray(bags.labels)) + noise
    copy = np.outer(marker[bags.bag_of_instance], np.arange(bags.n_features) == 3)
    bags = bags.replace(
        instances=bags.instances + 3 * copy, metadata={**bags.metadata, "marker": marker}
    )
    return milviz.added_value(bags, "summary_ridge", ["marker"], **_QUICK)


def _has(ends: tuple[float, float], value: float) -> bool:
    return bool(ends[0] <= value <= ends[1])


CLAIMS = [
    Claim("within sites: AUC on noise", lambda c, s: _within(c, s).score, 0.47, 0.53, _LINKED, 400),
    Claim(
        "within sites: interval covers chance",
        lambda c, s: _has(_within(c, s).interval, 0.5),
        0.93,
        1,
        _LINKED,
        400,
    ),
    Claim(
        "within sites: AUC with a signal",
        lambda c, s: _within(c, s, 2).score,
        0.85,
        1,
        _LINKED,
        50,
        3,
    ),
    Claim(
        "survival: C-index on noise", lambda c, s: _survival(c, s).score, 0.47, 0.53, _TIMED, 400
    ),
    Claim(
        "survival: interval covers chance",
        lambda c, s: _has(_survival(c, s).interval, 0.5),
        0.93,
        1,
        _TIMED,
        400,
    ),
    Claim(
        "survival: noise in chance band",
        lambda c, s: _has(_survival(c, s).chance_band, _survival(c, s).score),
        0.93,
        1,
        _TIMED,
        400,
    ),
    Claim(
        "survival: log-rank p under 0.05 on noise",
        lambda c, s: milviz.risk_groups(_survival(c, s)).p < 0.05,
        0,
        0.07,
        _TIMED,
        400,
    ),
    Claim(
        "survival: C-index with a signal",
        lambda c, s: _survival(c, s, 2).score,
        0.62,
        1,
        _TIMED,
        50,
        3,
    ),
    Claim(
        "added value: interval covers zero when the bags repeat a column",
        lambda c, s: _has(_added(c, s, repeats_column=True).interval, 0),
        *(0.93, 1, _WITH_COLUMNS, 200, 4),
    ),
    Claim(
        "added value: a signal of the bags' own is shown",
        lambda c, s: _added(c, s, repeats_column=False).interval[0] > 0,
        *(0.8, 1, among("200 bags", "three classes", "a number"), 50, 3),
    ),
]
