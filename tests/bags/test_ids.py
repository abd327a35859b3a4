"""A bag's id works wherever its position does."""

import numpy as np
import pandas as pd
import pytest

import milviz
from milviz import Bags, DataError, plots
from milviz.dissimilarity import explain
from milviz.dissimilarity.geometry import classical_mds
from milviz.evaluation.mistakes import nearest_bags
from milviz.evaluation.prototypes import explain_match, search, study_prototypes
from milviz.retrieval import read_pairs

# Each id reads as another bag's position.
IDS = [str(17 - at) for at in range(18)]


@pytest.fixture(scope="module")
def bags():
    bags, random = milviz.make_three_class(6, random_state=0), np.random.default_rng(0)
    return bags.replace(
        ids=IDS,
        coordinates=random.uniform(0, 99, (bags.n_instances, 2)),
        thumbnails=random.uniform(size=(bags.n_instances, 2, 2)),
        instance_names=[f"Sentence {n}." for n in range(bags.n_instances)],
    )


def test_bags_are_found_by_id(bags):
    np.testing.assert_array_equal(bags["2"], bags[15])
    assert bags.rows("2") == bags.rows(15)
    for key in (["2", "16"], ["2", 1], np.array(["2", "16"]), pd.Series(["2", "16"])):
        assert bags[key].fingerprint == bags.view(key).fingerprint == bags[[15, 1]].fingerprint


def test_an_unknown_or_shared_id_is_refused():
    bags = Bags(np.zeros((3, 1, 1)), ids=["101", "twin", "twin"])
    with pytest.raises(DataError, match=r"No bag has the id 1\. The ids are 101"):
        bags["1"]
    with pytest.raises(DataError, match="2 bags have the id twin"):
        bags[["101", "twin"]]
    with pytest.raises(IndexError, match='For the bag with that id, give "101"'):
        bags[101]


def test_figures_take_ids(bags):
    result = milviz.evaluate(bags, "simple_mil", repeats=1, folds=2)
    number = milviz.evaluate(bags.replace(labels=np.arange(18) / 7), "summary_ridge", repeats=1)
    matrix, scores = milviz.pairwise(bags), np.arange(bags.n_instances)
    why = explain(bags[3], bags[0], "hausdorff")
    for draw in (
        lambda at: plots.picture_figure(bags, at[3], scores=scores, marked=0),
        lambda at: plots.gallery_figure(bags, [at[3], at[0]], scores=[scores] * 2),
        lambda at: plots.coordinates_figure(bags, at[3], scores=scores),
        lambda at: plots.sentences_html(bags, at[3], scores=scores),
        lambda at: plots.instances_figure(bags, highlight=at[3]),
        lambda at: plots.instance_scores_figure(bags, result, at[3]),
        lambda at: plots.observed_figure(number, highlight=at[3]),
        lambda at: plots.bag_map_figure(classical_mds(matrix), bags, selected=at[2:4]),
        lambda at: plots.matched_pictures_figure(why, bags, (at[3], at[0])),
        lambda at: plots.heatmap_figure(matrix, bags, at),
        lambda at: nearest_bags(bags, result, at[3])[0].tolist(),
        lambda at: result.for_bag(at[3]).positive,
    ):
        assert draw(IDS) == draw(list(range(18))) != draw(list(map(int, IDS)))


def test_searches_take_ids(bags):
    study = study_prototypes(bags, milviz.PrototypeEncoder(3, random_state=0))
    by_id = search(study, "14", marked={("14", "0"): True}).to_frame()
    pd.testing.assert_frame_equal(by_id, search(study, 3, marked={(3, 17): True}).to_frame())
    assert explain_match(study, "14", "0").to_frame().equals(explain_match(study, 3, 17).to_frame())
    with pytest.raises(DataError, match="contradicts your mark"):
        read_pairs(b"14,0,no", bags, marked={("14", "0"): True})
