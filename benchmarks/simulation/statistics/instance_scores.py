"""The highest instance scores are the telling instances, and not those of the smallest bags."""

from functools import partial

import numpy as np

import milviz
from benchmarks.simulation.claims import Claim, among
from benchmarks.simulation.cohorts import Cohort
from milviz.arrays import Ints

_TOP = 15
_COHORTS = among("bags of 3 to 400")


def _top(bags: milviz.Bags, method: str, seed: int) -> Ints:
    scores = milviz.evaluate(bags, method, None, 1, 3, seed, n_jobs=1).instance_scores
    assert scores is not None
    # Ties fall at random.
    return np.lexsort((np.random.default_rng(seed).random(len(scores)), -scores))[:_TOP]


def _share_from_small_bags(method: str, cohort: Cohort, seed: int) -> float:
    """The smaller half of these bags holds about a tenth of the instances."""
    bags = cohort.draw(seed)
    sizes = bags.sizes[bags.bag_of_instance[_top(bags, method, seed)]]
    return float(np.mean(sizes < np.median(bags.sizes)))


def _share_of_witnesses(method: str, cohort: Cohort, seed: int) -> float:
    bags = cohort.draw(seed, signal=1)
    assert bags.instance_labels is not None
    return float(bags.instance_labels[_top(bags, method, seed)].mean())


CLAIMS = [
    Claim(
        f"{method}: {name}",
        partial(trial, method),
        least,
        most,
        _COHORTS,
        draws=10,
        quick_draws=2,
    )
    for method in ("attention", "kinds", "simple_mil", "milboost")
    for name, trial, least, most in (
        ("top instances of noise that are in small bags", _share_from_small_bags, 0, 0.25),
        ("top instances that are witnesses", _share_of_witnesses, 0.85, 1),
    )
]
