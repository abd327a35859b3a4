"""What a model does to bags before its method sees them."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from sklearn.base import BaseEstimator

from milviz.arrays import AnyArray, Floats
from milviz.bags import Bags
from milviz.bags.components import check_same_components
from milviz.bags.filling import filled, medians_of
from milviz.bags.scaling import (
    BoundedScaling,
    Scaling,
    are_named,
    check_feature_count,
    count_by_position,
)
from milviz.bags.sites import SiteScaling
from milviz.errors import DataError
from milviz.runtime.wording import listed

Scale = bool | Literal["unbounded"]
"""Whether to standardise. "unbounded" leaves values far beyond the training range as they are."""


@dataclass(frozen=True)
class Preprocessing:
    """From bags as they were loaded to bags as a method sees them."""

    feature_names: AnyArray
    scaling: Scaling | None
    medians: Floats | None = None
    """What missing cells become, unless the scaling comes first and fills them."""
    sites: SiteScaling | None = None
    """What takes the site out, before the scaling."""

    @classmethod
    def fit(cls, bags: Bags, standardize: Scale, within: str | None = None) -> Self:
        medians = None if standardize and within is None else medians_of(bags)
        sites = None
        if within is not None and medians is not None:
            sites = SiteScaling.fit(bags := filled(bags, medians), within)
            bags = sites(bags) if standardize else bags
        kind = Scaling if standardize == "unbounded" else BoundedScaling
        return cls(bags.feature_names, kind.fit(bags) if standardize else None, medians, sites)

    def __call__(self, bags: Bags) -> Bags:
        bags = self.adjusted(bags)
        return bags if self.scaling is None else self.scaling.apply(bags)

    def adjusted(self, bags: Bags) -> Bags:
        """The bags as the scaling takes them."""
        bags = self.matched(bags)
        bags = bags if self.medians is None else filled(bags, self.medians)
        return bags if self.sites is None else self.sites(bags)

    def matched(self, bags: Bags) -> Bags:
        """Named features in the training order, without any others. Unnamed ones by position."""
        given, wanted = bags.feature_names, self.feature_names
        if np.array_equal(given, wanted):
            return bags
        check_same_components(given, wanted)
        if count_by_position(given, wanted):
            check_feature_count(len(given), len(wanted))
            return bags.replace(feature_names=wanted)
        if not (are_named(given) or are_named(wanted)):
            check_feature_count(len(given), len(wanted))
        if absent := [name for name in wanted if name not in set(given)]:
            raise DataError(
                f"These bags lack features that the training bags had: {listed(absent)}."
            )
        places = {name: place for place, name in enumerate(given)}
        if len(places) < len(given) or len(set(wanted)) < len(wanted):
            raise DataError("The features cannot be matched by name, as some share a name.")
        columns = [places[name] for name in wanted]
        return bags.replace(instances=bags.instances.take(columns, axis=1), feature_names=wanted)


def without_answers(bags: Bags, estimators: list[BaseEstimator], within: str | None = None) -> Bags:
    """The bags with no labels, and only the metadata that is asked for, so that none leaks."""
    named = {within, *(name for each in estimators for name in getattr(each, "reads", ()))}
    return bags.bare(
        ids=bags.ids,
        groups=bags.groups,
        metadata={name: column for name, column in bags.metadata.items() if name in named},
    )
