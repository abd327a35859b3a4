from dataclasses import replace

import numpy as np
import pytest

import milviz
from milviz import Bags
from milviz.bags.targets import TARGETS, Target
from milviz.evaluation.uncertainty import could_be_luck

LABELS = {
    "binary": lambda random: np.arange(40) % 2,
    "multiclass": lambda random: np.arange(40) % 3,
    "regression": lambda random: random.normal(size=40),
}


@pytest.mark.parametrize("task", LABELS)
def test_a_bags_influence_is_what_the_jackknife_finds(task):
    random = np.random.default_rng(0)
    labels = np.concatenate([LABELS[task](random) for _ in range(3)])
    target = TARGETS[task].of(labels)
    scores, folds = random.normal(size=(2, 120, *target.score_shape)), np.zeros((2, 120), int)
    slow = Target.influence(target, scores, folds)
    assert target.influence(scores, folds) == pytest.approx(slow, abs=0.1 * np.abs(slow).max())


def test_copies_of_a_patient_do_not_narrow_the_interval_or_the_band():
    random = np.random.default_rng(0)
    labels, patients = np.arange(30) % 2, np.repeat(np.arange(30), 8)
    alone = Bags(random.normal(0.5 * labels[:, None, None], size=(30, 2, 2)), labels)
    few, grouped = (
        milviz.evaluate(each, "lda_mean", repeats=1, folds=2)
        for each in (alone, alone[patients].replace(groups=patients))
    )
    assert np.ptp(grouped.interval) == pytest.approx(np.ptp(few.interval), rel=0.25)
    assert np.ptp(replace(grouped, groups=None).interval) < 0.5 * np.ptp(grouped.interval)
    assert grouped.chance_band == few.chance_band


def test_a_perfect_score_on_a_few_bags_is_not_certain():
    bags = Bags(np.arange(8.0).reshape(8, 1, 1), np.arange(8) > 3)
    result = milviz.evaluate(bags, "lda_mean", folds=2)
    assert result.auc == 1 and 0.3 < result.interval[0] < 0.5 and result.interval[1] == 1


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_a_real_gap_is_told_from_luck(task):
    bags = milviz.datasets.make_dose(random_state=0)
    labels = bags.labels if task == "regression" else bags.labels > 6.5
    results = milviz.compare(bags, ["summary_ridge", "emd+ridge", "mean"], labels=labels, repeats=1)
    luck = could_be_luck(list(results.values()))
    assert luck.pop("mean") is False and list(luck.values()) == [True]


def test_the_chance_band_of_held_out_sites_counts_each_sites_few_bags_of_a_class():
    site, rare = np.arange(80) // 40, np.arange(80) % 10 == 0
    labels = rare ^ (site == 1)
    bags = milviz.Bags(np.zeros((80, 1, 1)), labels, metadata={"site": site})
    result = milviz.evaluate(bags, "mean", hold_out="site")
    random = np.random.default_rng(0)
    by_luck = [result.target.score(random.random((1, 80)), result.folds) for _ in range(1000)]
    # Folds that share training bags double the variance of random scores.
    assert np.ptp(result.chance_band) / 2 == pytest.approx(2.1 * np.sqrt(2) * np.std(by_luck), 0.05)


def test_methods_that_differ_by_less_than_is_shown_do_not_differ():
    result = milviz.evaluate(milviz.datasets.make_dose(random_state=0), "summary_ridge", repeats=1)
    nudged = replace(result, method="nudged", scores=0.999 * result.scores + 0.001 * result.labels)
    assert 0 < nudged.score - result.score < 0.005
    assert could_be_luck([result, nudged]) == {"summary_ridge": True}


def test_a_few_wild_predictions_do_not_pass_a_large_gap_for_luck():
    result = milviz.evaluate(milviz.datasets.make_dose(random_state=0), "summary_ridge", repeats=1)
    scores = result.scores.copy()
    scores[0, :3] += np.sqrt(0.54 * len(result.ids) / 3) * result.labels.std()
    wild = replace(result, method="wild", scores=scores)
    assert result.score - wild.score > 0.4 and could_be_luck([result, wild]) == {"wild": False}


def test_two_folds_can_show_a_large_gap():
    bags = milviz.datasets.make_concept(random_state=0)
    results = milviz.compare(bags, ["simple_mil", "bag_size", "mean"], repeats=1, folds=2)
    assert could_be_luck(list(results.values())) == {"bag_size": False, "mean": False}


def test_many_small_classes_have_an_interval():
    bags = Bags(np.random.default_rng(0).normal(size=(200, 2, 2)), np.arange(200) % 100)
    result = milviz.evaluate(bags, "summary_ridge", repeats=1, folds=2, task="multiclass")
    assert result.interval[0] < result.score < result.interval[1]
