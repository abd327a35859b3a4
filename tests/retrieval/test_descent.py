from itertools import islice

import numpy as np
from scipy.optimize import rosen, rosen_der

from milviz.retrieval.descent import Box, conjugate_gradient


def descend(low, high):
    box = Box(np.array(low), np.array(high))
    points = conjugate_gradient(lambda at: (rosen(at), rosen_der(at)), np.array([-1.2, 1.0]), box)
    return list(islice(points, 300))


def test_it_finds_the_bottom_of_rosenbrocks_valley_going_only_down():
    points = descend(-np.inf, np.inf)
    np.testing.assert_allclose(points[-1].position, [1, 1], atol=1e-3)
    assert (np.diff([point.cost for point in points]) < 0).all()


def test_it_slides_along_a_wall_to_the_lowest_point_inside():
    points = descend([-2.0, -2.0], [0.5, 2.0])
    np.testing.assert_allclose(points[-1].position, [0.5, 0.25], atol=1e-3)
    assert max(point.position[0] for point in points) <= 0.5
