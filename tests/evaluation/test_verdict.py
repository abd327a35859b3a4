from dataclasses import replace

import numpy as np
import pytest

import milviz
from milviz import Bags, DataError
from milviz.evaluation.verdict import concept_or_distribution


def verdict(bags, methods):
    return concept_or_distribution(milviz.compare(bags, methods, repeats=1, folds=10).values())


def test_a_planted_concept_puts_concept_methods_ahead():
    random = np.random.default_rng(0)
    arrays, labels = random.uniform(-3, 3, (80, 12, 3)), np.arange(80) % 2
    arrays[labels == 1, 0] = random.normal(0, 0.02, (40, 3))
    found = verdict(Bags(arrays, labels), ["min_min+knnd", "lda_mean"])
    assert found.leader == "concept" and found.gap > found.noise
    assert found.sentence.startswith("Concept methods lead")


def test_a_shifted_cloud_puts_distribution_methods_ahead():
    labels = np.arange(80) % 2
    arrays = np.random.default_rng(0).normal(0.4 * labels[:, None, None], 1, (80, 30, 3))
    assert verdict(Bags(arrays, labels), ["min_min+knnd", "lda_mean"]).leader == "distribution"


def test_equally_good_methods_are_seldom_told_apart_however_often_folds_repeat():
    bags = Bags(np.zeros((60, 1, 1)), np.arange(60) % 2)
    template, random = milviz.evaluate(bags, "bag_size"), np.random.default_rng(0)

    def guesser(family):
        # As with a real classifier, a bag's error is much the same in every repeat.
        scores = bags.labels + random.normal(size=60) + 0.2 * random.normal(size=(5, 60))
        return replace(template, family=family, scores=scores)

    verdicts = [
        concept_or_distribution([guesser("concept"), guesser("distribution")]) for _ in range(150)
    ]
    assert np.mean([each.leader is not None for each in verdicts]) < 0.08
    assert "within the noise" in next(each for each in verdicts if not each.leader).sentence


def test_luck_is_not_said_to_give_more_than_the_whole_range_of_an_auc():
    bags = Bags(np.zeros((6, 1, 1)), np.arange(6) % 2)
    result = milviz.evaluate(bags, "bag_size", repeats=1, folds=3)
    right = replace(result, family="concept", scores=np.array([bags.labels], float))
    found = concept_or_distribution(
        [right, replace(right, family="distribution", scores=np.eye(1, 6))]
    )
    assert 1 < found.noise < np.inf and "any gap could be luck" in found.sentence


def test_it_needs_both_families_on_the_same_folds():
    bags = milviz.make_three_class(10, random_state=0)
    assert verdict(bags, ["lda_mean", "bag_size"]) is None
    apart = [
        milviz.evaluate(bags, method, repeats=1, random_state=seed)
        for seed, method in enumerate(["simple_mil", "lda_mean"])
    ]
    with pytest.raises(DataError, match="different folds"):
        concept_or_distribution(apart)
