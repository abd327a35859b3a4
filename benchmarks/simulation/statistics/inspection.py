"""What shapes the data, Health, confounders, kinds of instance, and the most telling instances."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

import milviz
from benchmarks.simulation.claims import Claim, among
from benchmarks.simulation.cohorts import COHORTS, Cohort
from milviz.datasets import check_health
from milviz.inspection.confounding import confounders
from milviz.inspection.health import Finding
from milviz.inspection.instances import most_telling
from milviz.inspection.shuffles import SIGNIFICANCE

Trial = Callable[[Cohort, int], bool]

# The stated 0.05, and three standard errors of a rate over 100 draws, as there are many rows.
_FALSE_ALARMS, _DRAWS = 0.115, 100
_SHUFFLES = 199
_UNEQUAL = {
    "a class with bags of 3 to 6": Cohort(
        shares=(0.75, 0.25), sizes=(40, 60), last_class_sizes=(3, 6), individuality=0
    ),
    "a rare class, and several bags a patient": Cohort(
        40, shares=(0.8, 0.2), bags_a_patient=(1, 8), individuality=1
    ),
}
_ALL = COHORTS | _UNEQUAL
# The slowest cohort's matrix takes seconds, and its smaller likeness tests the same thing.
_QUICK = {name: each for name, each in _ALL.items() if name != "a class with smaller bags"}
_WITH_SITES = among("a site of one bag", "numbered sites")
_ONE_SIZE = {name: each for name, each in _ALL.items() if each.last_class_sizes is None}
_TWO_SITES = Cohort(20, sites=(0.5, 0.5), site_shift=2, site_link=0.8)
_CONFOUNDED = {
    "20 patients, two sites": _TWO_SITES,
    "two sites, several bags a patient": replace(_TWO_SITES, bags_a_patient=(1, 6)),
    "two sites, a rare class": replace(_TWO_SITES, patients=80, shares=(0.92, 0.08)),
    "two sites, three classes": replace(_TWO_SITES, patients=30, shares=(0.5, 0.3, 0.2)),
    "two sites, a number": replace(_TWO_SITES, shares=()),
}


def _label_shapes_the_data(signal: float) -> Trial:
    def trial(cohort: Cohort, seed: int) -> bool:
        return _association(cohort, seed, signal)["label"] <= SIGNIFICANCE

    return trial


@lru_cache(maxsize=4096)
def _association(cohort: Cohort, seed: int, signal: float) -> dict[str, float]:
    bags = cohort.draw(seed, signal)
    rows = milviz.associations(milviz.pairwise(bags), bags, permutations=_SHUFFLES)
    return {row.name: row.p for row in rows}


def _a_kind_differs(cohort: Cohort, seed: int) -> bool:
    return len(milviz.instance_kinds(cohort.draw(seed), permutations=_SHUFFLES).differing) > 0


def _first_kind_is_the_planted_one(cohort: Cohort, seed: int) -> bool:
    bags = cohort.draw(seed, signal=2)
    kinds = milviz.instance_kinds(bags, permutations=_SHUFFLES)
    planted = np.bincount(kinds.of_instance, bags.instance_labels) / np.bincount(kinds.of_instance)
    return bool((planted[kinds.differing] > 0.5).any())


@lru_cache(maxsize=4096)
def _health(cohort: Cohort, seed: int) -> dict[str, Finding]:
    return {each.check: each for each in check_health(cohort.draw(seed))}


def _warns(check: str) -> Trial:
    return lambda cohort, seed: _health(cohort, seed)[check].is_warning


def _names_the_site(cohort: Cohort, seed: int) -> bool:
    found = _health(cohort, seed)["confounded_columns"]
    return found.is_warning and "site" in found.fact


def _finds_a_leak(cohort: Cohort, seed: int) -> bool:
    bags = cohort.draw(seed)
    leak = bags.classes.searchsorted(np.asarray(bags.labels))[bags.bag_of_instance]
    findings = check_health(bags.replace(instances=np.c_[bags.instances, leak]))
    return any(each.is_warning and "is f7" in each.fact for each in findings)


def _finds_only_what_is_there(cohort: Cohort, seed: int) -> bool:
    """The checks that count, and make no test."""
    found, sizes = _health(cohort, seed), cohort.draw(seed).sizes
    expected = {
        "duplicate_bags": cohort.copies > 0,
        "duplicate_instances": cohort.copies > 0,
        "bag_sizes": sizes.max() >= 20 * np.median(sizes),
        **dict.fromkeys(("constant_features", "feature_scales", "one_instance_bags"), False),
    }
    if cohort.bags_a_patient == (1, 1) and cohort.shares:
        expected["class_balance"] = max(cohort.shares) >= 3 * min(cohort.shares)
    is_grouped = cohort.copies > 0 or cohort.bags_a_patient != (1, 1)
    has_groups = f"in {cohort.patients} groups" in found["groups"].fact
    return has_groups == is_grouped and all(found[k].is_warning == v for k, v in expected.items())


def _gain_from_an_unnamed_site(cohort: Cohort, seed: int) -> float:
    bags = replace(cohort, site_link=0.1 * (seed % 9)).draw(seed)
    if "site" in confounders(bags):
        return 0.0
    return milviz.evaluate(bags, "lda_mean", repeats=2, folds=5).score - 0.5


def _top_instances(cohort: Cohort, seed: int, signal: float) -> tuple[milviz.Bags, np.ndarray]:
    bags = cohort.draw(seed, signal)
    scores = milviz.evaluate(bags, "attention", "tumour", repeats=1, folds=3).instance_scores
    return bags, most_telling(np.asarray(scores), 15).rows


def _witnesses_at_the_top(cohort: Cohort, seed: int) -> float:
    bags, rows = _top_instances(cohort, seed, signal=1.5)
    return float(np.asarray(bags.instance_labels)[rows].mean())


def _larger_than_those_at_the_top(cohort: Cohort, seed: int) -> float:
    """The share of all instances that are in a larger bag than a top one: a half, if it is fair."""
    bags, rows = _top_instances(cohort, seed, signal=0)
    sizes = bags.sizes[bags.bag_of_instance]
    return float((np.sign(sizes - sizes[rows, None]).mean() + 1) / 2)


def _seldom(name: str, trial: Trial, cohorts: dict[str, Cohort] = _ALL, quick: int = 4) -> Claim:
    return Claim(name, trial, most=_FALSE_ALARMS, cohorts=cohorts, draws=_DRAWS, quick_draws=quick)


def _mostly(
    name: str, trial: Trial, cohorts: dict[str, Cohort] = _ALL, least: float = 0.9
) -> Claim:
    return Claim(name, trial, least=least, cohorts=cohorts, draws=10, quick_draws=2)


CLAIMS = [
    _seldom("associations: the label, on noise", _label_shapes_the_data(0), _QUICK),
    _seldom(
        "associations: an idle column",
        lambda cohort, seed: _association(cohort, seed, 0)["age"] <= SIGNIFICANCE,
        _QUICK,
    ),
    _mostly("associations: a planted signal", _label_shapes_the_data(2), _QUICK),
    _seldom("kinds: one differs, on noise", _a_kind_differs),
    _mostly("kinds: the planted one differs", _first_kind_is_the_planted_one),
    _seldom("health: a leak, on noise", _warns("feature_gives_label_away")),
    _mostly("health: a planted leak", _finds_a_leak),
    _seldom("health: size, on noise", _warns("size_predicts_label"), _ONE_SIZE),
    _mostly(
        "health: a class with smaller bags",
        _warns("size_predicts_label"),
        {name: each for name, each in _ALL.items() if name not in _ONE_SIZE},
    ),
    _seldom("health: a stray label, on noise", _warns("label_values"), among("a number")),
    _mostly("health: the checks that count", _finds_only_what_is_there, least=1),
    _seldom(
        "health: an idle column",
        _warns("confounded_columns"),
        {name: each for name, each in _ALL.items() if not each.sites},
    ),
    _mostly("health: a large site effect is named", _names_the_site, _WITH_SITES | _CONFOUNDED, 1),
    _mostly(
        "confounders: a site that goes with the label",
        lambda cohort, seed: "site" in confounders(cohort.draw(seed)),
        _CONFOUNDED,
    ),
    _seldom(
        "confounders: a site that only follows the label",
        lambda cohort, seed: "site" in confounders(cohort.draw(seed, 1)),
        {name: replace(each, site_shift=0, site_link=0.4) for name, each in _CONFOUNDED.items()},
    ),
    Claim(
        "confounders: AUC gained from a site that is not named",
        _gain_from_an_unnamed_site,
        most=0.02,
        cohorts={f"{n} patients, two sites": replace(_TWO_SITES, patients=n) for n in (20, 60)},
        draws=90,
        quick_draws=9,
    ),
    Claim(
        "most telling: the share of witnesses",
        _witnesses_at_the_top,
        least=0.9,
        cohorts=among("40 bags", "bags of 3 to 400", "several bags a patient", "three classes"),
        draws=10,
        quick_draws=2,
    ),
    Claim(
        "most telling: no leaning to small bags, on noise",
        _larger_than_those_at_the_top,
        least=0.35,
        most=0.65,
        cohorts=among("bags of 3 to 400"),
        draws=20,
        quick_draws=4,
    ),
]
