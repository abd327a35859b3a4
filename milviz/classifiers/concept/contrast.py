"""A first guess at which instances belong to the concept, to start a local search from."""

import numpy as np

from milviz.arrays import Bools, Floats, Ints
from milviz.bags import Bags
from milviz.dissimilarity.points import mean_squared_distance, nearest_distances

_BAGS_A_CLASS = 100


class Contrast:
    """For each instance of a positive bag: how much nearer it is to positive bags than negative.

    The distance to a bag is that to its nearest instance. A large class lends only some bags.
    """

    def __init__(self, bags: Bags, positive: Bools) -> None:
        classes = np.flatnonzero(positive), np.flatnonzero(~positive)
        self._bags = np.concatenate(
            [each[:: 1 + (len(each) - 1) // _BAGS_A_CLASS] for each in classes]
        )
        self._positive = positive[self._bags]
        candidates = bags.instances[positive[bags.bag_of_instance]]
        unit = mean_squared_distance(bags.instances)
        self._distances = np.sqrt(nearest_distances(candidates, bags[self._bags], unit))

    def among(self, train: Ints) -> Floats:
        """The contrasts, judged by the bags at the positions ``train`` alone."""
        seen = np.isin(self._bags, train)
        to_negative, to_positive = (
            self._distances[:, side].sum(axis=1, dtype=np.float64) / max(side.sum(), 1)
            for side in (seen & ~self._positive, seen & self._positive)
        )
        return np.asarray(to_negative - to_positive)
