"""How bags are compared, as one value: a measure with the distance between its instances."""

from dataclasses import dataclass, replace
from typing import Self

from milviz.bags import Bags
from milviz.dissimilarity.approximation import APPROXIMATE_METRICS, Approximation
from milviz.dissimilarity.block import Measure, MetricLike
from milviz.dissimilarity.instances import check_metric
from milviz.dissimilarity.measures import (
    MeasureLike,
    approximation_of,
    measure_name,
    measure_title,
    resolve_measure,
    stand_in,
)
from milviz.errors import DataError

_USUAL_METRIC = "sqeuclidean"
# Smaller bags gain little from a sketch, and are described less well by it.
_LEAST_MEAN_SIZE = 100


@dataclass(frozen=True, eq=False)
class Distance:
    """A measure and its instance metric. It can be a key, even if the measure cannot be hashed.

    ``pairwise`` and ``explain`` take one in place of a measure.

    Examples
    --------
    >>> distance = Distance.of("emd", "cosine", approximate=True)
    >>> distance.name, distance.title, distance.exact == Distance.of("emd", "cosine")
    ('approximate_emd', "Earth mover's, approximate", True)
    """

    measure: Measure
    metric: MetricLike = _USUAL_METRIC

    @classmethod
    def of(
        cls,
        measure: "DistanceLike" = "mean_min",
        metric: MetricLike = _USUAL_METRIC,
        *,
        approximate: bool = False,
    ) -> "Distance":
        """From the arguments of ``pairwise``. A ``Distance`` brings its own metric."""
        check_metric(metric)
        if not isinstance(measure, Distance):
            measure = cls(resolve_measure(measure), metric)
        elif metric not in (_USUAL_METRIC, measure.metric):
            raise DataError(f"The metric is {metric!r}, but {measure!r} has its own.")
        return (
            replace(measure, measure=approximation_of(measure.measure)) if approximate else measure
        )

    @property
    def name(self) -> str:
        """The measure as addresses, flags and the names of methods write it."""
        return measure_name(self.measure)

    @property
    def title(self) -> str:
        return measure_title(self.measure)

    @property
    def keywords(self) -> str:
        """The arguments of ``pairwise``, as Python."""
        keywords = f'measure="{self.exact.name}", metric="{self.metric}"'
        return keywords + ", approximate=True" * self.approximate

    @property
    def squared(self) -> bool:
        """Whether the values grow as squared lengths, so that their roots are the distances."""
        return self.measure.is_squared(self.metric)

    @property
    def approximate(self) -> bool:
        return isinstance(self.measure, Approximation)

    @property
    def caveat(self) -> str:
        """What a figure or a table has to say, if it does not bear the ``title``."""
        return "From an approximate matrix" if self.approximate else ""

    @property
    def exact(self) -> Self:
        measure = self.measure
        return replace(self, measure=measure.exact) if isinstance(measure, Approximation) else self

    @property
    def approximated(self) -> Self | None:
        """The approximation, if this measure has one on this metric."""
        rough = stand_in(self.measure) if self.metric in APPROXIMATE_METRICS else None
        return None if rough is None else replace(self, measure=rough)

    def sized_for(self, bags: Bags, n_rows: int | None = None) -> Self:
        """The approximation where the matrix of these bags, or so many rows of it, is large.

        Only sizes decide, so that a link or a script gives the same matrix on any machine.
        """
        rough = self.approximated
        if rough is None or bags.n_instances < _LEAST_MEAN_SIZE * len(bags):
            return self
        assert isinstance(rough.measure, Approximation)
        # The whole matrix is symmetric, so only half of it is worked.
        pairs = bags.n_instances**2 * (0.5 if n_rows is None else n_rows / len(bags))
        return rough if pairs > rough.measure.most_exact_pairs(bags.n_features) else self

    def fit(self, bags: Bags) -> Self:
        """With what the measure learns from training bags."""
        return replace(self, measure=self.measure.fit(bags, self.metric))

    def __hash__(self) -> int:
        return hash(type(self.measure))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Distance):
            return NotImplemented
        return self.metric == other.metric and self.measure.same_as(other.measure)

    def __repr__(self) -> str:
        return f"Distance.of({self.name!r}, {self.metric!r})"


DistanceLike = MeasureLike | Distance
