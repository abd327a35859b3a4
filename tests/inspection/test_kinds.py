import numpy as np
import pandas as pd
import pytest

import milviz
from milviz import Bags
from milviz.inspection.instances import (
    most_telling,
    share_sentence,
    stability_sentence,
    thinned,
    traits_sentence,
)
from milviz.inspection.own_types import type_columns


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
    assert kinds.sentence == "1 of the 5 kinds of instance differs between the classes."
    assert "5% in class y, 0% in class" in share_sentence(kinds, kind)
    assert share_sentence(kinds, 0).endswith("could be luck.")
    traits = traits_sentence(kinds, bags, kind)
    assert traits.startswith("It stands out in e (+") and "100% have type blast" in traits


def test_the_kinds_as_a_table():
    kinds = milviz.instance_kinds(cells(np.array(["x", "y", "z"])[THREE], 3 * (THREE == 1)), 5)
    row = kinds.to_frame().set_index("kind").loc[kinds.differing[0]]
    assert row[["instances", "p", "share in x", "share in y"]].tolist() == pytest.approx(
        [45, 0.001, 0, 0.05]
    )
    assert repr(kinds).startswith("1 of the 5 kinds of instance") and len(repr(kinds)) < 800


def test_found_kinds_are_named_by_what_marks_them():
    bags = cells(THREE, 0 * THREE)
    corners = np.array([[9, -9], [-9, 9], [9, 9], [0, 0]])[bags.instances.argmax(axis=1) % 4]
    bags = bags.replace(instances=corners + bags.instances[:, 4:], feature_names=["CD8", "CK"])
    kinds = milviz.instance_kinds(bags, 4)
    for corner, name in ([(9, -9), "high CD8, low CK"], [(-9, 9), "high CK, low CD8"]):
        assert set(kinds.names[kinds.of_instance[(corners == corner).all(axis=1)]]) == {name}
    assert "near the average" in kinds.to_frame()["name"].tolist()


def test_the_lung_cohorts_phenotypes_are_its_kinds(samples):
    with pytest.warns(milviz.datasets.DataNote):
        bags = milviz.load(samples / "cells" / "lung_df_small.csv.gz")
    table = milviz.instance_kinds(bags, by=type_columns(bags)[0]).to_frame()
    assert table[["kind", "patients"]].values.tolist() == [["CK+", 50], ["CK-", 50]]
    assert "phenotype_cd8=CD8+, immune=immune" in milviz.instance_kinds(bags).names


def test_real_clusters_are_stable_and_slices_of_one_cloud_are_not():
    clusters = milviz.instance_kinds(cells(THREE, 9 + THREE), 5)
    assert stability_sentence(clusters, [0]) == "Other seeds find it again with 100% overlap."
    cloud = Bags(np.random.default_rng(0).normal(size=(45, 40, 8)), THREE)
    one, other = (milviz.instance_kinds(cloud, 12, random_state=seed) for seed in (0, 1))
    overlaps = [
        [(a & b).sum() / (a | b).sum() for b in other.of_instance == np.c_[0:12]]
        for a in one.of_instance == np.c_[0:12]
    ]
    assert one.stability.mean() == pytest.approx(np.max(overlaps, axis=1).mean(), abs=0.06)
    assert stability_sentence(one, [0, 1]).endswith("so their borders are partly luck.")


def test_own_types_keep_their_names_and_need_no_feature():
    bags = cells(np.where(THREE == 1, "tumour", "normal"), 3 + 9 * (THREE == 1))
    bags = bags.replace(instances=np.zeros((bags.n_instances, 1)))
    kinds = milviz.instance_kinds(bags, by="type")
    table, frame = kinds.to_frame().set_index("kind"), bags.to_frame()
    shares = pd.crosstab(bags.bag_of_instance, frame["type"], normalize="index")
    for name, means in shares.groupby(bags.labels).mean().iterrows():
        assert table[f"share in {name}"].to_dict() == pytest.approx(means.to_dict())
    blast = table.loc["blast"]
    assert blast["log2 ratio"] == pytest.approx(2) and 1 < blast.low < 2 < blast.high < 3
    assert (
        blast.comparing == "tumour against normal" and kinds.titles[kinds.differing[0]] == "blast"
    )
    assert kinds.sentence == "1 of the 5 types in type differs between the classes."


def test_a_type_that_one_class_lacks_has_an_open_interval():
    ill = THREE == 1
    everyone, one_patient = (
        milviz.instance_kinds(cells(ill, rare), by="type").to_frame().set_index("kind").loc["blast"]
        for rare in (6 * ill, 30 * (np.arange(45) == 1))
    )
    assert 1 < everyone.low < everyone["log2 ratio"] < everyone.high == np.inf
    assert (one_patient.low, one_patient.high) == (-np.inf, np.inf) and one_patient.p > 0.05


@pytest.mark.parametrize("events", [None, np.arange(45) % 4 > 0])
def test_own_types_follow_a_number_or_a_time(events):
    bags = cells(np.arange(45.0) + 1.5, np.arange(45) // 3).replace(events=events)
    kinds = milviz.instance_kinds(bags, by="type")
    first = kinds.differing[0]
    trend = "rises with the label." if events is None else "falls with the observed risk."
    assert kinds.names[first] == "blast" and share_sentence(kinds, first).endswith(trend)
    assert kinds.low[first] > 0 if events is None else kinds.high[first] < 0


def test_numbered_types_and_instances_with_none():
    numbers = np.resize([3, 10, np.nan], 45 * 60)
    bags = cells(THREE, THREE).replace(instance_metadata={"leiden": numbers})
    assert milviz.instance_kinds(bags, by="leiden").titles == ["leiden 3", "leiden 10", "missing"]


def test_columns_that_hold_no_types_are_refused_or_not_offered():
    bags, rows = cells(THREE, THREE), np.arange(45 * 60)
    others = {"blur": rows / 7, "image_id": rows % 3, "core": (rows // 30).astype(str)}
    others |= {"region": np.array(list("abcdefg"))[rows % 7]}
    bags = bags.replace(instance_metadata=others | dict(bags.instance_metadata))
    assert type_columns(bags) == ["type", "region"]
    for keywords, cause in [
        ({"by": "typo"}, "no metadata column typo .* They have blur"),
        ({"by": "blur"}, "blur has 2,700 different values"),
        ({"by": "type", "n_kinds": 3}, "give no number of kinds"),
    ]:
        with pytest.raises(milviz.DataError, match=cause):
            milviz.instance_kinds(bags, **keywords)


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
    assert "between the classes within each site." in kinds.sentence
    assert len(kinds.differing)


def test_a_niche_is_named_by_what_is_common_and_rare_around_it():
    types, places = np.repeat(["B", "T"], 20), np.c_[np.r_[0:20, 100:120], np.zeros(40)]
    columns = {"instance_metadata": {"type": np.tile(types, 4)}}
    bags = Bags(np.zeros((4, 40, 1)), [0, 1] * 2, coordinates=np.tile(places, (4, 1)), **columns)
    niches = milviz.instance_kinds(milviz.neighbourhoods(bags, 3, of="type"), 2)
    assert "high type=T (3 nearest), low type=B (3 nearest)" in niches.names
