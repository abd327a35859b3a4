import numpy as np
import pytest
from scipy.stats import f_oneway, pearsonr

import milviz
from milviz import Bags
from milviz.inspection.instances import (
    kinds_sentence,
    most_telling,
    share_sentence,
    thinned,
    traits_sentence,
)


def cells(labels, rare, seed=0, size=60):
    """Bags with their own shares of four clusters, and ``rare`` instances of a fifth."""
    random = np.random.default_rng(seed)
    kinds = np.array([random.choice(4, size, p=random.dirichlet([2] * 4)) for _ in labels])
    kinds[np.arange(size) < np.asarray(rare)[:, None]] = 4
    arrays = 8 * np.eye(5)[kinds] + random.normal(size=(*kinds.shape, 5))
    names = np.array(["T", "B", "NK", "mono", "blast"])[kinds.ravel()]
    return Bags(arrays, labels, feature_names=list("abcde"), instance_metadata={"type": names})


THREE = np.arange(45) % 3


def test_a_rare_kind_is_found_and_described():
    bags = cells(np.array(["x", "y", "z"])[THREE], 3 * (THREE == 1))
    kinds = milviz.instance_kinds(bags, 5)
    [kind] = kinds.differing
    assert ((kinds.of_instance == kind) == (bags.instance_metadata["type"] == "blast")).all()
    assert kinds.shares[:, kind] == pytest.approx(0.05 * (THREE == 1))
    assert kinds.shares.sum(axis=1) == pytest.approx(1) and kinds.p[kind] == 0.001
    assert (np.diff(np.bincount(kinds.of_instance)) <= 0).all()
    assert (kinds.of_instance[kinds.typical[kind]] == kind).all()
    assert len(set(bags.bag_of_instance[kinds.typical[kind]])) == 8
    assert (
        kinds_sentence(kinds, bags) == "1 of the 5 kinds of instance differs between the classes."
    )
    assert "5% of a bag in class y, and 0% in class" in share_sentence(kinds, bags, kind)
    assert share_sentence(kinds, bags, 0).endswith("could be luck.")
    traits = traits_sentence(kinds, bags, kind)
    assert traits.startswith("It stands out in e (+") and "100% have type blast" in traits


def test_the_kinds_as_a_table():
    kinds = milviz.instance_kinds(cells(np.array(["x", "y", "z"])[THREE], 3 * (THREE == 1)), 5)
    row = kinds.to_frame().set_index("kind").loc[kinds.differing[0]]
    assert row[["instances", "p", "share in x", "share in y"]].tolist() == pytest.approx(
        [45, 0.001, 0, 0.05]
    )
    assert repr(kinds).startswith("5 kinds of instance: 1 with p < 0.05") and len(repr(kinds)) < 700


def test_what_the_label_explains_is_an_ordinary_r2():
    bags = cells(THREE, THREE)
    kinds = milviz.instance_kinds(bags, 6, permutations=9)
    f = f_oneway(*(kinds.shares[each == THREE] for each in range(3))).statistic
    assert kinds.explained == pytest.approx(1 - 1 / (1 + f * 2 / 42))
    numbers = bags.replace(labels=np.linspace(0, 1, 45) - THREE)
    kinds = milviz.instance_kinds(numbers, 6)
    expected = [pearsonr(shares, numbers.labels).statistic ** 2 for shares in kinds.shares.T]
    assert kinds.explained == pytest.approx(expected)
    assert "falls with the label." in share_sentence(kinds, numbers, kinds.differing[0])


def test_shuffled_labels_find_a_kind_about_one_time_in_twenty():
    bags, random = cells(THREE, 3 * (THREE == 1)), np.random.default_rng(0)
    shuffled = (bags.replace(labels=random.permutation(THREE)) for _ in range(40))
    found = [len(milviz.instance_kinds(each, 20, permutations=99).differing) for each in shuffled]
    assert np.count_nonzero(found) <= 4


def test_a_patients_bags_are_not_taken_for_independent_evidence():
    patients = np.arange(10).repeat(8)
    bags = cells(np.arange(10) % 2, np.zeros(10))[patients]
    jitter = np.random.default_rng(0).normal(0, 0.01, bags.instances.shape)
    alone, named = bags.replace(instances=bags.instances + jitter), {"mouse_id": patients}
    assert len(milviz.instance_kinds(alone, 4).differing) > 0
    for same in (bags, alone.replace(groups=patients), alone.replace(metadata=named)):
        assert len(milviz.instance_kinds(same, 4).differing) == 0


def test_a_class_with_smaller_bags_does_not_differ_for_that():
    sizes, labels = np.repeat([100, 10], [30, 10]), np.repeat([0, 1], [30, 10])
    draws = (np.random.default_rng(seed).normal(size=(3100, 4)) for seed in range(20))
    found = (milviz.instance_kinds(Bags.from_instances(x, sizes, labels=labels)) for x in draws)
    assert sum(len(kinds.differing) > 0 for kinds in found) <= 2


def test_ties_are_no_ranking():
    scores = np.r_[np.ones(1000), 3, 2, np.zeros(50), np.nan]
    top = most_telling(scores, 15)
    assert (top.rows[:2].tolist(), top.ranked, top.tied) == ([1000, 1001], 2, 1000)
    assert np.ptp(top.rows[2:]) > 500 and (scores[top.rows[2:]] == 1).all()
    assert top.reading().startswith("The 2 highest, and then 13 drawn at random from the 1,000")
    assert most_telling(-scores, 15).reading("lowest").startswith("No ranking")
    assert most_telling(scores, 2).reading() == "The 2 highest scores."


@pytest.mark.parametrize(
    ("bags", "reason"),
    [
        (cells(THREE, THREE).replace(labels=None), "the bags have no labels"),
        (Bags([[[1.0]]], ["a"]), "the label has no variation"),
        (Bags(np.ones((8, 2, 3)), np.arange(8) % 2), ""),
    ],
)
def test_with_nothing_to_test_no_kind_differs(bags, reason):
    kinds = milviz.instance_kinds(bags)
    assert kinds.untested == reason and (kinds.p == 1).all()


def test_thinning_keeps_the_rare_parts_of_the_map():
    points = np.random.default_rng(0).normal(size=(200_000, 2))
    points[[7, 8]] = [[9, 9], [-9, 9]]
    rows = thinned(points, 8000)
    assert len(set(rows)) == 8000 and {7, 8} <= set(rows)


def test_within_sites_a_kind_that_only_follows_the_site_does_not_differ():
    site, ill = np.arange(80) // 40, np.r_[np.arange(40) < 8, np.arange(40) < 32]
    by_site, by_label = (
        cells(ill, 6 * rare).replace(metadata={"site": site}) for rare in (site, ill)
    )
    assert len(milviz.instance_kinds(by_site, 5).differing)
    assert not len(milviz.instance_kinds(by_site, 5, within="site").differing)
    kinds = milviz.instance_kinds(by_label, 5, within="site")
    assert "between the classes within each site." in kinds_sentence(kinds, by_label)
    assert len(kinds.differing)
