import pickle

import numpy as np
import pytest

import milviz
from milviz import Bags, DataError, Reduction, pairwise
from milviz.dissimilarity import MEASURES, Distance, explain


@pytest.mark.parametrize("name", [*MEASURES, "approximate_emd", "min,max,sum,sum,min"])
def test_its_name_reads_back_as_the_same_value(name):
    distance = Distance.of(name, "cosine")
    assert distance.name == name
    assert {distance: 1}[pickle.loads(pickle.dumps(Distance.of(name, "cosine")))] == 1
    assert distance != Distance.of(name)


def test_every_way_to_write_a_measure_is_one_value():
    ways = "hausdorff", "min, min, max, max, max", Reduction("min", "min", "max", "max", "max")
    assert len({Distance.of(way) for way in ways}) == 1
    assert Distance.of("emd", approximate=True) == Distance.of("approximate_emd")
    assert Distance.of("approximate_emd").exact == Distance.of("emd") != Distance.of("assignment")


def test_it_brings_its_metric_to_a_matrix_and_to_the_working():
    bags, distance = milviz.make_three_class(2, random_state=0), Distance.of("emd", "manhattan")
    expected = pairwise(bags, measure="emd", metric="manhattan")
    assert (pairwise(bags, measure=distance) == expected).all()
    assert explain(bags[0], bags[1], distance).value == pytest.approx(expected[0, 1])
    with pytest.raises(DataError, match="has its own"):
        pairwise(bags, measure=distance, metric="cosine")


@pytest.mark.parametrize(
    ("n_bags", "size", "arguments", "n_rows", "approximate"),
    [
        (90, 1000, ["mean_min"], None, True),
        (89, 1000, ["mean_min"], None, False),
        (90, 1000, ["mean_min"], 3, False),
        (90, 1000, ["hausdorff"], None, False),
        (90, 1000, ["mean_min", "manhattan"], None, False),
        (15, 1000, ["emd"], None, True),
        (14, 1000, ["emd"], None, False),
        (3000, 99, ["emd"], None, False),
    ],
)
def test_stated_sizes_decide_whether_to_approximate(n_bags, size, arguments, n_rows, approximate):
    bags = Bags.from_instances(np.zeros((n_bags * size, 1)), [size] * n_bags)
    assert Distance.of(*arguments).sized_for(bags, n_rows).approximate is approximate
