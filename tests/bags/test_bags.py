import copy

import numpy as np
import pytest

import milviz
from milviz import Bags, DataError
from milviz.bags.labels import labels_of, positive_class
from milviz.bags.scaling import Scaling

ARRAYS = [[[1, 2], [3, 4]], [[5, 6]], [[7, 8], [9, 10], [11, 12]]]


def test_bags_index_like_a_list_of_arrays():
    bags = Bags(ARRAYS, labels=["a", "b", "a"], ids=["007", "7", "NA"])
    assert (len(bags), bags.n_features, bags.sizes.tolist()) == (3, 2, [2, 1, 3])
    assert [bag.tolist() for bag in bags] == ARRAYS
    assert bags[-2].tolist() == [[5, 6]]
    with pytest.raises(IndexError):
        bags[3]


@pytest.mark.parametrize("key", [[2, 0], slice(None, None, -2), np.array([2, 0])])
def test_a_subset_keeps_each_detail_with_its_bag_and_instance(key):
    part = Bags(ARRAYS, [0, 1, 2], groups=list("xyz"), instance_labels=range(6))[key]
    assert [bag.tolist() for bag in part] == [ARRAYS[2], ARRAYS[0]]
    assert (part.ids.tolist(), part.groups.tolist()) == (["2", "0"], ["z", "x"])
    assert part.instance_labels.tolist() == [3, 4, 5, 0, 1]


def test_bags_cannot_be_changed_even_through_their_source_or_a_copy():
    source = np.ones((2, 2))
    bags = Bags([source], labels=[1])
    source[0, 0] = 9
    assert bags[0][0, 0] == 1
    for each in (bags, copy.deepcopy(bags)):
        with pytest.raises(ValueError, match="read-only"):
            each[0][0, 0] = 5
    with pytest.raises(AttributeError, match="replace"):
        bags.labels = [0]


def test_the_fingerprint_sees_one_value_among_a_million_and_every_detail():
    values = np.zeros((1000, 1000))
    bags = Bags([values[:400], values[400:]], [0, 1])
    values[777, 333] = 1e-300
    others = [
        bags.replace(instances=values),
        bags.replace(labels=[1, 0]),
        bags.replace(groups=[0, 1]),
        Bags.from_instances(bags.instances, [600, 400], labels=[0, 1]),
    ]
    assert len({each.fingerprint for each in [bags, *others]}) == 5
    assert bags[:].fingerprint == bags.fingerprint


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "no bags"),
        (("musk1",), "milviz.load"),
        (([[[1, 2]], []], None, ["a", "b"]), "Bag b is empty"),
        (([[[1, 2]], [[1, 2, 3]]],), "Bag 1 has 3 features, but bag 0 has 2"),
        (([[[1, 2]], [[1, 2], [3, np.nan]]],), "Bag 1 has NaN in instance 1, feature f2"),
        (([[[np.inf]]],), "Bag 0 has inf"),
        (([[[1e140]]],), "Bag 0 has 1e\\+140, too large"),
        (([[1, 2]],), r"Bag 0 has shape \(2,\)"),
        (([[["x"]]],), "Bag 0 is not a rectangle of real numbers"),
        (([[[1], [2, 3]]],), "Bag 0 is not a rectangle"),
        ((ARRAYS, [0, 1]), "2 labels for 3 bags"),
        ((ARRAYS, [0, None, 1]), "labels has no value at position 1"),
        ((ARRAYS, [0, 1, np.nan]), "labels has no value at position 2"),
    ],
)
def test_bad_bags_name_the_cause_and_the_place(arguments, message):
    with pytest.raises(DataError, match=message):
        Bags(*arguments)


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        ([0, 1], 1),
        ([1, -1], 1),
        ([True, False], True),
        (["musk", "non-musk"], "musk"),
        (["tumour", "normal"], "tumour"),
        (["active", "inactive"], "active"),
        (["c", "a", "b"], "a"),
    ],
)
def test_the_default_positive_class(labels, positive):
    assert positive_class(np.array(labels)) == positive


def test_label_errors():
    with pytest.raises(DataError, match="one class, 1"):
        labels_of(Bags(ARRAYS, [1, 1, 1]))
    with pytest.raises(DataError, match="no labels"):
        labels_of(Bags(ARRAYS))
    with pytest.raises(DataError, match=r"label cat\. The classes are: 0, 1"):
        positive_class(np.array([0, 1]), "cat")


def test_standardising_leaves_a_constant_feature_at_zero():
    values = np.column_stack([np.full(30, 0.1), 1e8 + np.arange(30)])
    scaled = milviz.standardize([values]).instances
    assert not scaled[:, 0].any()
    assert (scaled[:, 1].mean(), scaled[:, 1].std()) == pytest.approx((0, 1))
    np.testing.assert_allclose(Scaling.fit([values]).to_original(scaled), values)


def described():
    return Bags(
        ARRAYS,
        metadata={"site": ["x", np.nan, "z"], "age": [61, None, 40]},
        instance_metadata={"cell": list("abcdef")},
    )


def test_metadata_is_read_only_numbers_or_text():
    bags = described()
    np.testing.assert_equal(dict(bags.metadata), {"site": ["x", "", "z"], "age": [61, np.nan, 40]})
    assert Bags(ARRAYS).metadata == Bags(ARRAYS).instance_metadata == {}
    for each in (bags, copy.deepcopy(bags)):
        assert each.fingerprint == bags.fingerprint != Bags(ARRAYS).fingerprint
        with pytest.raises(ValueError, match="read-only"):
            each.metadata["age"][0] = 1
        with pytest.raises(TypeError):
            each.metadata["more"] = [1, 2, 3]


def test_metadata_stays_with_its_bags_and_instances():
    bags = described()
    assert bags[[2, 0]].metadata["site"].tolist() == ["z", "x"]
    assert bags[[2, 0]].instance_metadata["cell"].tolist() == list("defab")
    fewer = bags.keep_instances(np.array([0, 1, 1, 0, 0, 1], dtype=bool)).replace(name="fewer")
    assert fewer.instance_metadata["cell"].tolist() == list("bcf")
    for small in (
        fewer,
        *(milviz.datasets.shrink(bags, how, 1) for how in ("instances", "kmeans")),
    ):
        assert small.metadata["site"].tolist() == ["x", "", "z"]


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({"age": [1, 2]}, "age in metadata has 2 values for 3 bags"),
        ({"age": [[1], [2, 3], [4]]}, "age in metadata must be a list of single values"),
        ([1, 2, 3], "must map names to columns"),
    ],
)
def test_metadata_that_does_not_fit(metadata, message):
    with pytest.raises(DataError, match=message):
        Bags(ARRAYS, metadata=metadata)
