"""Neighbourhoods show how cells are arranged, and show nothing where all are arranged alike."""

from dataclasses import replace
from functools import partial

import numpy as np

import milviz
from benchmarks.simulation.claims import Claim, among
from benchmarks.simulation.cohorts import Cohort

_TISSUES = {
    "40 bags": Cohort(40, sizes=(100, 200)),
    "bags of 30 to 400": Cohort(40, sizes=(30, 400)),
    "several bags a patient": Cohort(30, sizes=(60, 120), bags_a_patient=(1, 3)),
}
_UNEQUAL = among("bags of 3 to 400", "several bags a patient")


def tissue(cohort: Cohort, seed: int, *, is_planted: bool) -> milviz.Bags:
    """A cell's type is a coin's toss. If planted, a tumour has the two types on two sides."""
    bags, random = cohort.draw(seed), np.random.default_rng([seed, 1])
    places = random.uniform(0, 500, (bags.n_instances, 2))
    is_t = np.zeros(bags.n_instances, dtype=bool)
    for at, label in enumerate(np.asarray(bags.labels)):
        rows, size = bags.rows(at), bags.sizes[at]
        is_apart = is_planted and label == "tumour"
        ranks = places[rows, 0].argsort().argsort() if is_apart else random.permutation(size)
        is_t[rows] = ranks < random.binomial(size, 0.5)
    return bags.replace(
        instances=np.c_[~is_t, is_t],
        coordinates=places,
        instance_metadata={"phenotype": np.where(is_t, "T", "B")},
    )


def _auc(cohort: Cohort, seed: int, *, is_planted: bool, around: bool = True) -> float:
    bags = tissue(cohort, seed, is_planted=is_planted)
    bags = milviz.neighbourhoods(bags, of="phenotype") if around else bags
    return milviz.evaluate(bags, "kinds", None, 1, 3, seed, n_jobs=1).score


def _finds_a_niche(cohort: Cohort, seed: int, *, is_planted: bool) -> bool:
    bags = milviz.neighbourhoods(tissue(cohort, seed, is_planted=is_planted), of="phenotype")
    return bool((milviz.instance_kinds(bags, random_state=seed).to_frame()["p"] < 0.05).any())


SMALLER = replace(_TISSUES["40 bags"], shares=(0.75, 0.25), last_class_sizes=(20, 40))
CLAIMS = [
    Claim(
        "AUC of neighbourhoods on mixed against segregated tissue",
        partial(_auc, is_planted=True),
        least=0.95,
        cohorts=_TISSUES,
        draws=10,
        quick_draws=2,
    ),
    Claim(
        "AUC without neighbourhoods on mixed against segregated tissue",
        partial(_auc, is_planted=True, around=False),
        most=0.6,
        cohorts={"40 bags": _TISSUES["40 bags"]},
        draws=10,
        quick_draws=0,
    ),
    Claim(
        "AUC of neighbourhoods where all tissue is mixed",
        partial(_auc, is_planted=False),
        0.44,
        0.56,
        _UNEQUAL,
        draws=20,
        quick_draws=4,
    ),
    Claim(
        "neighbourhoods that give a niche that differs, where all tissue is mixed",
        partial(_finds_a_niche, is_planted=False),
        most=0.075,
        cohorts=_UNEQUAL | {"a class with smaller bags": SMALLER},
        draws=40,
        quick_draws=3,
    ),
    Claim(
        "neighbourhoods that give a niche that differs, in segregated tissue",
        partial(_finds_a_niche, is_planted=True),
        least=0.95,
        cohorts=_TISSUES,
        draws=10,
        quick_draws=0,
    ),
]
