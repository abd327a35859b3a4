import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import ShuffleSplit, cross_val_score

import milviz
from milviz import Bags, DataError
from milviz.classifiers import SummaryLDA

IDS = [f"P{number}" for number in range(24)]
LABELS = np.arange(24) % 2
ARRAYS = np.random.default_rng(0).normal(size=(24, 3, 2)) + 9 * LABELS[:, None, None]
BAGS = Bags(ARRAYS, ids=IDS)
SHUFFLED = pd.Series(LABELS, IDS).sample(frac=1, random_state=0)


def test_labels_groups_and_metadata_are_matched_to_the_ids():
    made = Bags(ARRAYS, SHUFFLED, IDS, SHUFFLED, metadata=SHUFFLED.to_frame("v"))
    replaced = BAGS.replace(labels=SHUFFLED, groups=SHUFFLED, metadata={"v": SHUFFLED})
    for bags in (made, replaced):
        assert bags.labels.tolist() == bags.groups.tolist() == LABELS.tolist()
        assert bags.metadata["v"].tolist() == LABELS.tolist()


def test_a_longer_series_and_an_index_of_numbers_serve_too():
    assert BAGS[[3, 0]].replace(labels=SHUFFLED).labels.tolist() == [1, 0]
    by_number = pd.Series(["a", "b", "c"], [101, 102, 103])
    assert Bags(ARRAYS[:3], by_number, [103, 101, 102]).labels.tolist() == ["c", "a", "b"]


def test_instances_are_matched_by_their_names():
    blur = {"blur": pd.Series([0.2, 0.1], ["b", "a"])}
    bags = Bags([[[0], [1]]], instance_names=["a", "b"], instance_metadata=blur)
    assert bags.instance_metadata["blur"].tolist() == [0.1, 0.2]


@pytest.mark.parametrize(
    "run",
    [
        lambda y: milviz.evaluate(BAGS, "lda_mean", labels=y, repeats=1, folds=3).scores,
        lambda y: milviz.fit(BAGS, "lda_mean", labels=y).scores(BAGS),
        lambda y: SummaryLDA().fit(BAGS, y).decision_function(BAGS),
        lambda y: milviz.PrototypeEncoder(2, max_iter=0, random_state=0).fit(BAGS, y).similar_,
        lambda y: (
            milviz.evaluate_retrieval(BAGS, "mean_min", labels=y, repeats=1).mean_average_precision
        ),
    ],
)
def test_whatever_takes_labels_matches_them(run):
    np.testing.assert_array_equal(run(SHUFFLED), run(LABELS))


def test_an_index_that_only_numbers_rows_says_nothing():
    table = pd.DataFrame({"id": IDS, "y": LABELS})
    assert BAGS.replace(labels=table["y"]).labels.tolist() == LABELS.tolist()
    assert BAGS[LABELS == 1].replace(groups=table["id"][LABELS == 1]).groups.tolist() == IDS[1::2]
    mixed = table.sample(frac=1, random_state=0)
    assert Bags(ARRAYS, mixed["y"], mixed["id"]).labels.tolist() == mixed["y"].tolist()


@pytest.mark.parametrize("bags", [BAGS, list(ARRAYS), Bags(ARRAYS, ids=np.arange(24) + 1)])
@pytest.mark.parametrize("folds", [3, ShuffleSplit(2, test_size=8, random_state=0)])
def test_scikit_learn_may_cut_a_series_with_the_bags(bags, folds):
    scores = cross_val_score(SummaryLDA(), bags, pd.Series(LABELS), cv=folds, error_score="raise")
    assert (scores == 1).all()


@pytest.mark.parametrize(
    ("ids", "index", "cause"),
    [
        (["a", "b", "c"], ["a", "b", "d"], "it lacks the bags c"),
        ([101, 102, 103], [101, 102, 104], "it lacks the bags 103"),
        (["a", "b", "c"], [2, 0, 1], "it lacks the bags a, b and c"),
        (["a", "b", "a"], ["a", "a", "b"], "it has a more than once"),
        (None, ["a", "b", "c"], "the bags have no names"),
        (None, [2, 0, 1], "the bags have no names"),
    ],
)
def test_an_index_that_does_not_match_is_refused(ids, index, cause):
    with pytest.raises(DataError, match=cause):
        Bags(ARRAYS[:3], pd.Series([0, 1, 1], index), ids)
