"""The user's own types and measurements: false findings, planted ones, and the intervals."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.special import ndtri

import milviz
from benchmarks.simulation.claims import Claim, among
from benchmarks.simulation.cohorts import COHORTS, Cohort
from benchmarks.simulation.statistics.answers import _LINKED, _TIMED, _with_times
from benchmarks.simulation.statistics.inspection import _UNEQUAL
from milviz import Bags
from milviz.inspection.differences import Differences

_SHUFFLES, _RARE = 99, 0.06
_LARGE = "a class with smaller bags"
_ALL = {name: each for name, each in (COHORTS | _UNEQUAL | _LINKED).items() if name != _LARGE}
_ALL |= {_LARGE: replace(COHORTS[_LARGE], sizes=(100, 150))}
_CLASSES = {name: each for name, each in _ALL.items() if each.shares and not each.sites}
# Bags of 3 to 6 seldom hold the rare type, nor do the few patients of a rare class.
_CLEAR = among("200 bags", "bags of 3 to 400", "a site of one bag", "three classes", "a number")


def _outcomes(bags: Bags) -> np.ndarray:
    """For each instance: whether it is of a tumour, or its bag's number in SDs."""
    labels = np.asarray(bags.labels)
    each = labels == "tumour" if labels.dtype.kind == "U" else labels / labels.std()
    return np.asarray(each[bags.bag_of_instance], dtype=float)


def _typed(cohort: Cohort, seed: int, ratio: float = 1, shift: float = 0) -> Bags:
    """Three types, of which the last is rare, and four features, of which two are skewed.

    With the outcome, the rare type is ``ratio`` times as common, and type 0 has a ``shift`` in f1.
    The types follow two more features, so that a patient has shares of their own, as copies do.
    """
    bags = cohort.draw(seed)
    values, outcomes = np.array(bags.instances), _outcomes(bags)
    cuts = ndtri(np.minimum(_RARE * ratio**outcomes, 0.9)) * np.hypot(1, cohort.individuality)
    types = np.where(values[:, 5] < cuts, 2, values[:, 4] > 0)
    values[:, 0] += shift * outcomes * (types == 0)
    values[:, 2:4] = np.exp(values[:, 2:4])
    return bags.replace(instances=values[:, :4], instance_metadata={"type": types})


def _within(cohort: Cohort) -> str | None:
    return "site" if cohort.sites else None


@lru_cache(maxsize=4096)
def _types(cohort: Cohort, seed: int, ratio: float) -> Differences:
    bags = _typed(cohort, seed, ratio)
    return milviz.instance_kinds(bags, by="type", within=_within(cohort), permutations=_SHUFFLES)


@lru_cache(maxsize=4096)
def _features(cohort: Cohort, seed: int, shift: float) -> Differences:
    """Which patients have the rare type goes with the label, whatever the shift."""
    bags = _typed(cohort, seed, 3, shift)
    return milviz.feature_differences(bags, "type", within=_within(cohort), permutations=_SHUFFLES)


def _covers(found: Differences, row: int, truth: float) -> bool:
    """``truth`` is of tumours against any other class, or of a number."""
    if found.classes:
        one, other = (found.classes[side] == "tumour" for side in found.sides[:, row])
        truth *= one - other
    return bool(found.low[row] <= truth <= found.high[row])


def _one_of_thousands(cohort: Cohort, seed: int, shift: float) -> list[int]:
    bags, random = cohort.draw(seed), np.random.default_rng([seed, 1])
    values = random.poisson(random.lognormal(-1, 1.5, 2000), (bags.n_instances, 2000)).astype(float)
    values[:, 0] = bags.instances[:, 0] + shift * _outcomes(bags)
    found = milviz.feature_differences(bags.replace(instances=values), permutations=_SHUFFLES)
    return list(found.differing)


def _a_time_shows(cohort: Cohort, seed: int) -> bool:
    bags = _with_times(_typed(cohort, seed), seed)
    return len(milviz.feature_differences(bags, "type", permutations=_SHUFFLES).differing) > 0


