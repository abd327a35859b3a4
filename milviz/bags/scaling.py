"""Standardising: zero mean and unit variance for each feature, over instances."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.components import check_same_components, component_sets
from milviz.bags.filling import filled, medians_of
from milviz.bags.repeats import project
from milviz.errors import DataError

_CHUNK_VALUES = 1 << 20
# So many SDs beyond the training range, a value shows only that its feature hardly varied there.
_STRAY_SDS = 20


@dataclass(frozen=True)
class Scaling:
    """A shift and a scale for each feature. Fit it on training bags, apply it to any.

    Principal components share one scale: with one each, the last would weigh as much as the first.
    """

    mean: Floats
    scale: Floats
    medians: Floats | None = None
    """What missing cells become, before they are scaled."""

    @classmethod
    def fit(cls, bags: BagsLike) -> Self:
        medians = medians_of(bags := as_bags(bags))
        fitted = cls._from_instances(filled(bags, medians))
        scale = fitted.scale.copy()
        for together in component_sets(bags.feature_names.tolist()):
            scale[together] = np.sqrt(np.square(scale[together]).mean())
        return replace(fitted, scale=scale, medians=medians)

    @classmethod
    def _from_instances(cls, bags: Bags) -> Self:
        if bags.is_large:
            return cls._from_statistics(bags)
        instances = bags.instances
        mean = instances.mean(axis=0, dtype=np.float64)
        chunks = np.array_split(instances, 1 + instances.size // _CHUNK_VALUES)
        squares = sum(np.square(chunk - mean).sum(axis=0) for chunk in chunks)
        spread = np.sqrt(squares / len(instances))
        return cls._of(mean, spread, instances.min(axis=0), instances.max(axis=0))

    @classmethod
    def _from_statistics(cls, bags: Bags) -> Self:
        shares, means = bags.sizes / bags.n_instances, bags.statistic("mean")
        mean = project(means.T, shares)
        variance = project((np.square(bags.statistic("sd")) + np.square(means - mean)).T, shares)
        return cls._of(mean, np.sqrt(variance), *feature_range(bags))

    @classmethod
    def _of(cls, mean: Floats, spread: Floats, low: Floats, high: Floats) -> Self:
        # A constant feature's spread is rounding noise, which must not be blown up to 1.
        constant = (low == high) | (spread == 0)
        return cls(np.where(constant, low, mean), np.where(constant, 1.0, spread))

    def apply(self, bags: BagsLike) -> Bags:
        bags = as_bags(bags)
        check_feature_count(bags.n_features, len(self.mean))
        return self._rescaled(bags if self.medians is None else filled(bags, self.medians))

    def _rescaled(self, bags: Bags) -> Bags:
        return bags.rescale(self.mean, self.scale)

    def to_standard(self, points: Floats) -> Floats:
        check_feature_count(points.shape[-1], len(self.mean))
        return (points - self.mean) / self.scale

    def to_original(self, points: Floats) -> Floats:
        return points * self.scale + self.mean


@dataclass(frozen=True, kw_only=True)
class BoundedScaling(Scaling):
    """A ``Scaling`` that first moves each stray value to the nearer end of the training range.

    A feature that is almost constant in training would otherwise drown all the others.
    """

    low: Floats
    high: Floats

    @classmethod
    def _of(cls, mean: Floats, spread: Floats, low: Floats, high: Floats) -> Self:
        plain = Scaling._of(mean, spread, low, high)
        return cls(plain.mean, plain.scale, low=low, high=high)

    def _rescaled(self, bags: Bags) -> Bags:
        if self._is_stray(np.array(feature_range(bags))).any():
            values = bags.take(np.arange(bags.n_instances))
            for position in np.flatnonzero(self.strays(bags).any(axis=1)):
                bag = values[bags.rows(position)]
                bag[:] = np.where(self._is_stray(bag), bag.clip(self.low, self.high), bag)
            bags = bags.replace(instances=values)
        return super()._rescaled(bags)

    def strays(self, bags: Bags) -> Bools:
        """For each bag and feature, whether it has a stray value."""
        return self._is_stray(bags.statistic("min")) | self._is_stray(bags.statistic("max"))

    def _is_stray(self, values: Floats) -> Bools:
        room = _STRAY_SDS * self.scale
        return (values < self.low - room) | (values > self.high + room)


def standardize(bags: BagsLike) -> Bags:
    """Scale bags by their own mean and spread. To evaluate, fit ``Scaling`` on training bags.

    Parameters
    ----------
    bags : Bags or sequence of arrays of shape (instances, features)

    Returns
    -------
    Bags
        Over their instances, each feature has mean 0 and variance 1. A constant one becomes 0.
        The components of ``load(components=...)`` keep their proportions, at a mean variance of 1.

    Examples
    --------
    >>> standardize([[[10.0, 5.0]], [[30.0, 5.0]]]).instances.tolist()
    [[-1.0, 0.0], [1.0, 0.0]]
    """
    bags = as_bags(bags)
    scaled = Scaling.fit(bags).apply(bags)
    return scaled if bags.imputed is None else scaled.replace(imputed=bags.imputed)


def feature_range(bags: Bags) -> tuple[Floats, Floats]:
    """Each feature's smallest and largest value."""
    if not bags.is_large:
        return bags.instances.min(axis=0).astype(float), bags.instances.max(axis=0).astype(float)
    return bags.statistic("min").min(axis=0), bags.statistic("max").max(axis=0)


def check_feature_count(given: int, fitted: int) -> None:
    if given != fitted:
        raise DataError(f"These bags have {given} features, but the training bags had {fitted}.")


def check_feature_names(given: AnyArray, fitted: AnyArray) -> None:
    """Refuse other features, or another order, unless they count by position."""
    check_same_components(given, fitted)
    check_feature_count(len(given), len(fitted))
    if (given != fitted).any() and not count_by_position(given, fitted):
        at = int(np.argmax(given != fitted))
        order = " They are in another order." if set(given) == set(fitted) else ""
        raise DataError(
            f"Feature {at + 1} of these bags is {given[at]}, but in the training bags it was "
            f"{fitted[at]}.{order} Give the same features in the same order."
        )


def count_by_position(given: AnyArray, fitted: AnyArray) -> bool:
    """Whether one side has no names but f1 to fn, and the other has none of those."""
    return not (are_named(given) and are_named(fitted)) and set(given).isdisjoint(fitted)


def with_names(bags: BagsLike, fitted: AnyArray) -> Bags:
    """``as_bags``. Plain arrays have no names of their own, and take the training bags'."""
    if isinstance(bags, Bags):
        return bags
    bags = as_bags(bags)
    check_feature_count(bags.n_features, len(fitted))
    return bags.replace(feature_names=fitted)


def are_named(features: AnyArray) -> bool:
    return any(name != f"f{number}" for number, name in enumerate(features, start=1))
