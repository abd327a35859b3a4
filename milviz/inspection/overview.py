"""A first look at a data set: the 2011 paper's Table 1 figures, and a map of the instances."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from milviz.arrays import Floats
from milviz.bags import Bags
from milviz.bags.labels import positive_class
from milviz.bags.scaling import Scaling
from milviz.decomposition.projection import Projection, fitting_sample

_VALUES_AT_ONCE = 2**21


@dataclass(frozen=True)
class Overview:
    """``positive_bags`` and ``negative_bags`` are None unless the labels are classes."""

    bags: int
    instances: int
    features: int
    positive_bags: int | None
    negative_bags: int | None
    smallest_bag: int
    median_bag: float
    largest_bag: int


@dataclass(frozen=True)
class InstanceMap:
    points: Floats
    titles: tuple[str, str]

    def nearest(self, x: float, y: float) -> int:
        return int(np.square(self.points - (x, y)).sum(axis=1).argmin())


def overview(bags: Bags, positive: Any = None) -> Overview:
    """The columns of Table 1 in Tax et al. (2011).

    Parameters
    ----------
    bags : Bags
    positive : optional
        The class that is counted against the rest.

    Returns
    -------
    Overview

    Examples
    --------
    >>> import milviz
    >>> overview(milviz.load("musk1")).positive_bags
    47
    """
    positives = negatives = None
    if bags.labels is not None and bags.label_type != "number":
        positives = int((bags.labels == positive_class(bags.labels, positive)).sum())
        negatives = len(bags) - positives
    sizes = int(bags.sizes.min()), float(np.median(bags.sizes)), int(bags.sizes.max())
    return Overview(len(bags), bags.n_instances, bags.n_features, positives, negatives, *sizes)


def instance_map(bags: Bags) -> InstanceMap:
    """One or two features as they are; more by the standardised features' principal components."""
    if bags.n_features <= 2:
        plane = Projection.fit(bags.instances, bags.feature_names)
        return InstanceMap(plane(bags.instances), plane.titles)
    scaling = Scaling.fit(bags)
    plane = Projection.principal(scaling.to_standard(fitting_sample(bags.instances)))
    # In parts, so that no scaled copy of all the data is made.
    parts = np.array_split(bags.instances, 1 + bags.instances.size // _VALUES_AT_ONCE)
    points = np.concatenate([plane(scaling.to_standard(part)) for part in parts])
    return InstanceMap(points, plane.titles)