def _before_and_after(cohort: Cohort, seed: int, shift: float) -> list[int]:
    """A patient's smaller bags are the tumours."""
    bags = _typed(cohort, seed)
    labels = np.where(bags.sizes < np.median(bags.sizes), "tumour", "normal")
    bags = bags.replace(labels=labels, groups=bags.metadata["MRN"])
    values = bags.instances + np.outer(_outcomes(bags), [shift, 0, 0, 0])
    found = milviz.feature_differences(bags.replace(instances=values), permutations=_SHUFFLES)
    return list(found.differing)


_PAIRED = {"two bags a patient": Cohort(40, sizes=(4, 100), bags_a_patient=(2, 2), individuality=1)}
_WIDE = among("40 bags", "three classes") | {"small bags": _UNEQUAL["a class with bags of 3 to 6"]}
# The stated 5% and 95%, with two standard errors of a rate over the draws.
_SELDOM, _USUALLY, _DRAWS = 0.085, 0.915, 150

CLAIMS = [
    Claim(
        "own types: one differs, on noise",
        lambda c, s: len(_types(c, s, 1).differing) > 0,
        *(0, _SELDOM, _ALL, _DRAWS),
    ),
    Claim(
        "own types: the interval holds a ratio of 1",
        lambda c, s: _covers(_types(c, s, 1), 2, 0),
        *(_USUALLY, 1, _ALL, _DRAWS, 3),
    ),
    Claim(
        "own types: the interval holds a ratio of 4",
        lambda c, s: _covers(_types(c, s, 4), 2, 2),
        *(_USUALLY, 1, _CLASSES, _DRAWS, 3),
    ),
    Claim(
        "own types: a planted one differs",
        lambda c, s: 2 in _types(c, s, 4).differing,
        *(0.9, 1, _CLEAR, 20, 3),
    ),
    Claim(
        "measurements: one differs, on noise",
        lambda c, s: len(_features(c, s, 0).differing) > 0,
        *(0, _SELDOM, {name: each for name, each in _ALL.items() if name not in _LINKED}, _DRAWS),
    ),
    # These cohorts share their luck, and their first 150 draws give up to 8.7%.
    Claim(
        "measurements: one differs within sites that differ in prevalence, on noise",
        lambda c, s: len(_features(c, s, 0).differing) > 0,
        *(0, 0.067, _LINKED, 650),
    ),
    Claim(
        "measurements: the interval holds the effect",
        lambda c, s: _covers(_features(c, s, 0), 0, 0),
        *(_USUALLY, 1, _ALL, _DRAWS, 3),
    ),
    Claim(
        "measurements: the interval holds a planted effect",
        lambda c, s: _covers(_features(c, s, 1.5), 0, 1.5),
        *(_USUALLY, 1, _CLEAR, _DRAWS, 3),
    ),
    Claim(
        "measurements: a planted one differs",
        lambda c, s: 0 in _features(c, s, 1.5).differing,
        *(0.9, 1, _CLEAR, 20, 3),
    ),
    Claim(
        "measurements: of censored times, on noise", _a_time_shows, 0, _SELDOM, _TIMED, _DRAWS, 2
    ),
    Claim(
        "measurements: within patients, on noise",
        lambda c, s: len(_before_and_after(c, s, 0)) > 0,
        *(0, _SELDOM, _PAIRED, _DRAWS, 3),
    ),
    Claim(
        "measurements: within patients, a planted one differs",
        lambda c, s: 0 in _before_and_after(c, s, 0.6),
        *(0.9, 1, _PAIRED, 20, 3),
    ),
    Claim(
        "measurements: one of 2,000 counts differs, on noise",
        lambda c, s: len(_one_of_thousands(c, s, 0)) > 0,
        *(0, 0.11, _WIDE, 60, 1),
    ),
    Claim(
        "measurements: a planted one of 2,000 differs",
        lambda c, s: 0 in _one_of_thousands(c, s, 1.5),
        *(0.9, 1, _WIDE, 10, 1),
    ),
]
