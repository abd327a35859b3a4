import numpy as np
import pytest
from scipy.spatial.distance import cdist

from milviz import Bags
from milviz.retrieval import search


@pytest.mark.parametrize("block_values", [1, 70, 10**6])
def test_mean_similarity_is_the_mean_kernel_however_it_is_cut(monkeypatch, block_values):
    monkeypatch.setattr(search, "_BLOCK_VALUES", block_values)
    random = np.random.default_rng(0)
    queries, database = (Bags([random.normal(size=(n, 3)) for n in (1, 9, 4)]) for _ in range(2))
    expected = [[np.exp(-cdist(q, b, "sqeuclidean") / 3).mean() for b in database] for q in queries]
    found = search.mean_similarity_distances(queries, database, 1 / database.n_features)
    np.testing.assert_allclose(np.exp(-found), expected, rtol=1e-12)


def test_a_far_query_still_tells_bags_apart():
    found = search.mean_similarity_distances(Bags([[[100.0]]]), Bags([[[0.0]], [[1.0]]]), 1)
    np.testing.assert_allclose(found, [[100**2, 99**2]])


def test_ties_do_not_follow_the_order_of_the_file():
    first_hundred = search.ranking(np.zeros((1, 1000)))[0, :100]
    assert 35 < (first_hundred < 500).sum() < 65
    assert search.ranking(np.array([2.0, np.inf, 0, 1])).tolist() == [2, 3, 0, 1]
