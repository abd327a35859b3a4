from dataclasses import astuple

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from milviz import Bags
from milviz.dissimilarity.geometry import class_separation, classical_mds, geometry, rank_agreement
from milviz.dissimilarity.ordering import order_bags


def plane(count):
    return np.random.default_rng(0).normal(size=(count, 2)) * (3, 1)


@pytest.mark.parametrize("count", [3, 40, 1100])
def test_mds_recovers_points_in_a_plane(count):
    points = plane(count)
    found = classical_mds(cdist(points, points, "sqeuclidean"), squared=True)
    np.testing.assert_allclose(pdist(found.points), pdist(points), atol=1e-8)
    assert sum(found.shares) == pytest.approx(1)


@pytest.mark.parametrize("count", [1, 2, 4])
def test_identical_bags_map_to_one_point(count):
    assert not classical_mds(np.zeros((count, count))).points.any()
    assert astuple(geometry(np.zeros((count, count)))) == (0, 0, 0, 0)


def test_squared_distances_are_not_metric_but_their_roots_are():
    squares = cdist(plane(30), plane(30), "sqeuclidean")
    assert astuple(geometry(squares, root=True)) == (0, 0, 0, 0)
    assert geometry(squares).broken_triangles > 0.5
    assert geometry(squares).negative_eigenfraction > 0.1


def test_asymmetry_and_the_diagonal():
    found = geometry(np.array([[0.0, 3.0], [1.0, 2.0]]))
    assert found.asymmetry == pytest.approx(np.sqrt(8 / 48))
    assert found.self_distance == 0.5


def test_separation_counts_ties_as_half():
    labels = np.array([0, 0, 1, 1])
    assert class_separation(1.0 * (labels[:, None] != labels), labels).closer == 1
    assert class_separation(np.ones((4, 4)), labels).closer == 0.5


def test_rank_agreement_ignores_a_monotone_change():
    distances = cdist(plane(9), plane(9))
    assert rank_agreement(distances, distances**2) == pytest.approx(1)
    assert np.isnan(rank_agreement(distances, np.ones((9, 9))))


def test_clustering_brings_alike_bags_together():
    places = np.array([[0], [10], [0.1], [10.1], [0.2]])
    order = order_bags(cdist(places, places), Bags(places[:, None]), "cluster")
    assert places[order, 0].tolist() in ([0, 0.1, 0.2, 10, 10.1], [10.1, 10, 0.2, 0.1, 0])


def test_a_patients_own_bags_do_not_make_the_classes_look_apart():
    patients = np.arange(12) // 3
    matrix = (patients[:, None] != patients).astype(float)
    assert class_separation(matrix, patients % 2).closer == pytest.approx(0.7)
    apart = class_separation(matrix, patients % 2, patients)
    assert apart.closer == 0.5 and apart.to_frame()["same_class"].sum() == 36
