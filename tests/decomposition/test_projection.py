import numpy as np
import pytest

from milviz.decomposition.projection import Projection


@pytest.mark.parametrize("shape", [(40, 6), (6, 40), (600, 700)])
def test_the_plane_is_that_of_a_full_decomposition(shape):
    points = np.random.default_rng(0).normal(size=shape)
    points[:, :2] *= [9, 6]
    _, lengths, directions = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    plane = Projection.principal(points)
    np.testing.assert_allclose(np.abs(directions[:2] @ plane.axes), np.eye(2), atol=1e-4)
    assert f"{lengths[0] ** 2 / np.square(lengths).sum():.0%}" in plane.titles[0]


def test_no_large_matrix_is_decomposed(monkeypatch):
    sides, eigh = [], np.linalg.eigh
    monkeypatch.setattr(np.linalg, "eigh", lambda square: sides.append(len(square)) or eigh(square))
    Projection.principal(np.random.default_rng(0).normal(size=(700, 600)))
    assert max(sides, default=0) <= 16
