import numpy as np
import pytest
from scipy.spatial.distance import cdist

from milviz.retrieval.links import linked_distances
from milviz.retrieval.pairs import Pairs, sample_pairs


def unit_rows(count, seed):
    rows = np.random.default_rng(seed).random((count, 4)) ** 3
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


QUERIES, DATABASE = unit_rows(5, 0), unit_rows(30, 1)


def test_it_is_two_steps_on_the_graph_of_similar_pairs():
    pairs = sample_pairs(np.arange(30) % 3, 3, np.random.default_rng(0))
    graph = np.eye(30)
    for first, second in pairs.positions[pairs.similar]:
        graph[first, second] = graph[second, first] = 1
    graph /= graph.sum(axis=1, keepdims=True)
    expected = graph @ graph @ np.exp(20 * DATABASE @ QUERIES.T)
    found = linked_distances(QUERIES, DATABASE, pairs)
    np.testing.assert_allclose(np.exp(20 - 10 * found**2), expected.T)


@pytest.mark.parametrize("scale", [1, 5])
def test_bags_in_no_similar_pair_keep_their_distances(scale):
    queries, database = scale * QUERIES, scale * DATABASE
    dissimilar = Pairs(np.array([[0, 1]]), np.array([False]))
    for pairs in (Pairs.none(), dissimilar):
        found = linked_distances(queries, database, pairs)
        np.testing.assert_allclose(found, cdist(queries, database))


@pytest.mark.filterwarnings("error")
def test_far_and_equal_rows_give_finite_distances():
    database = np.array([[0.0], [0.0], [1e3]])
    assert np.isfinite(linked_distances(database[:1], database, Pairs.none())).all()
