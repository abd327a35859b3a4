"""A fitted model promises no more than it keeps, and no class's name decides how well it does."""

import numpy as np

import milviz
from benchmarks.simulation.claims import Claim, among
from benchmarks.simulation.cohorts import Cohort

_NEW = 10_000
_FITTED = among("40 bags", "several bags a patient", "copies", "a rare class", "three classes")


def _overconfidence(signal: float, cohort: Cohort, seed: int) -> float:
    """The mean probability of the predicted class, less the share of new bags that have it."""
    known, new = cohort.draw(seed, signal), cohort.draw(_NEW + seed, signal)
    table = milviz.predict(milviz.fit(known, "mean_min+svm"), known, new, n_jobs=1).columns()
    return float(table["probability"].mean() - np.mean(table["predicted"] == new.labels))


def _strangers_called_seen(cohort: Cohort, seed: int) -> bool:
    known, new = cohort.draw(seed), cohort.draw(_NEW + seed)
    return bool(milviz.predict(milviz.fit(known, "bag_size"), known, new, n_jobs=1).seen.any())


def _auc_by_name(signal: float, cohort: Cohort, seed: int) -> float:
    """The class with the concept is first in the alphabet, and neither name says which it is."""
    bags = cohort.draw(seed, signal)
    bags = bags.replace(labels=np.where(bags.labels == "tumour", "dent", "ok"))
    return float(milviz.evaluate(bags, "simple_mil", None, 1, 3, seed, n_jobs=1).auc)


def _auc_with_a_flat_feature(cohort: Cohort, seed: int) -> float:
    known, new = cohort.draw(seed, 1.5), cohort.draw(_NEW + seed, 1.5)
    known = known.replace(instances=known.instances * [1, 1, 1, 1, 1, 1e-9])
    test = milviz.predict(milviz.fit(known, "mean_min+svm"), known, new, n_jobs=1).test
    assert test is not None
    return test.score


_TWO_CLASSES = among("40 bags", "bags of 3 to 400", "several bags a patient")
CLAIMS = [
    Claim(
        "overconfidence of predictions on noise",
        lambda *a: _overconfidence(0, *a),
        -0.08,
        0.08,
        _FITTED,
        40,
        4,
    ),
    Claim(
        "overconfidence of predictions on a signal",
        lambda *a: _overconfidence(0.6, *a),
        -0.08,
        0.08,
        _FITTED,
        40,
        4,
    ),
    Claim("predictions that call a stranger seen", _strangers_called_seen, 0, 0.05, _FITTED, 40, 4),
    Claim(
        "AUC on noise where the concept's class is chosen",
        lambda *a: _auc_by_name(0, *a),
        0.45,
        0.55,
        _TWO_CLASSES,
        40,
        4,
    ),
    Claim(
        "AUC on a signal where the concept's class is chosen",
        lambda *a: _auc_by_name(1.5, *a),
        0.9,
        1,
        _TWO_CLASSES,
        40,
        4,
    ),
    Claim(
        "AUC of predictions with an almost constant feature",
        _auc_with_a_flat_feature,
        0.85,
        1,
        _TWO_CLASSES,
        20,
        3,
    ),
]
