"""What a model does to bags before its method sees them."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from sklearn.base import BaseEstimator

from milviz.arrays import AnyArray, Floats
from milviz.bags import Bags
from milviz.bags.filling import filled, medians_of
from milviz.bags.scaling import (
    BoundedScaling,
    Scaling,
    are_named,
    check_feature_count,
    count_by_position,
)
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
    """What missing cells become, where there is no scaling to fill them."""

    @classmethod
    def fit(cls, bags: Bags, standardize: Scale) -> Self:
        if standardize:
            return cls(
                bags.feature_names,
                (Scaling if standardize == "unbounded" else BoundedScaling).fit(bags),
            )
        return cls(bags.feature_names, None, medians_of(bags))

    def __call__(self, bags: Bags) -> Bags:
        bags = self.matched(bags)
        bags = bags if self.medians is None else filled(bags, self.medians)
        return bags if self.scaling is None else self.scaling.apply(bags)

    def matched(self, bags: Bags) -> Bags:
        """Named features in the training order, without any others. Unnamed ones by position."""
        given, wanted = bags.feature_names, self.feature_names
        if np.array_equal(given, wanted):
            return bags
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


def without_answers(bags: Bags, estimators: list[BaseEstimator]) -> Bags:
    """The bags with no labels, and only the metadata that a baseline names, so that none leaks."""
    named = {getattr(each, "metadata_column", None) for each in estimators}
    return bags.bare(
        ids=bags.ids,
        groups=bags.groups,
        metadata={name: column for name, column in bags.metadata.items() if name in named},
    )
